#include "cli/train_data.h"

#include <math.h>
#include <string.h>

#include "cli/class_names.h"
#include "cli/table/training_input.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "io/input.h"
#include "parallel/phase.h"

static bool read_libsvm(const struct run *run, const struct train_options *options, wm_data **data,
                        double **folds, struct error *err)
{
    wm_file_options format = {
        .real_labels = !is_classification(options->settings.formulation),
        .precomputed = options->settings.kernel.type == WM_PRECOMPUTED,
        .row_limit = options->row_limit,
        .weights = options->weights,
    };
    wm_error error;
    if (!tool_ok(wm_data_read(run->context, options->data, &format, data, &error), &error, err))
        return false;
    if (!options->folds_file)
        return true;
    phase_begin(run->world, "read");
    *folds = folds_file_read(options->folds_file, (*data)->total_rows, options->row_limit,
                             options->table.letter_case, run->world, err);
    phase_end(run->world);
    return *folds != NULL;
}

static bool read_table(const struct run *run, const struct train_options *options, wm_data **data,
                       double **folds, struct error *err)
{
    struct training_files files = {options->data, options->weights, options->folds_file,
                                   options->table, options->settings.formulation};
    struct training_input input;
    phase_begin(run->world, "read");
    bool ok = training_input_read(&input, &files, run->world, err);
    phase_end(run->world);
    if (ok) {
        *data = allocate(1, sizeof **data);
        **data = (wm_data){.name = allocate_text(input_name(options->data)),
                           .samples = input.samples,
                           .weights = input.weights,
                           .total_rows = input.total_rows,
                           .features = input.layout->width,
                           .is_matrix = true,
                           .layout = input.layout,
                           .rank = comm_rank(run->world),
                           .ranks = comm_size(run->world)};
        *folds = input.folds;
        input = (struct training_input){.summary = input.summary, .warnings = input.warnings};
        run_say(run, "%s", input.summary);
        run_warn_lines(run, input.warnings);
    }
    training_input_free(&input);
    return ok;
}

/* Collective. */
static bool take_folds(const struct run *run, struct train_options *options, const double *folds,
                       size_t count, struct data_settings *settled, struct error *err)
{
    double highest = -1;
    options->settings.row_folds = settled->row_folds = allocate(count, sizeof *settled->row_folds);
    for (size_t i = 0; i < count; i++) {
        settled->row_folds[i] = (int32_t)folds[i];
        highest = greater(highest, folds[i]);
    }
    size_t named = (size_t)(comm_max(run->world, highest) + 1);
    return options->folds == 0 || options->folds == named ||
           fail(err, "-v asks for %zu folds, but %s has %zu; leave -v out", (size_t)options->folds,
                input_name(options->folds_file), named);
}

static bool settle_classes(struct train_options *options, const struct preparation *layout,
                           struct data_settings *settled, struct error *err)
{
    wm_settings *settings = &options->settings;
    struct error cause;
    settings->class_weight_count = options->class_weight_count;
    settings->class_weights = settled->class_weights =
        allocate(options->class_weight_count, sizeof *settled->class_weights);
    for (size_t w = 0; w < options->class_weight_count; w++) {
        const struct named_weight *given = &options->class_weights[w];
        settled->class_weights[w].weight = given->weight;
        if (!label_of_class(layout, given->name, &settled->class_weights[w].label, &cause))
            return fail(err, "%s; weigh a class with --class-weight CLASS=WEIGHT", cause.message);
    }
    settings->positive_label = options->positive ? &settled->positive_label : NULL;
    return !options->positive ||
           label_of_class(layout, options->positive, &settled->positive_label, &cause) ||
           fail(err, "--positive: %s", cause.message);
}

/* Collective. Regression's C and tube have the labels' unit, and LIBSVM's defaults suit a spread
 * near
 * 1. Far from that they would give a flat model, so a table's are multiplied by its spread. That is
 * rounded to a power of 2, so that it owes next to nothing to any one fold. */
static void suit_defaults_to_labels(const struct run *run, struct train_options *options,
                                    const wm_data *data)
{
    static const double LEAST_USUAL = 0x1p-3, MOST_USUAL = 0x1p4;
    const struct samples *samples = &data->samples;
    double rows = (double)data->total_rows, mean = 0, variance = 0;
    for (size_t i = 0; i < samples->count; i++)
        mean += samples->label[i] / rows;
    mean = comm_sum(run->world, mean);
    for (size_t i = 0; i < samples->count; i++)
        variance += (samples->label[i] - mean) * (samples->label[i] - mean) / rows;
    double unit = exp2(round(log2(comm_sum(run->world, variance)) / 2));
    if (isnormal(unit) && (unit < LEAST_USUAL || unit > MOST_USUAL)) {
        options->settings.cost *= unit;
        options->settings.epsilon *= unit;
    }
}

bool train_data_read(const struct run *run, struct train_options *options, wm_data **data,
                     struct data_settings *settled, struct error *err)
{
    double *folds = NULL;
    bool ok = (options->table.format == FORMAT_LIBSVM ? read_libsvm : read_table)(
                  run, options, data, &folds, err) &&
              (!folds || take_folds(run, options, folds, wm_data_count(*data), settled, err)) &&
              settle_classes(options, (*data)->layout, settled, err);
    release(folds);
    if (ok && options->table.format != FORMAT_LIBSVM &&
        is_regression(options->settings.formulation) && !options->fixed[WM_COST] &&
        !options->fixed[WM_EPSILON])
        suit_defaults_to_labels(run, options, *data);
    return ok;
}

void data_settings_free(struct data_settings *settled)
{
    release(settled->row_folds);
    release(settled->class_weights);
}
