/* How the fused kernel wants its sources, in the precision of the including file. */
#ifndef WIDEMARGIN_BACKEND_CPU_SOURCES_H
#define WIDEMARGIN_BACKEND_CPU_SOURCES_H

#include "backend/cpu/tiles.h"
#include "core/simd.h"

/* Sources are taken, and skipped, in groups of this many. */
#define GROUP_ROWS 12

/* A run of this many groups has a box too, and so has a run of this many runs. */
enum {
    BOX_RUN = 8,
    BOX_LEVELS = 3,
};

struct sources {
    struct rows rows;
    size_t count;
    size_t *start; /* of each row's entries */
    uint32_t *length;
    uint32_t *column; /* NULL if dense; then the rows fill whole groups */
    real *value;
    real *term, *factor;
    real *boxes[BOX_LEVELS]; /* if the kernel is local, from those of the groups up, in one block */
};

#define sources_make SIMD_NAME(sources_make)
#define scaled_weights SIMD_NAME(scaled_weights)
#define redo_exponents SIMD_NAME(redo_exponents)
#define place_boxes SIMD_NAME(place_boxes)
#define sources_free SIMD_NAME(sources_free)

struct sources sources_make(const struct geometry *geometry, struct rows rows, bool local);
void sources_free(struct sources *sources);

/* Points the levels' boxes into a block, unless that is NULL, and returns the block's length. */
size_t place_boxes(const struct geometry *geometry, struct sources *sources, real *block);

/* The weights over a power of two that brings the largest near 1, whatever C is. */
real *scaled_weights(const double *weights, size_t count, double *scale);

/* For METRIC_CHECKED_PRODUCT. A source so far from the origin that its products cancel has, one by
 * one, the exponents redone that could matter. Few targets are that close to it. The exponents are
 * those of `count` targets, from `first`. */
void redo_exponents(const struct geometry *geometry, const struct sources *sources, size_t j,
                    struct rows targets, size_t first, size_t count, real *exponents);

#endif
