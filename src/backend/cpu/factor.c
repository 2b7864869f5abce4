#include "backend/cpu/factor.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/factor_rows.h"
#include "backend/cpu/linear.h"
#include "backend/cpu/table.h"
#include "backend/cpu/tiles.h"
#include "core/blas.h"
#include "core/call.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/numbers.h"

enum {
    SUM_GRAIN = 8192 /* numbers: a few microseconds of adding */
};

/* H is stored in chunks of rows. A chunk is one run of memory. While H grows, each lies a column at
 * a time, which is how kernel entries come. Its products then skip most rows, so the first of them
 * turns every chunk to lie a row at a time. */
struct factor {
    const struct geometry *geometry;
    struct rows rows;
    enum precision precision;
    size_t rank, capacity;
    size_t chunks;
    double largest_square; /* a bound on a row's squared norm */
    float *entries;        /* NULL where H is the sparse data itself */
    bool by_rows;
    void *panels; /* the rows, laid out for kernel entries while H grows */
    const uint32_t *selection;
    size_t selected;
    void *scratch[MAX_THREADS]; /* of each share of a Gram matrix, from its first use on */
};

static float *chunk_at(const struct factor *factor, size_t chunk)
{
    return factor->entries + chunk * factor->capacity * FACTOR_CHUNK;
}

static size_t rows_in(const struct factor *factor, size_t chunk)
{
    return min_size(FACTOR_CHUNK, factor->rows.count - chunk * FACTOR_CHUNK);
}

static float *dense_row(const struct factor *factor, size_t place)
{
    return chunk_at(factor, place / FACTOR_CHUNK) + place % FACTOR_CHUNK * factor->rank;
}

static size_t place_of(const struct factor *factor, size_t selected)
{
    return factor->selection ? factor->selection[selected] : selected;
}

static void transpose_chunks(void *context, struct loop *loop)
{
    const struct factor *factor = context;
    size_t size = factor->rank * FACTOR_CHUNK;
    size_t lines = factor->by_rows ? FACTOR_CHUNK : factor->rank;
    float *copy = working_allocate(size, sizeof(float));
    for (size_t chunk; loop_next(loop, &chunk);) {
        memcpy(copy, chunk_at(factor, chunk), size * sizeof(float));
        factor_row_ops(FLOAT32)->transpose(lines, size / lines, copy, chunk_at(factor, chunk));
    }
    release(copy);
}

static void close_panels(struct factor *factor)
{
    if (factor->panels)
        tiles(factor->geometry, factor->precision)->close(factor->panels);
    factor->panels = NULL;
}

static void release_scratch(struct factor *factor)
{
    for (size_t share = 0; share < MAX_THREADS; share++) {
        release(factor->scratch[share]);
        factor->scratch[share] = NULL;
    }
}

static void arrange(struct factor *factor, bool by_rows)
{
    if (by_rows)
        close_panels(factor);
    if (factor->entries && factor->rank > 0 && factor->by_rows != by_rows)
        parallel_loop(factor->chunks, factor_threads(factor->rows.count, factor->rank),
                      transpose_chunks, factor);
    factor->by_rows = by_rows;
}

static struct factor *make_factor(struct table *table, struct rows rows, size_t rank)
{
    struct factor factor = {.geometry = table->setup.geometry,
                            .rows = rows,
                            .rank = rank,
                            .selected = rows.count,
                            .largest_square = table->setup.largest_diagonal,
                            .chunks = divide_up(rows.count, FACTOR_CHUNK)};
    return allocate_copy(&factor, 1, sizeof factor);
}

struct factor *cpu_factor_open(struct table *table, struct rows rows, enum precision precision,
                               size_t capacity, struct error *err)
{
    (void)err;
    struct factor *factor = make_factor(table, rows, 0);
    factor->precision = precision;
    factor->capacity = capacity;
    factor->entries = working_allocate(factor->chunks * FACTOR_CHUNK, capacity * sizeof(float));
    return factor;
}

