/* Float64 entries among a few of the table's rows, for thousands of small problems. Laying out the
 * rows for each would cost more than solving it. So dear entries are all computed at the start, and
 * for cheap ones the rows are encoded once. */
#ifndef WIDEMARGIN_BACKEND_CPU_SMALL_BLOCKS_H
#define WIDEMARGIN_BACKEND_CPU_SMALL_BLOCKS_H

#include "backend/backend.h"
#include "core/memory.h"

struct small_blocks {
    const struct geometry *geometry;
    size_t stride;
    double *gram;       /* by place, its lower triangle and a little more; or NULL */
    size_t *start;      /* of each place's row in that */
    uint32_t *place;    /* per row. A part's rows are adjacent, so that a block reads few lines */
    double *encoded[2]; /* by side, per row: its columns, its term and its factor; or NULL */
};

struct small_block_ops {
    /* Holds nothing if neither way would pay. */
    struct small_blocks (*open)(const struct table_setup *setup);
    /* out[j * stride + i] = K(target i, source j), padded to BLOCK_ALIGNMENT. */
    void (*matrix)(const struct small_blocks *blocks, struct rows targets, struct rows sources,
                   double *out, size_t stride);
};

SIMD_VARIANTS(struct small_block_ops, small_block)

enum {
    /* Past this many targets, the panels' own kernel repays its layout. */
    MOST_ENCODED_TARGETS = 64,
    MOST_GATHERED_TARGETS = 2048,
};

static inline bool small_blocks_serve(const struct small_blocks *blocks, size_t targets)
{
    return targets <= (blocks->gram         ? MOST_GATHERED_TARGETS
                       : blocks->encoded[0] ? MOST_ENCODED_TARGETS
                                            : 0);
}

static inline void small_blocks_close(struct small_blocks *blocks)
{
    release(blocks->gram);
    release(blocks->start);
    release(blocks->place);
    release(blocks->encoded[0]);
}

#endif
