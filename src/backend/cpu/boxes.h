/* Bounding boxes of encoded rows, by which a local kernel's sums skip what is far away. A box is
 * its columns' least values and then their greatest, each padded with zeros. */
#ifndef WIDEMARGIN_SRC_BACKEND_CPU_BOXES_H
#define WIDEMARGIN_SRC_BACKEND_CPU_BOXES_H

#include <math.h>

#include "backend/backend.h"
#include "core/simd.h"

/* The same for every instruction set, since boxes travel between ranks. */
static inline size_t box_width(const struct geometry *geometry)
{
    return round_up(geometry->columns, BLOCK_ALIGNMENT);
}

SIMD_INLINE void box_clear(real *box, size_t width)
{
    for (size_t c = 0; c < width; c += LANES) {
        store(box + c, splat(INFINITY));
        store(box + width + c, splat(-INFINITY));
    }
}

SIMD_INLINE void box_include(real *box, size_t width, const real *low, const real *high)
{
    for (size_t c = 0; c < width; c += LANES) {
        store(box + c, -vector_max(-load(box + c), -load(low + c)));
        store(box + width + c, vector_max(load(box + width + c), load(high + c)));
    }
}

/* An upper bound on log2 K between any row of one box and any of the other. An empty box is
 * infinitely far from all. */
SIMD_INLINE real exponent_bound(bool squared, size_t width, const real *a, const real *b)
{
    vec sum = splat(0);
    for (size_t c = 0; c < width; c += LANES) {
        vec gap = vector_max(load(a + c) - load(b + width + c), load(b + c) - load(a + width + c));
        gap = vector_max(gap, splat(0));
        sum += squared ? gap * gap : gap;
    }
    return (real)(squared ? -0.5 : -1) * lane_sum(sum);
}

/* log2 K between a box's opposite corners. */
SIMD_INLINE real exponent_across(bool squared, size_t width, const real *box)
{
    vec sum = splat(0);
    for (size_t c = 0; c < width; c += LANES) {
        vec side = load(box + width + c) - load(box + c);
        sum += squared ? side * side : side;
    }
    return (real)(squared ? -0.5 : -1) * lane_sum(sum);
}

#endif