static void copy_data(void *context, size_t first, size_t end)
{
    const struct factor *factor = context;
    const struct samples *samples = factor->rows.samples;
    for (size_t chunk = first; chunk < end; chunk++) {
        float *h = memset(chunk_at(factor, chunk), 0, factor->rank * FACTOR_CHUNK * sizeof(float));
        for (size_t i = 0; i < rows_in(factor, chunk); i++) {
            size_t row = row_at(factor->rows, chunk * FACTOR_CHUNK + i);
            for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++)
                h[i * factor->rank + samples->column[e]] = (float)samples->value[e];
        }
    }
}

struct factor *cpu_factor_of_data(struct table *table, struct rows rows, struct error *err)
{
    const struct samples *samples = rows.samples;
    if (geometry_has_sparse_factor(table->setup.geometry))
        return make_factor(table, rows, samples->columns);

    struct factor *factor = cpu_factor_open(table, rows, FLOAT32, samples->columns, err);
    factor->rank = samples->columns;
    factor->by_rows = true;
    parallel_for(factor->chunks, 1, copy_data, factor);
    return factor;
}

void cpu_factor_close(struct factor *factor)
{
    close_panels(factor);
    release_scratch(factor);
    release(factor->entries);
    release(factor);
}

static float *to_float(const double *values, size_t count)
{
    float *rounded = allocate_aligned(count, sizeof(float));
    for (size_t k = 0; k < count; k++)
        rounded[k] = (float)values[k];
    return rounded;
}

/* Writes K(rows, pivots) into the chunks' next columns. */
static void append_entries(struct factor *factor, struct rows pivots)
{
    const struct tile_ops *ops = tiles(factor->geometry, factor->precision);
    if (!factor->panels)
        factor->panels = ops->open(factor->geometry, factor->rows, false, true);
    ops->matrix_in_chunks(factor->panels, pivots, factor->entries + factor->rank * FACTOR_CHUNK,
                          factor->capacity * FACTOR_CHUNK);
}

struct extension {
    const struct factor *factor;
    size_t added;
    float *previous, *inverse;
    double *residual;
};

static void extend_chunks(void *context, size_t first, size_t end)
{
    const struct extension *x = context;
    size_t rank = x->factor->rank;
    for (size_t chunk = first; chunk < end; chunk++) {
        float *h = chunk_at(x->factor, chunk);
        float *fresh = h + rank * FACTOR_CHUNK;
        size_t rows = rows_in(x->factor, chunk);
        if (rank > 0)
            blas_subtract_product(x->added, rows, rank, x->previous, rank, h, FACTOR_CHUNK, fresh,
                                  FACTOR_CHUNK);
        blas_multiply_lower(x->added, rows, x->inverse, x->added, fresh, FACTOR_CHUNK);
        factor_row_ops(FLOAT64)->subtract_squares(x->added, rows, fresh,
                                                  x->residual + chunk * FACTOR_CHUNK);
    }
}

void cpu_factor_extend(struct factor *factor, const struct pivot_block *block, double *residual)
{
    size_t added = block->pivots.count;
    struct extension extension = {factor, added, to_float(block->previous, added * factor->rank),
                                  to_float(block->inverse_cholesky, added * added), residual};
    arrange(factor, false);
    release_scratch(factor);
    append_entries(factor, block->pivots);
    if (added > 0)
        parallel_for(factor->chunks, 1, extend_chunks, &extension);
    factor->rank += added;
    release(extension.previous);
    release(extension.inverse);
}

void cpu_factor_rows(struct factor *factor, const uint32_t *index, size_t count, double *out)
{
    size_t stride = factor->by_rows ? 1 : FACTOR_CHUNK;
    for (size_t k = 0; k < count; k++) {
        const float *h = factor->by_rows
                             ? dense_row(factor, index[k])
                             : chunk_at(factor, index[k] / FACTOR_CHUNK) + index[k] % FACTOR_CHUNK;
        for (size_t c = 0; c < factor->rank; c++)
            out[k * factor->rank + c] = h[c * stride];
    }
}

void cpu_factor_select(struct factor *factor, const uint32_t *index, size_t count)
{
    factor->selection = index;
    factor->selected = index ? count : factor->rows.count;
}

/* The selected rows are divided into fixed shares, whose sums are added in order, so that they
 * repeat exactly. */
