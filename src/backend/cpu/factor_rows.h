/* Arithmetic on scattered float32 rows of a factor. BLAS would need them copied together first, and
 * offers no float64 sums of float32 numbers. All sums here are float64, apart from those within one
 * call of add_gram, which have the variant's precision. */
#ifndef WIDEMARGIN_BACKEND_CPU_FACTOR_ROWS_H
#define WIDEMARGIN_BACKEND_CPU_FACTOR_ROWS_H

#include "core/isa.h"

enum {
    GRAM_BATCH = 128,   /* rows, of which a panel then fills half of a first-level cache */
    GRAM_ALIGNMENT = 32 /* columns: a multiple of every variant's panel */
};

struct factor_row_functions {
    /* out[k] = rows[k].w */
    void (*multiply)(size_t columns, size_t count, const float *const *rows, const double *w,
                     double *out);
    /* sum += sum_k weights[k] rows[k] */
    void (*combine)(size_t columns, size_t count, const float *const *rows, const double *weights,
                    double *sum);
    /* gram += sign sum_k weights[k] rows[k] rows[k]', in the lower triangle and a little beyond.
     * The weights are positive. The matrix's order is `columns` rounded up to GRAM_ALIGNMENT, and
     * the scratch holds `count` rows of that many doubles. */
    void (*add_gram)(size_t columns, size_t count, const float *const *rows, const double *weights,
                     double sign, void *scratch, double *gram);
    /* out[j * lines + i] = in[i * length + j] */
    void (*transpose)(size_t lines, size_t length, const float *in, float *out);
    /* y[i] -= sum_c x[c * FACTOR_CHUNK + i]^2 */
    void (*subtract_squares)(size_t columns, size_t count, const float *x, double *y);
};

SIMD_VARIANTS(struct factor_row_functions, factor_row_ops)

#endif
