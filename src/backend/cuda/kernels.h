/* The device's kernels, as the host sees them. Each takes one job, whose pointers are all to device
 * memory. A `void *` there is to reals of the precision in the kernel's name.
 *
 * No kernel adds floating-point numbers atomically, so every sum repeats to the last bit. */
#ifndef WIDEMARGIN_BACKEND_CUDA_KERNELS_H
#define WIDEMARGIN_BACKEND_CUDA_KERNELS_H

#include <cuda_runtime_api.h>

#include "backend/geometry.h"

enum {
    BLOCK_THREADS = 256,
    TILE_TARGETS = 128,
    TILE_SOURCES = 64,
};

/* An encoded row is stored once, as a target. As a source it has the same values up to sign. */
struct row_record {
    size_t start, length; /* of its entries */
    double target_term;
    double source_term, source_factor, source_sign;
};

/* Like struct rows. */
struct device_rows {
    const struct row_record *record;
    const uint32_t *column; /* NULL if every row has every column */
    const double *value;
    const uint32_t *index; /* or NULL */
    size_t count;
};

/* Some rows, as targets or as sources, in the working precision. */
struct gpu_panel {
    struct device_rows rows;
    size_t columns;
    size_t stride;
    void *value;  /* [column * stride + row]; NULL for sparse targets, which are read from `rows` */
    void *term;   /* per row */
    void *factor; /* per row; NULL for targets */
    void *box;    /* per tile of targets and column, the least and greatest value; or NULL */
};

struct layout_job {
    struct gpu_panel panel;
    size_t slices; /* threads to a row */
};

/* On the device METRIC_SPARSE_DISTANCE is |x| + |z| - |x - z|, with -|z| in the source's term. That
 * is 0 wherever either row is, so a sum may run over the nonzeros of either. */
struct pairs {
    enum metric metric;
    enum map map;
    size_t degree;
    struct gpu_panel targets, sources;
};

/* For the targets first .. first + count - 1, and all the sources. */
struct matrix_job {
    struct pairs pairs;
    size_t first, count;
    void *products; /* count x sources: the metric, summed over the columns */
    /* The entries, a target's `stride` after the last one's, go to the one that is not NULL. */
    float *out32;
    double *out64;
    size_t stride;
};

/* A block takes one tile of targets and one slice of the sources. */
struct sum_job {
    struct pairs pairs;
    const double *weights;
    double scale;          /* a power of two near the largest weight, to keep float32 in range */
    double least_exponent; /* of 2, below which an entry may be left out if targets have boxes */
    size_t slices;
    double *sums;                /* slices x targets */
    unsigned long long *entries; /* grows by the number computed */
};

struct slices_job {
    double *values; /* slices x count; the first slice gets the total */
    size_t slices, count;
};

/* For `count` rows of the factor, and `columns` of their columns. */
struct factor_job {
    const float *h;
    size_t stride;
    size_t count, columns;
    const uint32_t *index; /* of the rows, or NULL */
    const double *weights; /* or NULL */
    double *out;
};

#define LAUNCHER(name, type)                                                                       \
    cudaError_t name(cudaStream_t stream, unsigned blocks, const struct type *job)
#define LAUNCHERS(name, type)                                                                      \
    LAUNCHER(name##_32, type);                                                                     \
    LAUNCHER(name##_64, type)
#define IN_PRECISION(precision, name) ((precision) == FLOAT32 ? name##_32 : name##_64)

#ifdef __cplusplus
extern "C" {
#endif

LAUNCHERS(fill_panel, layout_job);      /* a thread per row and slice; onto zeros */
LAUNCHERS(bound_tiles, layout_job);     /* a thread per tile and column */
LAUNCHERS(multiply_sparse, matrix_job); /* a thread per entry */
LAUNCHERS(multiply_tiles, matrix_job);  /* a block per tile */
LAUNCHERS(map_products, matrix_job);    /* a thread per entry */
LAUNCHERS(sum_tiles, sum_job);          /* a block per tile of targets and slice */
LAUNCHER(add_slices, slices_job);       /* a thread per value */
LAUNCHER(widen_rows, factor_job);       /* a thread per entry: out = diag(weights)^(1/2) H */
LAUNCHER(negate_squares, factor_job);   /* a thread per row: out = -|row|^2 */

#ifdef __cplusplus
}
#endif

#endif
