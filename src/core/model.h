/* A trained model, laid out as in LIBSVM's file. */
#ifndef WIDEMARGIN_CORE_MODEL_H
#define WIDEMARGIN_CORE_MODEL_H

#include <stdbool.h>
#include <stddef.h>

#include "core/kernel.h"
#include "core/preparation.h"
#include "core/samples.h"

#define FORMULATION_COUNT (WM_NU_SVR + 1)

enum {
    MAX_CLASSES = 10000,
    DENSITY_MARKS = 10,
};

/* Each class pair (0,1), (0,2), ..., (1,2), ... has a decision function
 *
 *     f(x) = sum_v coefficient_v K(vector_v, x) - rho,
 *
 * positive for its first class. One-class and regression models count as two classes, one pair.
 * A zeroed struct may be freed. */
struct model {
    wm_formulation formulation;
    wm_kernel kernel;
    size_t classes;
    int *labels;            /* per class; NULL unless it classifies */
    size_t *class_sizes;    /* per class, its vectors, which are grouped in that order; likewise */
    struct samples vectors; /* uncompacted and without labels; ids, their training rows, if known */
    double *coefficients;   /* classes - 1 for each vector: see coefficient_column() */
    double *rho;            /* per pair */
    double *probability_a;  /* per pair, or regression's Laplace scale; NULL without -b 1 */
    double *probability_b;  /* per pair; NULL unless it classifies with -b 1 */
    double *density_marks;  /* DENSITY_MARKS ascending values; NULL unless one-class with -b 1 */
    struct preparation *preparation; /* NULL in a plain model, which is one of LIBSVM's */
    /* A model that is only to be written may be divided among the ranks, which hold runs of this
     * many of its vectors in turn, and their coefficients. Both are 0 in a whole model. */
    size_t run_length, total_vectors;
};

static inline size_t vector_count(const struct model *model)
{
    return model->run_length ? model->total_vectors : model->vectors.count;
}

static inline bool is_classification(wm_formulation formulation)
{
    return formulation == WM_C_SVC || formulation == WM_NU_SVC;
}

static inline bool is_regression(wm_formulation formulation)
{
    return formulation == WM_EPSILON_SVR || formulation == WM_NU_SVR;
}

static inline size_t pair_count(size_t classes)
{
    return classes * (classes - 1) / 2;
}

/* The position of the pair first < second. */
static inline size_t pair_index(size_t classes, size_t first, size_t second)
{
    return first * (2 * classes - first - 1) / 2 + second - first - 1;
}

/* Where a vector of class `own` keeps its coefficient against class `other`. */
static inline size_t coefficient_column(size_t own, size_t other)
{
    return other < own ? other : other - 1;
}

/* The pair whose decision function that coefficient enters. */
static inline size_t pair_of_column(size_t classes, size_t own, size_t column)
{
    return column < own ? pair_index(classes, column, own) : pair_index(classes, own, column + 1);
}

/* The name in model files. */
const char *formulation_name(wm_formulation formulation);

/* A precomputed model's vectors are serials. This is the largest: the values that a row must have.
 */
size_t model_kernel_width(const struct model *model);

/* Returns k if every support vector has exactly the features 1 to k, and otherwise 0. */
size_t model_find_dense_width(const struct model *model);

void model_free(struct model *model); /* leaves it zeroed */

#endif
