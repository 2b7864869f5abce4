/* Ranks that bring their own rows. */
#include <time.h>

#include "world.h"

enum {
    ROWS = 120,
    COLUMNS = 3
};

static wm_context *together, *alone;

static void compare_with_serial(const struct clouds *clouds, const double *weights,
                                const wm_settings *settings)
{
    wm_rows rows = rows_of(clouds);
    wm_data *shared, *whole;
    wm_model *model, *serial;
    MUST(bring_share(together, clouds, weights, &shared));
    MUST(wm_data_create(alone, &rows, clouds->labels, weights, &whole, &error));
    for (size_t k = 0; k < wm_data_count(shared); k++)
        CHECK(wm_data_labels(shared)[k] == clouds->labels[k * (size_t)ranks + (size_t)rank],
              "the label of this rank's row %zu", k);
    MUST(wm_train(together, shared, settings, &model, &error));
    MUST(wm_train(alone, whole, settings, &serial, &error));
    wm_model_info a = wm_model_describe(model), b = wm_model_describe(serial);
    CHECK(a.vectors.count == b.vectors.count &&
              memcmp(a.vector_rows, b.vector_rows, a.vectors.count * sizeof *a.vector_rows) == 0,
          "formulation %d has other support vectors", a.formulation);
    CHECK(models_differ(model, serial, rows) < 1e-6, "formulation %d differs by %g", a.formulation,
          models_differ(model, serial, rows));
    CHECK(same_on_all_ranks(a.rho, a.pairs * sizeof *a.rho), "the ranks' models differ");
    wm_model_free(model);
    wm_model_free(serial);
    wm_data_free(shared);
    wm_data_free(whole);
}

static void uneven_and_empty_shares_give_the_serial_model(void)
{
    double weights[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        weights[i] = (double)(i % 5) / 2;
    for (wm_formulation formulation = WM_C_SVC; formulation <= WM_NU_SVR; formulation++) {
        struct clouds clouds =
            clouds_make(ROWS, COLUMNS, formulation <= WM_NU_SVC ? 3 - formulation : 0);
        wm_settings settings = wm_default_settings();
        settings.formulation = formulation;
        settings.gamma_rule = WM_GAMMA_SCALE;
        settings.nu = 0.487; /* leaves a variable free, so that rho is unique */
        settings.tolerance = 1e-9;
        compare_with_serial(&clouds, formulation % 2 ? NULL : weights, &settings);
        clouds_free(&clouds);
    }
}

static void there_may_be_fewer_rows_than_ranks(void)
{
    struct clouds clouds = clouds_make(2, COLUMNS, 2);
    wm_settings settings = wm_default_settings();
    compare_with_serial(&clouds, NULL, &settings);
    clouds_free(&clouds);
}

static void each_rank_brings_rows_of_a_precomputed_kernel(void)
{
    struct clouds gram = clouds_make(ROWS, ROWS, 2);
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < ROWS; j++)
            gram.values[i * ROWS + j] = exp(-fabs(sin((double)i) - sin((double)j)));
    size_t first = share_start(ROWS, rank);
    wm_rows all = rows_of(&gram),
            own = some_rows(&gram, first, share_start(ROWS, rank + 1) - first);
    all.precomputed = own.precomputed = true;
    wm_settings settings = wm_default_settings();
    settings.kernel.type = WM_PRECOMPUTED;
    settings.tolerance = 1e-9;
    wm_data *data[2];
    wm_model *models[2];
    MUST(wm_data_create(together, &own, gram.labels + first, NULL, &data[0], &error));
    MUST(wm_data_create(alone, &all, gram.labels, NULL, &data[1], &error));
    MUST(wm_train(together, data[0], &settings, &models[0], &error));
    MUST(wm_train(alone, data[1], &settings, &models[1], &error));
    CHECK(models_differ(models[0], models[1], all) < 1e-6, "the models differ");
    for (size_t k = 0; k < 2; k++) {
        wm_model_free(models[k]);
        wm_data_free(data[k]);
    }
    clouds_free(&gram);
}

static void one_ranks_mistake_is_told_to_all(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 2);
    wm_data *data;
    wm_model *model;
    wm_context *context;
    bool is_last = rank == ranks - 1;
    REFUSED(
        wm_context_create_mpi(MPI_COMM_WORLD, &(wm_options){.threads = -is_last}, &context, &error),
        WM_INVALID, "`threads`");
    REFUSED(wm_context_create_mpi(MPI_COMM_NULL, NULL, &context, &error), WM_INVALID, "null");
    wm_rows rows = {2, 1 + is_last, .values = clouds.values};
    if (ranks > 1)
        REFUSED(wm_data_create(together, &rows, NULL, NULL, &data, &error), WM_INVALID, "columns");

    wm_settings settings = wm_default_settings();
    settings.cost = is_last ? -1 : 1;
    MUST(bring_share(together, &clouds, NULL, &data));
    REFUSED(wm_train(together, data, &settings, &model, &error), WM_INVALID, "`cost`");
    settings.cost = 1;
    if (ranks > 1)
        REFUSED(wm_train(alone, data, &settings, &model, &error), WM_INVALID, "other ranks");
    wm_data_free(data);
    clouds.values[ROWS * COLUMNS - 1] = NAN;
    REFUSED(bring_share(together, &clouds, NULL, &data), WM_INVALID, "NaN");
    clouds_free(&clouds);
}

