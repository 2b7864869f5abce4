/* svm_predict: streams rows through a model. Every rank holds the model, and reads, predicts,
 * scores and formats its own rows; rank 0 writes their text in input order. */
#include <math.h>
#include <string.h>

#include "cli/class_names.h"
#include "cli/predict_report.h"
#include "cli/table/table_flags.h"
#include "cli/tool.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "io/input.h"
#include "io/ordered_text.h"
#include "io/psvm_model.h"
#include "parallel/phase.h"

enum {
    TURN_NUMBERS = 2 << 20 /* of results that the ranks hold at a time: 16 MB, and their text */
};

static bool check_order(const struct predict_run *job, struct error *err)
{
    const char *misplaced = NULL;
    if (is_file_of_kind(job->options->data_path, FILE_MODEL, nullptr))
        misplaced = job->options->data_path;
    else if (is_file_of_kind(job->options->output_path, FILE_MODEL, nullptr))
        misplaced = job->options->output_path;
    return !misplaced ||
           fail(err,
                "%s: this is a model; are the arguments swapped? The order is data, model, output",
                misplaced);
}

static bool check_model(const struct predict_run *job, struct error *err)
{
    const struct model *model = job->model;
    bool has_probabilities = model->probability_a || model->density_marks;
    if (job->options->probabilities && !has_probabilities)
        return fail(err, "%s: the model has no probabilities; train it with -b 1",
                    job->options->model_path);
    if (job->options->psvm_form && !(is_classification(model->formulation) && model->classes == 2))
        return fail(err,
                    "%s: PSVM's form needs a two-class model; use svm_predict data model output",
                    job->options->model_path);
    if (job->options->confusion && is_regression(model->formulation))
        return fail(err, "--confusion needs classes, and %s is a regression model",
                    job->options->model_path);
    for (wm_metric metric = 0; metric < METRIC_COUNT; metric++)
        if (job->options->metrics[metric] && !check_metric(metric, model->formulation, err))
            return false;
    const char *scorer = job->options->confusion ? "--confusion" : job->options->metric_flag;
    if (scorer && !test_rows_have_labels(job->input))
        return fail(err, "%s needs the rows' labels: name them with %s", scorer,
                    is_table(job->options->table.format) ? "--label COLUMN" : "--labels FILE");

    if (has_probabilities && !job->options->probabilities)
        run_say(&job->run, "Model supports probability estimates, but disabled in prediction.\n");
    if (job->options->probabilities && model->probability_a && is_regression(model->formulation))
        run_say_laplace_scale(&job->run, "", model->probability_a[0]);
    return true;
}

static bool orders_rows(const struct predict_run *job)
{
    return job->options->metrics[WM_METRIC_AUC] ||
           job->options->metrics[WM_METRIC_AVERAGE_PRECISION];
}

static struct result_layout layout_for(const struct predict_run *job)
{
    const struct model *model = job->model;
    size_t probabilities =
        job->options->probabilities && !is_regression(model->formulation) ? model->classes : 0;
    size_t values = job->options->values || orders_rows(job) ? pair_count(model->classes) : 0;
    return (struct result_layout){probabilities, values, COLUMN_DETAILS + probabilities + values,
                                  .written = probabilities + (job->options->values ? values : 0)};
}

static bool open_predictions(struct predict_run *job, struct error *err)
{
    const char *path = job->options->output_path;
    job->output_names = format_class_names(job->model, is_table(format_by_name(path)));
    job->run.class_names = &job->output_names;
    return run_open_output(&job->run, path, FILE_PREDICTIONS, &job->output, err);
}

/* Owned by main(), since unwinding the tool's call does not free what a library call returned. */
static wm_model *loaded_model;

static bool open_files(struct predict_run *job, struct error *err)
{
    struct run *run = &job->run;
    wm_error error;
    if (!comm_all_ok(run->world, !run->is_root || check_order(job, err), err) ||
        !tool_ok(wm_model_load(run->context, job->options->model_path, &loaded_model, &error),
                 &error, err))
        return false;
    job->loaded = loaded_model;
    job->model = &job->loaded->model;
    job->layout = layout_for(job);
    size_t longest_turn =
        divide_up(TURN_NUMBERS, job->layout.width * (size_t)comm_size(run->world));
    job->input = test_rows_open(job->options->data_path, &job->options->table, job->model,
                                longest_turn, run->world, err);
    return job->input && open_predictions(job, err) &&
           run_open_output(run, job->options->confusion, FILE_CONFUSION_MATRIX,
                           &job->confusion_output, err) &&
           run_open_timing(run, err) && check_model(job, err);
}

