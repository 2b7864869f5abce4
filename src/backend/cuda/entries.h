/* The CUDA backend's kernel entries, as blocks and as sums: see backend.h for each operation. */
#ifndef WIDEMARGIN_BACKEND_CUDA_ENTRIES_H
#define WIDEMARGIN_BACKEND_CUDA_ENTRIES_H

#include "backend/cuda/blas.h"
#include "backend/cuda/table.h"

double kernel_block(struct table *handle, struct rows rows, enum precision precision, void *block);
struct targets *targets_open(struct table *handle, struct rows rows, enum precision precision,
                             bool reused);
void targets_close(struct targets *handle);
double add_sums(struct targets *handle, struct rows sources, const double *weights, size_t width,
                double negligible, double *sums);

/* For the factor: the targets' entries against the sources, rounded into a float32 matrix. */
void write_entries(struct gpu_stream *stream, const struct targets *handle, struct rows sources,
                   struct gpu_matrix out);

#endif
