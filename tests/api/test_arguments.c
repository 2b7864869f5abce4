/* Mistakes in the arguments: each gets a status and a message that names it, and no result. */
#include "fixtures.h"
#include "scratch.h"

static wm_context *context;
static struct clouds clouds;
static wm_data *good_data;
static wm_model *good_model;

static void refuse_rows(const wm_rows *rows, const char *words)
{
    wm_data *data = good_data;
    double predictions[2];
    REFUSED(wm_data_create(context, rows, (double[]){1, 2}, NULL, &data, &error), WM_INVALID,
            words);
    CHECK(!data, "a result for \"%s\"", words);
    REFUSED(wm_predict(NULL, good_model, rows, &(wm_output){.predictions = predictions}, &error),
            WM_INVALID, words);
}

static void refuse_sparse(const int64_t *starts, const int32_t *indices, const char *words)
{
    refuse_rows(&(wm_rows){2, 3, WM_FLOAT64, (double[]){1, 2, 3}, starts, .indices = indices},
                words);
}

static void bad_rows(void)
{
    const double four[] = {1, 2, 3, 4};
    refuse_rows(NULL, "missing");
    refuse_rows(&(wm_rows){2, 2, .values = NULL}, "missing");
    refuse_rows(&(wm_rows){2, 2, (wm_real)7, .values = four}, "type");
    refuse_rows(&(wm_rows){2, SIZE_MAX, .values = four}, "limit");
    refuse_rows(&(wm_rows){SIZE_MAX, 2, .values = four}, "rows");
    refuse_rows(&(wm_rows){2, 2, .values = (double[]){1, 2, NAN, 4}},
                "row 1: the value in column 0");
    refuse_rows(&(wm_rows){2, 2, WM_FLOAT32, .values = (float[]){1, INFINITY, 3, 4}}, "infinite");
    refuse_sparse((int64_t[]){0, 2, 3}, NULL, "missing");
    refuse_sparse((int64_t[]){0, 2, 1}, (int32_t[]){0, 1, 2}, "starts");
    refuse_sparse((int64_t[]){-1, 2, 3}, (int32_t[]){0, 1, 2}, "starts");
    refuse_sparse((int64_t[]){0, 2, 3}, (int32_t[]){1, 0, 2}, "ascend");
    refuse_sparse((int64_t[]){0, 2, 3}, (int32_t[]){1, 1, 2}, "ascend");
    refuse_sparse((int64_t[]){0, 2, 3}, (int32_t[]){0, 1, 3}, "row 1: column 3");
    refuse_sparse((int64_t[]){0, 2, 3}, (int32_t[]){-1, 1, 2}, "row 0: column -1");

    wm_rows rows = {2, 2, .values = four}, none = {0, 2, .values = NULL};
    wm_data *data;
    REFUSED(wm_data_create(context, &rows, (double[]){1, NAN}, NULL, &data, &error), WM_INVALID,
            "row 1: the label");
    REFUSED(wm_data_create(context, &rows, four, (double[]){1, -1}, &data, &error), WM_INVALID,
            "row 1: the weight");
    REFUSED(wm_data_create(context, &none, NULL, NULL, &data, &error), WM_INVALID, "0 rows");
    MUST(wm_predict(NULL, good_model, &none, &(wm_output){0}, &error));
}

#define REFUSE_SETTING(change, words)                                                              \
    do {                                                                                           \
        wm_settings settings = wm_default_settings();                                              \
        wm_model *model = good_model;                                                              \
        change;                                                                                    \
        REFUSED(wm_train(context, good_data, &settings, &model, &error), WM_INVALID, words);       \
        CHECK(!model, "a result");                                                                 \
    } while (0)

static void bad_settings(void)
{
    REFUSE_SETTING(settings = (wm_settings){0}, "`cost`");
    REFUSE_SETTING(settings.formulation = (wm_formulation)-1, "formulation");
    REFUSE_SETTING(settings.kernel.type = (wm_kernel_type)99, "kernel");
    REFUSE_SETTING(settings.kernel.type = WM_PRECOMPUTED, "precomputed");
    REFUSE_SETTING(settings.cost = NAN, "`cost`");
    REFUSE_SETTING(settings.kernel.gamma = -1, "`gamma`");
    REFUSE_SETTING(settings.kernel = ((wm_kernel){WM_POLYNOMIAL, .degree = -1}), "`degree`");
    REFUSE_SETTING(settings.tolerance = 0, "`tolerance`");
    REFUSE_SETTING(settings.factor_rank = -2, "`factor_rank`");
    REFUSE_SETTING(settings.max_seconds = NAN, "`max_seconds`");
    REFUSE_SETTING((settings.formulation = WM_NU_SVC, settings.nu = 1.5), "`nu`");
    REFUSE_SETTING((settings.formulation = WM_EPSILON_SVR, settings.epsilon = -1), "`epsilon`");
    REFUSE_SETTING((settings.approximate = true, settings.factor_rank = 0), "`factor_rank`");
    REFUSE_SETTING(settings.class_weight_count = 1, "`class_weights`");
    const wm_class_weight weights[] = {{1, NAN}, {1, -1}, {1, INFINITY}};
    for (size_t k = 0; k < LENGTH(weights); k++)
        REFUSE_SETTING((settings.class_weights = &weights[k], settings.class_weight_count = 1),
                       "weight");
}