/* Rank 0 holds all ranks up for longer than the library leaves between its questions. */
static void dawdle(void *user, const wm_progress *progress)
{
    (void)user, (void)progress;
    CHECK(rank == 0, "rank %d heard of progress", rank);
    nanosleep(&(struct timespec){.tv_nsec = 40000000}, NULL);
}

static bool is_last_rank(void *user)
{
    (void)user;
    return rank == ranks - 1;
}

static void one_rank_cancels_for_all(void)
{
    wm_context *context = world_context((wm_options){1, WM_DEVICE_CPU, dawdle, is_last_rank, NULL});
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 2);
    wm_settings settings = wm_default_settings();
    settings.factor_rank = 16;
    wm_data *data;
    wm_model *model;
    wm_status status = bring_share(context, &clouds, NULL, &data);
    REFUSED(status ?: wm_train(context, data, &settings, &model, &error), WM_CANCELLED, "cancel");
    wm_data_free(data);
    wm_context_free(context);
    clouds_free(&clouds);
}

static void halves_of_the_world_work_apart(void)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    int size;
    MPI_Comm_size(half, &size);
    wm_context *context;
    MUST(wm_context_create_mpi(half, &(wm_options){.threads = 1}, &context, &error));
    MPI_Comm_free(&half);
    struct clouds clouds = clouds_make(20, COLUMNS, 2);
    wm_data *data = data_of(context, &clouds);
    wm_settings settings = wm_default_settings();
    wm_facts facts;
    char *json;
    MUST(wm_check(context, data, &settings, &facts, &error));
    CHECK(facts.rows == 20 * (size_t)size, "%zu rows", facts.rows);
    MUST(wm_timings(context, &json, &error));
    CHECK((json != NULL) == (rank < 2), "rank %d's timings", rank);
    wm_free(json);
    wm_data_free(data);
    wm_context_free(context);
    clouds_free(&clouds);
}

static void ranks_must_pass_same_arguments(void)
{
    if (ranks == 1)
        return;
    bool is_last = rank == ranks - 1;
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 2);
    wm_rows rows = rows_of(&clouds);
    wm_data *data, *other_data;
    wm_model *model;
    wm_grid *grid;
    MUST(bring_share(together, &clouds, nullptr, &data));
    wm_settings settings = wm_default_settings();
    settings.cost = is_last ? 100 : 1;
    REFUSED(wm_train(together, data, &settings, &model, &error), WM_INVALID,
            "`cost` is 1 on rank 0, but 100 on rank");
    settings.cost = 1;
    settings.class_weights = &(wm_class_weight){1, is_last ? 2 : 3};
    settings.class_weight_count = 1;
    REFUSED(wm_train(together, data, &settings, &model, &error), WM_INVALID, "`class_weights`");
    settings.class_weight_count = 0;
    REFUSED(wm_cross_validate(together, data, &settings, is_last ? 3 : 4, WM_METRIC_AUTOMATIC,
                              &(wm_validation){}, &error),
            WM_INVALID, "`folds` is 4");
    wm_search_settings search = {.folds = 2, .axes[WM_GAMMA] = {1, &(double){is_last ? 1 : 2}}};
    REFUSED(wm_search(together, data, &settings, &search, &grid, nullptr, &error), WM_INVALID,
            "the grid of `gamma`");
    REFUSED(wm_data_read(together, is_last ? "b.svm" : "a.svm", nullptr, &other_data, &error),
            WM_INVALID, "`path` is a.svm on rank 0, but b.svm");
    REFUSED(wm_data_create(together, &rows, is_last ? nullptr : clouds.labels, nullptr, &other_data,
                           &error),
            WM_INVALID, "`labels`");

    settings.memory = is_last ? 30 << 20 : 0;
    MUST(wm_train(together, data, &settings, &model, &error));
    wm_model_free(model);
    wm_data_free(data);
    clouds_free(&clouds);
}

static void mpi_must_be_running(void)
{
    wm_context *context;
    REFUSED(wm_context_create_mpi(MPI_COMM_WORLD, NULL, &context, &error), WM_INVALID, "MPI_Init");
}

int main(void)
{
    RUN_AS_USER(mpi_must_be_running);
    world_start();
    together = world_context((wm_options){.threads = 1 + rank % 2});
    alone = context_with((wm_options){.threads = 1});
    RUN_AS_USER(uneven_and_empty_shares_give_the_serial_model);
    RUN_AS_USER(there_may_be_fewer_rows_than_ranks);
    RUN_AS_USER(each_rank_brings_rows_of_a_precomputed_kernel);
    RUN_AS_USER(one_ranks_mistake_is_told_to_all);
    RUN_AS_USER(ranks_must_pass_same_arguments);
    RUN_AS_USER(one_rank_cancels_for_all);
    RUN_AS_USER(halves_of_the_world_work_apart);
    wm_context_free(together);
    wm_context_free(alone);
    MPI_Finalize();
    return check_status();
}
