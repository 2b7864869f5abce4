/* Training, cross-validation and grid search, with their checkpoints. */
#include <limits.h>
#include <math.h>

#include "api/agreement.h"
#include "api/context.h"
#include "api/settings.h"
#include "core/memory.h"
#include "io/checkpoint_folder.h"
#include "learn/grid.h"
#include "learn/nu_advice.h"
#include "learn/prepared_rows.h"
#include "learn/train.h"
#include "learn/validate.h"
#include "parallel/phase.h"

/* The work is that whose results are asked for. */
struct training_request {
    wm_context *context;
    const wm_data *data;
    const wm_settings *settings;
    wm_facts *facts;
    wm_validation *validation; /* comes with the folds and the metric */
    const wm_search_settings *search;
    bool trains;

    struct prepared_rows prepared; /* its raw rows are NULL if the data needs no preparation */
    wm_grid *grid;
    wm_model *model;
};

struct progress_call {
    const wm_options *options;
    const wm_progress *progress;
};

static void call_progress(void *argument)
{
    const struct progress_call *call = argument;
    call->options->progress(call->options->user, call->progress);
}

static void report_progress(void *argument, const wm_progress *progress)
{
    const wm_context *context = ((struct training_request *)argument)->context;
    if (context->options.progress && comm_rank(context->comm) == 0)
        call_back(call_progress, &(struct progress_call){&context->options, progress});
}

static bool save_checkpoint(void *argument, const struct checkpoint *checkpoint, struct error *err)
{
    return checkpoint_folder_save(
        ((struct training_request *)argument)->settings->checkpoint->folder, checkpoint, err);
}

static bool check_data(const struct training_request *request, struct error *err)
{
    const wm_data *data = request->data;
    const struct samples *samples = &data->samples;
    const struct comm *comm = request->context->comm;
    if (data->rank != comm_rank(comm) || data->ranks != comm_size(comm))
        return fail(err, "the data was made in a context with other ranks");
    if (data->precomputed != (request->settings->kernel.type == WM_PRECOMPUTED))
        return fail(err, "the data and the kernel must both be precomputed, or neither");
    if (data->precomputed && request->settings->scale)
        return fail(err, "`scale` is for features, and does not apply to a precomputed kernel");
    for (size_t i = 0; is_classification(request->settings->formulation) && i < samples->count; i++)
        if (samples->label[i] != floor(samples->label[i]) || samples->label[i] < INT_MIN ||
            samples->label[i] > INT_MAX)
            return fail(err,
                        "%s: row %u has the label %g, and a class's must be a whole number that "
                        "fits an int",
                        data->name, samples->id[i], samples->label[i]);
    return true;
}

/* Collective. The rows to train on, which are prepared if they are a table's or are to be scaled.
 */
static bool prepare_rows(struct training_request *request, struct training_data *rows,
                         struct error *err)
{
    const wm_data *data = request->data;
    const wm_settings *settings = request->settings;
    struct comm *comm = request->context->comm;
    *rows = (struct training_data){.name = data->name,
                                   .samples = &data->samples,
                                   .weights = data->weights,
                                   .features = data->is_matrix ? data->features : 0,
                                   .layout = data->layout,
                                   .folds = settings->row_folds};
    bool lacks_folds = !rows->folds && data->samples.count > 0;
    if (comm_total(comm, rows->folds != NULL) > 0) {
        static const int32_t none[1];
        rows->folds = rows->folds ? rows->folds : none;
        if (comm_total(comm, lacks_folds) > 0)
            return fail(err, "`row_folds` must be given on every rank that holds rows, or on none");
    }
    if (!settings->scale && !(data->layout && data->layout->maps_rows))
        return true;
    phase_begin(comm, "prepare");
    struct prepared_rows *prepared = &request->prepared;
    *prepared = (struct prepared_rows){&data->samples, data->layout, .scales = settings->scale};
    bool ok = prepared_rows_fit(prepared, comm, data->weights, err);
    phase_end(comm);
    rows->prepared = prepared;
    rows->samples = &prepared->samples;
    rows->features = prepared->features;
    return ok;
}

