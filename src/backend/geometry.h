/* Every kernel in one form, so that a backend needs only one loop:
 *
 *     K(x, z) = map( term(x) factor(z) + term(z) + sum_c metric(x'_c, z'_c) ),
 *
 * where x' is x, centred and scaled. For the RBF kernel, x' = sqrt(2 gamma log2(e)) (x - centre),
 * the metric is the product, both terms are -|x'|^2 / 2, the factor is 1 and the map is 2^t.
 *
 * The rows x, at which a sum of kernels is wanted, are targets; the rows z, in the sum, sources. */
#ifndef WIDEMARGIN_BACKEND_GEOMETRY_H
#define WIDEMARGIN_BACKEND_GEOMETRY_H

#include "core/kernel.h"
#include "core/samples.h"

enum metric {
    METRIC_PRODUCT,            /* x z */
    METRIC_SQUARED_DIFFERENCE, /* -(x - z)^2 / 2, where the product would cancel; dense only */
    METRIC_CHECKED_PRODUCT,    /* its sparse counterpart: the product, redone where it cancels */
    METRIC_DISTANCE,           /* -|x - z|; dense only */
    METRIC_SPARSE_DISTANCE,    /* |x| - |x - z|, which is 0 wherever z is */
};

enum map {
    MAP_IDENTITY,
    MAP_EXP2,
    MAP_POWER, /* of kernel.degree */
    MAP_TANH,
};

/* Up to this gamma |x|^2, the product leaves a float64 RBF entry eleven digits. */
static const double LARGEST_SAFE_NORM = 1e5;

enum side {
    SIDE_TARGET,
    SIDE_SOURCE,
};

/* What the data looks like, over all ranks. */
struct column_summary {
    size_t columns;
    size_t rows;
    const double *nonzeros; /* per column */
    const double *sum;      /* per column */
};

struct geometry {
    wm_kernel kernel;
    enum metric metric;
    enum map map;
    size_t columns;
    bool dense;          /* rows are best kept with all their columns */
    double mean_entries; /* of an encoded row */
    /* Centring a column makes it dense, so only those that are nearly so already are centred. */
    size_t centred;
    uint32_t *centred_column;
    double *centre;      /* per centred column */
    uint32_t *centre_of; /* per column, its place among the centred, or UINT32_MAX */
};

/* One row in that form: first the centred columns, then its other nonzeros. With a dense geometry,
 * every column in order. */
struct encoded_row {
    size_t count;
    uint32_t *column;
    double *value;
    double term;
    double factor;
};

/* With `subtract`, an RBF kernel takes differences: slower, but exact however far apart rows are.
 */
struct geometry geometry_make(const wm_kernel *kernel, const struct column_summary *summary,
                              bool subtract);
void geometry_free(struct geometry *geometry);

/* Scratch space for any row. */
struct encoded_row encoded_row_make(const struct geometry *geometry);
void encoded_row_free(struct encoded_row *encoded);

/* At least the count of the encoded row. */
size_t geometry_row_size(const struct geometry *geometry, const struct samples *samples,
                         size_t row);
void geometry_encode(const struct geometry *geometry, enum side side, const struct samples *samples,
                     size_t row, struct encoded_row *encoded);

/* log2 of the RBF kernel, from the rows' own differences. */
double geometry_exact_exponent(const struct geometry *geometry, const struct samples *xs, size_t i,
                               const struct samples *zs, size_t j);

/* With the identity map, the encoded target is the row itself times this. */
double geometry_linear_scale(const struct geometry *geometry, const struct samples *samples,
                             size_t row);

/* Whether rows are so wide and sparse that their zeros are too many to store. */
bool geometry_is_scattered(const struct geometry *geometry);

/* The arithmetic in one entry, and its time in units of a dense multiply-add. */
double geometry_entry_flops(const struct geometry *geometry);
double geometry_entry_cost(const struct geometry *geometry);

/* Whether X'DX is cheaper from the nonzeros than by a dense product. */
bool geometry_has_sparse_factor(const struct geometry *geometry);

/* Whether K(x, z) and K(z, x) come out the same to the last bit. */
bool geometry_is_symmetric(const struct geometry *geometry);

/* K(x, x), and the row's magnitude m: rounding leaves an error of about m(x) m(z) times the unit
 * roundoff in K(x, z). */
void geometry_measure(const struct geometry *geometry, const struct samples *samples, size_t row,
                      struct encoded_row *scratch, double *diagonal, double *magnitude);

#endif
