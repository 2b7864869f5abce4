/* Models that prepare their rows, through the public functions. */
#include <math.h>
#include <string.h>

#include "fixtures.h"

/* The decision value is [town is Ayr] + 2 (size - 10) / 4, and is positive for "big". */
static const char table_model[] =
    "widemargin_model 1\ntext_classes 2\nclass 5 \"big\"\nclass 3 \"small one\"\ncolumns 2 2\n"
    "text 1 2 2 \"town\"\ncategory \"Ayr\"\ncategory \"Bath\"\nnumber 2 10 4 14 \"size\"\n"
    "end_of_preparation\nsvm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\n"
    "label 5 3\nnr_sv 1 1\nSV\n1 1:1 3:1\n-1 3:-1\n";

static void a_table_is_matched_by_name(void)
{
    wm_model *model;
    MUST(wm_model_from_memory(NULL, table_model, strlen(table_model), &model, &error));
    wm_model_info info = wm_model_describe(model);
    wm_column size = wm_model_column(model, 1);
    CHECK(info.prepared_columns == 2 && strcmp(info.class_names[1], "small one") == 0 &&
              strcmp(size.name, "size") == 0 && size.feature == 3 && size.scale == 4,
          "the description is wrong");

    wm_cells columns[] = {{"spare", .numbers = (double[]){0, 0, 0}},
                          {"SIZE", .numbers = (double[]){12, 2, NAN}},
                          {"town", .texts = (const char *[]){" Ayr", "Cork", NULL}}};
    wm_table table = {3, 3, columns, false};
    double labels[3], values[3];
    wm_output output = {labels, .decision_values = values};
    size_t unseen;
    wm_error refusal;
    CHECK(wm_predict_table(NULL, model, &table, &output, NULL, &refusal) == WM_INVALID &&
              strstr(refusal.message, "row 2, column 'town'"),
          "a missing value was not refused");
    table.impute = true;
    MUST(wm_predict_table(NULL, model, &table, &output, &unseen, &error));
    CHECK(values[0] == 2 && values[1] == -4 && values[2] == 2 && labels[1] == 3 && unseen == 1,
          "the values are %g, %g and %g, with %zu unseen", values[0], values[1], values[2], unseen);
    table.column_count = 2;
    CHECK(wm_predict_table(NULL, model, &table, &output, NULL, &refusal) == WM_INVALID &&
              strstr(refusal.message, "'town'"),
          "a missing column was not refused");
    wm_model_free(model);
}

static void a_scaled_model_takes_raw_rows(void)
{
    const double x[] = {1000, 7, 1002, 7}, y[] = {-1, 1}, further[] = {1004, 99};
    wm_context *context = context_with((wm_options){.threads = 1});
    wm_settings settings = wm_default_settings();
    settings.kernel.type = WM_LINEAR;
    settings.scale = true;
    wm_data *data;
    wm_model *model, *loaded;
    char *text;
    size_t size;
    MUST(wm_data_create(context, &(wm_rows){2, 2, .values = x}, y, NULL, &data, &error));
    MUST(wm_train(context, data, &settings, &model, &error));
    MUST(wm_model_to_memory(NULL, model, &text, &size, &error));
    MUST(wm_model_from_memory(NULL, text, size, &loaded, &error));
    double value;
    wm_output output = {.decision_values = &value};
    MUST(wm_predict(NULL, loaded, &(wm_rows){1, 2, .values = further}, &output, &error));
    CHECK(fabs(value - 3) < 1e-2, "three deviations from the mean gave %g", value);
    CHECK(wm_predict(NULL, loaded, &(wm_rows){1, 1, .values = further}, &output, NULL) ==
              WM_INVALID,
          "a narrower matrix was not refused");
    wm_free(text);
    wm_model_free(loaded);
    wm_model_free(model);
    wm_data_free(data);
    wm_context_free(context);
}

static void names_are_normalized(void)
{
    static const char composed_model[] =
        "widemargin_model 1\ncolumns 1 1\ntext 1 2 1 \"r\u00e9gion\"\ncategory \"Ayr\"\n"
        "category \"Orl\u00e9ans\"\nend_of_preparation\nsvm_type epsilon_svr\nkernel_type linear\n"
        "nr_class 2\ntotal_sv 1\nrho 0\nSV\n7 2:1\n";
    wm_model *model;
    MUST(wm_model_from_memory(nullptr, composed_model, strlen(composed_model), &model, &error));
    wm_cells column = {"re\u0301gion", .texts = (const char *[]){"Orle\u0301ans"}};
    double prediction;
    size_t unseen_count;
    MUST(wm_predict_table(nullptr, model, &(wm_table){1, 1, &column, false},
                          &(wm_output){.predictions = &prediction}, &unseen_count, &error));
    CHECK(prediction == 7 && unseen_count == 0, "the prediction is %g", prediction);
    wm_model_free(model);
}

static void created_model_takes_named_columns(void)
{
    wm_model_info info = {WM_EPSILON_SVR,
                          {.type = WM_LINEAR},
                          .classes = 2,
                          .vectors = {1, 2, .values = (double[]){1, 10}},
                          .coefficients = (double[]){1},
                          .rho = (double[]){0}};
    wm_column columns[] = {{"a", .scale = 1}, {"b", .centre = 1, .scale = 2, .fill = 5}};
    wm_model *model;
    MUST(wm_model_create_with_columns(&info, columns, 2, &model, &error));
    wm_cells cells[] = {{"b", .numbers = (double[]){3, NAN}}, {"a", .numbers = (double[]){4, 4}}};
    double predictions[2];
    MUST(wm_predict_table(nullptr, model, &(wm_table){2, 2, cells, true},
                          &(wm_output){.predictions = predictions}, nullptr, &error));
    CHECK(predictions[0] == 14 && predictions[1] == 24, "%g and %g", predictions[0],
          predictions[1]);
    wm_model_free(model);
    REFUSED(wm_model_create_with_columns(&info, columns, 1, &model, &error), WM_INVALID,
            "past the 1");
    columns[1].name = " a";
    REFUSED(wm_model_create_with_columns(&info, columns, 2, &model, &error), WM_INVALID,
            "two columns");
}

int main(void)
{
    RUN_AS_USER(a_table_is_matched_by_name);
    RUN_AS_USER(a_scaled_model_takes_raw_rows);
    RUN_AS_USER(names_are_normalized);
    RUN_AS_USER(created_model_takes_named_columns);
    return check_status();
}
