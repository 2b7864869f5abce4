/* A model's vectors under its kernel: what every way of predicting starts from. */
#ifndef WIDEMARGIN_LEARN_SUPPORT_VECTORS_H
#define WIDEMARGIN_LEARN_SUPPORT_VECTORS_H

#include "core/model.h"
#include "learn/feature_map.h"
#include "solver/kernel_matrix.h"

struct support_vectors {
    const struct model *model;
    struct feature_map map;
    struct mapped_rows mapped;
    struct samples samples;       /* the same, with ids */
    struct kernel_matrix *matrix; /* on the CPU; a precomputed kernel is a linear one here */
    /* Under a distance kernel, whether some pair's offset is so near zero that a row far from every
     * vector is decided by entries that would otherwise be negligible. */
    bool tiny_entries_count;
    /* Each class's first vector, and then the count. Without labels, all are in the first class. */
    size_t first[];
};

/* Borrows the model, which has two classes or more. NULL if the kernel overflows. */
struct support_vectors *support_vectors_open(const struct model *model, struct error *err);
void support_vectors_close(struct support_vectors *vectors); /* accepts NULL */

static inline size_t class_size(const struct support_vectors *vectors, size_t class)
{
    return vectors->first[class + 1] - vectors->first[class];
}

/* The coefficients again, pair by pair, so that one decision value reads one run of memory: those
 * of the pair's first class, and then those of its second. The caller releases them. */
double *coefficients_by_pair(const struct support_vectors *vectors);

/* Where that of a pair begins. Class c has a run in each of its k - 1 pairs, so the pairs that
 * begin with a class before i hold k - 1 runs of each of those, and i runs of each later class. */
static inline size_t pair_offset(const struct support_vectors *vectors, size_t i, size_t j)
{
    const size_t *first = vectors->first, classes = vectors->model->classes;
    return (classes - 1) * first[i] + i * (first[classes] - first[i]) +
           (j - i - 1) * class_size(vectors, i) + (first[j] - first[i + 1]);
}

#endif
