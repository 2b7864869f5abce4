/* Sequential minimal optimisation of a dense block, with the second-order choice of the pair (Fan,
 * Chen and Lin, 2005). */
#ifndef WIDEMARGIN_SOLVER_PAIRWISE_H
#define WIDEMARGIN_SOLVER_PAIRWISE_H

#include "core/isa.h"
#include "solver/block.h"

/* A block's entries, as the backend's kernel_block() leaves them. With `rows` they are not there
 * yet, and the diagonal is 1. */
struct block_kernel {
    void *entries;
    struct block_rows *rows;
    size_t computed; /* of those rows */
};

struct pairwise_ops {
    /* Takes steps until the block's violation is within the tolerance, or `most` are taken, and
     * returns their number. Updates each member's b. The kernel is in this precision. */
    size_t (*run)(struct member *members, size_t count, int groups, struct block_kernel *kernel,
                  double tolerance, size_t most);
};

SIMD_VARIANTS(struct pairwise_ops, pairwise)

#endif