static void bad_folds_and_grids(void)
{
    wm_settings settings = wm_default_settings();
    wm_validation validation;
    wm_grid *grid;
    for (size_t folds = 0; folds < 2; folds++)
        REFUSED(wm_cross_validate(context, good_data, &settings, folds, 0, &validation, &error),
                WM_INVALID, "fold");
    REFUSED(wm_cross_validate(context, good_data, &settings, 2, WM_METRIC_MSE, &validation, &error),
            WM_INVALID, "metric");
    REFUSED(wm_cross_validate(context, good_data, &settings, 2, (wm_metric)99, &validation, &error),
            WM_INVALID, "metric");
    wm_search_settings search = {2, .axes = {[WM_COST] = {2, NULL}}};
    REFUSED(wm_search(context, good_data, &settings, &search, &grid, NULL, &error), WM_INVALID,
            "no values");
    search.axes[WM_COST].values = (double[]){1, -1};
    REFUSED(wm_search(context, good_data, &settings, &search, &grid, NULL, &error), WM_INVALID,
            "`cost`");
}

static void bad_contexts(void)
{
    wm_context *made = context;
    REFUSED(wm_context_create(&(wm_options){.threads = -1}, &made, &error), WM_INVALID, "threads");
    REFUSED(wm_context_create(&(wm_options){.device = (wm_device)9}, &made, &error), WM_INVALID,
            "device");
    CHECK(!made, "a result");
    CHECK(wm_context_create(&(wm_options){.threads = -1}, &made, NULL) == WM_INVALID, "no error");
}

static void bad_files(void)
{
    wm_data *data;
    wm_model *model;
    wm_checkpoint *checkpoint;
    write_file("rows", "1 1:2\n2 1:x\n");
    REFUSED(wm_data_read(context, "absent", NULL, &data, &error), WM_SYSTEM, "absent");
    REFUSED(wm_data_read(context, "rows", NULL, &data, &error), WM_INVALID, "rows:2");
    REFUSED(wm_model_load(NULL, "absent", &model, &error), WM_SYSTEM, "absent");
    REFUSED(wm_model_load(context, "rows", &model, &error), WM_INVALID, "rows");
    REFUSED(wm_model_from_memory(NULL, NULL, 0, &model, &error), WM_INVALID, "");
    REFUSED(wm_model_save(NULL, good_model, "absent/model", WM_LIBSVM_FILE, &error), WM_SYSTEM,
            "absent/model");
    REFUSED(wm_checkpoint_open(context, "rows/saved", 1, &checkpoint, &error), WM_SYSTEM, "rows");
    REFUSED(wm_checkpoint_open(context, "saved", NAN, &checkpoint, &error), WM_INVALID, "interval");
}

static void bad_questions_to_a_model(void)
{
    double numbers[8];
    wm_rows row = some_rows(&clouds, 0, 1);
    REFUSED(wm_model_weights(good_model, 2, numbers, &error), WM_INVALID, "linear");
    REFUSED(wm_predict(NULL, good_model, &row, &(wm_output){.probabilities = numbers}, &error),
            WM_INVALID, "`probability`");
}

#define MISSING(call) REFUSED(call, WM_INVALID, "")

static void missing_arguments(void)
{
    wm_settings settings = wm_default_settings();
    wm_rows rows = rows_of(&clouds);
    wm_data *data;
    wm_model *model;
    wm_grid *grid;
    wm_checkpoint *checkpoint;
    char *text;
    MISSING(wm_timings(NULL, &text, &error));
    MISSING(wm_data_create(NULL, &rows, NULL, NULL, &data, &error));
    MISSING(wm_data_read(context, NULL, NULL, &data, &error));
    MISSING(wm_train(NULL, good_data, &settings, &model, &error));
    MISSING(wm_train(context, NULL, &settings, &model, &error));
    MISSING(wm_train(context, good_data, NULL, &model, &error));
    MISSING(wm_checkpoint_open(NULL, "saved", 1, &checkpoint, &error));
    MISSING(wm_checkpoint_open(context, NULL, 1, &checkpoint, &error));
    MISSING(wm_cross_validate(context, good_data, &settings, 2, 0, NULL, &error));
    MISSING(wm_search(context, good_data, &settings, NULL, &grid, NULL, &error));
    MISSING(wm_model_save(context, NULL, "model", WM_LIBSVM_FILE, &error));
    MISSING(wm_model_save(NULL, good_model, NULL, WM_LIBSVM_FILE, &error));
    MISSING(wm_model_to_memory(NULL, NULL, &text, &(size_t){0}, &error));
    MISSING(wm_model_load(NULL, NULL, &model, &error));
    MISSING(wm_predict(NULL, NULL, &rows, &(wm_output){0}, &error));
    MISSING(wm_predict(NULL, good_model, &rows, NULL, &error));
    MISSING(wm_predict_data(NULL, good_model, NULL, &(wm_output){0}, &error));

    wm_context_free(NULL);
    wm_data_free(NULL);
    wm_model_free(NULL);
    wm_grid_free(NULL);
    wm_checkpoint_close(NULL, true);
    wm_free(NULL);
}

int main(void)
{
    scratch_enter();
    context = context_with((wm_options){.threads = 2});
    clouds = clouds_make(40, 2, 2);
    good_data = data_of(context, &clouds);
    wm_settings settings = wm_default_settings();
    good_model = model_of(context, &clouds, &settings);
    RUN_AS_USER(bad_rows);
    RUN_AS_USER(bad_settings);
    RUN_AS_USER(bad_folds_and_grids);
    RUN_AS_USER(bad_contexts);
    RUN_AS_USER(bad_files);
    RUN_AS_USER(bad_questions_to_a_model);
    RUN_AS_USER(missing_arguments);
    wm_model_free(good_model);
    wm_data_free(good_data);
    wm_context_free(context);
    clouds_free(&clouds);
    return check_status();
}
