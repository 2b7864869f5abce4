/* H lies on the device by rows, in float32. Its float64 products widen a band of rows at a time. */
#include "backend/cuda/factor.h"

#include <stdlib.h>
#include <string.h>

#include "backend/cuda/entries.h"

struct gpu_factor {
    struct gpu *gpu;
    size_t rows;
    size_t rank, capacity;
    float *h;
    const uint32_t *selected; /* the rows that products see, or NULL for all */
    size_t selected_count;
    double *gram;            /* capacity x capacity, claimed at the start with H */
    struct targets *targets; /* the rows, if H is made of their kernel entries */
};

static struct gpu_factor *make_factor(struct table *table, size_t rows, size_t capacity,
                                      struct error *err)
{
    struct gpu *gpu = ((struct gpu_table *)table)->gpu;
    if (!gpu_has_room(gpu, capacity * (rows * sizeof(float) + capacity * sizeof(double)),
                      "the factor", "lower `factor_rank`, spread the job over more GPUs", err))
        return NULL;
    struct gpu_factor *factor = gpu->host->allocate(1, sizeof *factor);
    struct gpu_stream *stream = stream_take(gpu);
    *factor =
        (struct gpu_factor){.gpu = gpu,
                            .rows = rows,
                            .selected_count = rows,
                            .capacity = capacity,
                            .h = gpu_allocate(stream, rows * capacity, sizeof(float)),
                            .gram = gpu_allocate(stream, capacity * capacity, sizeof(double))};
    stream_give_back(stream);
    return factor;
}

struct factor *factor_open(struct table *table, struct rows rows, enum precision precision,
                           size_t capacity, struct error *err)
{
    struct gpu_factor *factor = make_factor(table, rows.count, capacity, err);
    if (factor)
        factor->targets = targets_open(table, rows, precision, true);
    return (struct factor *)factor;
}

/* Rows of H whose float64 copy, with a few vectors' entries for each, makes a piece. */
static size_t band_rows(const struct gpu_factor *factor, size_t vectors)
{
    return items_per_piece(factor->gpu, (factor->rank + vectors) * sizeof(double));
}

static void send_data(const struct gpu_factor *factor, struct rows rows)
{
    const struct samples *samples = rows.samples;
    struct gpu_stream *stream = stream_take(factor->gpu);
    for (size_t first = 0, step = band_rows(factor, 0); first < rows.count; first += step) {
        size_t count = min_size(step, rows.count - first);
        float *band = stream->gpu->host->allocate_zeroed(count * factor->rank, sizeof(float));
        for (size_t i = 0; i < count; i++) {
            size_t row = row_at(rows, first + i);
            for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++)
                band[i * factor->rank + samples->column[e]] = (float)samples->value[e];
        }
        gpu_copy(stream, factor->h + first * factor->rank, band,
                 count * factor->rank * sizeof(float));
        stream->gpu->host->release(band);
    }
    stream_give_back(stream);
}

struct factor *factor_of_data(struct table *table, struct rows rows, struct error *err)
{
    struct gpu_factor *factor = make_factor(table, rows.count, rows.samples->columns, err);
    if (factor) {
        factor->rank = factor->capacity;
        send_data(factor, rows);
    }
    return (struct factor *)factor;
}

void factor_close(struct factor *handle)
{
    struct gpu_factor *factor = (struct gpu_factor *)handle;
    if (factor->targets)
        targets_close(factor->targets);
    gpu_free(factor->gpu, factor->h);
    gpu_free(factor->gpu, factor->gram);
    factor->gpu->host->release(factor);
}

static struct gpu_matrix upload_rounded(struct gpu_stream *stream, const double *values,
                                        size_t rows, size_t columns)
{
    float *rounded = stream->gpu->host->allocate(rows * columns, sizeof(float));
    for (size_t k = 0; k < rows * columns; k++)
        rounded[k] = (float)values[k];
    float *sent = gpu_upload(stream, rounded, rows * columns, sizeof(float));
    stream->gpu->host->release(rounded);
    return packed(sent, rows, columns);
}

