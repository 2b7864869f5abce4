/* Stands in for the toolkit's header: the few cuBLAS calls that the module makes. */
#ifndef WIDEMARGIN_TESTS_CUBLAS_V2_H
#define WIDEMARGIN_TESTS_CUBLAS_V2_H

#include "cuda_runtime_api.h"

typedef struct emulated_blas *cublasHandle_t;
typedef int cublasStatus_t, cublasOperation_t;

enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_OP_N = 0,
    CUBLAS_OP_T = 1,
    CUBLAS_FILL_MODE_UPPER = 1,
    CUBLAS_SIDE_LEFT = 0,
    CUBLAS_DIAG_NON_UNIT = 0,
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_PEDANTIC_MATH = 2,
};

const char *cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, int mode);
cublasStatus_t cublasSgemm(cublasHandle_t handle, int op_a, int op_b, int m, int n, int k,
                           const float *alpha, const float *a, int lda, const float *b, int ldb,
                           const float *beta, float *c, int ldc);
cublasStatus_t cublasDgemm(cublasHandle_t handle, int op_a, int op_b, int m, int n, int k,
                           const double *alpha, const double *a, int lda, const double *b, int ldb,
                           const double *beta, double *c, int ldc);
cublasStatus_t cublasDsyrk(cublasHandle_t handle, int fill, int op, int n, int k,
                           const double *alpha, const double *a, int lda, const double *beta,
                           double *c, int ldc);
cublasStatus_t cublasStrmm(cublasHandle_t handle, int side, int fill, int op, int diagonal, int m,
                           int n, const float *alpha, const float *a, int lda, const float *b,
                           int ldb, float *c, int ldc);

#endif
