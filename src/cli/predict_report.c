#include "cli/predict_report.h"

#include "core/memory.h"
#include "core/numbers.h"
#include "io/memory_stream.h"
#include "report/grid_table.h"
#include "report/psvm_lines.h"

static void print_libsvm_scores(const struct predict_run *job)
{
    const struct model *model = job->model;
    FILE *console = job->run.console;
    bool scored = test_rows_have_labels(job->input) &&
                  (job->unlabelled < job->rows ||
                   (job->rows == 0 && job->options->table.format == FORMAT_LIBSVM));
    if (!scored)
        fprintf(console, "Answered %zu row%s, with no labels to score against\n", job->rows,
                plural(job->rows));
    else if (is_regression(model->formulation))
        print_regression_score(&job->scores.squares, console);
    else
        print_accuracy(&job->scores.confusion, console);
    if (scored && job->unlabelled > 0)
        fprintf(console, "The scores leave out %zu row%s with no label\n", job->unlabelled,
                plural(job->unlabelled));
    if (job->options->values && model->classes == 2 && model->labels)
        fprintf(console, "Decision values are positive for label %s, and negative for %s\n",
                class_text(model->preparation, model->labels[0]).text,
                class_text(model->preparation, model->labels[1]).text);
    if (scored && !is_regression(model->formulation))
        print_confusion(&job->scores.confusion, &job->classes, console);
}

/* Even with -q, since they were asked for. */
static void print_metrics(const struct predict_run *job)
{
    const struct model *model = job->model;
    size_t positive = job->scores.positive;
    for (wm_metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!job->options->metrics[metric])
            continue;
        fprintf(job->run.console, "Test %s = %s", metric_title(metric),
                score_text(metric, test_score(&job->scores, metric), SCORE_DIGITS).text);
        if (metric_takes_positive_class(metric) && positive != NOT_FOUND)
            fprintf(job->run.console, " (class %s)",
                    class_text(model->preparation, predicted_labels(model)[positive]).text);
        else if (metric_takes_positive_class(metric))
            fputs(" (mean over the classes)", job->run.console);
        fputc('\n', job->run.console);
    }
}

/* Collective. */
static void warn(const struct predict_run *job)
{
    struct memory_stream *memory = memory_stream_open();
    test_rows_write_warnings(job->input, memory->stream);
    char *warnings = memory_stream_close(memory, NULL);
    run_warn_lines(&job->run, warnings);
    release(warnings);
    if (job->watch)
        row_watch_warn(job->watch, job->run.world);
}

/* PSVM ends with its scores, and scripts take them from the tail. */
bool report_predictions(struct predict_run *job, struct error *err)
{
    struct run *run = &job->run;
    if (job->options->psvm_form)
        run_say(run, "0: #support_vector_:%zu\nFinished: %zu\n", job->model->vectors.count,
                job->rows);
    else if (run->talks)
        print_libsvm_scores(job);
    if (run->is_root)
        print_metrics(job);
    if (!run_report_timing(run, job->options->psvm_form ? print_psvm_predicting_times : NULL, err))
        return false;
    if (job->options->psvm_form && run->talks)
        print_psvm_scores(&job->scores.confusion, run->console);
    warn(job);
    return true;
}
