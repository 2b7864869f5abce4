#include "learn/pair_sums.h"

#include "core/numbers.h"
#include "core/simd.h"

#if REAL_BITS == 64

enum {
    /* Sums in flight, to cover the latency of a multiply-add. */
    WAYS = 4,
    /* Terms that are added in float32 before the sum goes on in float64. */
    SKETCH_RUN = 128,
};

typedef float sketch_vec
    __attribute__((vector_size(SKETCH_SIZE * sizeof(float)), aligned(1), may_alias));

static double dot(const double *x, const double *y, size_t count)
{
    if (count >= LANES)
        return vector_dot(x, y, count);
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += x[k] * y[k];
    return sum;
}

SIMD_INLINE size_t line_at(const uint32_t *line, size_t k)
{
    return line ? line[k] : k;
}

static double combine_column(const double *lines, size_t width, const uint32_t *line,
                             const double *factor, size_t count)
{
    double sums[WAYS] = {0};
    size_t k = 0;
    for (; k + WAYS <= count; k += WAYS) {
        UNROLLED
        for (size_t way = 0; way < WAYS; way++)
            sums[way] += factor[k + way] * lines[line_at(line, k + way) * width];
    }
    for (; k < count; k++)
        sums[0] += factor[k] * lines[line_at(line, k) * width];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void combine_lines(const double *lines, size_t width, const uint32_t *line,
                          const double *factor, size_t count, double *out)
{
    for (size_t c = 0; width < LANES && c < width; c++)
        out[c] = combine_column(lines + c, width, line, factor, count);
    for (size_t c = 0; width >= LANES && c < width; c += WAYS * (size_t)LANES) {
        /* Vectors that would pass the end overlap those before them. */
        size_t at[WAYS];
        vec sums[WAYS] = {0};
        UNROLLED
        for (size_t way = 0; way < WAYS; way++)
            at[way] = min_size(c + way * LANES, width - LANES);
        for (size_t k = 0; k < count; k++) {
            UNROLLED
            for (size_t way = 0; way < WAYS; way++)
                sums[way] += factor[k] * load(lines + line_at(line, k) * width + at[way]);
        }
        UNROLLED
        for (size_t way = 0; way < WAYS; way++)
            store(out + at[way], sums[way]);
    }
}

static void add_terms(const double *coefficients, const float *entries, size_t count,
                      struct term_sums *sums)
{
    double sum = 0, absolute = 0, squared = 0;
#pragma omp simd reduction(+ : sum, absolute, squared)
    for (size_t v = 0; v < count; v++) {
        double term = coefficients[v] * entries[v];
        sum += term;
        absolute += fabs(term);
        squared += term * term;
    }
    *sums = (struct term_sums){sums->sum + sum, sums->absolute + absolute, sums->squared + squared};
}

static void add_sketches(const double *coefficients, const float *entries, const float *sketches,
                         size_t count, double scale, double *sketch)
{
    for (size_t first = 0; first < count; first += SKETCH_RUN) {
        size_t length = min_size(SKETCH_RUN, count - first), v = 0;
        float terms[SKETCH_RUN];
#pragma omp simd
        for (size_t k = 0; k < length; k++)
            terms[k] = (float)(coefficients[first + k] * entries[first + k] * scale);
        const sketch_vec *of = (const sketch_vec *)(sketches + first * SKETCH_SIZE);
        sketch_vec sums[2 * WAYS] = {0};
        for (; v + COUNT_OF(sums) <= length; v += COUNT_OF(sums)) {
            UNROLLED
            for (size_t way = 0; way < COUNT_OF(sums); way++)
                sums[way] += terms[v + way] * of[v + way];
        }
        for (; v < length; v++)
            sums[0] += terms[v] * of[v];
        UNROLLED
        for (size_t way = 1; way < COUNT_OF(sums); way++)
            sums[0] += sums[way];
        UNROLLED
        for (size_t r = 0; r < SKETCH_SIZE; r++)
            sketch[r] += sums[0][r];
    }
}

static void sketch_row(const void *row, size_t columns, const float *directions, float scale,
                       float *sketch)
{
    typedef int16_t __attribute__((may_alias)) whole;
    const whole *values = row;
    for (size_t r = 0; r < SKETCH_SIZE; r += WAYS) {
        const float *d = directions + r * columns;
        float first = 0, second = 0, third = 0, fourth = 0;
#pragma omp simd reduction(+ : first, second, third, fourth)
        for (size_t c = 0; c < columns; c++) {
            first += (float)values[c] * d[c];
            second += (float)values[c] * d[columns + c];
            third += (float)values[c] * d[2 * columns + c];
            fourth += (float)values[c] * d[3 * columns + c];
        }
        const float sums[WAYS] = {first, second, third, fourth};
        for (size_t way = 0; way < WAYS; way++)
            sketch[r + way] = scale * sums[way];
    }
}

const struct pair_sum_ops SIMD_NAME(pair_sums) = {dot, combine_lines, add_terms, add_sketches,
                                                  sketch_row};

#else
const struct pair_sum_ops SIMD_NAME(pair_sums) = {0};
#endif
