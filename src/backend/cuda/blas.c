/* cuBLAS stores by columns, so it sees each of our matrices transposed: C' = B'A'. */
#include "backend/cuda/blas.h"

/* syrk halves the arithmetic, but a result of lower order has too few tiles to fill a card. */
enum {
    SYRK_ORDER = 1024
};

/* The pedantic mode rules out TF32. Float64's tensor cores keep every bit, and stay in use. */
static cublasHandle_t handle_for(struct gpu_stream *stream, enum precision precision)
{
    if (!stream->blas) {
        cublasHandle_t handle;
        BLAS(stream->gpu, cublasCreate, &handle);
        cublasStatus_t status = cublasSetStream(handle, stream->handle);
        if (status != CUBLAS_STATUS_SUCCESS)
            cublasDestroy(handle);
        check_blas(stream->gpu, status, "cublasSetStream");
        stream->blas = handle;
    }
    BLAS(stream->gpu, cublasSetMathMode, stream->blas,
         precision == FLOAT32 ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH);
    return stream->blas;
}

static cublasOperation_t operation(struct gpu_matrix a)
{
    return a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

void blas_multiply(struct gpu_stream *stream, enum precision precision, double alpha,
                   struct gpu_matrix a, struct gpu_matrix b, double beta, struct gpu_matrix c)
{
    cublasHandle_t handle = handle_for(stream, precision);
    int m = (int)c.columns;
    int n = (int)c.rows;
    int k = (int)a.columns;
    float scalars[] = {(float)alpha, (float)beta};
    cublasStatus_t status =
        precision == FLOAT32
            ? cublasSgemm(handle, operation(b), operation(a), m, n, k, &scalars[0], b.values,
                          (int)b.stride, a.values, (int)a.stride, &scalars[1], c.values,
                          (int)c.stride)
            : cublasDgemm(handle, operation(b), operation(a), m, n, k, &alpha, b.values,
                          (int)b.stride, a.values, (int)a.stride, &beta, c.values, (int)c.stride);
    check_blas(stream->gpu, status, "gemm");
}

void blas_add_gram(struct gpu_stream *stream, double alpha, struct gpu_matrix a,
                   struct gpu_matrix c)
{
    const double one = 1;
    if (c.rows < SYRK_ORDER)
        blas_multiply(stream, FLOAT64, alpha, transpose(a), a, 1, c);
    else
        check_blas(stream->gpu,
                   cublasDsyrk(handle_for(stream, FLOAT64), CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                               (int)c.rows, (int)a.rows, &alpha, a.values, (int)a.stride, &one,
                               c.values, (int)c.stride),
                   "syrk");
}

/* Unlike the BLAS's, this trmm names its result, which may be B itself. */
void blas_multiply_triangle(struct gpu_stream *stream, struct gpu_matrix b, struct gpu_matrix l)
{
    const float one = 1;
    check_blas(stream->gpu,
               cublasStrmm(handle_for(stream, FLOAT32), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER,
                           CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, (int)b.columns, (int)b.rows, &one,
                           l.values, (int)l.stride, b.values, (int)b.stride, b.values,
                           (int)b.stride),
               "trmm");
}
