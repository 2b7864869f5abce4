/* One block of the finish: a few hundred variables, optimised with all the others held still. */
#ifndef WIDEMARGIN_SOLVER_BLOCK_H
#define WIDEMARGIN_SOLVER_BLOCK_H

#include "solver/extremes.h"
#include "solver/kernel_matrix.h"

/* A variable as it travels to the rank that solves its block. */
struct member {
    double b, gradient, lower, upper;
    uint32_t group;
    uint32_t region; /* that it was selected from */
};

struct block {
    struct member *members;
    struct rows rows; /* the members' */
    int groups;
    enum precision precision;
    /* It is solved until its violation is under the tolerance, or has shrunk by the reduction. */
    double tolerance;
    double reduction;
    bool hard; /* earlier ones were badly conditioned, so pairwise steps get only a short try */
    size_t most_steps; /* that the caller allows */
    bool few_steps;    /* are expected, so that most rows of its kernel will not be read */
    void *kernel;      /* its entries in that precision, which the solver takes over; or NULL */
    bool ids_only;     /* the rows have no entries, so float64 is out of reach */
};

struct effort {
    size_t steps;           /* pairwise */
    size_t hard_blocks;     /* that those could not solve */
    size_t unsolved_blocks; /* nor could pivoting */
};

static inline void include_member(struct extremes *extremes, const struct member *member)
{
    double *lowest = &extremes->lowest[member->group];
    double *highest = &extremes->highest[member->group];
    if ((member->gradient < *lowest) & (member->b < member->upper))
        *lowest = member->gradient;
    if ((member->gradient > *highest) & (member->b > member->lower))
        *highest = member->gradient;
}

static inline struct extremes block_extremes(const struct member *members, size_t count)
{
    struct extremes extremes = no_extremes();
    for (size_t k = 0; k < count; k++)
        include_member(&extremes, &members[k]);
    return extremes;
}

#endif
