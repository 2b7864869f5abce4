/* svm_train: trains, cross-validates or searches a grid. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "cli/messages.h"
#include "cli/slips.h"
#include "cli/tool.h"
#include "cli/train_data.h"
#include "cli/train_report.h"
#include "cli/train_watchdog.h"
#include "core/numbers.h"
#include "io/input.h"
#include "io/libsvm_model.h"
#include "io/psvm_model.h"
#include "parallel/phase.h"
#include "report/grid_table.h"
#include "report/heat_map.h"
#include "report/psvm_lines.h"

struct train_run {
    struct run run;
    struct train_options *options;
    struct output *model, *csv, *plot;
    struct psvm_output *psvm_model;
    wm_checkpoint *checkpoint;
    wm_data *data;
    struct data_settings for_data;
    wm_class_weight psvm_weights[2];
    wm_facts facts;
    unsigned warnings;
    bool has_progressed;
    bool finished; /* its results are written, so that the checkpoint may go */

    struct watchdog watchdog;
    struct psvm_progress psvm_progress;
    bool grid_is_written; /* or else this says why not */
    struct error grid_failure;
};

/* Static, for the signal handler and the progress callback. */
static struct train_run this_job;
static wm_checkpoint *_Atomic open_checkpoint;
static atomic_bool checkpoint_is_wanted;

static void request_checkpoint(int signal_number)
{
    (void)signal_number;
    checkpoint_is_wanted = true;
    if (open_checkpoint)
        wm_checkpoint_request(open_checkpoint);
}

static bool open_model(struct train_run *job, struct error *err)
{
    const struct train_options *options = job->options;
    struct run *run = &job->run;
    if (!options->psvm)
        return run_open_output(run, options->model, FILE_MODEL, &job->model, err);
    if (run->is_root)
        job->psvm_model = psvm_output_open(options->model, (size_t)comm_size(run->world), err);
    return comm_all_ok(run->world, !run->is_root || job->psvm_model, err);
}

static bool open_outputs(struct train_run *job, struct error *err)
{
    const struct train_options *options = job->options;
    struct run *run = &job->run;
    if (!open_model(job, err) ||
        !run_open_output(run, options->csv, FILE_GRID_TABLE, &job->csv, err) ||
        !run_open_output(run, options->plot, FILE_PLOT, &job->plot, err) ||
        !run_open_timing(run, err))
        return false;
    if (!options->checkpoint)
        return true;
    wm_error error;
    if (!tool_ok(wm_checkpoint_open(run->context, options->checkpoint, options->checkpoint_interval,
                                    &job->checkpoint, &error),
                 &error, err))
        return false;
    open_checkpoint = job->options->settings.checkpoint = job->checkpoint;
    if (checkpoint_is_wanted)
        wm_checkpoint_request(job->checkpoint);
    return true;
}

/* Collective. The one label that is positive, or that is not; NAN if there are none or several. */
static double only_label(const struct train_run *job, bool positive, size_t *rows)
{
    const struct samples *samples = &job->data->samples;
    double least = INFINITY, most = -INFINITY;
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++)
        if ((samples->label[i] > 0) == positive) {
            least = lesser(least, samples->label[i]);
            most = greater(most, samples->label[i]);
            count++;
        }
    *rows = comm_total(job->run.world, count);
    most = comm_max(job->run.world, most);
    return -comm_max(job->run.world, -least) == most ? most : NAN;
}

/* The PSVM flags that depend on the data. Its models keep no labels, and tell classes by sign. */
static bool apply_psvm_options(struct train_run *job, struct error *err)
{
    struct train_options *options = job->options;
    size_t positives, negatives, rows = job->data->total_rows;
    double positive = only_label(job, true, &positives);
    double negative = only_label(job, false, &negatives);
    if (isnan(positive) || isnan(negative))
        return fail(err,
                    "%s: PSVM's flags need exactly two classes, one with a label above 0 and one "
                    "without, as 1 and -1; for other labels use LIBSVM's flags",
                    input_name(options->data));
    run_say(&job->run, "Total: %zu  Positive: %zu  Negative: %zu\n", rows, positives, negatives);

    job->psvm_weights[0] = (wm_class_weight){(int)positive, options->positive_weight};
    job->psvm_weights[1] = (wm_class_weight){(int)negative, options->negative_weight};
    options->settings.class_weights = job->psvm_weights;
    options->settings.class_weight_count = COUNT_OF(job->psvm_weights);
    if (options->rank_ratio < 1) {
        options->settings.approximate = true;
        options->settings.factor_rank = (int)greater(1, options->rank_ratio * (double)rows);
    }
    return true;
}