void factor_extend(struct factor *handle, const struct pivot_block *block, double *residual)
{
    struct gpu_factor *factor = (struct gpu_factor *)handle;
    size_t rank = factor->rank;
    size_t added = block->pivots.count;
    size_t stride = factor->capacity;
    factor->rank += added;
    if (added == 0)
        return;
    struct gpu_stream *stream = stream_take(factor->gpu);
    struct gpu_matrix previous = upload_rounded(stream, block->previous, added, rank);
    struct gpu_matrix inverse = upload_rounded(stream, block->inverse_cholesky, added, added);
    write_entries(stream, factor->targets, block->pivots,
                  (struct gpu_matrix){factor->h + rank, factor->rows, added, stride, false});
    /* cuBLAS counts with an int, so it too gets a band at a time. */
    for (size_t first = 0, step = band_rows(factor, 1); first < factor->rows; first += step) {
        size_t count = min_size(step, factor->rows - first);
        float *h = factor->h + first * stride;
        struct gpu_matrix fresh = {h + rank, count, added, stride, false};
        if (rank > 0)
            blas_multiply(stream, FLOAT32, -1, (struct gpu_matrix){h, count, rank, stride, false},
                          transpose(previous), 1, fresh);
        blas_multiply_triangle(stream, fresh, inverse);
        struct factor_job job = {.h = h + rank,
                                 .stride = stride,
                                 .count = count,
                                 .columns = added,
                                 .out = gpu_allocate(stream, count, sizeof(double))};
        LAUNCH_THREADS(stream, negate_squares, count, &job);
        gpu_add_to_host(stream, residual + first, job.out, count);
        gpu_free(stream->gpu, job.out);
    }
    gpu_free(stream->gpu, inverse.values);
    gpu_free(stream->gpu, previous.values);
    stream_give_back(stream);
}

/* A float64 copy of `count` rows, for the caller to free: from row `first` on or, with an index,
 * those from place `first` of it. With weights, each is scaled by the root of its own. */
static struct gpu_matrix widen(struct gpu_stream *stream, const struct gpu_factor *factor,
                               size_t first, size_t count, const uint32_t *index,
                               const double *weights)
{
    struct factor_job job = {
        .h = factor->h + (index ? 0 : first * factor->capacity),
        .stride = factor->capacity,
        .count = count,
        .columns = factor->rank,
        .index = index ? gpu_upload(stream, index + first, count, sizeof(uint32_t)) : NULL,
        .weights = weights ? gpu_upload(stream, weights + first, count, sizeof(double)) : NULL,
        .out = gpu_allocate(stream, count * factor->rank, sizeof(double))};
    LAUNCH_THREADS(stream, widen_rows, count * factor->rank, &job);
    gpu_free(stream->gpu, job.weights);
    gpu_free(stream->gpu, job.index);
    return packed(job.out, count, factor->rank);
}

void factor_rows(struct factor *handle, const uint32_t *index, size_t count, double *out)
{
    struct gpu_factor *factor = (struct gpu_factor *)handle;
    struct gpu_stream *stream = stream_take(factor->gpu);
    for (size_t first = 0, step = band_rows(factor, 1); first < count; first += step) {
        struct gpu_matrix band =
            widen(stream, factor, first, min_size(step, count - first), index, NULL);
        gpu_copy(stream, out + first * factor->rank, band.values,
                 band.rows * band.columns * sizeof(double));
        gpu_free(stream->gpu, band.values);
    }
    stream_give_back(stream);
}

void factor_select(struct factor *handle, const uint32_t *index, size_t count)
{
    struct gpu_factor *factor = (struct gpu_factor *)handle;
    factor->selected = index;
    factor->selected_count = index ? count : factor->rows;
}