struct factor_sums {
    struct factor *factor;
    const double *vectors;
    size_t count;
    const double *weights;
    double float32_weight; /* the most that a row may weigh in a float32 product */
    size_t shares;
    size_t stride;       /* of a share's Gram matrix */
    double *projections; /* each share's, one after another */
    double *gram;
};

/* Rows that wait to be multiplied together. */
struct row_batch {
    size_t count;
    const float *row[GRAM_BATCH];
    double weight[GRAM_BATCH];
};

static void add_batch(const struct factor_sums *r, struct row_batch *batch,
                      enum precision precision, double sign, double *gram)
{
    if (!is_step_interrupted() && batch->count > 0)
        factor_row_ops(precision)->add_gram(r->factor->rank, batch->count, batch->row,
                                            batch->weight, sign, gram + r->stride * r->stride,
                                            gram);
    batch->count = 0;
}

static void add_dense_gram(const struct factor_sums *r, size_t first, size_t end, double *gram)
{
    struct row_batch batches[2][2] = {0}; /* by precision, and by whether they are taken away */
    for (size_t i = first; i < end; i++) {
        double weight = r->weights[i];
        if (weight == 0)
            continue;
        enum precision precision = fabs(weight) < r->float32_weight ? FLOAT32 : FLOAT64;
        struct row_batch *batch = &batches[precision][weight < 0];
        batch->row[batch->count] = dense_row(r->factor, place_of(r->factor, i));
        batch->weight[batch->count++] = fabs(weight);
        if (batch->count == GRAM_BATCH)
            add_batch(r, batch, precision, copysign(1, weight), gram);
    }
    for (enum precision precision = FLOAT32; precision <= FLOAT64; precision++)
        for (int negative = 0; negative < 2; negative++)
            add_batch(r, &batches[precision][negative], precision, negative ? -1 : 1, gram);
}

static void add_sparse_gram(const struct factor_sums *r, size_t first, size_t end, double *gram)
{
    const struct samples *samples = r->factor->rows.samples;
    for (size_t i = first; i < end; i++) {
        if (r->weights[i] == 0)
            continue;
        size_t row = row_at(r->factor->rows, place_of(r->factor, i));
        size_t length = samples->start[row + 1] - samples->start[row];
        const uint32_t *column = samples->column + samples->start[row];
        const double *value = samples->value + samples->start[row];
        for (size_t k = 0; k < length; k++) {
            double *gram_row = gram + column[k] * r->stride;
            double weighted = r->weights[i] * value[k];
#pragma GCC unroll 4
            for (size_t l = 0; l <= k; l++)
                gram_row[column[l]] += weighted * value[l];
        }
    }
}

static void project_dense(const struct factor *factor, const double *vector, size_t first,
                          size_t end, double *projection)
{
    struct row_batch batch;
    batch.count = 0;
    for (size_t i = first; i < end; i++) {
        batch.row[batch.count] = dense_row(factor, place_of(factor, i));
        batch.weight[batch.count] = vector[i];
        batch.count += vector[i] != 0;
        if (batch.count == GRAM_BATCH || i + 1 == end) {
            factor_row_ops(FLOAT64)->combine(factor->rank, batch.count, batch.row, batch.weight,
                                             projection);
            batch.count = 0;
        }
    }
}

static void project_sparse(const struct factor *factor, const double *vector, size_t first,
                           size_t end, double *projection)
{
    const struct samples *samples = factor->rows.samples;
    for (size_t i = first; i < end; i++) {
        double weight = vector[i];
        if (weight == 0)
            continue;
        size_t row = row_at(factor->rows, place_of(factor, i));
        for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++)
            projection[samples->column[e]] += weight * samples->value[e];
    }
}

/* Threads that write near each other would contend for cache lines. */
static size_t projections_size(const struct factor_sums *r)
{
    return round_up(r->count * r->factor->rank, BLOCK_ALIGNMENT);
}

