#include "learn/evaluator.h"

#include <float.h>
#include <math.h>

#include "backend/cpu/tiles.h"
#include "core/memory.h"

enum {
    BATCH_NUMBERS = 2 << 20, /* decision values that are held at a time: 16 MB */
    VALUE_GRAIN = 1 << 11,   /* decision values that take a thread some microseconds to count */
};

struct evaluator {
    const struct support_vectors *vectors;
    uint32_t *order; /* of the vectors: by class, and within each in spatial order */
    double *weights; /* in that order */
    double *error;   /* per pair: the float32 error bound, for each unit of a row's magnitude */
    double *total;   /* per pair: the sum of its weights' sizes */
    /* Whether the kernel is the RBF and a class's weights in a pair have one sign, so that its sum
     * is also the sum of its terms' sizes. */
    bool has_relative_error;
};

/* In float32, entries below this may be left out. */
static const double FLOAT32_NEGLIGIBLE = FLT_EPSILON / 8;
/* Where sqrt(gamma) |x - z| is more than this, an RBF entry is far below FLOAT32_NEGLIGIBLE. */
static const double RBF_REACH = 5;
/* Up to this, an error in an exponent is the relative error of its entry. */
static const double SMALL_ERROR = 0.01;

/* An entry errs by a few roundings of m(x) m(z), and by a random walk along the row, taken here at
 * six standard deviations. */
static double entry_error(const struct kernel_matrix *matrix)
{
    return FLT_EPSILON * (4 + sqrt(matrix->geometry.mean_entries) / 2);
}

/* A running sum adds up to half a rounding of its size at each of its float32 steps. */
static double sum_error(int steps)
{
    return (double)FLT_EPSILON * steps / 4;
}

/* Of each of a row's RBF terms, as a share of its size. The exponent's parts go with gamma |x|^2,
 * which is m^2 - 1. The power and the weight add three roundings. */
static double relative_error(const struct kernel_matrix *matrix, double magnitude)
{
    double own = magnitude * magnitude - 1, farthest = sqrt(own) + RBF_REACH;
    double other =
        lesser(matrix->largest_magnitude * matrix->largest_magnitude - 1, farthest * farthest);
    return entry_error(matrix) * (own + other) / 2 + 3 * FLT_EPSILON;
}

/* Under a flat kernel all the terms round alike, so their errors are added whole, and not in
 * quadrature. */
static void arrange_class(struct evaluator *evaluator, size_t class)
{
    const struct support_vectors *vectors = evaluator->vectors;
    const struct model *model = vectors->model;
    const struct kernel_matrix *matrix = vectors->matrix;
    size_t width = model->classes - 1, first = vectors->first[class];
    uint32_t *order =
        spatial_order(matrix, vectors->samples.id + first, class_size(vectors, class));
    for (size_t k = 0; k < class_size(vectors, class); k++) {
        size_t v = first + order[k];
        double error = entry_error(matrix) * matrix->magnitude[v] +
                       sum_error(FLOAT32_SUM_TERMS) * sqrt(fabs(matrix->diagonal[v]));
        evaluator->order[first + k] = (uint32_t)v;
        for (size_t w = 0; w < width; w++) {
            double weight = evaluator->weights[(first + k) * width + w] =
                model->coefficients[v * width + w];
            size_t pair = pair_of_column(model->classes, class, w);
            evaluator->error[pair] += fabs(weight) * error;
            evaluator->total[pair] += fabs(weight);
            evaluator->has_relative_error &= w < class ? weight <= 0 : weight >= 0;
        }
    }
    release(order);
}

struct evaluator *evaluator_open(const struct support_vectors *vectors)
{
    size_t count = vectors->samples.count, classes = vectors->model->classes;
    struct evaluator evaluator = {vectors,
                                  allocate(count, sizeof(uint32_t)),
                                  allocate(count * (classes - 1), sizeof(double)),
                                  allocate_zeroed(pair_count(classes), sizeof(double)),
                                  allocate_zeroed(pair_count(classes), sizeof(double)),
                                  vectors->model->kernel.type == WM_RBF};
    for (size_t class = 0; class < classes; class++)
        arrange_class(&evaluator, class);
    return allocate_copy(&evaluator, 1, sizeof evaluator);
}

void evaluator_close(struct evaluator *evaluator)
{
    if (!evaluator)
        return;
    release(evaluator->order);
    release(evaluator->weights);
    release(evaluator->error);
    release(evaluator->total);
    release(evaluator);
}

/* A batch of rows on its way through. */
struct evaluation {
    const struct evaluator *evaluator;
    const struct answers *answers;
    struct rows rows;
    double *values;
    double *sizes; /* of each value's two sums, added; only in float32 */
    double sum_error;
    size_t class;
    double *sums; /* of that class's vectors */
};

static void add_class(void *context, size_t first, size_t end)
{
    const struct evaluation *e = context;
    const struct model *model = e->answers->model;
    size_t width = model->classes - 1, pairs = pair_count(model->classes);
    for (size_t i = first; i < end; i++) {
        double *values = e->values + i * pairs, *sums = e->sums + i * width;
        for (size_t pair = 0; e->class == 0 && pair < pairs; pair++)
            values[pair] = -model->rho[pair];
        for (size_t w = 0; w < width; w++) {
            size_t pair = pair_of_column(model->classes, e->class, w);
            values[pair] += sums[w];
            if (e->sizes)
                e->sizes[i * pairs + pair] =
                    fabs(sums[w]) + (w < e->class ? e->sizes[i * pairs + pair] : 0);
            sums[w] = 0;
        }
    }
}

