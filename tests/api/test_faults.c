/* Each request for memory, a stream or a thread fails in turn. The call must give a status, hold
 * on to nothing, and succeed when it is made again with the same context. */
#include <sys/stat.h>
#include <sys/wait.h>

#include "faults.h"
#include "scratch.h"

/* Some calls. They free what they make, and leave a number that sums up their results. */
typedef wm_status scenario(wm_context *context, double *result);

static struct clouds clouds;
static wm_settings settings;
static char *model_text;

static wm_status conclude(wm_status status, wm_model *model, double *result)
{
    if (status == WM_OK)
        *result = wm_model_describe(model).rho[0];
    CHECK(status == WM_OK || !model, "a failure gave a model");
    wm_model_free(model);
    return status;
}

static wm_status train(wm_context *context, double *result)
{
    wm_rows rows = rows_of(&clouds);
    wm_data *data = NULL;
    wm_model *model = NULL;
    wm_status status = wm_data_create(context, &rows, clouds.labels, NULL, &data, &error)
                           ?: wm_train(context, data, &settings, &model, &error);
    wm_data_free(data);
    return conclude(status, model, result);
}

static wm_status search_with_checkpoints(wm_context *context, double *result)
{
    const wm_search_settings search = {
        2, .axes = {[WM_COST] = {2, (double[]){0.01, 4}}, [WM_GAMMA] = {1, (double[]){1}}}};
    wm_settings own = settings;
    wm_rows rows = rows_of(&clouds);
    wm_data *data = NULL;
    wm_grid *grid = NULL;
    wm_model *model = NULL;
    wm_status status = wm_data_create(context, &rows, clouds.labels, NULL, &data, &error)
                           ?: wm_checkpoint_open(context, "work", 1e9, &own.checkpoint, &error);
    if (status == WM_OK) {
        wm_checkpoint_request(own.checkpoint);
        status = wm_search(context, data, &own, &search, &grid, &model, &error);
    }
    wm_checkpoint_close(own.checkpoint, status == WM_OK);
    wm_grid_free(grid);
    wm_data_free(data);
    return conclude(status, model, result);
}

static wm_status read_files(wm_context *context, double *result)
{
    wm_data *data = NULL;
    wm_status status =
        wm_data_read(context, "rows.gz", &(wm_file_options){.weights = "weights"}, &data, &error);
    if (status == WM_OK)
        *result = (double)wm_data_count(data);
    wm_data_free(data);
    return status;
}

static wm_status use_a_model(wm_context *context, double *result)
{
    wm_rows rows = some_rows(&clouds, 0, 10);
    double labels[10], p[10 * 2];
    wm_model *model = NULL, *from_file = NULL, *from_folder = NULL;
    char *text = NULL, *json = NULL;
    size_t size;
    wm_status status =
        wm_model_from_memory(context, model_text, strlen(model_text), &model, &error);
    status = status ?: wm_predict(context, model, &rows, &(wm_output){labels, NULL, NULL}, &error);
    status = status ?: wm_predict(NULL, model, &rows, &(wm_output){labels, NULL, p}, &error);
    status = status ?: wm_model_to_memory(context, model, &text, &size, &error);
    status = status ?: wm_model_save(context, model, "work/model", WM_LIBSVM_FILE, &error);
    status = status ?: wm_model_load(context, "work/model", &from_file, &error);
    status = status ?: wm_model_load(NULL, "folder", &from_folder, &error);
    status = status ?: wm_timings(context, &json, &error);
    if (status == WM_OK)
        *result = p[0] + (double)size + *wm_model_describe(from_file).rho;
    unlink("work/model");
    wm_free(text);
    wm_free(json);
    wm_model_free(model);
    wm_model_free(from_file);
    wm_model_free(from_folder);
    return status;
}

static wm_status save_a_folder(wm_context *context, double *result)
{
    wm_model *model = NULL, *loaded = NULL;
    wm_status status = wm_model_load(context, "folder", &model, &error);
    status = status ?: wm_model_save(context, model, "folder", WM_PSVM_FOLDER, &error);
    status = status ?: wm_model_load(context, "folder", &loaded, &error);
    wm_model_free(model);
    return conclude(status, loaded, result);
}

struct holdings {
    long blocks, streams;
    size_t descriptors, files, threads;
};

static struct holdings holdings(void)
{
    return (struct holdings){faults.blocks, faults.streams, entries_in("/proc/self/fd"),
                             entries_in(".") + entries_in("work") + entries_in("folder"),
                             threads_alive()};
}

static void check_holdings(struct holdings before, long request)
{
    /* The kernel lists a thread for a moment after it has been joined. */
    for (int looks = 0; looks < 2000 && threads_alive() > before.threads; looks++)
        usleep(1000);
    struct holdings after = holdings();
    REQUIRE(after.blocks == before.blocks && after.streams == before.streams &&
                after.descriptors == before.descriptors && after.files == before.files &&
                after.threads <= before.threads && waitpid(-1, NULL, WNOHANG) < 0,
            "request %ld left %ld blocks, %ld streams, %zd descriptors, %zd files and %zd threads, "
            "or a child; %s",
            request, after.blocks - before.blocks, after.streams - before.streams,
            after.descriptors - before.descriptors, after.files - before.files,
            after.threads - before.threads, error.message);
}

