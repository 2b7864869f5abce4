/* What a model tells of itself, and its ways in and out of files. */
#include "reference_model.h"
#include "scratch.h"

enum {
    ROWS = 200,
    COLUMNS = 4
};

static wm_context *context;

static struct clouds clouds_for(wm_formulation formulation)
{
    return clouds_make(ROWS, COLUMNS, formulation <= WM_NU_SVC ? MOST_CLASSES : 0);
}

static void check_vectors(const wm_model_info *info, const struct clouds *clouds)
{
    REQUIRE(info->vectors.count > 0 && info->vector_rows, "no vectors");
    for (size_t v = 0, own = 0, passed = 0; v < info->vectors.count; v++) {
        size_t row = info->vector_rows[v];
        double z[MOST_COLUMNS];
        expand_vector(info, v, z);
        CHECK(largest_difference(z, clouds->values + row * COLUMNS, COLUMNS) == 0,
              "vector %zu is not row %zu", v, row);
        while (info->labels && v >= passed + info->class_sizes[own])
            passed += info->class_sizes[own++];
        CHECK(!info->labels || info->labels[own] == clouds->labels[row], "row %zu's class", row);
    }
}

static void the_description_gives_the_predictions(void)
{
    for (wm_formulation formulation = WM_C_SVC; formulation <= WM_NU_SVR; formulation++) {
        struct clouds clouds = clouds_for(formulation);
        wm_settings settings = wm_default_settings();
        settings.formulation = formulation;
        wm_model *model = model_of(context, &clouds, &settings);
        wm_model_info info = wm_model_describe(model);
        CHECK(info.formulation == formulation && info.kernel.gamma == 1.0 / COLUMNS &&
                  info.warnings == 0 && !info.has_probabilities,
              "formulation %d", formulation);
        check_vectors(&info, &clouds);
        double *values = decision_values(model, rows_of(&clouds));
        for (size_t i = 0; i < ROWS; i++) {
            struct reference reference = evaluate(&info, clouds.values + i * COLUMNS, COLUMNS);
            for (size_t pair = 0; pair < info.pairs; pair++)
                CHECK(fabsl(values[i * info.pairs + pair] - reference.value[pair]) <=
                          1e-13 * reference.size[pair],
                      "formulation %d, row %zu, pair %zu", formulation, i, pair);
        }
        for (size_t pair = 0; pair < info.pairs; pair++)
            CHECK(info.summaries[pair].rho == info.rho[pair] &&
                      info.summaries[pair].violation <= settings.tolerance,
                  "formulation %d's summary %zu", formulation, pair);
        free(values);
        wm_model_free(model);
        clouds_free(&clouds);
    }
}

static void linear_weights_give_the_decision_values(void)
{
    enum {
        WIDER = COLUMNS + 1
    };
    for (wm_formulation formulation = WM_C_SVC; formulation <= WM_NU_SVR; formulation++) {
        struct clouds clouds = clouds_for(formulation);
        wm_settings settings = wm_default_settings();
        settings.formulation = formulation;
        settings.kernel.type = WM_LINEAR;
        settings.nu = 0.9;
        wm_model *model = model_of(context, &clouds, &settings);
        wm_model_info info = wm_model_describe(model);
        double weights[MOST_PAIRS * WIDER], *values = decision_values(model, rows_of(&clouds));
        REFUSED(wm_model_weights(model, COLUMNS - 1, weights, &error), WM_INVALID, "columns");
        MUST(wm_model_weights(model, WIDER, weights, &error));
        for (size_t k = 0; k < ROWS * info.pairs; k++) {
            const double *w = weights + k % info.pairs * WIDER;
            double value = -info.rho[k % info.pairs];
            for (size_t j = 0; j < COLUMNS; j++)
                value += w[j] * clouds.values[k / info.pairs * COLUMNS + j];
            CHECK(fabs(value - values[k]) < 1e-9 && w[COLUMNS] == 0, "%g, not %g", value,
                  values[k]);
        }
        free(values);
        wm_model_free(model);
        clouds_free(&clouds);
    }
}

static void classes_come_by_appearance_or_by_label(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_settings settings = wm_default_settings();
    for (int sorted = 0; sorted < 2; sorted++) {
        settings.sorted_classes = sorted;
        wm_model *model = model_of(context, &clouds, &settings);
        const int *labels = wm_model_describe(model).labels;
        CHECK(memcmp(labels, sorted ? (int[]){1, 2, 3} : (int[]){2, 3, 1}, 3 * sizeof(int)) == 0,
              "%d %d %d", labels[0], labels[1], labels[2]);
        wm_model_free(model);
    }
    clouds_free(&clouds);
}

