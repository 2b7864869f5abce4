/* The training rows under one kernel, shared by all the problems that are posed on them. Its
 * entries are computed on demand, by a backend. It is read-only once prepare.h has made it. */
#ifndef WIDEMARGIN_SOLVER_KERNEL_MATRIX_H
#define WIDEMARGIN_SOLVER_KERNEL_MATRIX_H

#include "backend/backend.h"
#include "parallel/comm.h"
#include "solver/tree.h"

/* A problem with up to this many variables is solved as one block, in float64: float32 would gain
 * nothing. The second limit holds where the block need only be copied from a Gram matrix. */
enum {
    SMALL_PROBLEM = 300,
    SMALL_PROBLEM_IN_GRAM = 2048,
};

struct kernel_matrix {
    const struct samples *samples;
    size_t total_rows;
    struct geometry geometry;
    const struct backend_ops *ops;
    struct table *table;
    bool all_on_host;  /* no rank uses a GPU */
    double cache_room; /* bytes, over all ranks */
    bool cached; /* entries are dear enough to keep; if not, many matrices may be open at once */

    size_t small_problem; /* one of those limits */

    double *diagonal;  /* per row */
    double *magnitude; /* per row: see geometry_measure() */
    double largest_diagonal;
    double largest_magnitude, typical_magnitude;
    enum precision precision;       /* float32, unless the data's scale rules it out */
    enum precision round_precision; /* that, or COARSE where that saves time */
    bool replicated; /* every rank's table holds all ranks' rows, in that precision */
    struct {
        double error[PRECISION_COUNT]; /* the RMS of an entry's error over m(x) m(z) */
        double overlap;                /* the mean of |K(x, z)| / sqrt(K(x, x) K(z, z)) */
        double negligible; /* the share of those that are too small for float32 to add */
        double similarity; /* the mean of the same between a row and its most similar other row */
    } probe;               /* measured on a sample */

    /* Where the kernel is local; otherwise NULL. */
    struct tree *tree;
    uint32_t *leaf; /* per row */
};

/* Whether rows may be sent without their entries. */
static inline bool ids_suffice(const struct kernel_matrix *matrix, enum precision precision)
{
    return matrix->replicated && precision == matrix->round_precision;
}

static inline bool cache_may_serve(const struct kernel_matrix *matrix, enum precision precision)
{
    return matrix->cached && precision == matrix->round_precision;
}

/* A weighted sum of kernels, f(x) = sum_k weight_k K(row_k, x): this rank's terms. */
struct expansion {
    size_t count;
    uint32_t *row; /* local, ascending */
    double *weight;
};

void expansion_free(struct expansion *f);

/* Counts the entries, and the arithmetic that they stand for, in the current phase. */
void count_kernel_entries(const struct kernel_matrix *matrix, struct comm *comm, double entries);

/* Collective. begin_interruptible_step() for `value_count` kernel values, over all ranks. */
void begin_kernel_step(const struct kernel_matrix *matrix, const struct comm *comm,
                       double value_count);

/* The positions 0 .. count - 1 of some local rows, in spatial order if the matrix has one. Equal
 * rows that are adjacent stay so. The caller releases them. */
uint32_t *spatial_order(const struct kernel_matrix *matrix, const uint32_t *rows, size_t count);

#endif