/* Returns whether there was such a request. The library can do without threads and some files. */
static bool try_fault(scenario *calls, int threads, long request, bool lasting, double expected)
{
    struct holdings before = holdings();
    wm_context *context;
    double result = NAN;
    faults_begin(request, lasting);
    wm_status status =
        wm_context_create(&(wm_options){threads, .device = WM_DEVICE_CPU}, &context, &error)
            ?: calls(context, &result);
    bool struck = faults_end();
    if (faults.refused_others == 0)
        CHECK(struck ? status == WM_NO_MEMORY && strstr(error.message, "memory") : status == WM_OK,
              "request %ld gave status %d: %s", request, status, error.message);
    if (status != WM_OK && context)
        MUST(calls(context, &result));
    CHECK(!context || fabs(result - expected) < 1e-5, "request %ld: %g, not %g", request, result,
          expected);
    wm_context_free(context);
    check_holdings(before, request);
    return struck;
}

static void fail_each_request(scenario *calls, int threads)
{
    wm_context *context = context_with((wm_options){.threads = threads});
    double expected = NAN;
    MUST(calls(context, &expected));
    wm_context_free(context);
    /* A lasting fault shows that cleaning up needs no memory, and a single one that none is missed.
     */
    long request = 1;
    for (; try_fault(calls, threads, request, false, expected); request++)
        if (request % 4 == 0)
            try_fault(calls, threads, request, true, expected);
    CHECK(request > 20, "there were only %ld requests", request);
}

static void pose(size_t rows, size_t classes)
{
    clouds_free(&clouds);
    clouds = clouds_make(rows, 3, classes);
    settings = wm_default_settings();
    settings.tolerance = 1e-7;
}

static void in_every_stage(void)
{
    pose(60, 2);
    settings.factor_rank = 8;
    fail_each_request(train, 1);
    settings.approximate = true;
    fail_each_request(train, 1);
}

static void in_other_formulations(void)
{
    pose(30, 0);
    settings.formulation = WM_NU_SVR;
    settings.kernel.type = WM_LINEAR;
    fail_each_request(train, 1);
    settings.formulation = WM_ONE_CLASS;
    settings.kernel.type = WM_RBF;
    settings.probability = true;
    fail_each_request(train, 1);
    pose(30, 2);
    settings.cost = INFINITY;
    settings.kernel.gamma = 10;
    fail_each_request(train, 1);
}

static void on_threads_that_share_a_problem(void)
{
    pose(1500, 2);
    settings.cost = 0.01;
    settings.factor_rank = 8;
    fail_each_request(train, 3);
}

static void in_jobs_side_by_side(void)
{
    pose(36, 2);
    fail_each_request(search_with_checkpoints, 1);
    fail_each_request(search_with_checkpoints, 3);
}

static void with_scaling_in_each_fold(void)
{
    pose(24, 2);
    settings.scale = true;
    fail_each_request(search_with_checkpoints, 1);
}

static void in_reading(void)
{
    write_file("rows", "1 1:2 5:3\n2 2:1\n");
    write_file("weights", "1\n2\n");
    pid_t child = fork();
    if (child == 0)
        _exit(execlp("gzip", "gzip", "rows", NULL));
    waitpid(child, NULL, 0);
    fail_each_request(read_files, 2);
}

static void in_models_and_predictions(void)
{
    pose(60, 2);
    for (size_t i = 0; i < clouds.count; i++)
        clouds.labels[i] = clouds.labels[i] == 1 ? 1 : -1;
    wm_context *context = context_with((wm_options){0});
    wm_model *plain = model_of(context, &clouds, &settings);
    MUST(wm_model_save(NULL, plain, "folder", WM_PSVM_FOLDER, &error));
    settings.probability = true;
    wm_model *calibrated = model_of(context, &clouds, &settings);
    model_text = text_of(calibrated);
    wm_context_free(context);
    fail_each_request(use_a_model, 2);
    fail_each_request(save_a_folder, 1);
    wm_free(model_text);
    wm_model_free(plain);
    wm_model_free(calibrated);
}

int main(void)
{
    scratch_enter();
    mkdir("work", ACCESSPERMS);
    RUN_AS_USER(in_every_stage);
    RUN_AS_USER(in_other_formulations);
    RUN_AS_USER(on_threads_that_share_a_problem);
    RUN_AS_USER(in_jobs_side_by_side);
    RUN_AS_USER(with_scaling_in_each_fold);
    RUN_AS_USER(in_reading);
    RUN_AS_USER(in_models_and_predictions);
    clouds_free(&clouds);
    return check_status();
}
