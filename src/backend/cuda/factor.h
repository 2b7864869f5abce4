/* The CUDA backend's factor: see backend.h for each operation. */
#ifndef WIDEMARGIN_BACKEND_CUDA_FACTOR_H
#define WIDEMARGIN_BACKEND_CUDA_FACTOR_H

#include "backend/backend.h"

struct factor *factor_open(struct table *table, struct rows rows, enum precision precision,
                           size_t capacity, struct error *err);
struct factor *factor_of_data(struct table *table, struct rows rows, struct error *err);
void factor_close(struct factor *handle);
void factor_extend(struct factor *handle, const struct pivot_block *block, double *residual);
void factor_rows(struct factor *handle, const uint32_t *index, size_t count, double *out);
void factor_select(struct factor *handle, const uint32_t *index, size_t count);
void factor_reduce(struct factor *handle, const double *vectors, size_t count, double *projections,
                   const double *weights, double *gram, double gram_error);
void factor_apply(struct factor *handle, const double *w, double *out);

#endif
