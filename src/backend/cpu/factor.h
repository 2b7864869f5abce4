/* The CPU backend's factor: see backend.h for each operation. */
#ifndef WIDEMARGIN_BACKEND_CPU_FACTOR_H
#define WIDEMARGIN_BACKEND_CPU_FACTOR_H

#include "backend/backend.h"

struct factor *cpu_factor_open(struct table *table, struct rows rows, enum precision precision,
                               size_t capacity, struct error *err);
struct factor *cpu_factor_of_data(struct table *table, struct rows rows, struct error *err);
void cpu_factor_close(struct factor *factor);
void cpu_factor_extend(struct factor *factor, const struct pivot_block *block, double *residual);
void cpu_factor_rows(struct factor *factor, const uint32_t *index, size_t count, double *out);
void cpu_factor_select(struct factor *factor, const uint32_t *index, size_t count);
void cpu_factor_reduce(struct factor *factor, const double *vectors, size_t count,
                       double *projections, const double *weights, double *gram, double gram_error);
void cpu_factor_apply(struct factor *factor, const double *w, double *out);

#endif