static bool read_inputs(struct train_run *job, struct error *err)
{
    const struct train_options *options = job->options;
    wm_context *context = job->run.context;
    wm_error error;
    if (!train_data_read(&job->run, job->options, &job->data, &job->for_data, err))
        return false;
    watchdog_set_phase(&job->watchdog, PHASE_PREPARING);
    if ((options->psvm && !apply_psvm_options(job, err)) ||
        !tool_ok(wm_check(context, job->data, &options->settings, &job->facts, &error), &error,
                 err))
        return false;
    if (job->checkpoint && job->checkpoint->found.results.count > 0)
        run_say(&job->run, "Resuming from the checkpoint of run %016" PRIx64 "\n",
                job->checkpoint->found.run_id);
    report_problem(&job->run, options, &job->facts);
    if (is_classification(options->settings.formulation) &&
        !(job->data->layout && job->data->layout->text_classes))
        warn_of_regression_target(&job->data->samples, job->facts.classes, job->run.world);
    return true;
}

static void start_psvm_clock(struct train_run *job)
{
    double now = comm_seconds(job->run.world);
    job->psvm_progress =
        (struct psvm_progress){.rows = job->facts.rows, .factor_began = now, .factor_ended = now};
}

static void show_psvm_progress(struct train_run *job, const wm_progress *progress)
{
    if (job->options->psvm && job->run.talks)
        print_psvm_progress(&job->psvm_progress, progress, comm_seconds(job->run.world),
                            job->run.console);
}

/* Before the training at the best point, which may be long, or fail. */
static void write_grid(struct train_run *job, wm_grid grid)
{
    name_flags(grid.skipped.message, sizeof grid.skipped.message);
    grid_print(&grid, job->run.console);
    if (job->csv)
        grid_write_csv(&grid, output_stream(job->csv));
    if (job->plot)
        heat_map_write(&grid, input_name(job->options->data), output_stream(job->plot));
    job->grid_is_written =
        output_end(job->plot, output_end(job->csv, true, &job->grid_failure), &job->grid_failure);
    job->csv = job->plot = NULL;
    start_psvm_clock(job);
}

static void show_progress(void *context, const wm_progress *progress)
{
    struct train_run *job = context;
    watchdog_set_phase(&job->watchdog, PHASE_SOLVING);
    if (progress->grid) {
        write_grid(job, *progress->grid);
        return;
    }
    if (progress->activity == WM_TRAINING && progress->stage != WM_NO_STAGE)
        show_psvm_progress(job, progress);
    report_progress(&job->run, progress, job->options->verbose, &job->watchdog.next_line_seconds);
}

static bool poll_watchdog(void *context)
{
    return watchdog_poll(&((struct train_run *)context)->watchdog);
}

static bool cross_validate(struct train_run *job, struct error *err)
{
    const struct train_options *options = job->options;
    wm_validation validation;
    wm_error error;
    if (!tool_ok(wm_cross_validate(job->run.context, job->data, &options->settings, options->folds,
                                   options->grid.metric, &validation, &error),
                 &error, err))
        return false;
    watchdog_set_phase(&job->watchdog, PHASE_SOLVING);
    job->warnings = validation.warnings;
    report_validation(&job->run, options, &validation);
    if (job->run.tool->arguments->count > 1)
        run_say(&job->run, "No model is written with %s.\n",
                options->folds ? "-v" : "--folds alone");
    return true;
}

