/* The seam between the solver and a device: a few operations on whole blocks.
 *
 * All arguments are in host memory; rows and the factor, once opened, stay on the device. Kernels
 * arrive in the one form of geometry.h. A fault of the device unwinds the call. Any number of
 * threads may share a table, but targets and factors belong to one caller at a time. Results depend
 * on the arguments alone, never on how threads were scheduled. */
#ifndef WIDEMARGIN_BACKEND_BACKEND_H
#define WIDEMARGIN_BACKEND_BACKEND_H

#include "backend/geometry.h"
#include "core/error.h"
#include "core/isa.h"
#include "core/numbers.h"
#include "core/threads.h"

/* Each backend has its own kind of these. */
struct table;   /* a rank's rows under one kernel */
struct targets; /* some rows, laid out for sums of kernels */
struct factor;  /* H, with a row for each of some rows, in float32 */

/* The length of a row of a kernel block is a multiple of this. */
enum {
    BLOCK_ALIGNMENT = 16
};

/* A backend adds at most this many terms of a sum in float32 before it goes on in float64. */
enum {
    FLOAT32_SUM_TERMS = 48
};

/* Bounding boxes tell little about distances in more dimensions than this. */
enum {
    MOST_LOCAL_COLUMNS = 256
};

/* Rows up to this wide are encoded once for many small blocks, whose lines then fit the stack and
 * the cache. Wider ones may get a Gram matrix. */
enum {
    MOST_ENCODED_COLUMNS = 256
};

/* Rows of a factor that the host stores, and works on, together. */
enum {
    FACTOR_CHUNK = 256
};

/* The host's threads for a factor's Gram matrix. Each has its own copy, and so needs enough rows to
 * outweigh it. */
static inline size_t factor_threads(size_t rows, size_t rank)
{
    return min_size(threads_available(), 1 + rows / (4 * max_size(rank, FACTOR_CHUNK)));
}

/* Everything here is borrowed until the table is closed. */
struct table_setup {
    const struct geometry *geometry;
    const struct samples *samples;
    size_t total_rows;       /* over all ranks: every id is below this */
    double largest_diagonal; /* of K */
    const uint32_t *part;    /* see struct space_settings */
    size_t cache_bytes;      /* for entries that are kept, of either kind */
    bool cached;             /* columns are dear enough to keep */
    bool coarse;             /* the cache holds COARSE entries, and not float32 ones */
    /* Entries that many small problems will ask for, in float64 blocks of the table's own rows. */
    double small_block_entries;
    bool local; /* rows come in spatial order, most entries are negligible, and MOST_LOCAL_COLUMNS
                   holds */
    /* If not 0, a number from device_new_key() that stands for these rows under this geometry. A
     * device may then keep them for the next table with that key. One such table is open at most.
     */
    uint64_t key;
};

/* Whether to compute all the entries among the table's rows once, in float64. The whole triangle
 * comes at a far better rate than small blocks do. */
static inline bool gram_is_worthwhile(const struct table_setup *setup)
{
    double entries = (double)setup->samples->count * (double)setup->samples->count;
    return geometry_is_symmetric(setup->geometry) && setup->small_block_entries > entries / 4 &&
           entries * sizeof(double) <= (double)setup->cache_bytes;
}

/* A packet of terms starts at a multiple of this, and is a multiple long. */
enum {
    PACKET_ALIGNMENT = 16
};

/* Other kinds of sum need the rows as they were read. So does one that the cache serves. */
static inline bool terms_can_be_packed(const struct geometry *geometry)
{
    return geometry->map != MAP_IDENTITY && geometry->metric != METRIC_CHECKED_PRODUCT &&
           !geometry_is_scattered(geometry);
}

/* Rows that are both the terms of a sum and its targets. */
struct mutual_side {
    struct rows rows;
    const double *weights;
    double *sums;
};

/* The pivots that extend a factor of `rank` columns by pivots.count more:
 * H_new = (K(rows, pivots) - H previous') inverse_cholesky'. */
struct pivot_block {
    struct rows pivots;
    const double *previous;         /* pivots x rank: their own rows of H */
    const double *inverse_cholesky; /* pivots x pivots, by rows, lower triangular */
};

/* A block whose rows are computed one at a time, as they are wanted. */
struct block_rows {
    /* Row j of what kernel_block() would give. */
    void (*compute)(const struct block_rows *block, size_t j, void *row);
    void (*close)(struct block_rows *block);
};

/* Every rank's records of `size` bytes, in rank order, for the caller to release. */
typedef void *list_gatherer(void *context, const void *own, size_t count, size_t size,
                            size_t *total);

