#include "backend/cpu/column_sums.h"

#include "core/simd.h"

enum {
    COLUMNS_AT_ONCE = 8 /* streams that the processor's prefetch still follows */
};

SIMD_INLINE void add_some_columns(bool fixed, size_t first, size_t count,
                                  const void *const x[COLUMNS_AT_ONCE],
                                  const float w[COLUMNS_AT_ONCE], double scale, double *y)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
        UNROLLED
        for (size_t j = 0; j < COLUMNS_AT_ONCE; j++)
            sum += w[j] * (fixed ? (float)(int32_t)((const uint16_t *)x[j])[first + i]
                                 : ((const float *)x[j])[first + i]);
        y[i] += scale * sum;
    }
}

static void add_columns(size_t first, size_t count, const void *const *columns, bool fixed,
                        const float *weights, size_t terms, double scale, double *y)
{
    for (size_t start = 0; start < terms; start += COLUMNS_AT_ONCE) {
        const void *x[COLUMNS_AT_ONCE];
        float w[COLUMNS_AT_ONCE];
        for (size_t j = 0; j < COLUMNS_AT_ONCE; j++) {
            x[j] = columns[start + j < terms ? start + j : start];
            w[j] = start + j < terms ? weights[start + j] : 0;
        }
        if (fixed)
            add_some_columns(true, first, count, x, w, scale, y);
        else
            add_some_columns(false, first, count, x, w, scale, y);
    }
}

const struct column_sum_ops SIMD_NAME(column_sums) = {add_columns};
