/* Warm starts, limits, folds, grids, checkpoints and timings. */
#include "fixtures.h"
#include "scratch.h"

enum {
    ROWS = 400,
    COLUMNS = 4
};

static wm_context *context;

static void check_warm_start(wm_formulation formulation)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, formulation <= WM_NU_SVC ? 3 : 0);
    wm_settings settings = wm_default_settings();
    settings.formulation = formulation;
    settings.cost = 100;
    settings.kernel.gamma = 1;
    settings.tolerance = 1e-4;
    wm_model *cold = model_of(context, &clouds, &settings), *loaded;
    char *text = text_of(cold);
    MUST(wm_model_from_memory(NULL, text, strlen(text), &loaded, &error));
    settings.warm_start = loaded;
    wm_model *again = model_of(context, &clouds, &settings);
    CHECK(steps_of(again) < steps_of(cold) / 3, "formulation %d: %lu steps, and %lu cold",
          formulation, steps_of(again), steps_of(cold));

    /* The start may come from other rows and other settings. */
    settings.warm_start = NULL;
    settings.cost = 90;
    clouds.count -= 4;
    wm_model *nearby = model_of(context, &clouds, &settings);
    settings.warm_start = nearby;
    settings.cost = 100;
    clouds.count += 4;
    wm_model *warm = model_of(context, &clouds, &settings);
    /* In these two, a start from other rows takes about as many steps as a cold one. */
    bool may_save_nothing = formulation == WM_NU_SVC || formulation == WM_NU_SVR;
    CHECK(may_save_nothing || steps_of(warm) < steps_of(cold),
          "formulation %d: %lu steps, and %lu cold", formulation, steps_of(warm), steps_of(cold));
    for (size_t pair = 0; pair < wm_model_describe(cold).pairs; pair++) {
        wm_summary a = wm_model_describe(warm).summaries[pair];
        wm_summary b = wm_model_describe(cold).summaries[pair];
        CHECK(fabs(a.objective / b.objective - 1) < 1e-3 && a.violation <= settings.tolerance,
              "formulation %d: the objective is %g, not %g", formulation, a.objective, b.objective);
    }
    wm_free(text);
    wm_model *models[] = {cold, loaded, again, nearby, warm};
    for (size_t k = 0; k < LENGTH(models); k++)
        wm_model_free(models[k]);
    clouds_free(&clouds);
}

static void a_warm_start_saves_work(void)
{
    for (wm_formulation formulation = WM_C_SVC; formulation <= WM_NU_SVR; formulation++)
        check_warm_start(formulation);
}

static void an_unrelated_warm_start_does_no_harm(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3), others = clouds_make(50, 7, 2);
    wm_settings settings = wm_default_settings();
    settings.tolerance = 1e-8;
    wm_model *cold = model_of(context, &clouds, &settings);
    for (wm_formulation formulation = WM_C_SVC; formulation <= WM_NU_SVR; formulation++) {
        wm_settings other = wm_default_settings();
        other.formulation = formulation;
        other.cost = 1000;
        other.kernel.gamma = 5;
        wm_model *start = model_of(context, formulation % 2 ? &others : &clouds, &other);
        settings.warm_start = start;
        wm_model *warm = model_of(context, &clouds, &settings);
        CHECK(models_differ(cold, warm, rows_of(&clouds)) < 1e-5, "from formulation %d",
              formulation);
        wm_model_free(start);
        wm_model_free(warm);
    }
    wm_model_free(cold);
    clouds_free(&clouds);
    clouds_free(&others);
}

static void facts_come_without_training(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_data *data = data_of(context, &clouds);
    wm_settings settings = wm_default_settings();
    settings.class_weights = (wm_class_weight[]){{1, 2}, {9, 2}, {8, 2}};
    settings.class_weight_count = 3;
    wm_facts facts;
    MUST(wm_check(context, data, &settings, &facts, &error));
    CHECK(facts.rows == ROWS && facts.features == COLUMNS && facts.classes == 3 &&
              facts.gamma == 1.0 / COLUMNS,
          "the shape");
    CHECK(facts.unused_class_weights == 2 && facts.first_unused_label == 9, "the class weights");
    wm_data_free(data);
    clouds_free(&clouds);
}

