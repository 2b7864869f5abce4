/* Solves a block by pairwise steps or, if those crawl, by pivoting. */
#ifndef WIDEMARGIN_SOLVER_BLOCK_SOLVER_H
#define WIDEMARGIN_SOLVER_BLOCK_SOLVER_H

#include "solver/block.h"

/* The working memory that a block of this size may need, in bytes. */
size_t block_bytes(size_t count);

/* Updates the members' b. The handle only receives the
 * counts of work, so threads may solve blocks side by side. */
struct effort block_solve(const struct kernel_matrix *matrix, struct comm *comm,
                          const struct block *block);

#endif
