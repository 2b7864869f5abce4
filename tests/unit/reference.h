/* Kernels straight from their definitions, in long double, for the fast code to be held against. */
#ifndef WIDEMARGIN_TESTS_REFERENCE_H
#define WIDEMARGIN_TESTS_REFERENCE_H

#include <math.h>

#include "core/kernel.h"
#include "core/samples.h"

struct comparison {
    long double xz, xx, zz, squared_distance, distance;
};

/* Both rows' columns must mean the same features. */
static inline struct comparison compare_rows(const struct samples *xs, size_t i,
                                             const struct samples *zs, size_t j)
{
    struct comparison sums = {0};
    size_t a = xs->start[i];
    size_t b = zs->start[j];
    while (a < xs->start[i + 1] || b < zs->start[j + 1]) {
        uint32_t x_column = a < xs->start[i + 1] ? xs->column[a] : UINT32_MAX;
        uint32_t z_column = b < zs->start[j + 1] ? zs->column[b] : UINT32_MAX;
        long double x = x_column <= z_column ? xs->value[a++] : 0;
        long double z = z_column <= x_column ? zs->value[b++] : 0;
        sums.xz += x * z;
        sums.xx += x * x;
        sums.zz += z * z;
        sums.squared_distance += (x - z) * (x - z);
        sums.distance += fabsl(x - z);
    }
    return sums;
}

static inline double reference_polynomial(const wm_kernel *kernel, long double product)
{
    return pow((double)(kernel->gamma * product + kernel->coef0), kernel->degree);
}

static inline double reference_kernel(const wm_kernel *kernel, const struct samples *xs, size_t i,
                                      const struct samples *zs, size_t j)
{
    if (kernel->type == WM_PRECOMPUTED) {
        for (size_t e = xs->start[i]; e < xs->start[i + 1]; e++)
            if (xs->column[e] == (uint32_t)zs->value[zs->start[j]])
                return xs->value[e];
        return 0;
    }
    struct comparison sums = compare_rows(xs, i, zs, j);
    switch (kernel->type) {
    case WM_POLYNOMIAL:
        return reference_polynomial(kernel, sums.xz);
    case WM_RBF:
        return exp((double)(-kernel->gamma * sums.squared_distance));
    case WM_SIGMOID:
        return tanh((double)(kernel->gamma * sums.xz + kernel->coef0));
    case WM_COSINE:
        return sums.xx * sums.zz > 0 ? (double)(sums.xz / sqrtl(sums.xx * sums.zz)) : 0;
    case WM_NORMALIZED_POLYNOMIAL:
        return reference_polynomial(kernel, sums.xz) /
               sqrt(reference_polynomial(kernel, sums.xx) * reference_polynomial(kernel, sums.zz));
    case WM_LAPLACIAN:
        return exp((double)(-kernel->gamma * sums.distance));
    default:
        return (double)sums.xz;
    }
}

#endif
