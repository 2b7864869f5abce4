/* A first gradient of 2e10 kernel values takes seconds. The time limit, checkpoint requests and
 * progress reports must all take effect before it completes. */
#include <math.h>
#include <unistd.h>

#include "scratch.h"
#include "world.h"

static constexpr size_t ROW_COUNT = 200'000;

static struct clouds clouds;

struct observer {
    wm_checkpoint *checkpoint;
    size_t report_count; /* from before the first round */
    bool has_seen_checkpoint, has_seen_round;
};

static void observe_progress(void *context, const wm_progress *progress)
{
    struct observer *observer = context;
    observer->has_seen_round |= progress->step > 0;
    if (observer->report_count++ == 0)
        wm_checkpoint_request(observer->checkpoint);
    observer->has_seen_checkpoint = access("saved/widemargin.checkpoint", F_OK) == 0;
}

static bool is_observation_complete(void *context)
{
    const struct observer *observer = context;
    return observer->has_seen_checkpoint || observer->has_seen_round;
}

/* With a nonzero sum, the initial point has half of the rows as support vectors. */
static wm_settings make_settings(wm_formulation formulation)
{
    wm_settings settings = wm_default_settings();
    settings.formulation = formulation;
    settings.kernel.gamma = 0.01;
    settings.factor_rank = 0;
    return settings;
}

static void time_limit_interrupts_first_gradient(void)
{
    wm_context *context = world_context((wm_options){.threads = ranks == 1 ? 2 : 1});
    wm_data *data;
    MUST(bring_share(context, &clouds, nullptr, &data));
    for (wm_formulation formulation = WM_NU_SVC; formulation <= WM_ONE_CLASS; formulation++) {
        wm_settings settings = make_settings(formulation);
        settings.max_seconds = 1e-9;
        settings.probability = formulation == WM_ONE_CLASS;
        wm_model *model;
        MUST(wm_train(context, data, &settings, &model, &error));
        wm_model_info info = wm_model_describe(model);
        CHECK(info.warnings & WM_STOPPED_EARLY && info.summaries->rounds == 0 &&
                  isnan(info.summaries->objective),
              "formulation %d completed the gradient", formulation);
        CHECK(isfinite(info.rho[0]) && info.vectors.count >= ROW_COUNT / 2 &&
                  same_on_all_ranks(info.rho, sizeof *info.rho),
              "formulation %d has rho %g", formulation, info.rho[0]);
        wm_model_free(model);
    }
    wm_data_free(data);
    wm_context_free(context);
}

static void first_gradient_reports_progress_and_saves(void)
{
    struct observer observer = {};
    wm_context *context = world_context((wm_options){.threads = 1,
                                                     .progress = observe_progress,
                                                     .cancelled = is_observation_complete,
                                                     .user = &observer});
    wm_settings settings = make_settings(WM_ONE_CLASS);
    wm_data *data;
    wm_model *model;
    MUST(bring_share(context, &clouds, nullptr, &data));
    MUST(wm_checkpoint_open(context, "saved", 3600, &observer.checkpoint, &error));
    settings.checkpoint = observer.checkpoint;
    REFUSED(wm_train(context, data, &settings, &model, &error), WM_CANCELLED, "cancelled");
    CHECK(rank != 0 || (observer.has_seen_checkpoint && !observer.has_seen_round),
          "no checkpoint was saved before the first round, in %zu reports", observer.report_count);
    wm_checkpoint_close(observer.checkpoint, true);
    wm_data_free(data);
    wm_context_free(context);
}

int main(void)
{
    world_start();
    scratch_enter();
    clouds = clouds_make(ROW_COUNT, 12, 2);
    RUN_AS_USER(time_limit_interrupts_first_gradient);
    RUN_AS_USER(first_gradient_reports_progress_and_saves);
    clouds_free(&clouds);
    MPI_Finalize();
    return check_status();
}
