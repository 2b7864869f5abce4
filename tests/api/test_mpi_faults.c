/* One rank runs out of memory. All must get the same error, hold on to nothing, and go on. */
#include "faults.h"
#include "world.h"

enum {
    /* Requests that fail, in a run on any number of ranks but two, where each does. */
    SAMPLED_REQUESTS = 8
};

static struct clouds clouds;
static wm_settings settings;

static wm_status train(wm_context *context, double *rho)
{
    wm_data *data = NULL;
    wm_model *model = NULL;
    char *json = NULL;
    wm_status status = bring_share(context, &clouds, NULL, &data);
    status = status ?: wm_train(context, data, &settings, &model, &error);
    status = status ?: wm_timings(context, &json, &error);
    if (status == WM_OK)
        *rho = wm_model_describe(model).rho[0];
    wm_free(json);
    wm_model_free(model);
    wm_data_free(data);
    return status;
}

/* Returns the number of requests that the victim made. */
static long try_fault(int threads, int victim, long request, double *rho)
{
    long blocks = faults.blocks, streams = faults.streams;
    wm_context *context;
    error = (wm_error){0};
    faults_begin(rank == victim ? request : 0, true);
    wm_status status = wm_context_create_mpi(
        MPI_COMM_WORLD, &(wm_options){threads, .device = WM_DEVICE_CPU}, &context, &error);
    status = status ?: train(context, rho);
    long victims[] = {faults.requests, faults_end()};
    MPI_Bcast(victims, 2, MPI_LONG, victim, MPI_COMM_WORLD);
    CHECK(status == (victims[1] ? WM_NO_MEMORY : WM_OK) && same_on_all_ranks(&error, sizeof error),
          "request %ld on rank %d gave status %d: %s", request, victim, status, error.message);
    if (status != WM_OK && context)
        MUST(train(context, rho));
    wm_context_free(context);
    CHECK(faults.blocks == blocks && faults.streams == streams,
          "request %ld on rank %d left %ld blocks", request, victim, faults.blocks - blocks);
    return victims[0];
}

static void fail_requests(int threads)
{
    int victim = ranks % 2 ? 0 : ranks - 1;
    double expected = NAN;
    long requests = try_fault(threads, victim, 0, &expected);
    long stride = ranks != 2 ? requests / SAMPLED_REQUESTS + 1 : 1;
    CHECK(requests > 50, "there were only %ld requests", requests);
    for (long request = 1 + ranks % stride; request <= requests; request += stride) {
        double rho = expected;
        try_fault(threads, victim, request, &rho);
        CHECK(fabs(rho - expected) < 1e-5, "after request %ld, rho is %g, not %g", request, rho,
              expected);
    }
}

static void pose(size_t classes)
{
    clouds_free(&clouds);
    clouds = clouds_make(48, 3, classes);
    settings = wm_default_settings();
    settings.tolerance = 1e-7;
}

static void in_a_solve_that_all_ranks_share(void)
{
    pose(2);
    settings.factor_rank = 4;
    fail_requests(1);
}

static void in_jobs_side_by_side(void)
{
    pose(4);
    settings.max_seconds = 1e9; /* so that the ranks meet while their threads work */
    fail_requests(2);
}

int main(void)
{
    world_start();
    RUN_AS_USER(in_a_solve_that_all_ranks_share);
    RUN_AS_USER(in_jobs_side_by_side);
    clouds_free(&clouds);
    MPI_Finalize();
    return check_status();
}
