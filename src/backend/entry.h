/* The metrics and the maps of geometry.h, for every backend.
 *
 * They are written in the vocabulary of core/simd.h, which the including file supplies: the CPU's
 * vectors, or the GPU's one number to a thread. Give them a constant metric or map, so that each
 * call is compiled for its own. */
#ifndef WIDEMARGIN_BACKEND_ENTRY_H
#define WIDEMARGIN_BACKEND_ENTRY_H

#include <math.h>

#include "backend/geometry.h"

SIMD_INLINE vec add_metric(enum metric metric, vec sum, vec x, vec z)
{
    switch (metric) {
    case METRIC_PRODUCT:
    case METRIC_CHECKED_PRODUCT:
        return sum + x * z;
    case METRIC_SQUARED_DIFFERENCE:
        return sum - (real)0.5 * (x - z) * (x - z);
    case METRIC_DISTANCE:
        return sum - vector_abs(x - z);
    default:
        return sum + (vector_abs(x) - vector_abs(x - z));
    }
}

SIMD_INLINE vec vector_power(vec base, int degree)
{
    vec power = degree & 1 ? base : splat(1);
    while (degree >>= 1) {
        base *= base;
        if (degree & 1)
            power *= base;
    }
    return power;
}

/* tanh |t| = (1 - e^(-2|t|)) / (1 + e^(-2|t|)), which cannot overflow. */
SIMD_INLINE vec vector_tanh(vec t)
{
    vec decay = vector_exp2(vector_abs(t) * (real)(-2 * M_LOG2E));
    vec size = (1 - decay) / (1 + decay);
    return if_greater(t, splat(0), size, -size);
}

/* `degree` is the kernel's, and matters only to MAP_POWER. */
SIMD_INLINE vec apply_map(enum map map, int degree, vec t)
{
    switch (map) {
    case MAP_EXP2:
        return vector_exp2(t);
    case MAP_POWER:
        return vector_power(t, degree);
    case MAP_TANH:
        return vector_tanh(t);
    default:
        return t;
    }
}

#endif
