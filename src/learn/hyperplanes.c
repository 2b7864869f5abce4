#include "learn/hyperplanes.h"

#include <string.h>

#include "core/memory.h"
#include "learn/pair_sums.h"

enum {
    /* A weight costs a row as much as a vector's entry does, but leaves no kernel values to add. */
    WEIGHTS_PER_ENTRY = 2,
    /* However short the rows, a vector's kernel value and its sums cost as much as this many. */
    WEIGHTS_PER_VECTOR = 8,
    MODEST_WEIGHTS = 4 << 20, /* 32 MB, which take some tens of milliseconds to make */
    PRODUCT_GRAIN = 1 << 15,  /* multiply-adds that take a thread some microseconds */
};

bool hyperplanes_suit(const struct support_vectors *vectors)
{
    const struct samples *samples = &vectors->samples;
    size_t pairs = pair_count(vectors->model->classes);
    const struct geometry *geometry = &vectors->matrix->geometry;
    size_t weights = pairs * samples->columns;
    bool rows_are_short =
        (double)pairs * geometry->mean_entries <= (double)(WEIGHTS_PER_VECTOR * samples->count);
    return geometry->map == MAP_IDENTITY &&
           (pairs == 1 || weights <= WEIGHTS_PER_ENTRY * samples_entries(samples) ||
            (rows_are_short && weights <= MODEST_WEIGHTS));
}

/* The terms can be far larger than their sum, so it is compensated (Knuth's two-sum). */
struct compensated_sum {
    double sum, lost;
};

static void add_class(const struct support_vectors *vectors, size_t own, size_t other,
                      struct compensated_sum *sums)
{
    const struct samples *samples = &vectors->samples;
    const double *coefficients = vectors->model->coefficients + coefficient_column(own, other);
    for (size_t v = vectors->first[own]; v < vectors->first[own + 1]; v++) {
        double coefficient = coefficients[v * (vectors->model->classes - 1)];
        if (coefficient == 0)
            continue;
        coefficient *= geometry_linear_scale(&vectors->matrix->geometry, samples, v);
        for (size_t e = samples->start[v]; e < samples->start[v + 1]; e++) {
            struct compensated_sum *to = &sums[samples->column[e]];
            double term = coefficient * samples->value[e], sum = to->sum + term;
            double taken = sum - to->sum;
            *to = (struct compensated_sum){sum,
                                           to->lost + ((to->sum - (sum - taken)) + (term - taken))};
        }
    }
}

struct hyperplane_sums {
    const struct support_vectors *vectors;
    double *weights;
};

/* A step is the pairs that begin with one class. */
static void sum_pairs(void *context, struct loop *loop)
{
    const struct hyperplane_sums *job = context;
    size_t classes = job->vectors->model->classes, columns = job->vectors->samples.columns;
    struct compensated_sum *sums = allocate(columns, sizeof *sums);
    for (size_t i; loop_next(loop, &i);) {
        for (size_t j = i + 1; j < classes; j++) {
            memset(sums, 0, columns * sizeof *sums);
            add_class(job->vectors, i, j, sums);
            add_class(job->vectors, j, i, sums);
            double *weights = job->weights + pair_index(classes, i, j);
            for (size_t c = 0; c < columns; c++)
                weights[c * pair_count(classes)] = sums[c].sum + sums[c].lost;
        }
    }
    release(sums);
}

double *hyperplanes_make(const struct support_vectors *vectors)
{
    size_t classes = vectors->model->classes;
    struct hyperplane_sums job = {
        vectors, allocate(vectors->samples.columns * pair_count(classes), sizeof(double))};
    parallel_queue(classes - 1, threads_if(samples_entries(&vectors->samples) > PRODUCT_GRAIN),
                   sum_pairs, &job);
    return job.weights;
}

struct hyperplane_pass {
    const struct geometry *geometry;
    const double *weights;
    struct rows rows;
    const struct answers *answers;
};

static void answer_rows(void *context, size_t first, size_t end)
{
    const struct hyperplane_pass *pass = context;
    const struct samples *samples = pass->rows.samples;
    const struct model *model = pass->answers->model;
    const struct pair_sum_ops *ops = pair_sums(FLOAT64);
    size_t pairs = pair_count(model->classes);
    double *values = allocate(pairs, sizeof *values);
    for (size_t k = first; k < end; k++) {
        size_t row = row_at(pass->rows, k), start = samples->start[row];
        ops->combine_lines(pass->weights, pairs, samples->column + start, samples->value + start,
                           samples->start[row + 1] - start, values);
        double scale = geometry_linear_scale(pass->geometry, samples, row);
        for (size_t pair = 0; pair < pairs; pair++)
            values[pair] = scale * values[pair] - model->rho[pair];
        answer_from_values(pass->answers, row, values);
    }
    release(values);
}

void hyperplanes_run(const struct support_vectors *vectors, const double *weights, struct rows rows,
                     const struct answers *answers)
{
    const struct geometry *geometry = &vectors->matrix->geometry;
    size_t work = pair_count(vectors->model->classes) * (size_t)(geometry->mean_entries + 1);
    parallel_for(rows.count, min_size(ROW_GRAIN, divide_up(PRODUCT_GRAIN, work)), answer_rows,
                 &(struct hyperplane_pass){geometry, weights, rows, answers});
}