/* Takes the preparation of all the rows, if there is one, and gives it the names of the classes. */
static struct preparation *take_preparation(struct training_request *request,
                                            const struct model *model)
{
    const struct preparation *layout = request->data->layout;
    struct preparation *preparation = request->prepared.fitted;
    request->prepared.fitted = NULL;
    for (size_t c = 0; preparation && c < preparation->count; c++) {
        release(preparation->columns[c].renumbered);
        preparation->columns[c].renumbered = NULL;
    }
    if (preparation && request->data->is_matrix)
        preparation->width = request->data->features;
    if (!layout || !model->labels || layout->classes.count == 0)
        return preparation;
    preparation = preparation ? preparation : preparation_new(0);
    const char **names = allocate(model->classes, sizeof *names);
    for (size_t k = 0; k < model->classes; k++)
        names[k] = class_name(layout, model->labels[k]);
    preparation->classes = vocabulary_of(names, model->classes);
    preparation->labels = allocate_copy(model->labels, model->classes, sizeof *model->labels);
    preparation->text_classes = layout->text_classes;
    preparation->letter_case = layout->letter_case;
    release(names);
    return preparation;
}

static struct trainer *open_trainer(struct training_request *request, struct error *err)
{
    wm_context *context = request->context;
    const wm_settings *settings = request->settings;
    const wm_data *data = request->data;
    double start_seconds = comm_seconds(context->comm);
    bool ok = data && settings ? check_settings(settings, request->search, err)
                               : fail(err, "the data or the settings are missing");
    if (!comm_all_ok(context->comm, ok, err) || !data || !settings ||
        !check_same_settings(context->comm, settings, request->search, request->validation,
                             request->trains, err) ||
        !comm_all_ok(context->comm, check_data(request, err) && context_await_device(context, err),
                     err))
        return NULL;
    context->rows = data->samples.count;
    struct train_hooks hooks = {
        .on_progress = report_progress, .context = request, .start_seconds = start_seconds};
    wm_checkpoint *checkpoint = request->facts ? NULL : settings->checkpoint;
    if (checkpoint) {
        hooks.save_checkpoint = save_checkpoint;
        hooks.checkpoint_interval = checkpoint->interval;
        hooks.checkpoint_request = &checkpoint->requested;
        hooks.resumed = &checkpoint->found;
    }
    struct training_data rows;
    if (!prepare_rows(request, &rows, err))
        return NULL;
    return trainer_open(context->comm, context->device, &rows, settings,
                        settings->warm_start ? &settings->warm_start->model : NULL, &hooks, err);
}

static bool search(struct training_request *request, struct trainer *trainer, struct error *err)
{
    request->grid = allocate(1, sizeof *request->grid);
    if (!trainer_search(trainer, request->search, request->grid, err))
        return false;
    wm_progress progress = trainer->progress;
    progress.grid = request->grid;
    report_progress(request, &progress);
    return true;
}

static bool train(struct training_request *request, struct trainer *trainer, struct error *err)
{
    struct training training;
    if (!trainer_train(trainer, request->context->divides_models, &training, err))
        return false;
    training.model.preparation = take_preparation(request, &training.model);
    request->model = allocate_copy(
        &(wm_model){training.model, .summaries = training.summaries, .warnings = training.warnings},
        1, sizeof(wm_model));
    return true;
}

static bool do_work(void *argument, struct error *err)
{
    struct training_request *request = argument;
    struct trainer *trainer = open_trainer(request, err);
    if (!trainer) {
        prepared_rows_free(&request->prepared);
        return false;
    }
    if (request->facts) {
        *request->facts = trainer->facts;
        request->facts->features =
            request->prepared.raw ? request->prepared.features : request->data->features;
    }
    wm_validation *validation = request->validation;
    wm_validation requested = validation ? *validation : (wm_validation){};
    bool ok = (!validation || trainer_cross_validate(trainer, validation->folds, validation->metric,
                                                     validation, err)) &&
              (!request->search || search(request, trainer, err)) &&
              (!request->trains || train(request, trainer, err));
    if (!ok)
        append_nu_advice(trainer, validation ? &requested : nullptr, err);
    trainer_close(trainer);
    prepared_rows_free(&request->prepared);
    if (!ok)
        wm_grid_free(request->grid);
    return ok;
}

