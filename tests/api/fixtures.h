/* What the tests of the public header share: seeded data, and calls that must succeed. */
#ifndef WIDEMARGIN_TESTS_FIXTURES_H
#define WIDEMARGIN_TESTS_FIXTURES_H

#include <dirent.h>
#include <math.h>
#include <string.h>

#include "check.h"
#include "widemargin.h"

static _Thread_local wm_error error;

#define MUST(call) REQUIRE((call) == WM_OK, "%s", error.message)

/* The call gives that status, and a message that holds those words. */
#define REFUSED(call, wanted, words)                                                               \
    (error = (wm_error){0},                                                                        \
     CHECK((call) == (wanted) && error.status == (wanted) && strstr(error.message, words),         \
           "status %d: %s", error.status, error.message))

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Overlapping clouds, one for each class. A quarter of the values are 0, and all are exact in
 * float32. With 0 classes the labels are a noisy function of the first column, for regression. */
struct clouds {
    size_t count, columns;
    double *values, *labels;
};

static inline struct clouds clouds_make(size_t count, size_t columns, size_t classes)
{
    struct clouds clouds = {count, columns, calloc(count * columns, sizeof(double)),
                            calloc(count, sizeof(double))};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        size_t class = classes ? (i + 1) % classes : 0;
        double *row = clouds.values + i * columns;
        for (size_t j = 0; j < columns; j++) {
            double value = 2 * erand48(seed) - 1 + (double)(class * (j + 1) % (classes + 1)) / 2;
            row[j] = erand48(seed) < 0.25 ? 0 : (float)value;
        }
        clouds.labels[i] = classes ? (double)class + 1 : sin(3 * row[0]) + erand48(seed) / 2;
    }
    return clouds;
}

static inline void clouds_free(struct clouds *clouds)
{
    free(clouds->values);
    free(clouds->labels);
}

static inline wm_rows some_rows(const struct clouds *clouds, size_t first, size_t count)
{
    return (wm_rows){count, clouds->columns, WM_FLOAT64,
                     .values = clouds->values + first * clouds->columns};
}

static inline wm_rows rows_of(const struct clouds *clouds)
{
    return some_rows(clouds, 0, clouds->count);
}

static inline void clouds_write(const struct clouds *clouds, const char *path)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file, "writing %s", path);
    for (size_t i = 0; i < clouds->count; i++) {
        fprintf(file, "%.17g", clouds->labels[i]);
        for (size_t j = 0; j < clouds->columns; j++)
            if (clouds->values[i * clouds->columns + j] != 0)
                fprintf(file, " %zu:%.17g", j + 1, clouds->values[i * clouds->columns + j]);
        fputc('\n', file);
    }
    fclose(file);
}

static inline wm_context *context_with(wm_options options)
{
    wm_context *context;
    MUST(wm_context_create(&options, &context, &error));
    return context;
}

static inline wm_data *data_of(wm_context *context, const struct clouds *clouds)
{
    wm_rows rows = rows_of(clouds);
    wm_data *data;
    MUST(wm_data_create(context, &rows, clouds->labels, NULL, &data, &error));
    return data;
}

static inline wm_model *model_of(wm_context *context, const struct clouds *clouds,
                                 const wm_settings *settings)
{
    wm_data *data = data_of(context, clouds);
    wm_model *model;
    MUST(wm_train(context, data, settings, &model, &error));
    wm_data_free(data);
    return model;
}

static inline char *text_of(const wm_model *model)
{
    char *text;
    size_t size;
    MUST(wm_model_to_memory(NULL, model, &text, &size, &error));
    return text;
}

static inline bool same_bytes(const wm_model *a, const wm_model *b)
{
    char *texts[] = {text_of(a), text_of(b)};
    bool same = strcmp(texts[0], texts[1]) == 0;
    wm_free(texts[0]);
    wm_free(texts[1]);
    return same;
}

/* The caller frees them. */
static inline double *decision_values(const wm_model *model, wm_rows rows)
{
    double *values = calloc(rows.count * wm_model_describe(model).pairs, sizeof *values);
    MUST(wm_predict(NULL, model, &rows, &(wm_output){.decision_values = values}, &error));
    return values;
}

/* NAN if any number is. */
static inline double largest_difference(const double *a, const double *b, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count && !isnan(largest); i++)
        if (!(fabs(a[i] - b[i]) <= largest))
            largest = fabs(a[i] - b[i]);
    return largest;
}

/* How far the two models' decision values differ on those rows. */
static inline double models_differ(const wm_model *a, const wm_model *b, wm_rows rows)
{
    double *values[] = {decision_values(a, rows), decision_values(b, rows)};
    double difference =
        largest_difference(values[0], values[1], rows.count * wm_model_describe(a).pairs);
    free(values[0]);
    free(values[1]);
    return difference;
}

static inline uint64_t steps_of(const wm_model *model)
{
    wm_model_info info = wm_model_describe(model);
    uint64_t steps = 0;
    for (size_t pair = 0; pair < info.pairs; pair++)
        steps += info.summaries[pair].steps;
    return steps;
}

static inline size_t entries_in(const char *folder)
{
    DIR *directory = opendir(folder);
    size_t count = 0;
    for (struct dirent *entry; directory && (entry = readdir(directory));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    if (directory)
        closedir(directory);
    return count;
}

static inline size_t threads_alive(void)
{
    return entries_in("/proc/self/task");
}

#endif