static void project(struct gpu_stream *stream, const struct gpu_factor *factor,
                    const double *vectors, size_t count, double *projections)
{
    size_t step = min_size(band_rows(factor, count), factor->selected_count);
    double *parts = gpu_allocate(stream, count * step, sizeof(double));
    double *total = gpu_allocate_zeroed(stream, count * factor->rank, sizeof(double));
    for (size_t first = 0; first < factor->selected_count; first += step) {
        size_t rows = min_size(step, factor->selected_count - first);
        for (size_t v = 0; v < count; v++)
            gpu_copy(stream, parts + v * rows, vectors + v * factor->selected_count + first,
                     rows * sizeof(double));
        struct gpu_matrix band = widen(stream, factor, first, rows, factor->selected, NULL);
        blas_multiply(stream, FLOAT64, 1, packed(parts, count, rows), band, 1,
                      packed(total, count, factor->rank));
        gpu_free(stream->gpu, band.values);
    }
    gpu_copy(stream, projections, total, count * factor->rank * sizeof(double));
    gpu_free(stream->gpu, total);
    gpu_free(stream->gpu, parts);
}

/* Adds the terms of the rows whose weights have this sign. */
static void add_to_gram(struct gpu_stream *stream, const struct gpu_factor *factor,
                        const double *weights, double sign)
{
    const struct host *host = factor->gpu->host;
    uint32_t *index = host->allocate(factor->selected_count, sizeof(uint32_t));
    double *sizes = host->allocate(factor->selected_count, sizeof(double));
    size_t count = 0;
    for (size_t k = 0; k < factor->selected_count; k++)
        if (sign * weights[k] > 0) {
            index[count] = factor->selected ? factor->selected[k] : (uint32_t)k;
            sizes[count++] = sign * weights[k];
        }
    for (size_t first = 0, step = band_rows(factor, 1); first < count; first += step) {
        struct gpu_matrix band =
            widen(stream, factor, first, min_size(step, count - first), index, sizes);
        blas_add_gram(stream, sign, band, packed(factor->gram, factor->rank, factor->rank));
        gpu_free(stream->gpu, band.values);
    }
    host->release(sizes);
    host->release(index);
}

static void weigh(struct gpu_stream *stream, const struct gpu_factor *factor, const double *weights,
                  double *gram)
{
    size_t bytes = factor->rank * factor->rank * sizeof(double);
    CUDA(stream->gpu, cudaMemsetAsync, factor->gram, 0, bytes, stream->handle);
    add_to_gram(stream, factor, weights, 1);
    add_to_gram(stream, factor, weights, -1);
    gpu_copy(stream, gram, factor->gram, bytes);
}

void factor_reduce(struct factor *handle, const double *vectors, size_t count, double *projections,
                   const double *weights, double *gram, double gram_error)
{
    struct gpu_factor *factor = (struct gpu_factor *)handle;
    (void)gram_error;
    if (factor->rank == 0)
        return;
    struct gpu_stream *stream = stream_take(factor->gpu);
    if (count > 0)
        project(stream, factor, vectors, count, projections);
    if (weights)
        weigh(stream, factor, weights, gram);
    stream_give_back(stream);
}

void factor_apply(struct factor *handle, const double *w, double *out)
{
    struct gpu_factor *factor = (struct gpu_factor *)handle;
    if (factor->rank == 0) {
        memset(out, 0, factor->selected_count * sizeof(double));
        return;
    }
    struct gpu_stream *stream = stream_take(factor->gpu);
    size_t step = min_size(band_rows(factor, 1), factor->selected_count);
    double *sent = gpu_upload(stream, w, factor->rank, sizeof(double));
    double *result = gpu_allocate(stream, step, sizeof(double));
    for (size_t first = 0; first < factor->selected_count; first += step) {
        struct gpu_matrix band =
            widen(stream, factor, first, min_size(step, factor->selected_count - first),
                  factor->selected, NULL);
        blas_multiply(stream, FLOAT64, 1, packed(sent, 1, factor->rank), transpose(band), 0,
                      packed(result, 1, band.rows));
        gpu_copy(stream, out + first, result, band.rows * sizeof(double));
        gpu_free(stream->gpu, band.values);
    }
    gpu_free(stream->gpu, result);
    gpu_free(stream->gpu, sent);
    stream_give_back(stream);
}
