#include "core/quantile.h"

#include <stdint.h>
#include <stdlib.h>

#include "core/numbers.h"

int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int compare_uint32(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

int compare_uint64(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place, above = min_size(below + 1, count - 1);
    return values[below] + (place - (double)below) * (values[above] - values[below]);
}
