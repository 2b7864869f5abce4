/* A k-d tree, as a spatial order: rows whose leaves have close numbers are close in space. It is
 * grown on a sample that every rank holds, so the order means the same on all of them. */
#ifndef WIDEMARGIN_SOLVER_TREE_H
#define WIDEMARGIN_SOLVER_TREE_H

#include "core/samples.h"

struct tree;

struct tree *tree_grow(struct rows sample);
void tree_free(struct tree *tree); /* accepts NULL */

/* Each row's leaf. The caller frees them. */
uint32_t *tree_leaves(const struct tree *tree, const struct samples *samples);

/* The leaf in (first, last] that is best parted from the one before it; `first` if there is none.
 */
uint32_t tree_widest_gap(const struct tree *tree, uint32_t first, uint32_t last);

/* The positions 0 .. count - 1, stably sorted by leaf[position], or as they are if the tree is
 * NULL. The caller frees them. */
uint32_t *tree_order(const struct tree *tree, const uint32_t *leaf, size_t count);

#endif
