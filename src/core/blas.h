/* OpenBLAS, on matrices that are stored by rows. Any thread may call these; each runs on that
 * thread alone, whichever build of OpenBLAS is installed.
 *
 * OpenBLAS is loaded at the first call. Loading it takes longer than a small job does, and its
 * allocator never returns if the address space is too small, so that is checked first. A failure
 * unwinds the call. */
#ifndef WIDEMARGIN_CORE_BLAS_H
#define WIDEMARGIN_CORE_BLAS_H

#include <stdbool.h>
#include <stddef.h>

/* OpenBLAS's version, and the kernel that it chose for this processor. Neither loads it: before the
 * first call they give "unused". */
const char *blas_version(void);
const char *blas_kernel(void);

/* False if ulimit leaves too little address space for OpenBLAS and `extra_bytes` more. */
bool blas_fits_address_space(size_t extra_bytes);

/* Each matrix is followed by the distance between its rows. C is m x n, and the sums have k terms.
 */

/* C -= A B. */
void blas_subtract_product(size_t m, size_t n, size_t k, const float *a, size_t a_stride,
                           const float *b, size_t b_stride, float *c, size_t c_stride);
/* C -= A B'. */
void blas_subtract_outer(size_t m, size_t n, size_t k, const double *a, size_t a_stride,
                         const double *b, size_t b_stride, double *c, size_t c_stride);
/* C = L C, for a lower triangular L. */
void blas_multiply_lower(size_t m, size_t n, const float *l, size_t l_stride, float *c,
                         size_t c_stride);
/* C = L^-1 C. */
void blas_solve_lower(size_t m, size_t n, const double *l, size_t l_stride, double *c,
                      size_t c_stride);
/* C = C L'^-1. */
void blas_solve_lower_right(size_t m, size_t n, const double *l, size_t l_stride, double *c,
                            size_t c_stride);
/* The lower triangle of C += scale AA'. */
void blas_add_gram(size_t n, size_t k, double scale, const double *a, size_t a_stride, double *c,
                   size_t c_stride);

/* x = L^-1 x, or L'^-1 x. */
void blas_solve_vector(size_t n, const double *l, size_t l_stride, bool transposed, double *x);
/* Replaces the lower triangle of A by L, with A = LL'. False if A is not positive definite. */
bool blas_cholesky(size_t n, double *a, size_t a_stride);

#endif