static void reduce_shares(void *context, size_t first_share, size_t end_share)
{
    const struct factor_sums *r = context;
    struct factor *factor = r->factor;
    for (size_t share = first_share; share < end_share; share++) {
        size_t first = factor->selected * share / r->shares;
        size_t end = factor->selected * (share + 1) / r->shares;
        double *projections = r->projections + share * projections_size(r);
        memset(projections, 0, projections_size(r) * sizeof(double));
        for (size_t v = 0; v < r->count; v++)
            (factor->entries ? project_dense
                             : project_sparse)(factor, r->vectors + v * factor->selected, first,
                                               end, projections + v * factor->rank);
        if (!r->weights)
            continue;
        if (!factor->scratch[share])
            factor->scratch[share] =
                working_allocate((r->stride + GRAM_BATCH) * r->stride, sizeof(double));
        double *gram = factor->scratch[share];
        for (size_t c = 0; c < r->stride; c++)
            memset(gram + c * r->stride, 0, round_up(c + 1, GRAM_ALIGNMENT) * sizeof(double));
        (factor->entries ? add_dense_gram : add_sparse_gram)(r, first, end, gram);
    }
}

static void add_gram_shares(void *context, size_t first, size_t end)
{
    const struct factor_sums *r = context;
    for (size_t c = first; c < end; c++) {
        double *total = memset(r->gram + c * r->factor->rank, 0, (c + 1) * sizeof(double));
        for (size_t share = 0; share < r->shares; share++)
            add_multiple(1, (double *)r->factor->scratch[share] + c * r->stride, total, c + 1);
    }
}

/* Float32 leaves an error of about 1e-7 times a batch's trace, and the batches' errors add in
 * quadrature. Rows that weigh more than that allows, as the free ones do near the end, need
 * float64. So do those that could overflow. */
static double float32_weight(const struct factor *factor, double gram_error)
{
    double batches = (double)divide_up(factor->selected, GRAM_BATCH);
    return lesser(gram_error / (FLT_EPSILON * sqrt(batches)), FLT_MAX) /
           (GRAM_BATCH * factor->largest_square);
}

void cpu_factor_reduce(struct factor *factor, const double *vectors, size_t count,
                       double *projections, const double *weights, double *gram, double gram_error)
{
    if (factor->rank == 0)
        return;
    arrange(factor, true);
    struct factor_sums r = {.factor = factor,
                            .vectors = vectors,
                            .count = count,
                            .weights = weights,
                            .float32_weight = float32_weight(factor, gram_error),
                            .shares = factor_threads(factor->selected, factor->rank),
                            .stride = round_up(factor->rank, GRAM_ALIGNMENT)};
    r.gram = gram;
    r.projections = allocate_aligned(r.shares * projections_size(&r), sizeof(double));
    parallel_for(r.shares, 1, reduce_shares, &r);
    if (weights)
        parallel_for(factor->rank, 1 + SUM_GRAIN / factor->rank, add_gram_shares, &r);
    for (size_t share = 1; share < r.shares; share++)
        add_multiple(1, r.projections + share * projections_size(&r), r.projections,
                     count * factor->rank);
    memcpy(projections, r.projections, count * factor->rank * sizeof(double));
    release(r.projections);
}

struct factor_product {
    const struct factor *factor;
    const double *w;
    double *out;
};

static void multiply_rows(void *context, size_t first, size_t end)
{
    const struct factor_product *product = context;
    const struct factor *factor = product->factor;
    for (size_t i = first; !factor->entries && i < end; i++)
        product->out[i] = row_product(factor->rows.samples,
                                      row_at(factor->rows, place_of(factor, i)), product->w);
    for (size_t start = first; factor->entries && start < end; start += FACTOR_CHUNK) {
        const float *rows[FACTOR_CHUNK];
        size_t count = min_size(FACTOR_CHUNK, end - start);
        for (size_t k = 0; k < count; k++)
            rows[k] = dense_row(factor, place_of(factor, start + k));
        factor_row_ops(FLOAT64)->multiply(factor->rank, count, rows, product->w,
                                          product->out + start);
    }
}

void cpu_factor_apply(struct factor *factor, const double *w, double *out)
{
    arrange(factor, true);
    parallel_for(factor->selected, FACTOR_CHUNK, multiply_rows,
                 &(struct factor_product){factor, w, out});
}