/* With as many folds as rows, the folds are known without the library's draw. */
static void folds_score_the_rows_held_out(void)
{
    enum {
        FEW = 30
    };
    struct clouds clouds = clouds_make(FEW, COLUMNS, 0), rest = clouds_make(FEW - 1, COLUMNS, 0);
    wm_settings settings = wm_default_settings();
    settings.formulation = WM_EPSILON_SVR;
    settings.tolerance = 1e-9;
    double mean_square = 0;
    for (size_t out = FEW; out-- > 0;) {
        wm_model *model = model_of(context, &rest, &settings);
        double *value = decision_values(model, some_rows(&clouds, out, 1));
        mean_square += pow(*value - clouds.labels[out], 2) / FEW;
        free(value);
        wm_model_free(model);
        if (out > 0) {
            memcpy(rest.values + (out - 1) * COLUMNS, clouds.values + out * COLUMNS,
                   COLUMNS * sizeof(double));
            rest.labels[out - 1] = clouds.labels[out];
        }
    }
    wm_data *data = data_of(context, &clouds);
    wm_validation validation;
    MUST(
        wm_cross_validate(context, data, &settings, FEW, WM_METRIC_AUTOMATIC, &validation, &error));
    CHECK(validation.folds == FEW && validation.metric == WM_METRIC_MSE &&
              fabs(validation.score - mean_square) < 1e-6,
          "%g, not %g", validation.score, mean_square);
    wm_data_free(data);
    clouds_free(&clouds);
    clouds_free(&rest);
}

static const wm_search_settings SEARCH = {
    .folds = 3,
    .axes = {[WM_COST] = {3, (double[]){10, 0.001, 1}}, [WM_GAMMA] = {2, (double[]){0.5, 40}}}};

static void a_grid_is_its_points_cross_validated(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_data *data = data_of(context, &clouds);
    wm_settings settings = wm_default_settings();
    settings.tolerance = 1e-8;
    wm_grid *grid;
    wm_model *model;
    MUST(wm_search(context, data, &settings, &SEARCH, &grid, &model, &error));
    REQUIRE(grid->count == 6 && grid->axes[WM_NU].count == 0 && grid->on_edge[WM_GAMMA], "shape");
    for (size_t k = 0; k < grid->count; k++) {
        const wm_grid_point *point = &grid->points[k];
        settings.cost = (double[]){0.001, 1, 10}[k % 3];
        settings.kernel.gamma = SEARCH.axes[WM_GAMMA].values[k / 3];
        CHECK(point->value[WM_COST] == settings.cost &&
                  point->value[WM_GAMMA] == settings.kernel.gamma,
              "point %zu is out of order", k);
        wm_validation alone;
        MUST(wm_cross_validate(context, data, &settings, 3, grid->metric, &alone, &error));
        CHECK(point->score == alone.score && point->score <= grid->points[grid->best].score,
              "point %zu scores %g, and %g alone", k, point->score, alone.score);
        if (k == grid->best) {
            wm_model *best = model_of(context, &clouds, &settings);
            CHECK(models_differ(model, best, rows_of(&clouds)) < 1e-5, "the best point's model");
            wm_model_free(best);
        }
    }
    wm_model_free(model);
    wm_grid_free(grid);
    wm_data_free(data);
    clouds_free(&clouds);
}