struct backend_ops {
    /* NULL if the device cannot hold it. */
    struct table *(*table_open)(void *context, const struct table_setup *setup, struct error *err);
    void (*table_close)(struct table *table);
    /* For a table whose cache is COARSE, on all ranks at once. It gathers their rounded rows, so
     * that in that precision a row needs only its id. Returns false if any rank has no cache. */
    bool (*table_replicate)(struct table *table, list_gatherer *gather, void *context);

    /* block[j * stride + i] = K(row i, row j), as float or double. The rows may be any rank's. The
     * stride is their count rounded up to BLOCK_ALIGNMENT, and the padding is filled with finite
     * numbers. Returns the number of entries computed. */
    double (*kernel_block)(struct table *table, struct rows rows, enum precision precision,
                           void *block);

    /* The same for two lists: block[j * stride + i] = K(target i, source j), where the stride
     * follows from the targets' count. May be NULL. */
    double (*kernel_rectangle)(struct table *table, struct rows targets, struct rows sources,
                               enum precision precision, void *block);

    /* Borrows the rows. It may be NULL, or return NULL where rows would be slow one at a time. */
    struct block_rows *(*block_rows_open)(struct table *table, struct rows rows,
                                          enum precision precision);

    /* Borrows the rows, which are the table's own or new ones with the same columns. `reused` says
     * that it pays to keep them laid out between sums and, under a linear kernel, to use the cache.
     */
    struct targets *(*targets_open)(struct table *table, struct rows rows, enum precision precision,
                                    bool reused);
    void (*targets_close)(struct targets *targets);

    /* sums[i * width + w] += sum_j K(target i, source j) weights[j * width + w]. Entries below
     * `negligible` may be left out. With a cache the width is 1. Returns the number of entries
     * computed. */
    double (*add_sums)(struct targets *targets, struct rows sources, const double *weights,
                       size_t width, double negligible, double *sums);

    /* Lays out some weighted sources as a packet, which the caller releases. The same backend on
     * any rank can sum it, at targets of that precision. May be NULL; see terms_can_be_packed(). */
    void *(*pack_terms)(struct table *table, struct rows sources, const double *weights,
                        enum precision precision, size_t *bytes);
    /* As add_sums, of width 1, for the terms of all these packets. */
    double (*add_packed_sums)(struct targets *targets, const void *const *packets, size_t count,
                              double negligible, double *sums);

    /* Adds each side's weighted entries to the other's sums, computing each entry once. The two may
     * be the very same side. Not for scattered rows, and may be NULL. */
    double (*add_mutual_sums)(struct table *table, enum precision precision,
                              const struct mutual_side *targets, const struct mutual_side *sources);

    /* A factor of no columns, with room for `capacity`. It borrows the rows, which are the table's.
     * The precision is that of the kernel entries. NULL if the device cannot hold it. */
    struct factor *(*factor_open)(struct table *table, struct rows rows, enum precision precision,
                                  size_t capacity, struct error *err);
    /* The linear kernel's exact factor, H = X. */
    struct factor *(*factor_of_data)(struct table *table, struct rows rows, struct error *err);
    void (*factor_close)(struct factor *factor);

    /* Appends the columns, and takes each row's new squares off residual[row]. */
    void (*factor_extend)(struct factor *factor, const struct pivot_block *block, double *residual);
    /* out[k * rank + c] = H[index[k]][c]. */
    void (*factor_rows)(struct factor *factor, const uint32_t *index, size_t count, double *out);
    /* From now on factor_reduce and factor_apply see only these rows of H, as rows 0 to count - 1.
     * The index ascends, and is borrowed until the next call. NULL selects all rows again. */
    void (*factor_select)(struct factor *factor, const uint32_t *index, size_t count);
    /* One pass over H, in float64: projections[v * rank + c] = sum_i vectors[v * rows + i] H[i][c]
     * and, unless the weights are NULL, gram = H' diag(weights) H, by rows, lower triangle only.
     * That may err by about gram_error, in norm. Weights may have either sign. On the CPU a row
     * costs nothing where its numbers are zero. */
    void (*factor_reduce)(struct factor *factor, const double *vectors, size_t count,
                          double *projections, const double *weights, double *gram,
                          double gram_error);
    /* out = H w, in float64. */
    void (*factor_apply)(struct factor *factor, const double *w, double *out);
};

struct backend {
    const struct backend_ops *ops;
    void *context; /* for table_open */
};

extern const struct backend_ops cpu_backend;

#endif
