/* A model's decision values and labels, straight from the header's definitions, in long double. */
#ifndef WIDEMARGIN_TESTS_REFERENCE_MODEL_H
#define WIDEMARGIN_TESTS_REFERENCE_MODEL_H

#include "fixtures.h"

enum {
    MOST_COLUMNS = 64,
    MOST_CLASSES = 4,
    MOST_PAIRS = MOST_CLASSES * (MOST_CLASSES - 1) / 2
};

static inline long double polynomial(const wm_kernel *kernel, long double product)
{
    long double power = 1;
    for (int d = 0; d < kernel->degree; d++)
        power *= kernel->gamma * product + kernel->coef0;
    return power;
}

static inline long double kernel_value(const wm_kernel *kernel, const double *x, const double *z,
                                       size_t columns)
{
    long double xz = 0, xx = 0, zz = 0, squares = 0, lengths = 0;
    for (size_t j = 0; j < columns; j++) {
        long double a = x[j], b = z[j];
        xz += a * b;
        xx += a * a;
        zz += b * b;
        squares += (a - b) * (a - b);
        lengths += fabsl(a - b);
    }
    switch (kernel->type) {
    case WM_POLYNOMIAL:
        return polynomial(kernel, xz);
    case WM_RBF:
        return exp((double)(-kernel->gamma * squares));
    case WM_SIGMOID:
        return tanh((double)(kernel->gamma * xz + kernel->coef0));
    case WM_COSINE:
        return xx * zz > 0 ? xz / sqrtl(xx * zz) : 0;
    case WM_NORMALIZED_POLYNOMIAL:
        return polynomial(kernel, xz) / sqrtl(polynomial(kernel, xx) * polynomial(kernel, zz));
    case WM_LAPLACIAN:
        return exp((double)(-kernel->gamma * lengths));
    default:
        return xz;
    }
}

static inline void expand_vector(const wm_model_info *info, size_t v, double z[MOST_COLUMNS])
{
    memset(z, 0, MOST_COLUMNS * sizeof *z);
    for (int64_t e = info->vectors.starts[v]; e < info->vectors.starts[v + 1]; e++)
        z[info->vectors.indices[e] - 1] = ((const double *)info->vectors.values)[e];
}

struct reference {
    long double value[MOST_PAIRS];
    long double size[MOST_PAIRS]; /* the sum of its terms' sizes, which scales any rounding */
    double prediction;
};

static inline size_t pair_number(size_t classes, size_t first, size_t second)
{
    return first * (2 * classes - first - 1) / 2 + second - first - 1;
}

static inline double most_votes(const wm_model_info *info, const long double *values)
{
    size_t votes[MOST_CLASSES] = {0}, winner = 0;
    for (size_t first = 0; first < info->classes; first++)
        for (size_t second = first + 1; second < info->classes; second++)
            votes[*values++ > 0 ? first : second]++;
    for (size_t class = 1; class < info->classes; class ++)
        winner = votes[class] > votes[winner] ? class : winner;
    return info->labels[winner];
}

static inline struct reference evaluate(const wm_model_info *info, const double *x, size_t columns)
{
    struct reference result = {.prediction = 0};
    for (size_t v = 0, own = 0, passed = 0; v < info->vectors.count; v++) {
        while (info->class_sizes && v >= passed + info->class_sizes[own])
            passed += info->class_sizes[own++];
        double z[MOST_COLUMNS];
        expand_vector(info, v, z);
        long double kernel = kernel_value(&info->kernel, x, z, columns);
        for (size_t k = 0; k + 1 < info->classes; k++) {
            size_t pair = k < own ? pair_number(info->classes, k, own)
                                  : pair_number(info->classes, own, k + 1);
            long double term = info->coefficients[v * (info->classes - 1) + k] * kernel;
            result.value[pair] += term;
            result.size[pair] += fabsl(term);
        }
    }
    for (size_t pair = 0; pair < info->pairs; pair++) {
        result.value[pair] -= info->rho[pair];
        result.size[pair] += fabs(info->rho[pair]);
    }
    if (info->labels)
        result.prediction = most_votes(info, result.value);
    else if (info->formulation == WM_ONE_CLASS)
        result.prediction = result.value[0] > 0 ? 1 : -1;
    else
        result.prediction = (double)result.value[0];
    return result;
}

#endif
