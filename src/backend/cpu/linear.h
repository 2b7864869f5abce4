/* Kernels that are a plain product need no entries: sum_j w_j x.z_j = x.(sum_j w_j z_j). */
#ifndef WIDEMARGIN_BACKEND_CPU_LINEAR_H
#define WIDEMARGIN_BACKEND_CPU_LINEAR_H

#include "backend/backend.h"

/* As the backend's add_sums, in float64, for a geometry whose map is the identity. */
void linear_add_sums(const struct geometry *geometry, struct rows targets, struct rows sources,
                     const double *weights, size_t width, double *sums);

/* x.w, for a row x and a vector with an entry for each column. */
static inline double row_product(const struct samples *samples, size_t row, const double *w)
{
    double sum = 0;
    size_t end = samples->start[row + 1];
#pragma omp simd reduction(+ : sum)
    for (size_t e = samples->start[row]; e < end; e++)
        sum += samples->value[e] * w[samples->column[e]];
    return sum;
}

#endif
