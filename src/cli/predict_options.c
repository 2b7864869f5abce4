#include "cli/predict_options.h"

#include <limits.h>
#include <string.h>

#include "cli/run.h"
#include "cli/tool.h"
#include "core/memory.h"

static struct predict_options options;
static const char *libsvm_flag, *psvm_flag; /* one that was given */

static struct {
    const char *model_path, *output_path;
    int batch_size;
    char result_path[PATH_MAX];
} psvm = {.model_path = ".", .output_path = "."};

static bool parse_metrics(char *const *words, struct error *err)
{
    char *list = allocate_text(words[1]), *rest = list;
    bool ok = true;
    for (int place; ok && rest;)
        if ((ok = options_choice(strsep(&rest, ","), metric_names, &place, err)))
            options.metrics[WM_METRIC_ACCURACY + place] = true;
    release(list);
    return ok;
}

static const struct flag prediction_flags[] = {
    {"-b", "0|1", "also write probabilities (0)", .on = &options.probabilities,
     .given = &libsvm_flag},
    {"--decision-values", NULL, "also write the decision values, one for each class pair",
     .on = &options.values},
    {"--confusion", "FILE", "write the confusion matrix as CSV", .text = &options.confusion},
    {"--metric", "NAMES", "also report these scores, with commas between", .parse = parse_metrics,
     .choices = metric_names, .given = &options.metric_flag},
    {"--positive", "CLASS", "the class that F1 and average precision judge",
     .text = &options.positive},
    {0},
};

static const struct flag psvm_flags[] = {
    {"-model_path", "DIR", "the model's directory (.)", .text = &psvm.model_path},
    {"-output_path", "DIR", "where PredictResult goes (.)", .text = &psvm.output_path},
    {"-batch_size", "N", "accepted, with no effect", .integer = &psvm.batch_size,
     .bounds = POSITIVE},
    {0},
};

static const struct flag_group *const groups[] = {
    &(const struct flag_group){"Predictions", prediction_flags, NULL},
    &prediction_table_flags,
    &run_flags,
    &tool_rank_flags,
    &(const struct flag_group){"PSVM's form", psvm_flags, &psvm_flag},
    NULL,
};

const struct command predict_command = {
    .name = "svm_predict",
    .usage = "[options] data model output\n[PSVM's options] data",
    .summary =
        "Applies a model to the rows of a file, alone or under mpirun, and scores it against their "
        "labels. Rows from a pipe are answered as they arrive. Defaults are in parentheses.",
    .groups = groups,
};

static bool read_operands(const struct arguments *arguments, struct error *err)
{
    options.psvm_form = psvm_flag || (arguments->count == 1 && !libsvm_flag);
    if (psvm_flag && libsvm_flag)
        return fail(err, "%s and %s cannot be mixed: one is LIBSVM's flag and the other PSVM's",
                    libsvm_flag, psvm_flag);
    if (psvm_flag && arguments->count > 1)
        return fail(err, "%s is PSVM's flag, so the only argument is the data, and '%s' is extra",
                    psvm_flag, arguments->operands[1]);
    size_t count = options.psvm_form ? 1 : 3;
    if (!options_expect_operands(&predict_command, arguments, count, count, err))
        return false;

    options.data_path = arguments->operands[0];
    if (!table_flags_resolve(options.data_path, false, &options.table, err))
        return false;
    if (options.positive && !options.metrics[WM_METRIC_F1] &&
        !options.metrics[WM_METRIC_AVERAGE_PRECISION])
        return fail(err, "--positive needs --metric f1 or average-precision");
    if (options.psvm_form && (options.metric_flag || options.table.format != FORMAT_LIBSVM))
        return fail(
            err,
            "PSVM's form takes neither tables nor --metric; use svm_predict data model output");
    if (!options.psvm_form) {
        options.model_path = arguments->operands[1];
        options.output_path = arguments->operands[2];
        return true;
    }
    options.values = true;
    options.model_path = psvm.model_path;
    options.output_path = psvm.result_path;
    return snprintf(psvm.result_path, PATH_MAX, "%s/PredictResult", psvm.output_path) < PATH_MAX ||
           fail(err, "-output_path: the name is too long");
}

const struct predict_options *predict_options_resolve(const struct arguments *arguments,
                                                      struct error *err)
{
    return read_operands(arguments, err) ? &options : NULL;
}
