#include <math.h>
#include <string.h>

#include "backend/backend.h"
#include "backend/cpu/factor_rows.h"
#include "core/simd.h"

enum {
    WIDE_LANES = VECTOR_BYTES / sizeof(double),
    ROWS_AT_ONCE = 4, /* which share each load of the other operand */
    LINE_FLOATS = 16, /* in a cache line */
    /* A tile of the Gram matrix takes half of the registers. */
    PANEL = 2 * LANES,
    TILE_ROWS = VECTOR_REGISTERS / 4,
};

typedef double wide_vec __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

SIMD_INLINE wide_vec widen(const float *x)
{
    wide_vec wide = {0};
    UNROLLED
    for (size_t lane = 0; lane < WIDE_LANES; lane++)
        wide[lane] = x[lane];
    return wide;
}

/* The rows stream from memory, and the processor cannot guess where the next ones lie. */
SIMD_INLINE const float *row_ahead(const float *const *rows, size_t k, size_t count)
{
    return rows[min_size(k + 2 * (size_t)ROWS_AT_ONCE, count - 1)];
}

static void multiply(size_t columns, size_t count, const float *const *rows, const double *w,
                     double *out)
{
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        const float *x[ROWS_AT_ONCE], *ahead[ROWS_AT_ONCE];
        wide_vec sums[ROWS_AT_ONCE] = {0};
        UNROLLED
        for (size_t k = 0; k < ROWS_AT_ONCE; k++) {
            x[k] = rows[min_size(first + k, count - 1)];
            ahead[k] = row_ahead(rows, first + k, count);
        }
        size_t c = 0;
        for (; c + WIDE_LANES <= columns; c += WIDE_LANES) {
            UNROLLED
            for (size_t k = 0; k < ROWS_AT_ONCE; k++) {
                __builtin_prefetch(ahead[k] + c);
                sums[k] += widen(x[k] + c) * *(const wide_vec *)(w + c);
            }
        }
        UNROLLED
        for (size_t k = 0; k < ROWS_AT_ONCE; k++) {
            double sum = 0;
            UNROLLED
            for (size_t lane = 0; lane < WIDE_LANES; lane++)
                sum += sums[k][lane];
            for (size_t rest = c; rest < columns; rest++)
                sum += x[k][rest] * w[rest];
            if (first + k < count)
                out[first + k] = sum;
        }
    }
}

static void combine(size_t columns, size_t count, const float *const *rows, const double *weights,
                    double *sum)
{
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        const float *x[ROWS_AT_ONCE], *ahead[ROWS_AT_ONCE];
        double weight[ROWS_AT_ONCE];
        UNROLLED
        for (size_t k = 0; k < ROWS_AT_ONCE; k++) {
            x[k] = rows[min_size(first + k, count - 1)];
            ahead[k] = row_ahead(rows, first + k, count);
            weight[k] = first + k < count ? weights[first + k] : 0;
        }
        size_t c = 0;
        for (; c + WIDE_LANES <= columns; c += WIDE_LANES) {
            wide_vec total = *(wide_vec *)(sum + c);
            UNROLLED
            for (size_t k = 0; k < ROWS_AT_ONCE; k++) {
                __builtin_prefetch(ahead[k] + c);
                total += weight[k] * widen(x[k] + c);
            }
            *(wide_vec *)(sum + c) = total;
        }
        for (; c < columns; c++)
            for (size_t k = 0; k < ROWS_AT_ONCE; k++)
                sum[c] += weight[k] * x[k][c];
    }
}

/* Smaller entries become zero, because their products would be subnormal, and so slow. */
static const real NEGLIGIBLE_ENTRY = REAL_BITS == 32 ? 1e-18F : 0;

