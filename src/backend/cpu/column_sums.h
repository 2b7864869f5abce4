/* Weighted sums of the cache's columns. */
#ifndef WIDEMARGIN_BACKEND_CPU_COLUMN_SUMS_H
#define WIDEMARGIN_BACKEND_CPU_COLUMN_SUMS_H

#include <stdbool.h>

#include "core/isa.h"

struct column_sum_ops {
    /* y[i] += scale sum_j weights[j] columns[j][first + i], for columns of floats or of 16-bit
     * fractions. A few terms at a time are added in float32. */
    void (*add_columns)(size_t first, size_t count, const void *const *columns, bool fixed,
                        const float *weights, size_t terms, double scale, double *y);
};

SIMD_VARIANTS(struct column_sum_ops, column_sums)

#endif
