/* The form of geometry.h on the device. A *.real.cu file is compiled once for each precision. */
#ifndef WIDEMARGIN_BACKEND_CUDA_REAL_CUH
#define WIDEMARGIN_BACKEND_CUDA_REAL_CUH

#include <math.h>

#include "backend/cuda/dialect.cuh"

#if REAL_BITS == 32
typedef float real;
#define REAL_KERNEL(name, type) KERNEL(name##_32, type)
#define MATH(function) function##f
#else
typedef double real;
#define REAL_KERNEL(name, type) KERNEL(name##_64, type)
#define MATH(function) function
#endif

DEVICE_INLINE real real_at(const void *reals, size_t k)
{
    return ((const real *)reals)[k];
}

/* What entry.h uses of core/simd.h. */
typedef real vec;
#define SIMD_INLINE DEVICE_INLINE
#define splat(x) ((real)(x))
#define vector_abs MATH(fabs)
#define vector_exp2 MATH(exp2)
#define if_greater(a, b, x, y) ((a) > (b) ? (x) : (y))

#include "backend/entry.h"

/* Adds a column's metric, in the device's form: see struct pairs. */
DEVICE_INLINE real add_column(enum metric metric, real sum, real x, real z)
{
    return metric == METRIC_SPARSE_DISTANCE ? sum + (add_metric(metric, 0, x, z) + vector_abs(z))
                                            : add_metric(metric, sum, x, z);
}

/* Not inlined, since a tile would hold 32 copies. */
DEVICE_CALLED real apply_rare_map(enum map map, int degree, real t)
{
    return apply_map(map, degree, t);
}

/* K(target, source j), from the metric's sum over the columns. */
DEVICE_INLINE real finish_entry(const struct pairs *pairs, real target_term, size_t j, real product)
{
    real terms = target_term * real_at(pairs->sources.factor, j) + real_at(pairs->sources.term, j);
    return pairs->map == MAP_EXP2 ? apply_map(MAP_EXP2, 0, terms + product)
                                  : apply_rare_map(pairs->map, (int)pairs->degree, terms + product);
}

#endif