/* A panel is PANEL columns of all the rows, each times the root of its weight. */
static void pack(size_t columns, size_t count, const float *const *rows, const double *weights,
                 real *panels)
{
    for (size_t k = 0; k < count; k++) {
        real root = (real)sqrt(weights[k]);
        const float *ahead = rows[min_size(k + 2, count - 1)];
        for (size_t c = 0; c < columns; c += PANEL) {
            float last[PANEL];
            const float *x = rows[k] + c;
            if (c + PANEL > columns)
                x = memcpy(memset(last, 0, sizeof last), x, (columns - c) * sizeof(float));
            __builtin_prefetch(ahead + c);
            __builtin_prefetch(ahead + c + PANEL / 2);
            real *out = panels + c * count + k * PANEL;
#pragma omp simd
            for (size_t j = 0; j < PANEL; j++)
                out[j] = root * x[j];
            for (size_t j = 0; j < PANEL; j += LANES)
                store(out + j, if_greater(splat(NEGLIGIBLE_ENTRY), vector_abs(load(out + j)),
                                          splat(0), load(out + j)));
        }
    }
}

SIMD_INLINE void add_tile(size_t count, const real *left, const real *right, double sign,
                          double *gram, size_t stride)
{
    vec sums[TILE_ROWS][2] = {0};
    UNROLLED
    for (size_t r = 0; r < TILE_ROWS; r++) {
        UNROLLED
        for (size_t j = 0; j < PANEL; j += LINE_FLOATS / 2)
            __builtin_prefetch(gram + r * stride + j, 1, 2);
    }
    for (size_t k = 0; k < count; k++) {
        vec low = load(right + k * PANEL), high = load(right + k * PANEL + LANES);
        UNROLLED
        for (size_t r = 0; r < TILE_ROWS; r++) {
            sums[r][0] += left[k * PANEL + r] * low;
            sums[r][1] += left[k * PANEL + r] * high;
        }
    }
    UNROLLED
    for (size_t r = 0; r < TILE_ROWS; r++) {
        real row[PANEL];
        store(row, sums[r][0]);
        store(row + LANES, sums[r][1]);
#pragma omp simd
        for (size_t j = 0; j < PANEL; j++)
            gram[r * stride + j] += sign * row[j];
    }
}

static void add_gram(size_t columns, size_t count, const float *const *rows, const double *weights,
                     double sign, void *scratch, double *gram)
{
    size_t stride = round_up(columns, GRAM_ALIGNMENT);
    const real *panels = scratch;
    pack(columns, count, rows, weights, scratch);
    for (size_t top = 0; top < columns; top += PANEL)
        for (size_t c = 0; c <= top; c += PANEL)
            for (size_t r = top; r < min_size(top + PANEL, columns); r += TILE_ROWS)
                add_tile(count, panels + top * count + (r - top), panels + c * count, sign,
                         gram + r * stride + c, stride);
}

typedef float quad __attribute__((vector_size(4 * sizeof(float)), aligned(1), may_alias));

SIMD_INLINE void transpose_quads(const float *in, size_t length, float *out, size_t lines)
{
    quad x[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        x[i] = *(const quad *)(in + i * length);
    quad low[2] = {__builtin_shufflevector(x[0], x[1], 0, 4, 1, 5),
                   __builtin_shufflevector(x[2], x[3], 0, 4, 1, 5)};
    quad high[2] = {__builtin_shufflevector(x[0], x[1], 2, 6, 3, 7),
                    __builtin_shufflevector(x[2], x[3], 2, 6, 3, 7)};
    *(quad *)out = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    *(quad *)(out + lines) = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    *(quad *)(out + 2 * lines) = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    *(quad *)(out + 3 * lines) = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

/* Takes enough lines at a time to fill whole cache lines of the output. */
static void transpose(size_t lines, size_t length, const float *in, float *out)
{
    for (size_t top = 0; top < lines; top += LINE_FLOATS) {
        size_t j = 0;
        for (; top + LINE_FLOATS <= lines && j + 4 <= length; j += 4) {
            UNROLLED
            for (size_t i = top; i < top + LINE_FLOATS; i += 4)
                transpose_quads(in + i * length + j, length, out + j * lines + i, lines);
        }
        for (; j < length; j++)
            for (size_t i = top; i < min_size(top + LINE_FLOATS, lines); i++)
                out[j * lines + i] = in[i * length + j];
    }
}

static void subtract_squares(size_t columns, size_t count, const float *x, double *y)
{
    for (const float *column = x; column < x + columns * FACTOR_CHUNK; column += FACTOR_CHUNK) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            y[i] -= (double)column[i] * column[i];
    }
}

const struct factor_row_functions SIMD_NAME(factor_row_ops) = {multiply, combine, add_gram,
                                                               transpose, subtract_squares};
