/* In the geometry's units K = 2^(-|x - z|^2 / 2). With the terms t_v = coefficient_v K(x, z_v),
 * rounding x by dx and each z_v by dz_v moves a decision value, to first order, by
 *
 *     ln 2 (dx.g - sum_v t_v (z_v - x).dz_v),  where  g = sum_v t_v (z_v - x).
 *
 * The worst case of that is larger than most values. But the rows are rounded at random, so that on
 * any data the errors are independent, each within an interval of one step. By Hoeffding's
 * inequality a.d then passes c |a| step / 2 with a probability under 2 exp(-c^2 / 2).
 *
 * The terms of g mostly cancel, and to sum them would double the work. So |g| is estimated from its
 * products with a few Gaussian directions, which need only each vector's own: its sketch. */
#include "learn/coarse_vote.h"

#include "backend/cpu/quantized.h"
#include "learn/kernel_rows.h"
#include "learn/pair_sums.h"

/* Each of these is passed with a probability under 1e-11: the first is c above, and the second
 * allows for the estimate of |g| too, which makes that 2 (1 + c^2 / 8)^-4. */
static const double DEVIATIONS = 7.3;
static const double SKETCHED_DEVIATIONS = 74;
_Static_assert(SKETCH_SIZE == 8, "SKETCHED_DEVIATIONS is for eight directions");

/* Past this change in an entry's logarithm, the second order is not bounded by its square. */
static const double LARGEST_CHANGE = 0.1;
/* vector_exp2() gives nothing smaller than half of this. */
static const double ENTRY_FLOOR = 0x1p-63;

/* From this many multiply-adds an entry, halving them outweighs storing the entry and its sums. */
static const double LEAST_ENTRY_COST = 160;
/* Beyond this squared magnitude, the bound would leave most rows in doubt. */
static const double LARGEST_SIZE = 100;

enum {
    /* A block's rows share one reading of the vectors, and stay in the second-level cache. */
    BLOCK_ROWS = 60,
    VECTOR_SEED = 1,
    DIRECTION_SEED,
    ROW_SEED,
};

struct coarse_vectors {
    const struct support_vectors *vectors;
    void *layout;
    float *sketches;
    double largest_norm, largest_step, largest_coefficient;
};

bool coarse_vote_suits(const struct support_vectors *vectors)
{
    const struct kernel_matrix *matrix = vectors->matrix;
    const struct geometry *geometry = &matrix->geometry;
    /* Quantized rows keep their zeros. */
    double cost = geometry_entry_cost(geometry);
    return geometry->kernel.type == WM_RBF && geometry->metric == METRIC_PRODUCT && !matrix->tree &&
           cost >= LEAST_ENTRY_COST && 2 * cost > (double)geometry->columns &&
           geometry->columns <= MOST_QUANTIZED_COLUMNS &&
           matrix->largest_magnitude * matrix->largest_magnitude < LARGEST_SIZE;
}

/* By Box and Muller's method. */
static float *gaussian_numbers(size_t count)
{
    float *numbers = allocate(count, sizeof *numbers);
    for (size_t k = 0; k < count; k++)
        numbers[k] = (float)(sqrt(-2 * log(random_uniform(DIRECTION_SEED, 2 * k))) *
                             cos(2 * M_PI * random_uniform(DIRECTION_SEED, 2 * k + 1)));
    return numbers;
}

struct sketching {
    struct quantized_rows rows;
    float *directions, *sketches;
};

static void sketch_rows(void *context, size_t first, size_t end)
{
    const struct sketching *s = context;
    for (size_t v = first; v < end; v++)
        pair_sums(FLOAT64)->sketch_row(s->rows.words + v * s->rows.pairs, 2 * s->rows.pairs,
                                       s->directions, s->rows.scale[v],
                                       s->sketches + v * SKETCH_SIZE);
}

static double norm_of(const struct quantized_rows *rows, size_t k)
{
    return sqrt(-2.0 * rows->term[k]);
}

struct coarse_vectors *coarse_vectors_make(const struct support_vectors *vectors)
{
    const struct model *model = vectors->model;
    size_t count = vectors->samples.count;
    struct quantized_rows rows = quantized(COARSE)->make(&vectors->matrix->geometry,
                                                         all_rows(&vectors->samples), VECTOR_SEED);
    struct sketching sketching = {rows, gaussian_numbers(2 * rows.pairs * SKETCH_SIZE),
                                  allocate_aligned(count * SKETCH_SIZE, sizeof(float))};
    parallel_for(count, ROW_GRAIN, sketch_rows, &sketching);
    struct coarse_vectors coarse = {
        vectors, quantized(COARSE)->lay_out((struct quantized_list){&rows, NULL, count}),
        sketching.sketches,
        .largest_coefficient =
            2 * scale_of_largest(model->coefficients, count * (model->classes - 1))};
    for (size_t v = 0; v < count; v++) {
        coarse.largest_norm = greater(norm_of(&rows, v), coarse.largest_norm);
        coarse.largest_step = greater(rows.scale[v], coarse.largest_step);
    }
    release(sketching.directions);
    quantized_rows_free(&rows);
    return allocate_copy(&coarse, 1, sizeof coarse);
}

void coarse_vectors_free(struct coarse_vectors *coarse)
{
    if (!coarse)
        return;
    release(coarse->layout);
    release(coarse->sketches);
    release(coarse);
}