static void limits_stop_with_the_result_so_far(void)
{
    struct clouds clouds = clouds_make(3000, COLUMNS, 2);
    for (int by_time = 0; by_time < 2; by_time++) {
        wm_settings settings = wm_default_settings();
        settings.factor_rank = 0;
        settings.max_seconds = by_time ? 1e-9 : 0;
        settings.max_steps = by_time ? 0 : 10;
        wm_model *model = model_of(context, &clouds, &settings);
        wm_model_info info = wm_model_describe(model);
        CHECK(info.warnings == WM_STOPPED_EARLY && info.vectors.count > 0 &&
                  info.summaries->violation > settings.tolerance,
              "warnings %u", info.warnings);
        wm_model_free(model);
    }
    clouds_free(&clouds);
}

struct interruption {
    wm_checkpoint *checkpoint;
    size_t first_done; /* at the first report; SIZE_MAX before it */
    bool asks;
};

/* Asks for one save, half way. */
static void ask_half_way(void *user, const wm_progress *progress)
{
    struct interruption *interruption = user;
    if (interruption->first_done == SIZE_MAX)
        interruption->first_done = progress->done;
    if (interruption->asks && progress->done >= progress->total / 2) {
        wm_checkpoint_request(interruption->checkpoint);
        interruption->asks = false;
    }
}

static void a_search_resumes_from_its_checkpoint(void)
{
    struct interruption seen = {NULL, SIZE_MAX, true};
    wm_context *own = context_with((wm_options){1, .progress = ask_half_way, .user = &seen});
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_data *data = data_of(own, &clouds);
    wm_settings settings = wm_default_settings();
    settings.tolerance = 1e-8;
    wm_grid *grids[2];
    for (int run = 0; run < 2; run++) {
        wm_checkpoint *second;
        MUST(wm_checkpoint_open(own, "progress", 1e9, &seen.checkpoint, &error));
        REFUSED(wm_checkpoint_open(own, "progress", 1, &second, &error), WM_INVALID, "another job");
        settings.checkpoint = seen.checkpoint;
        seen.first_done = SIZE_MAX;
        wm_model *other;
        if (run == 1)
            REFUSED(wm_train(own, data, &settings, &other, &error), WM_INVALID, "another job");
        MUST(wm_search(own, data, &settings, &SEARCH, &grids[run], NULL, &error));
        CHECK(run == 0 ? seen.first_done <= 1 : seen.first_done >= 6 * 3 * 3 / 2,
              "run %d began with %zu problems done", run, seen.first_done);
        wm_checkpoint_close(seen.checkpoint, run == 1);
        CHECK(entries_in("progress") == (run == 0), "%zu files", entries_in("progress"));
    }
    for (size_t k = 0; k < grids[0]->count; k++)
        CHECK(grids[0]->points[k].score == grids[1]->points[k].score, "point %zu", k);
    wm_grid_free(grids[0]);
    wm_grid_free(grids[1]);
    wm_data_free(data);
    wm_context_free(own);
    clouds_free(&clouds);
}

static void timings_name_the_phases_that_ran(void)
{
    wm_context *own = context_with((wm_options){0});
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 2);
    wm_settings settings = wm_default_settings();
    for (int trained = 0; trained < 2; trained++) {
        char *json;
        MUST(wm_timings(own, &json, &error));
        CHECK(json[0] == '{' && strstr(json, "libwidemargin") &&
                  (strstr(json, "prepare") != NULL) == trained,
              "%s", json);
        wm_free(json);
        wm_model_free(model_of(own, &clouds, &settings));
    }
    wm_context_free(own);
    clouds_free(&clouds);
}

int main(void)
{
    scratch_enter();
    context = context_with((wm_options){.threads = 2});
    RUN_AS_USER(a_warm_start_saves_work);
    RUN_AS_USER(an_unrelated_warm_start_does_no_harm);
    RUN_AS_USER(facts_come_without_training);
    RUN_AS_USER(folds_score_the_rows_held_out);
    RUN_AS_USER(a_grid_is_its_points_cross_validated);
    RUN_AS_USER(limits_stop_with_the_result_so_far);
    RUN_AS_USER(a_search_resumes_from_its_checkpoint);
    RUN_AS_USER(timings_name_the_phases_that_ran);
    wm_context_free(context);
    return check_status();
}
