/* The CUDA backend's table: a rank's rows on the device, and the panels that are gathered there. */
#ifndef WIDEMARGIN_BACKEND_CUDA_TABLE_H
#define WIDEMARGIN_BACKEND_CUDA_TABLE_H

#include "backend/cuda/memory.h"

/* How the metric is summed over the columns. */
enum engine {
    ENGINE_TILES,  /* the fused kernel */
    ENGINE_BLAS,   /* products of wide, dense rows */
    ENGINE_SPARSE, /* wide, sparse rows */
};

struct gpu_table {
    struct gpu *gpu;
    struct table_setup setup;
    enum engine engine;
    struct device_rows stored; /* none where the map is the identity */
};

struct table *table_open(void *gpu, const struct table_setup *setup, struct error *err);
void table_close(struct table *handle);
void forget_kept_rows(struct gpu *gpu);

/* About what a row takes on the device, once it is in a panel. */
size_t panel_row_bytes(const struct gpu_table *table, struct rows rows, enum side side,
                       enum precision precision);

/* Of the rows first .. first + count - 1, at least one. If they are the table's only their numbers
 * cross to the device; any others are encoded and sent. */
struct gpu_panel panel_make(struct gpu_stream *stream, const struct gpu_table *table,
                            struct rows rows, size_t first, size_t count, enum side side,
                            enum precision precision);
void panel_free(struct gpu *gpu, const struct gpu_panel *panel);

#endif
