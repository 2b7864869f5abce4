/* Threads, the caller's and the library's. make test-threads looks for races in these cases. */
#include <pthread.h>

#include "fixtures.h"
#include "scratch.h"

enum {
    CALLERS = 4,
    ROWS = 600,
    COLUMNS = 4,
    PAIRS = 3
};

struct task {
    size_t number;
    const struct clouds *clouds;
    const wm_data *data;
    const wm_model *given;
    wm_model *trained;
    double values[ROWS * PAIRS], labels[ROWS];
};

static void run_together(void *(*body)(void *), struct task tasks[CALLERS])
{
    pthread_t threads[CALLERS];
    for (size_t k = 0; k < CALLERS; k++)
        REQUIRE(pthread_create(&threads[k], NULL, body, &tasks[k]) == 0, "no thread");
    for (size_t k = 0; k < CALLERS; k++)
        pthread_join(threads[k], NULL);
}

/* Half of the tasks use BLAS. */
static void *train_alone(void *argument)
{
    struct task *task = argument;
    wm_context *context = context_with((wm_options){.threads = 2});
    wm_settings settings = wm_default_settings();
    settings.cost = 1 + (double)task->number;
    settings.factor_rank = task->number % 2 ? 40 : 0;
    MUST(wm_train(context, task->data, &settings, &task->trained, &error));
    wm_context_free(context);
    return NULL;
}

static void contexts_work_side_by_side(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_context *context = context_with((wm_options){0});
    wm_data *data = data_of(context, &clouds);
    static struct task tasks[CALLERS];
    for (size_t k = 0; k < CALLERS; k++)
        tasks[k] = (struct task){k, .data = data};
    run_together(train_alone, tasks);
    for (size_t k = 0; k < CALLERS; k++) {
        wm_model *together = tasks[k].trained;
        train_alone(&tasks[k]);
        CHECK(same_bytes(together, tasks[k].trained), "task %zu", k);
        wm_model_free(together);
        wm_model_free(tasks[k].trained);
    }
    wm_data_free(data);
    wm_context_free(context);
    clouds_free(&clouds);
}

/* Half of the tasks go row by row with no context. */
static void *predict_alone(void *argument)
{
    struct task *task = argument;
    wm_context *context = task->number % 2 ? context_with((wm_options){.threads = 2}) : NULL;
    size_t batch = context ? ROWS : 1;
    for (size_t i = 0; i < ROWS; i += batch) {
        wm_rows rows = some_rows(task->clouds, i, batch);
        MUST(wm_predict(context, task->given, &rows,
                        &(wm_output){.decision_values = task->values + i * PAIRS}, &error));
        MUST(wm_predict(context, task->given, &rows, &(wm_output){.predictions = task->labels + i},
                        &error));
    }
    wm_context_free(context);
    return NULL;
}

static void one_new_model_predicts_from_many_threads(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_context *context = context_with((wm_options){0});
    wm_settings settings = wm_default_settings();
    wm_model *model = model_of(context, &clouds, &settings);
    static struct task tasks[CALLERS], alone;
    for (size_t k = 0; k < CALLERS; k++)
        tasks[k] = (struct task){k, &clouds, .given = model};
    run_together(predict_alone, tasks);
    alone = (struct task){0, &clouds, .given = model};
    predict_alone(&alone);
    for (size_t k = 0; k < CALLERS; k++)
        CHECK(largest_difference(tasks[k].values, alone.values, LENGTH(alone.values)) < 1e-11 &&
                  largest_difference(tasks[k].labels, alone.labels, ROWS) == 0,
              "task %zu", k);
    wm_model_free(model);
    wm_context_free(context);
    clouds_free(&clouds);
}

/* A context starts its threads at the first work that it gives them. */
static void one_row_wakes_no_threads(void)
{
    struct clouds clouds = clouds_make(8000, 30, 0);
    wm_context *trainer = context_with((wm_options){.threads = 1});
    wm_settings settings = wm_default_settings();
    settings.formulation = WM_ONE_CLASS;
    settings.nu = 1;
    wm_model *model = model_of(trainer, &clouds, &settings);
    wm_context *context = context_with((wm_options){.threads = 3});
    size_t before = threads_alive();
    wm_rows rows = some_rows(&clouds, 0, 1);
    wm_output output = {.predictions = clouds.labels};
    MUST(wm_predict(context, model, &rows, &output, &error));
    MUST(wm_predict(context, model, &rows, &(wm_output){.decision_values = clouds.labels}, &error));
    CHECK(threads_alive() <= before, "%zu threads, from %zu", threads_alive(), before);
    rows.count = 2000;
    MUST(wm_predict(context, model, &rows, &output, &error));
    CHECK(threads_alive() >= before + 2, "many rows have %zu threads", threads_alive());
    wm_model_free(model);
    wm_context_free(context);
    wm_context_free(trainer);
    clouds_free(&clouds);
}

static void threads_share_one_problem(void)
{
    struct clouds clouds = clouds_make(5000, COLUMNS, 2);
    wm_context *one = context_with((wm_options){.threads = 1});
    wm_context *several = context_with((wm_options){.threads = 3});
    for (int variant = 0; variant < 3; variant++) {
        wm_settings settings = wm_default_settings();
        settings.kernel.gamma = variant == 0 ? 20 : 0.1;
        settings.factor_rank = variant == 0 ? 0 : 64;
        settings.approximate = variant == 2;
        wm_model *a = model_of(one, &clouds, &settings), *b = model_of(several, &clouds, &settings);
        double difference = models_differ(a, b, some_rows(&clouds, 0, 100));
        CHECK(difference < 0.02, "variant %d differs by %g", variant, difference);
        wm_model_free(a);
        wm_model_free(b);
    }
    wm_context_free(one);
    wm_context_free(several);
    clouds_free(&clouds);
}

static void jobs_side_by_side_save_and_are_timed(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 5);
    clouds_write(&clouds, "rows");
    wm_model *models[2];
    for (int run = 0; run < 2; run++) {
        wm_context *context = context_with((wm_options){.threads = run ? 3 : 1});
        wm_settings settings = wm_default_settings();
        settings.probability = true;
        settings.max_seconds = 1e9;
        wm_search_settings search = {
            2, .axes = {[WM_COST] = {2, (double[]){0.01, 8}}, [WM_GAMMA] = {1, (double[]){1}}}};
        wm_data *data;
        wm_grid *grid;
        char *json;
        MUST(wm_data_read(context, "rows", NULL, &data, &error));
        if (run == 1)
            MUST(wm_checkpoint_open(context, "progress", 0.002, &settings.checkpoint, &error));
        MUST(wm_search(context, data, &settings, &search, &grid, &models[run], &error));
        wm_checkpoint_close(settings.checkpoint, false);
        MUST(wm_timings(context, &json, &error));
        CHECK(strstr(json, "side_by_side"), "%s", json);
        wm_free(json);
        wm_grid_free(grid);
        wm_data_free(data);
        wm_context_free(context);
    }
    CHECK(entries_in("progress") == 1, "nothing was saved");
    CHECK(models_differ(models[0], models[1], rows_of(&clouds)) < 0.02, "the models differ");
    wm_model_free(models[0]);
    wm_model_free(models[1]);
    clouds_free(&clouds);
}

int main(void)
{
    scratch_enter();
    RUN_AS_USER(one_row_wakes_no_threads);
    RUN_AS_USER(contexts_work_side_by_side);
    RUN_AS_USER(one_new_model_predicts_from_many_threads);
    RUN_AS_USER(threads_share_one_problem);
    RUN_AS_USER(jobs_side_by_side_save_and_are_timed);
    return check_status();
}