static bool begin_scores(struct predict_run *job, struct error *err)
{
    const struct model *model = job->model;
    int label;
    size_t positive;
    struct error cause;
    if (job->options->positive &&
        !label_of_class(model->preparation, job->options->positive, &label, &cause))
        return fail(err, "--positive: %s", cause.message);
    if (!choose_positive_class(predicted_labels(model), model->classes,
                               job->options->positive ? &label : NULL, model->preparation,
                               &positive, err))
        return false;
    job->scores = test_scores_begin(model, orders_rows(job), positive);
    job->scores.centre = NAN;
    const int *labels = job->scores.confusion.labels;
    job->classes =
        class_list_of(model, labels, model->preparation ? &model->preparation->classes : nullptr);
    job->output_classes = class_list_of(model, labels, &job->output_names);
    job->watch = is_table(job->options->table.format) ? NULL : row_watch_open(model);
    return true;
}

static bool open_predictor(struct predict_run *job, struct error *err)
{
    const struct model *model = job->model;
    struct run *run = &job->run;
    /* No rows yet: this readies the model and the device. */
    wm_error error;
    wm_status status =
        wm_predict(run->context, job->loaded, &(wm_rows){.columns = model_kernel_width(model)},
                   &(wm_output){0}, &error);
    if (!comm_all_ok(run->world, tool_ok(status, &error, err), err))
        return false;
    if (run->is_root && job->layout.probabilities)
        write_probability_header(model, &job->classes,
                                 is_table(format_by_name(job->options->output_path)),
                                 output_stream(job->output));
    return true;
}

/* The results are those of this rank's rows of the batch, from `first` on. */
static bool score(struct predict_run *job, const double *results, size_t first, size_t count,
                  struct error *err)
{
    for (size_t i = 0; i < count; i++, results += job->layout.width) {
        double truth = results[COLUMN_TRUTH], prediction = results[COLUMN_PREDICTION];
        if (isnan(prediction))
            return fail(
                err, "%s: the kernel overflows on row %zu; scale it as the training data was",
                input_name(job->options->data_path), test_rows_number(job->input, first + i) + 1);
        if (job->loaded->format == WM_PSVM_FOLDER && !isnan(truth))
            truth = truth > 0 ? 1 : -1;
        if (isnan(truth))
            job->unlabelled++;
        else if (test_rows_have_labels(job->input))
            test_scores_add(&job->scores, truth, prediction,
                            results + COLUMN_DETAILS + job->layout.probabilities);
    }
    return true;
}

/* Collective. */
static bool write_rows(struct predict_run *job, const double *results, size_t count,
                       struct error *err)
{
    struct comm *world = job->run.world;
    struct text_relay relay = relay_begin(job->output ? output_stream(job->output) : NULL, world);
    if (job->options->psvm_form)
        write_psvm_rows(results, count, job->layout, psvm_sign(job->model), relay.stream);
    else
        write_libsvm_rows(results, count, job->layout, &job->output_classes, relay.stream);
    relay_end(relay, world);
    return comm_all_ok(world, !job->output || output_check(job->output, err), err);
}

/* Returns a record for each of this rank's rows, which the caller releases even on failure. */
static bool predict_own_rows(const struct predict_run *job, const struct samples *samples,
                             double **records, struct error *err)
{
    struct result_layout layout = job->layout;
    size_t count = samples->count;
    double *numbers = allocate(count * layout.width, sizeof *numbers);
    double *probabilities = numbers + count, *values = probabilities + count * layout.probabilities;
    wm_rows rows = {count,
                    model_kernel_width(job->model),
                    WM_FLOAT64,
                    samples->value,
                    (const int64_t *)samples->start,
                    (const int32_t *)samples->column,
                    .one_based = true};
    wm_output output = {numbers, layout.values ? values : NULL,
                        layout.probabilities ? probabilities : NULL};
    wm_error error;
    bool ok =
        tool_ok(wm_predict(job->run.context, job->loaded, &rows, &output, &error), &error, err);
    *records = allocate(count * layout.width, sizeof **records);
    for (size_t i = 0; ok && i < count; i++) {
        double *record = *records + i * layout.width, *details = record + COLUMN_DETAILS;
        record[COLUMN_TRUTH] = samples->label[i];
        record[COLUMN_PREDICTION] = numbers[i];
        details = mempcpy(details, probabilities + i * layout.probabilities,
                          layout.probabilities * sizeof(double));
        memcpy(details, values + i * layout.values, layout.values * sizeof(double));
    }
    release(numbers);
    return ok;
}

