/* COARSE entries for any rows: those of the table are rounded once, and others as they come. */
#ifndef WIDEMARGIN_BACKEND_CPU_COARSE_H
#define WIDEMARGIN_BACKEND_CPU_COARSE_H

#include "backend/cpu/quantized.h"

struct coarse_table {
    const struct geometry *geometry;
    const struct samples *samples; /* NULL if none are kept */
    struct quantized_rows kept;
    uint32_t *place_of_id; /* among the kept rows, once they are all ranks'; or NULL */
};

struct coarse_table coarse_open(const struct geometry *geometry, const struct samples *samples);
void coarse_close(struct coarse_table *table);
/* See table_replicate in backend.h. */
void coarse_replicate(struct coarse_table *table, size_t id_limit, list_gatherer *gather,
                      void *context);

/* As in struct quantized_ops. */
void *coarse_lay_out(const struct coarse_table *table, struct rows targets);
void coarse_matrix(const struct coarse_table *table, const void *layout, struct rows sources,
                   bool fixed, void *out, size_t stride);

/* Both at once, in float32. */
void coarse_block(const struct coarse_table *table, struct rows targets, struct rows sources,
                  bool triangle, float *block, size_t stride);

#endif