struct coarse_pass {
    const struct coarse_vectors *coarse;
    const struct pair_sum_ops *ops;
    const double *by_pair;
    struct rows rows;
    const struct answers *answers;
    size_t block_rows;
};

struct coarse_row {
    const struct coarse_pass *pass;
    const float *entries;
    double norm, step;
    double reach;          /* at least its distance from any vector */
    double relative_error; /* of an entry, beyond the first order */
};

static struct coarse_row describe_row(const struct coarse_pass *pass,
                                      const struct quantized_rows *rows, size_t k,
                                      const float *entries)
{
    double norm = norm_of(rows, k), step = rows->scale[k];
    double reach = norm + pass->coarse->largest_norm, steps = step + pass->coarse->largest_step;
    /* The exponent moves by (x - z).(dx - dz), and by at most |dx - dz|^2 / 2 more. */
    double change = M_LN2 * DEVIATIONS / 2 * reach * steps;
    double second_order = change * change + M_LN2 * (double)rows->pairs * steps * steps;
    /* The exponent's parts round six times, and its power is good to two units. */
    double rounding = FLT_EPSILON * (2 + 0.6 * reach * reach);
    return (struct coarse_row){
        pass, entries, norm, step, reach, change < LARGEST_CHANGE ? second_order + rounding : NAN};
}

/* About |sum_v t_v z_v|. */
static double sketched_norm(const struct coarse_row *row, size_t i, size_t j, double absolute_sum)
{
    const struct coarse_pass *pass = row->pass;
    const struct support_vectors *vectors = pass->coarse->vectors;
    const double *coefficients = pass->by_pair + pair_offset(vectors, i, j);
    double sketch[SKETCH_SIZE] = {0};
    for (size_t c = i; c <= j; coefficients += class_size(vectors, c), c += j - i)
        pass->ops->add_sketches(coefficients, row->entries + vectors->first[c],
                                pass->coarse->sketches + vectors->first[c] * SKETCH_SIZE,
                                class_size(vectors, c), 1 / absolute_sum, sketch);
    return absolute_sum * sqrt(dot_product(sketch, sketch, SKETCH_SIZE) / SKETCH_SIZE);
}

static double certain_value(void *context, size_t i, size_t j)
{
    const struct coarse_row *row = context;
    const struct coarse_pass *pass = row->pass;
    const struct coarse_vectors *coarse = pass->coarse;
    const struct support_vectors *vectors = coarse->vectors;
    const double *coefficients = pass->by_pair + pair_offset(vectors, i, j);
    struct term_sums terms = {.squared = DBL_MIN * (double)vectors->samples.count};
    for (size_t c = i; c <= j; coefficients += class_size(vectors, c), c += j - i)
        pass->ops->add_terms(coefficients, row->entries + vectors->first[c], class_size(vectors, c),
                             &terms);
    double value = terms.sum - vectors->model->rho[pair_index(vectors->model->classes, i, j)];
    double error = terms.absolute * row->relative_error +
                   ENTRY_FLOOR * coarse->largest_coefficient * (double)vectors->samples.count +
                   M_LN2 * DEVIATIONS / 2 * coarse->largest_step * row->reach * sqrt(terms.squared);
    /* What dx adds for each unit of |g|, which is at most the reach times the terms' sizes. */
    double per_gradient = M_LN2 / 2 * row->step;
    if (fabs(value) > error + per_gradient * DEVIATIONS * row->reach * terms.absolute)
        return if_certain(value, error);
    if (!(fabs(value) > error))
        return NAN;
    return if_certain(value, error + per_gradient * (DEVIATIONS * fabs(terms.sum) * row->norm +
                                                     SKETCHED_DEVIATIONS *
                                                         sketched_norm(row, i, j, terms.absolute)));
}

static void take_blocks(void *context, struct loop *loop)
{
    const struct coarse_pass *pass = context;
    const struct support_vectors *vectors = pass->coarse->vectors;
    size_t stride = round_up(vectors->samples.count, BLOCK_ALIGNMENT);
    float *entries = allocate_aligned(pass->block_rows * stride, sizeof(float));
    uint32_t index[BLOCK_ROWS];
    for (size_t step; loop_next(loop, &step);) {
        size_t first = step * pass->block_rows;
        struct rows block = {pass->rows.samples, index,
                             min_size(pass->block_rows, pass->rows.count - first)};
        for (size_t k = 0; k < block.count; k++)
            index[k] = (uint32_t)row_at(pass->rows, first + k);
        struct quantized_rows rounded = quantized(COARSE)->make(
            &vectors->matrix->geometry, block, ROW_SEED + row_at(pass->rows, first));
        quantized(COARSE)->matrix(pass->coarse->layout,
                                  (struct quantized_list){&rounded, NULL, block.count}, false,
                                  false, entries, stride);
        for (size_t k = 0; k < block.count; k++) {
            struct coarse_row row = describe_row(pass, &rounded, k, entries + k * stride);
            answer_from_vote(pass->answers, index[k], certain_value, &row);
        }
        quantized_rows_free(&rounded);
    }
    release(entries);
}

void coarse_vote_run(const struct coarse_vectors *coarse, const double *by_pair, struct rows rows,
                     const struct answers *answers)
{
    struct coarse_pass pass = {
        coarse, pair_sums(FLOAT64), by_pair, rows, answers, rows_per_block(rows.count, BLOCK_ROWS)};
    parallel_loop(divide_up(rows.count, pass.block_rows), threads_available(), take_blocks, &pass);
}
