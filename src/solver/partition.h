/* Forming blocks from the regions of a working set.
 *
 * A block keeps its own sum, so one that covers a single region can only even out the gradient
 * there, and regions would stay at different levels. So some rounds have two regions for each
 * block. A block then joins one whose level is low to one, anywhere, whose level is high, and
 * weight flows between them. */
#ifndef WIDEMARGIN_SOLVER_PARTITION_H
#define WIDEMARGIN_SOLVER_PARTITION_H

#include "solver/block.h"

/* Collective, over all ranks' members. Each region's block; where regions are joined, the largest
 * blocks come first. The caller releases it. */
uint32_t *blocks_of_regions(struct comm *comm, const struct member *members, size_t count,
                            size_t regions, size_t blocks);

#endif
