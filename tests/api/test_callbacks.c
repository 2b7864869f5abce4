/* Progress and cancellation. */
#include <pthread.h>
#include <time.h>

#include "fixtures.h"

struct listener {
    pthread_t thread;
    wm_stage stage; /* in which to cancel, if it cancels */
    bool cancels, wants_to_stop;
    size_t reports[WM_NO_STAGE + 1], grids, reports_since_wanting, refusals;
    wm_progress last;
    bool elsewhere, disorderly;
};

/* Longer than the library leaves between its questions. */
static void let_a_question_fall_due(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 40000000}, NULL);
}

static void hear(void *user, const wm_progress *progress)
{
    struct listener *listener = user;
    const wm_progress *last = &listener->last;
    listener->elsewhere |= !pthread_equal(listener->thread, pthread_self());
    listener->disorderly |= progress->done > progress->total ||
                            (progress->activity == last->activity && progress->done < last->done);
    listener->last = *progress;
    listener->reports[progress->stage]++;
    listener->grids += progress->grid != NULL;
    listener->reports_since_wanting += listener->wants_to_stop;
    if (listener->cancels && progress->stage == listener->stage) {
        listener->wants_to_stop = true;
        let_a_question_fall_due();
    }
}

static bool answer(void *user)
{
    struct listener *listener = user;
    listener->elsewhere |= !pthread_equal(listener->thread, pthread_self());
    listener->refusals += listener->wants_to_stop;
    return listener->wants_to_stop;
}

static wm_context *listening_context(struct listener *listener, int threads)
{
    listener->thread = pthread_self();
    return context_with((wm_options){threads, WM_DEVICE_CPU, hear, answer, listener});
}

/* It takes several steps in each stage. */
static wm_settings three_stages(void)
{
    wm_settings settings = wm_default_settings();
    settings.kernel.gamma = 2;
    settings.factor_rank = 96;
    settings.tolerance = 1e-6;
    return settings;
}

static void progress_comes_in_order_on_the_calling_thread(void)
{
    struct listener listener = {0};
    wm_context *context = listening_context(&listener, 3);
    struct clouds clouds = clouds_make(1500, 4, 2);
    wm_data *data = data_of(context, &clouds);
    wm_settings settings = three_stages();
    wm_search_settings search = {
        2, .axes = {[WM_COST] = {2, (double[]){1, 2}}, [WM_GAMMA] = {2, (double[]){1, 2}}}};
    wm_grid *grid;
    wm_model *model;
    MUST(wm_search(context, data, &settings, &search, &grid, &model, &error));
    for (wm_stage stage = 0; stage <= WM_NO_STAGE; stage++)
        CHECK(listener.reports[stage] > 0, "nothing was heard of stage %d", stage);
    CHECK(!listener.elsewhere && !listener.disorderly, "on another thread, or out of order");
    CHECK(listener.grids == 1 && listener.last.activity == WM_TRAINING, "%zu grids",
          listener.grids);
    wm_grid_free(grid);
    wm_model_free(model);
    wm_data_free(data);
    wm_context_free(context);
    clouds_free(&clouds);
}

/* The call ends before it has taken a whole further step, and leaves the context as good as new. */
static void cancel_in(wm_stage stage, size_t classes, int threads)
{
    struct listener listener = {0};
    wm_context *context = listening_context(&listener, threads);
    struct clouds clouds = clouds_make(1500, 4, classes);
    wm_data *data = data_of(context, &clouds);
    wm_settings settings = three_stages();
    wm_model *before = model_of(context, &clouds, &settings), *model = before;

    listener.stage = stage;
    listener.cancels = true;
    REFUSED(wm_train(context, data, &settings, &model, &error), WM_CANCELLED, "cancelled");
    CHECK(!model && listener.refusals == 1 && listener.reports_since_wanting <= 1 &&
              !listener.elsewhere,
          "stage %d on %d threads: asked %zu times, with %zu more reports", stage, threads,
          listener.refusals, listener.reports_since_wanting);

    listener.cancels = listener.wants_to_stop = false;
    MUST(wm_train(context, data, &settings, &model, &error));
    CHECK(same_bytes(before, model), "stage %d on %d threads", stage, threads);
    wm_model_free(before);
    wm_model_free(model);
    wm_data_free(data);
    wm_context_free(context);
    clouds_free(&clouds);
}

static void every_stage_can_be_cancelled(void)
{
    for (wm_stage stage = WM_FACTOR; stage <= WM_DECOMPOSITION; stage++) {
        cancel_in(stage, 2, 1);
        cancel_in(stage, 2, 3);
    }
}

static void jobs_side_by_side_can_be_cancelled(void)
{
    cancel_in(WM_NO_STAGE, 12, 1);
    cancel_in(WM_NO_STAGE, 12, 3);
}

/* Uncancelled, this is 10^10 kernel values. */
static void prediction_can_be_cancelled(void)
{
    struct listener listener = {0};
    wm_context *context = listening_context(&listener, 2);
    struct clouds clouds = clouds_make(2000000, 2, 0), few = clouds;
    few.count = 5000;
    wm_settings settings = wm_default_settings();
    settings.formulation = WM_ONE_CLASS;
    settings.nu = 1;
    wm_model *model = model_of(context, &few, &settings);
    wm_rows rows = rows_of(&clouds);
    listener.wants_to_stop = true;
    REFUSED(wm_predict(context, model, &rows, &(wm_output){.predictions = clouds.labels}, &error),
            WM_CANCELLED, "cancelled");
    wm_model_free(model);
    wm_context_free(context);
    clouds_free(&clouds);
}

struct caller {
    wm_context *context;
    const wm_model *model;
    wm_rows row;
    double value;
};

static void predict_meanwhile(void *user, const wm_progress *progress)
{
    (void)progress;
    struct caller *caller = user;
    char *json;
    REFUSED(wm_timings(caller->context, &json, &error), WM_INVALID, "in use");
    MUST(wm_predict(NULL, caller->model, &caller->row,
                    &(wm_output){.decision_values = &caller->value}, &error));
}

static void a_callback_may_call_the_library_but_not_its_own_context(void)
{
    struct clouds clouds = clouds_make(300, 4, 2);
    wm_settings settings = three_stages();
    wm_context *plain = context_with((wm_options){.threads = 2});
    wm_model *first = model_of(plain, &clouds, &settings);
    struct caller caller = {NULL, first, some_rows(&clouds, 0, 1), NAN};
    wm_context *context = caller.context =
        context_with((wm_options){2, .progress = predict_meanwhile, .user = &caller});
    wm_model *second = model_of(context, &clouds, &settings);
    double *value = decision_values(second, caller.row);
    CHECK(same_bytes(first, second) && caller.value == *value, "%g, not %g", caller.value, *value);
    free(value);
    wm_model_free(first);
    wm_model_free(second);
    wm_context_free(plain);
    wm_context_free(context);
    clouds_free(&clouds);
}

int main(void)
{
    RUN_AS_USER(progress_comes_in_order_on_the_calling_thread);
    RUN_AS_USER(every_stage_can_be_cancelled);
    RUN_AS_USER(jobs_side_by_side_can_be_cancelled);
    RUN_AS_USER(prediction_can_be_cancelled);
    RUN_AS_USER(a_callback_may_call_the_library_but_not_its_own_context);
    return check_status();
}