/* Collective. With many classes a row's results far outweigh its text, so a batch goes in turns. */
static bool predict_turn(struct predict_run *job, const struct data_batch *batch, size_t turn,
                         struct error *err)
{
    struct comm *world = job->run.world;
    struct samples own = batch->samples;
    size_t first = min_size(turn * batch->turn_rows, own.count);
    own.count = min_size(batch->turn_rows, own.count - first);
    if (own.count > 0) {
        own.start += first;
        own.label += first;
    }
    double *results;
    phase_begin(world, "predict");
    bool ok =
        predict_own_rows(job, &own, &results, err) && score(job, results, first, own.count, err);
    ok = comm_all_ok(world, ok, err);
    phase_end(world);

    phase_begin(world, "write");
    ok = ok && write_rows(job, results, own.count, err);
    release(results);
    phase_end(world);
    return ok;
}

/* Collective. */
static bool predict_batch(struct predict_run *job, const struct data_batch *batch,
                          struct error *err)
{
    const struct samples *own = &batch->samples;
    if (is_regression(job->model->formulation) && !isfinite(job->scores.centre)) {
        size_t labelled = 0;
        while (labelled < own->count && isnan(own->label[labelled]))
            labelled++;
        job->scores.centre =
            comm_max(job->run.world, labelled < own->count ? own->label[labelled] : -INFINITY);
    }
    size_t watched = 0;
    while (job->rows < WATCHED_ROWS && watched < own->count &&
           test_rows_number(job->input, watched) < WATCHED_ROWS)
        watched++;
    if (job->watch)
        row_watch_add(job->watch, own, watched);
    for (size_t turn = 0; turn < batch->turns; turn++)
        if (!predict_turn(job, batch, turn, err))
            return false;
    job->rows += batch->total_rows;
    job->run.context->rows += own->count;
    return true;
}

static bool predict_all(struct predict_run *job, struct error *err)
{
    struct data_batch batch;
    do {
        phase_begin(job->run.world, "read");
        bool ok = test_rows_next(job->input, &batch, err);
        phase_end(job->run.world);
        if (!ok || !predict_batch(job, &batch, err))
            return false;
    } while (batch.total_rows > 0);
    return true;
}

static bool commit_outputs(struct predict_run *job, struct error *err)
{
    phase_begin(job->run.world, "write");
    test_scores_pool(&job->scores, job->run.world);
    job->unlabelled = comm_total(job->run.world, job->unlabelled);
    if (job->confusion_output)
        write_confusion_csv(&job->scores.confusion, &job->classes,
                            output_stream(job->confusion_output));
    bool ok = run_commit_output(&job->run, &job->output, err) &&
              run_commit_output(&job->run, &job->confusion_output, err);
    phase_end(job->run.world);
    return ok;
}

static bool svm_predict(const struct tool *tool, struct error *err)
{
    struct comm *world = tool->world;
    struct predict_run job = {.options = predict_options_resolve(tool->arguments, err)};
    if (!job.options)
        return false;
    phase_begin(world, "load_model");
    job.run = run_begin(tool);
    bool ok = open_files(&job, err) && begin_scores(&job, err) && open_predictor(&job, err);
    phase_end(world);
    ok = ok && predict_all(&job, err) && commit_outputs(&job, err) && report_predictions(&job, err);

    test_scores_free(&job.scores);
    release(job.classes.names);
    release(job.output_classes.names);
    vocabulary_free(&job.output_names);
    row_watch_close(job.watch);
    test_rows_close(job.input);
    output_discard(job.output);
    output_discard(job.confusion_output);
    run_end(&job.run);
    return ok;
}

int main(int argc, char **argv)
{
    int status = tool_main(&predict_command, argc, argv, svm_predict);
    wm_model_free(loaded_model);
    return status;
}
