/* The fused kernel: products, map and weighted sum of a tile of entries, all in registers. */
#ifndef WIDEMARGIN_BACKEND_CPU_TILES_H
#define WIDEMARGIN_BACKEND_CPU_TILES_H

#include "backend/backend.h"

/* Multiply-adds below which waking other threads costs more than it saves. */
#define WORTH_THREADS 2e5

/* The float32 additions that a term of a sum passes through, at most: see FLOAT32_SUM_TERMS. */
enum {
    CPU_SUM_DEPTH = 16
};

/* Laying out one value costs about a hundred multiply-adds. */
static inline bool layout_is_worth_threads(const struct geometry *geometry, size_t rows)
{
    return 100 * geometry->mean_entries * (double)rows > WORTH_THREADS;
}

struct tile_ops {
    /* Borrows the rows. See table_setup and targets_open for the flags. */
    void *(*open)(const struct geometry *geometry, struct rows rows, bool local, bool reused);
    void (*close)(void *layout);
    /* As the backend's add_sums. */
    double (*add_sums)(const void *layout, struct rows sources, const double *weights, size_t width,
                       double negligible, double *sums);
    /* out[j * stride + i] = K(target i, source j), padded to BLOCK_ALIGNMENT. An entry's bits do
     * not depend on where it falls. With `triangle`, entries with i > j may be left unwritten. */
    void (*matrix)(const void *layout, struct rows sources, bool triangle, void *out,
                   size_t stride);
    /* The same entries rounded to float32, in chunks of FACTOR_CHUNK targets that lie
     * `chunk_stride` apart, each a source at a time. */
    void (*matrix_in_chunks)(const void *layout, struct rows sources, float *out,
                             size_t chunk_stride);
    /* As the backend's pack_terms and add_packed_sums. May be NULL. */
    void *(*pack)(const struct geometry *geometry, struct rows rows, const double *weights,
                  bool local, size_t *bytes);
    double (*add_packed_sums)(const void *layout, const void *const *packets, size_t count,
                              double negligible, double *sums);
    /* As the backend's, with the targets laid out. May be NULL. */
    double (*add_mutual_sums)(const void *layout, const struct mutual_side *targets,
                              const struct mutual_side *sources);
    /* As the backend's. May be NULL. */
    struct block_rows *(*block_rows_open)(const struct geometry *geometry, struct rows rows);
};

SIMD_VARIANTS(struct tile_ops, panel_tiles)
SIMD_VARIANTS(struct tile_ops, indexed_tiles)

/* Targets lie in panels or, if they are too wide and sparse for that, in an inverted index. */
static inline const struct tile_ops *tiles(const struct geometry *geometry,
                                           enum precision precision)
{
    return geometry_is_scattered(geometry) ? indexed_tiles(precision) : panel_tiles(precision);
}

#endif
