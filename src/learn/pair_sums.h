/* The inner loops that turn a row's kernel values into decision values. All add in float64, and
 * only those variants exist. */
#ifndef WIDEMARGIN_LEARN_PAIR_SUMS_H
#define WIDEMARGIN_LEARN_PAIR_SUMS_H

#include <stdint.h>

#include "core/isa.h"

/* The random directions along which a gradient is measured: see coarse_vote.c. */
enum {
    SKETCH_SIZE = 8
};

/* Of some terms t_v = coefficient_v K_v. */
struct term_sums {
    double sum, absolute, squared;
};

struct pair_sum_ops {
    double (*dot)(const double *x, const double *y, size_t count);
    /* out = sum_k factor[k] (line number line[k]), for lines of `width` numbers that follow one
     * another. If `line` is NULL, they are the first `count`. */
    void (*combine_lines)(const double *lines, size_t width, const uint32_t *line,
                          const double *factor, size_t count, double *out);
    void (*add_terms)(const double *coefficients, const float *entries, size_t count,
                      struct term_sums *sums);
    /* sketch += scale sum_v t_v sketches[v], to float32's accuracy. */
    void (*add_sketches)(const double *coefficients, const float *entries, const float *sketches,
                         size_t count, double scale, double *sketch);
    /* The sketch of a quantized row: its products with directions of `columns` numbers each. */
    void (*sketch_row)(const void *row, size_t columns, const float *directions, float scale,
                       float *sketch);
};

SIMD_VARIANTS(struct pair_sum_ops, pair_sums)

#endif
