/* The forms that rows may take. */
#include "reference_model.h"
#include "scratch.h"

enum {
    ROWS = 150,
    COLUMNS = 5,
    ENTRIES = ROWS * COLUMNS,
    FORMS = 8, /* float64 or float32, by dense, CSR, one-based CSR, or CSR that stores its zeros */
};

static wm_context *context;

struct form {
    double doubles[ENTRIES + 1];
    float floats[ENTRIES + 1];
    int64_t starts[ROWS + 1];
    int32_t indices[ENTRIES + 1];
    wm_rows rows;
};

static void put_in_form(struct form *form, const struct clouds *clouds, int number)
{
    bool single = number % 2, dense = number / 2 == 0, one_based = number / 2 == 2;
    bool stores_zeros = dense || number / 2 == 3;
    int64_t next = form->starts[0] = !dense; /* as in a slice of a larger matrix */
    for (size_t e = 0; e < ENTRIES; e++) {
        form->doubles[next] = clouds->values[e];
        form->floats[next] = (float)clouds->values[e];
        form->indices[next] = (int32_t)(e % COLUMNS) + one_based;
        next += stores_zeros || clouds->values[e] != 0;
        form->starts[e / COLUMNS + 1] = next;
    }
    form->rows = (wm_rows){ROWS,
                           COLUMNS,
                           single ? WM_FLOAT32 : WM_FLOAT64,
                           single ? (void *)form->floats : (void *)form->doubles,
                           dense ? NULL : form->starts,
                           dense ? NULL : form->indices,
                           .one_based = one_based};
}

static wm_model *train_on(const wm_rows *rows, const double *labels, const double *weights,
                          const wm_settings *settings)
{
    wm_data *data;
    wm_model *model;
    MUST(wm_data_create(context, rows, labels, weights, &data, &error));
    MUST(wm_train(context, data, settings, &model, &error));
    wm_data_free(data);
    return model;
}

static void compare_forms(wm_formulation formulation)
{
    bool classifies = formulation <= WM_NU_SVC;
    struct clouds clouds = clouds_make(ROWS, COLUMNS, classifies ? 3 : 0);
    wm_settings settings = wm_default_settings();
    settings.formulation = formulation;
    settings.gamma_rule = classifies ? WM_GAMMA_DEFAULT : WM_GAMMA_SCALE;
    clouds_write(&clouds, "rows");
    wm_data *data;
    wm_model *from_file;
    MUST(wm_data_read(context, "rows", &(wm_file_options){.real_labels = !classifies}, &data,
                      &error));
    CHECK(wm_data_count(data) == ROWS &&
              largest_difference(wm_data_labels(data), clouds.labels, ROWS) == 0,
          "the file's labels");
    MUST(wm_train(context, data, &settings, &from_file, &error));
    double expected[ROWS], found[ROWS];
    MUST(wm_predict_data(context, from_file, data, &(wm_output){.predictions = expected}, &error));

    for (int number = 0; number < FORMS; number++) {
        static struct form form;
        put_in_form(&form, &clouds, number);
        wm_model *model = train_on(&form.rows, clouds.labels, NULL, &settings);
        CHECK(same_bytes(model, from_file), "formulation %d, form %d", formulation, number);
        MUST(wm_predict(context, model, &form.rows, &(wm_output){.predictions = found}, &error));
        CHECK(largest_difference(found, expected, ROWS) < 1e-12, "form %d's predictions", number);
        wm_model_free(model);
    }
    wm_model_free(from_file);
    wm_data_free(data);
    clouds_free(&clouds);
}

static void every_form_gives_the_files_model(void)
{
    for (wm_formulation formulation = WM_C_SVC; formulation <= WM_NU_SVR; formulation++)
        compare_forms(formulation);
}

static void rows_are_copied(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 2);
    wm_settings settings = wm_default_settings();
    wm_model *before = model_of(context, &clouds, &settings), *after;
    wm_context *maker = context_with((wm_options){0});
    wm_data *data = data_of(maker, &clouds);
    memset(clouds.values, 0, ENTRIES * sizeof(double));
    clouds_free(&clouds);
    wm_context_free(maker);
    MUST(wm_train(context, data, &settings, &after, &error));
    CHECK(same_bytes(before, after), "the data needs its source");
    wm_data_free(data);
    wm_model_free(before);
    wm_model_free(after);
}

static void a_precomputed_kernel_gives_its_kernels_model(void)
{
    enum {
        TRAINING = 100
    };
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_settings settings = wm_default_settings();
    settings.kernel.gamma = 0.3;
    settings.tolerance = 1e-9;
    static double gram[ROWS][TRAINING];
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < TRAINING; j++)
            gram[i][j] = (double)kernel_value(&settings.kernel, clouds.values + i * COLUMNS,
                                              clouds.values + j * COLUMNS, COLUMNS);
    wm_rows rows = some_rows(&clouds, 0, TRAINING);
    wm_model *direct = train_on(&rows, clouds.labels, NULL, &settings);
    settings.kernel.type = WM_PRECOMPUTED;
    wm_rows kernel = {TRAINING, TRAINING, WM_FLOAT64, gram, .precomputed = true};
    wm_model *model = train_on(&kernel, clouds.labels, NULL, &settings);

    kernel.count = ROWS;
    double *expected = decision_values(direct, rows_of(&clouds));
    double *found = decision_values(model, kernel);
    double difference = largest_difference(expected, found, 3 * (size_t)ROWS);
    CHECK(difference < 1e-6, "the values differ by %g", difference);
    wm_data *data;
    REFUSED(wm_data_create(context, &kernel, clouds.labels, NULL, &data, &error), WM_INVALID,
            "square");
    kernel.columns = 2;
    REFUSED(wm_predict(context, model, &kernel, &(wm_output){.predictions = found}, &error),
            WM_INVALID, "kernel values");
    free(expected);
    free(found);
    wm_model_free(direct);
    wm_model_free(model);
    clouds_free(&clouds);
}

static void a_weight_counts_a_row_so_many_times(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 2), repeated = clouds_make(ROWS, COLUMNS, 2);
    double weights[ROWS];
    for (size_t i = 0, next = 0; i < ROWS; i++) {
        weights[i] = (double)(i % 3);
        for (size_t copy = 0; copy < i % 3; copy++, next++) {
            memcpy(repeated.values + next * COLUMNS, clouds.values + i * COLUMNS,
                   COLUMNS * sizeof(double));
            repeated.labels[next] = clouds.labels[i];
        }
    }
    wm_settings settings = wm_default_settings();
    settings.tolerance = 1e-9;
    wm_rows rows = rows_of(&clouds);
    wm_model *weighted = train_on(&rows, clouds.labels, weights, &settings);
    wm_model *plain = model_of(context, &repeated, &settings);
    CHECK(models_differ(weighted, plain, rows) < 1e-6, "%g", models_differ(weighted, plain, rows));
    wm_model_info info = wm_model_describe(weighted);
    for (size_t v = 0; v < info.vectors.count; v++)
        CHECK(fabs(info.coefficients[v]) <= weights[info.vector_rows[v]], "vector %zu", v);
    wm_model_free(weighted);
    wm_model_free(plain);
    clouds_free(&clouds);
    clouds_free(&repeated);
}

int main(void)
{
    scratch_enter();
    context = context_with((wm_options){.threads = 2});
    RUN_AS_USER(every_form_gives_the_files_model);
    RUN_AS_USER(rows_are_copied);
    RUN_AS_USER(a_precomputed_kernel_gives_its_kernels_model);
    RUN_AS_USER(a_weight_counts_a_row_so_many_times);
    wm_context_free(context);
    return check_status();
}