static double evaluate(struct evaluation *e, const struct backend_ops *ops, struct table *table,
                       enum precision precision)
{
    const struct evaluator *evaluator = e->evaluator;
    const struct support_vectors *vectors = evaluator->vectors;
    size_t width = vectors->model->classes - 1, parts = vectors->model->labels ? width + 1 : 1;
    /* What is left out stays well inside the error bound, or below float64's own rounding. */
    double negligible = precision == FLOAT32
                            ? FLOAT32_NEGLIGIBLE
                            : DBL_EPSILON / sqrt((double)vectors->samples.count + 1);
    struct targets *targets = ops->targets_open(table, e->rows, precision, parts > 1);
    e->sums = allocate_zeroed(e->rows.count * width, sizeof(double));
    double entries = 0;
    for (e->class = 0; e->class < parts; e->class++) {
        size_t first = vectors->first[e->class];
        struct rows sources = {&vectors->samples, evaluator->order + first,
                               class_size(vectors, e->class)};
        entries += ops->add_sums(targets, sources, evaluator->weights + first * width, width,
                                 negligible, e->sums);
        parallel_for(e->rows.count, 1 + VALUE_GRAIN / (width + 1), add_class, e);
    }
    release(e->sums);
    ops->targets_close(targets);
    return entries;
}

static void answer_exactly(void *context, size_t first, size_t end)
{
    const struct evaluation *e = context;
    size_t pairs = pair_count(e->answers->model->classes);
    for (size_t i = first; i < end; i++)
        answer_from_values(e->answers, row_at(e->rows, i), e->values + i * pairs);
}

struct rounded_values {
    const struct evaluator *evaluator;
    size_t classes;
    const double *values, *sizes;
    double magnitude, relative_error;
};

static double certain_value(void *context, size_t first, size_t second)
{
    const struct rounded_values *row = context;
    size_t pair = pair_index(row->classes, first, second);
    double error = row->evaluator->error[pair] * row->magnitude;
    if (row->evaluator->has_relative_error && row->relative_error < SMALL_ERROR)
        error = lesser(row->relative_error * row->sizes[pair] +
                           FLOAT32_NEGLIGIBLE * row->evaluator->total[pair],
                       error);
    return if_certain(row->values[pair], error);
}

static void answer_if_certain(void *context, size_t first, size_t end)
{
    const struct evaluation *e = context;
    const struct geometry *geometry = &e->evaluator->vectors->matrix->geometry;
    struct rounded_values row = {e->evaluator, .classes = e->answers->model->classes};
    struct encoded_row scratch = encoded_row_make(geometry);
    for (size_t i = first; i < end; i++) {
        double diagonal;
        prefetch_row(e->rows, i);
        geometry_measure(geometry, e->rows.samples, row_at(e->rows, i), &scratch, &diagonal,
                         &row.magnitude);
        row.relative_error =
            relative_error(e->evaluator->vectors->matrix, row.magnitude) + e->sum_error;
        row.values = e->values + i * pair_count(row.classes);
        row.sizes = e->sizes + i * pair_count(row.classes);
        answer_from_vote(e->answers, row_at(e->rows, i), certain_value, &row);
    }
    encoded_row_free(&scratch);
}

/* The rows' numbers, in spatial order if the vectors have one. */
static uint32_t *order_rows(const struct tree *tree, struct rows rows)
{
    uint32_t *leaf = tree ? tree_leaves(tree, rows.samples) : NULL;
    uint32_t *listed_leaf = allocate(tree ? rows.count : 0, sizeof(uint32_t));
    for (size_t k = 0; tree && k < rows.count; k++)
        listed_leaf[k] = leaf[row_at(rows, k)];
    uint32_t *order = tree_order(tree, listed_leaf, rows.count);
    for (size_t k = 0; k < rows.count; k++)
        order[k] = (uint32_t)row_at(rows, order[k]);
    release(listed_leaf);
    release(leaf);
    return order;
}

double evaluator_run(const struct evaluator *evaluator, const struct backend_ops *ops,
                     struct table *table, struct rows rows, enum precision precision,
                     const struct answers *answers)
{
    size_t pairs = pair_count(answers->model->classes);
    size_t most = min_size(divide_up(BATCH_NUMBERS, pairs + 1), rows.count);
    uint32_t *order = order_rows(evaluator->vectors->matrix->tree, rows);
    struct evaluation e = {evaluator, answers, .values = allocate(most * pairs, sizeof(double))};
    e.sum_error = sum_error(ops == &cpu_backend ? CPU_SUM_DEPTH : FLOAT32_SUM_TERMS);
    e.sizes = precision == FLOAT32 ? allocate(most * pairs, sizeof(double)) : NULL;
    double entries = 0;
    for (size_t first = 0; first < rows.count; first += most) {
        e.rows = (struct rows){rows.samples, order + first, min_size(most, rows.count - first)};
        entries += evaluate(&e, ops, table, precision);
        parallel_for(e.rows.count, min_size(ROW_GRAIN, divide_up(VALUE_GRAIN, pairs + 1)),
                     precision == FLOAT64 ? answer_exactly : answer_if_certain, &e);
    }
    release(e.sizes);
    release(e.values);
    release(order);
    return entries;
}
