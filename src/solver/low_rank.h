/* Stage 1: K ~ HH', by blocked, randomly pivoted Cholesky (Epperly, Tropp and Webber, 2024). */
#ifndef WIDEMARGIN_SOLVER_LOW_RANK_H
#define WIDEMARGIN_SOLVER_LOW_RANK_H

#include "solver/kernel_matrix.h"

struct low_rank {
    const struct kernel_matrix *matrix;
    struct comm *comm;
    struct rows rows;
    struct factor *factor;
    size_t rank, capacity;
    double row_entries;    /* the mean number of H's entries that a row stores */
    double *residual;      /* per row: the diagonal of K - HH' */
    double trace;          /* of K, over all ranks */
    double residual_trace; /* likewise */
    uint32_t *pivot;    /* per column: its pivot's place in `rows`, or UINT32_MAX on other ranks */
    double *pivot_rows; /* capacity x capacity, lower triangular: the pivots' rows of H */
};

/* Collective. Starts with no columns or, with `of_data`, with the linear kernel's whole factor.
 * Borrows the rows. There is nothing to close on failure. */
bool low_rank_open(struct low_rank *h, const struct kernel_matrix *matrix, struct comm *comm,
                   struct rows rows, size_t capacity, bool of_data, struct error *err);
void low_rank_close(struct low_rank *h);

/* Collective. Adds a block of at most `most` columns. False if the residual is down to rounding. */
bool low_rank_grow(struct low_rank *h, size_t most, uint64_t seed);

/* The share of K's trace that HH' lacks. */
static inline double low_rank_lacks(const struct low_rank *h)
{
    return h->trace > 0 ? h->residual_trace / h->trace : 0;
}

/* Collective. w = H'x, and out = Hw, for the `rows` that are selected on this rank. */
void low_rank_project(const struct low_rank *h, const double *x, size_t rows, double *w);
void low_rank_apply(const struct low_rank *h, const double *w, size_t rows, double *out);

/* Collective. begin_interruptible_step() for one part of solving a Newton system: the Gram matrix
 * of `row_count` rows of H, over all ranks, or the Cholesky factorization that follows it. */
void low_rank_begin_newton_step(const struct low_rank *h, double row_count);

/* Charges passes over so many rows of H, at `per_entry` multiply-adds for each of their entries. */
void low_rank_count(const struct low_rank *h, size_t rows, double per_entry);

/* The function x -> h(x).w as an expansion over this rank's pivots. Overwrites w. */
struct expansion low_rank_expansion(const struct low_rank *h, double *w);

#endif
