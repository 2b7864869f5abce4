/* COARSE entries of the RBF kernel. Each row is rounded to 16-bit integers, whose products come
 * twice as fast as float32's. The entries are those of the rounded rows, so their matrix stays
 * semidefinite. */
#ifndef WIDEMARGIN_BACKEND_CPU_QUANTIZED_H
#define WIDEMARGIN_BACKEND_CPU_QUANTIZED_H

#include "backend/backend.h"
#include "core/memory.h"

/* Past this, rounding could carry a row's squared norm over 2^31. */
enum {
    MOST_QUANTIZED_COLUMNS = 1 << 16
};

/* A cached entry is a 16-bit fraction of this. */
static const double FIXED_ONE = UINT16_MAX;

struct quantized_rows {
    size_t pairs;    /* of columns */
    uint32_t *words; /* by rows: a word for each pair */
    float *scale, *term;
};

/* Like struct rows. */
struct quantized_list {
    const struct quantized_rows *rows;
    const uint32_t *index;
    size_t count;
};

struct quantized_ops {
    /* Rounds to the nearest multiple of each row's scale. With a seed that is not 0 it rounds up or
     * down at random, so that the errors are independent and of mean zero whatever the data. */
    struct quantized_rows (*make)(const struct geometry *geometry, struct rows rows, uint64_t seed);
    /* Lays out targets, as one block for the caller to release. */
    void *(*lay_out)(struct quantized_list targets);
    /* As the tiles' matrix(), in float32 or in fractions of FIXED_ONE. */
    void (*matrix)(const void *layout, struct quantized_list sources, bool triangle, bool fixed,
                   void *out, size_t stride);
};

SIMD_VARIANTS(struct quantized_ops, quantized)

static inline void quantized_rows_free(struct quantized_rows *rows)
{
    release(rows->words);
    release(rows->scale);
}

#endif
