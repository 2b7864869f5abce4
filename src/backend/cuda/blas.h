/* cuBLAS, for matrices that are stored by rows as everywhere else in the program. */
#ifndef WIDEMARGIN_BACKEND_CUDA_BLAS_H
#define WIDEMARGIN_BACKEND_CUDA_BLAS_H

#include "backend/cuda/gpu.h"

/* On the device. `rows` and `columns` are those after any transposition. */
struct gpu_matrix {
    void *values;
    size_t rows, columns;
    size_t stride;
    bool transposed;
};

static inline struct gpu_matrix packed(void *values, size_t rows, size_t columns)
{
    return (struct gpu_matrix){values, rows, columns, columns, false};
}

static inline struct gpu_matrix transpose(struct gpu_matrix a)
{
    return (struct gpu_matrix){a.values, a.columns, a.rows, a.stride, !a.transposed};
}

/* No matrix may be empty. Float32 is never rounded to a tensor core's shorter formats. */

/* C = alpha A B + beta C. */
void blas_multiply(struct gpu_stream *stream, enum precision precision, double alpha,
                   struct gpu_matrix a, struct gpu_matrix b, double beta, struct gpu_matrix c);
/* C += alpha A'A, in float64, for the lower triangle at least. */
void blas_add_gram(struct gpu_stream *stream, double alpha, struct gpu_matrix a,
                   struct gpu_matrix c);
/* B = B L', in float32, for a lower triangular L. */
void blas_multiply_triangle(struct gpu_stream *stream, struct gpu_matrix b, struct gpu_matrix l);

#endif