static wm_status search_grid(struct train_run *job, wm_model **model, wm_error *error)
{
    const struct train_options *options = job->options;
    const wm_settings *settings = &options->settings;
    wm_search_settings search = options->grid;
    double fixed[WM_PARAMETERS] = {
        [WM_COST] = settings->cost,
        [WM_GAMMA] = job->facts.gamma,
        [WM_NU] = settings->nu,
        [WM_EPSILON] = settings->epsilon,
    };
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (options->fixed[axis] && has_parameter(settings, axis))
            search.axes[axis] = (wm_axis){1, &fixed[axis]};
    wm_grid *grid;
    wm_status status =
        wm_search(job->run.context, job->data, settings, &search, &grid, model, error);
    wm_grid_free(grid);
    return status;
}

static bool write_model(struct train_run *job, const struct model *model, struct error *err)
{
    /* A checkpoint may go only when the disk has what replaces it. */
    bool durably = job->options->checkpoint != NULL, ok = true;
    if (!job->options->psvm)
        libsvm_model_write_together(model, job->model ? output_stream(job->model) : NULL,
                                    job->run.world);
    if (job->psvm_model)
        ok = psvm_output_commit(job->psvm_model, model, err);
    else if (job->model)
        ok = (durably ? output_commit_durably : output_commit)(job->model, err);
    job->psvm_model = NULL;
    job->model = NULL;
    return comm_all_ok(job->run.world, ok, err);
}

static bool train(struct train_run *job, struct error *err)
{
    struct run *run = &job->run;
    wm_model *model;
    wm_error error;
    start_psvm_clock(job);
    job->grid_is_written = true;
    run->context->divides_models = !job->options->psvm;
    wm_status status = job->options->search ? search_grid(job, &model, &error)
                                            : wm_train(run->context, job->data,
                                                       &job->options->settings, &model, &error);
    if (!tool_ok(status, &error, err))
        return false;
    show_psvm_progress(job, NULL);
    job->warnings = model->warnings;
    job->has_progressed = has_made_progress(model);
    watchdog_set_phase(&job->watchdog, PHASE_WRITING);
    phase_begin(run->world, "write");
    bool ok = write_model(job, &model->model, err);
    if (ok)
        report_training(run, job->options, model);
    if (ok && !job->grid_is_written)
        *err = job->grid_failure;
    ok = ok && comm_all_ok(run->world, job->grid_is_written, err);
    wm_model_free(model);
    phase_end(run->world);
    return ok;
}

static bool run_job(struct train_run *job, struct error *err)
{
    const struct train_options *options = job->options;
    struct run *run = &job->run;
    watchdog_start(&job->watchdog, run, options->settings.max_seconds);
    phase_begin(run->world, "read");
    bool ok = open_outputs(job, err);
    phase_end(run->world);
    if (!ok || !read_inputs(job, err))
        return false;
    job->options->settings.max_seconds = watchdog_get_remaining_seconds(&job->watchdog);
    if (!(options->model ? train : cross_validate)(job, err))
        return false;
    job->finished = !(job->warnings & WM_STOPPED_EARLY);
    if (!run_report_timing(run, options->psvm ? print_psvm_training_times : NULL, err))
        return false;
    report_warnings(run, options, job->warnings, job->has_progressed);
    return true;
}

static bool svm_train(const struct tool *tool, struct error *err)
{
    struct train_run *job = &this_job;
    job->options = train_options_resolve(tool->arguments, err);
    if (!job->options)
        return false;
    job->run = run_begin(tool);
    bool ok = run_job(job, err);
    open_checkpoint = NULL;
    wm_checkpoint_close(job->checkpoint, job->finished);
    wm_data_free(job->data);
    data_settings_free(&job->for_data);
    psvm_output_discard(job->psvm_model);
    output_discard(job->model);
    output_discard(job->csv);
    output_discard(job->plot);
    run_end(&job->run);
    return ok;
}

int main(int argc, char **argv)
{
    /* With or without --checkpoint: a scheduler's warning must not end the run. */
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = request_checkpoint, .sa_flags = SA_RESTART}, NULL);
    train_options_reset();
    tool_options.progress = show_progress;
    tool_options.cancelled = poll_watchdog;
    tool_options.user = &this_job;
    int status = tool_main(&train_command, argc, argv, svm_train);
    train_options_free();
    return status;
}