static wm_status run_request(struct training_request *request, wm_grid **grid, wm_model **model,
                             wm_error *error)
{
    request->trains = model != NULL;
    wm_status status = run_collectively(request->context, do_work, request, error);
    if (grid)
        *grid = status == WM_OK ? request->grid : NULL;
    if (model)
        *model = status == WM_OK ? request->model : NULL;
    return status;
}

wm_status wm_check(wm_context *context, const wm_data *data, const wm_settings *settings,
                   wm_facts *facts, wm_error *error)
{
    return run_request(&(struct training_request){context, data, settings, .facts = facts}, NULL,
                       NULL, error);
}

wm_status wm_train(wm_context *context, const wm_data *data, const wm_settings *settings,
                   wm_model **model, wm_error *error)
{
    return run_request(&(struct training_request){context, data, .settings = settings}, NULL, model,
                       error);
}

wm_status wm_cross_validate(wm_context *context, const wm_data *data, const wm_settings *settings,
                            size_t folds, wm_metric metric, wm_validation *validation,
                            wm_error *error)
{
    if (!validation)
        return refuse_call("the place for the result is missing", error);
    *validation = (wm_validation){.folds = folds, .metric = metric};
    return run_request(
        &(struct training_request){context, data, settings, .validation = validation}, NULL, NULL,
        error);
}

wm_status wm_search(wm_context *context, const wm_data *data, const wm_settings *settings,
                    const wm_search_settings *search, wm_grid **grid, wm_model **model,
                    wm_error *error)
{
    if (!search || !grid)
        return refuse_call("the search's settings, or the place for its grid, are missing", error);
    return run_request(&(struct training_request){context, data, settings, .search = search}, grid,
                       model, error);
}

void wm_grid_free(wm_grid *grid)
{
    if (grid)
        grid_free(grid);
    release(grid);
}

struct checkpoint_request {
    struct comm *comm;
    const char *folder;
    double interval;
    wm_checkpoint *checkpoint;
};

static bool open_checkpoint(void *argument, struct error *err)
{
    struct checkpoint_request *request = argument;
    wm_checkpoint *checkpoint = request->checkpoint = allocate_zeroed(1, sizeof *checkpoint);
    checkpoint->interval = request->interval;
    bool ok =
        (request->folder || fail(err, "the checkpoint's folder is missing")) &&
        (request->interval >= 0 ||
         fail(err, "the interval between checkpoints must be 0 or more")) &&
        (comm_rank(request->comm) != 0 ||
         (checkpoint->folder = checkpoint_folder_open(request->folder, &checkpoint->found, err)));
    if (comm_all_ok(request->comm, ok, err))
        return true;
    wm_checkpoint_close(checkpoint, false);
    return false;
}

wm_status wm_checkpoint_open(wm_context *context, const char *folder, double interval,
                             wm_checkpoint **checkpoint, wm_error *error)
{
    struct checkpoint_request request = {context ? context->comm : NULL, folder, interval, NULL};
    wm_status status = run_collectively(context, open_checkpoint, &request, error);
    *checkpoint = status == WM_OK ? request.checkpoint : NULL;
    return status;
}

void wm_checkpoint_request(wm_checkpoint *checkpoint)
{
    checkpoint->requested = true;
}

void wm_checkpoint_close(wm_checkpoint *checkpoint, bool finished)
{
    if (!checkpoint)
        return;
    checkpoint_folder_close(checkpoint->folder, finished);
    checkpoint_free(&checkpoint->found);
    release(checkpoint);
}