static void the_most_probable_class_is_predicted(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 3);
    wm_settings settings = wm_default_settings();
    settings.probability = true;
    wm_model *model = model_of(context, &clouds, &settings);
    wm_model_info info = wm_model_describe(model);
    CHECK(info.has_probabilities && info.probability_a && info.probability_b, "no sigmoids");
    double predictions[ROWS], p[ROWS][3], of_the_truth = 0;
    wm_rows rows = rows_of(&clouds);
    MUST(wm_predict(context, model, &rows, &(wm_output){predictions, NULL, *p}, &error));
    for (size_t i = 0; i < ROWS; i++) {
        CHECK(fabs(p[i][0] + p[i][1] + p[i][2] - 1) < 1e-12, "row %zu's sum", i);
        for (size_t k = 0; k < 3; k++) {
            bool greatest = p[i][k] == fmax(p[i][0], fmax(p[i][1], p[i][2]));
            CHECK(greatest == (predictions[i] == info.labels[k]), "row %zu, class %zu", i, k);
            of_the_truth += info.labels[k] == clouds.labels[i] ? p[i][k] / ROWS : 0;
        }
    }
    CHECK(of_the_truth > 0.5, "the true class gets only %g", of_the_truth);
    wm_model_free(model);
    clouds_free(&clouds);
}

static void check_round_trips(wm_context *user, const wm_model *model, wm_rows rows)
{
    char *text;
    size_t size;
    wm_model *copies[3];
    MUST(wm_model_to_memory(user, model, &text, &size, &error));
    CHECK(size == strlen(text), "the size is %zu", size);
    char *unterminated = memcpy(malloc(size), text, size);
    MUST(wm_model_from_memory(user, unterminated, size, &copies[0], &error));
    write_bytes("written", text, size);
    MUST(wm_model_load(user, "written", &copies[1], &error));
    MUST(wm_model_save(user, model, "saved", WM_LIBSVM_FILE, &error));
    MUST(wm_model_load(user, "saved", &copies[2], &error));
    for (size_t k = 0; k < LENGTH(copies); k++) {
        wm_model_info info = wm_model_describe(copies[k]);
        CHECK(same_bytes(model, copies[k]) && models_differ(model, copies[k], rows) == 0 &&
                  info.has_probabilities && !info.vector_rows && !info.summaries,
              "copy %zu of formulation %d", k, info.formulation);
        wm_model_free(copies[k]);
    }
    REFUSED(wm_model_from_memory(user, text, size / 2, &copies[0], &error), WM_INVALID, "");
    free(unterminated);
    wm_free(text);
}

static void models_pass_through_memory_and_files(void)
{
    for (wm_formulation formulation = WM_C_SVC; formulation <= WM_NU_SVR; formulation++) {
        struct clouds clouds = clouds_for(formulation);
        wm_settings settings = wm_default_settings();
        settings.formulation = formulation;
        settings.probability = true;
        wm_model *model = model_of(context, &clouds, &settings);
        check_round_trips(context, model, rows_of(&clouds));
        check_round_trips(NULL, model, rows_of(&clouds));
        wm_model_free(model);
        clouds_free(&clouds);
    }
}

static void models_pass_through_psvm_folders(void)
{
    struct clouds clouds = clouds_make(ROWS, COLUMNS, 2);
    for (size_t i = 0; i < ROWS; i++)
        clouds.labels[i] = clouds.labels[i] == 1 ? 1 : -1;
    wm_settings settings = wm_default_settings();
    wm_model *model = model_of(context, &clouds, &settings), *loaded;
    MUST(wm_model_save(context, model, "folder", WM_PSVM_FOLDER, &error));
    MUST(wm_model_load(NULL, "folder", &loaded, &error));
    double difference = models_differ(model, loaded, rows_of(&clouds));
    CHECK(difference < 1e-12, "the values differ by %g", difference);
    wm_model_free(model);
    wm_model_free(loaded);
    clouds_free(&clouds);
}

int main(void)
{
    scratch_enter();
    context = context_with((wm_options){.threads = 2});
    RUN_AS_USER(the_description_gives_the_predictions);
    RUN_AS_USER(linear_weights_give_the_decision_values);
    RUN_AS_USER(classes_come_by_appearance_or_by_label);
    RUN_AS_USER(the_most_probable_class_is_predicted);
    RUN_AS_USER(models_pass_through_memory_and_files);
    RUN_AS_USER(models_pass_through_psvm_folders);
    wm_context_free(context);
    return check_status();
}
