#include "solver/woodbury.h"

#include <stdlib.h>
#include <string.h>

#include "core/blas.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/phase.h"
#include "solver/cholesky.h"

/* A rough H'D^-1 H may err by this share of the identity that it is added to, until that makes the
 * system indefinite. The last resort of an approximate solution allows no error. */
static const double ROUGH_GRAM_ERROR = 0.2;

static size_t order_of(const struct woodbury *woodbury)
{
    return woodbury->h->rank + (size_t)woodbury->problem->groups;
}

static double residual_of(const struct woodbury *woodbury, size_t variable)
{
    return woodbury->with_residual ? woodbury->h->residual[woodbury->problem->row[variable]] : 0;
}

/* Collective. */
static void project(const struct woodbury *woodbury, const double *b, double *w)
{
    memset(woodbury->by_row, 0, woodbury->rows->count * sizeof(double));
    for (size_t i = 0; i < woodbury->problem->count; i++)
        woodbury->by_row[woodbury->rows->slot[i]] += b[i];
    low_rank_project(woodbury->h, woodbury->by_row, woodbury->rows->count, w);
}

static void multiply(void *self, const double *b, double *out)
{
    const struct woodbury *woodbury = self;
    if (!woodbury->has_own_w)
        project(woodbury, b, woodbury->w);
    low_rank_apply(woodbury->h, woodbury->w, woodbury->rows->count, woodbury->hw);
    for (size_t i = 0; i < woodbury->problem->count; i++)
        out[i] = woodbury->hw[woodbury->rows->slot[i]] + residual_of(woodbury, i) * b[i];
}

void woodbury_mismatch(const struct woodbury *woodbury, const double *b, double *mismatch)
{
    project(woodbury, b, mismatch);
    add_multiple(-1, woodbury->w, mismatch, woodbury->h->rank);
}

static double step_of(const struct woodbury *woodbury, const struct newton_step *newton, size_t i)
{
    return woodbury->inverse[i] * (newton->rhs[i] - woodbury->h_dw[woodbury->rows->slot[i]] +
                                   newton->level_step[group_of(woodbury->problem, i)]);
}

struct newton_pass {
    const struct woodbury *woodbury;
    const struct newton_step *newton;
};

/* Fills by_row, step with the guess and, with a new barrier, D^-1. A row's first variable sums for
 * the row. */
static void weigh_rows(void *context, size_t begin, size_t end)
{
    const struct woodbury *woodbury = ((struct newton_pass *)context)->woodbury;
    const struct newton_step *newton = ((struct newton_pass *)context)->newton;
    const struct problem *problem = woodbury->problem;
    const uint32_t *slot = woodbury->rows->slot;
    size_t rows = woodbury->rows->count;
    for (size_t first = begin; first < end; first++) {
        if (first > 0 && slot[first] == slot[first - 1])
            continue;
        double rhs = 0;
        double weight[MAX_GROUPS] = {0};
        for (size_t i = first; i < problem->count && slot[i] == slot[first]; i++) {
            if (newton->barrier)
                woodbury->inverse[i] = 1 / (newton->barrier[i] + residual_of(woodbury, i));
            newton->step[i] = step_of(woodbury, newton, i);
            rhs += newton->step[i] + newton->b[i];
            weight[0] += group_of(problem, i) ? 0 : woodbury->inverse[i];
            weight[1] += group_of(problem, i) ? woodbury->inverse[i] : 0;
        }
        double *sums = woodbury->by_row + slot[first];
        sums[0] = rhs;
        if (newton->barrier) {
            for (int g = 0; g < problem->groups; g++)
                sums[(1 + g) * rows] = weight[g];
            sums[(1 + problem->groups) * rows] = weight[0] + weight[1];
        }
    }
}

/* This rank's share of the small matrix's lower triangle, by rows. The Gram matrix is in `system`.
 */
static void pack_triangle(const struct woodbury *woodbury, double *triangle)
{
    size_t rank = woodbury->h->rank;
    double weights[MAX_GROUPS];
    sum_by_group(woodbury->problem, woodbury->inverse, weights);
    pack_bordered(rank, (size_t)woodbury->problem->groups, woodbury->system,
                  woodbury->projections + rank, weights, triangle);
}

static bool factor_triangle(const struct woodbury *woodbury, const double *triangle)
{
    size_t order = order_of(woodbury);
    for (size_t r = 0; r < order; triangle += ++r) {
        memcpy(woodbury->system + r * order, triangle, (r + 1) * sizeof(double));
        woodbury->system[r * order + r] += r < woodbury->h->rank;
    }
    return cholesky(woodbury->system, order);
}

/* Collective. Leaves the correction to (dw, v) at the head of the message. */
static bool solve_small_system(struct woodbury *woodbury, const struct newton_step *newton)
{
    const struct problem *problem = woodbury->problem;
    const struct low_rank *h = woodbury->h;
    size_t order = order_of(woodbury);
    size_t vectors = newton->barrier ? 1 + (size_t)problem->groups : 1;
    const double *weights = woodbury->by_row + vectors * woodbury->rows->count;
    double *x = woodbury->message;
    parallel_for(problem->count, VARIABLE_GRAIN, weigh_rows,
                 &(struct newton_pass){woodbury, newton});
    if (newton->barrier)
        low_rank_begin_newton_step(h, woodbury->variable_count);
    h->matrix->ops->factor_reduce(h->factor, woodbury->by_row, vectors, woodbury->projections,
                                  newton->barrier ? weights : NULL, woodbury->system,
                                  woodbury->gram_error);
    if ((woodbury->is_interrupted = !end_interruptible_step()))
        return false;
    low_rank_count(h, woodbury->rows->count,
                   (double)vectors + (newton->barrier ? h->row_entries / 2 : 0));

    double sums[MAX_GROUPS];
    sum_by_group(problem, newton->step, sums);
    memcpy(x, woodbury->projections, h->rank * sizeof(double));
    memcpy(x + h->rank, sums, (size_t)problem->groups * sizeof(double));
    if (newton->barrier)
        pack_triangle(woodbury, x + order);
    size_t length = order + (newton->barrier ? order * (order + 1) / 2 : 0);
    comm_allreduce(h->comm, x, x, length, ELEMENT_FLOAT64, REDUCE_SUM);

    if (newton->barrier)
        low_rank_begin_newton_step(h, 0);
    repeated_begin(h->comm);
    bool definite = !newton->barrier || factor_triangle(woodbury, x + order);
    for (size_t c = 0; c < h->rank; c++)
        x[c] -= woodbury->w[c] + woodbury->dw[c];
    for (int g = 0; g < problem->groups; g++)
        x[h->rank + g] -= newton->shortfall[g];
    if (definite)
        cholesky_solve(woodbury->system, order, x);
    repeated_end(h->comm);
    if ((woodbury->is_interrupted = !end_interruptible_step()))
        return false;
    /* Hosts may round differently, and all must take the same step. */
    x[order] = definite;
    comm_broadcast(h->comm, x, order + 1, ELEMENT_FLOAT64, 0);
    return x[order] != 0;
}

/* The predictor guesses w + dw = 0: far from the optimum w is huge, and its successor is not. From
 * a good w, it guesses dw = 0. */
static void guess_afresh(const struct woodbury *woodbury, struct newton_step *newton)
{
    double share = woodbury->has_own_w ? 0 : -1;
    for (size_t c = 0; c < woodbury->h->rank; c++)
        woodbury->dw[c] = share * woodbury->w[c];
#pragma omp simd
    for (size_t r = 0; r < woodbury->rows->count; r++)
        woodbury->h_dw[r] = share * woodbury->hw[r];
    memset(newton->level_step, 0, sizeof newton->level_step);
}

static void find_steps(void *context, size_t first, size_t end)
{
    const struct woodbury *woodbury = ((struct newton_pass *)context)->woodbury;
    const struct newton_step *newton = ((struct newton_pass *)context)->newton;
    for (size_t i = first; i < end; i++) {
        newton->step[i] = step_of(woodbury, newton, i);
        newton->curve[i] =
            woodbury->h_dw[woodbury->rows->slot[i]] + residual_of(woodbury, i) * newton->step[i];
    }
}

static bool solve_newton(void *self, struct newton_step *newton)
{
    struct woodbury *woodbury = self;
    const struct problem *problem = woodbury->problem;
    const struct low_rank *h = woodbury->h;
    if (newton->barrier)
        guess_afresh(woodbury, newton);
    while (!solve_small_system(woodbury, newton)) {
        if (woodbury->gram_error == 0 || woodbury->is_interrupted)
            return false;
        woodbury->gram_error = 0;
    }
    add_multiple(1, woodbury->message, woodbury->dw, h->rank);
    for (int g = 0; g < problem->groups; g++)
        newton->level_step[g] -= woodbury->message[h->rank + g];
    low_rank_apply(h, woodbury->dw, woodbury->rows->count, woodbury->h_dw);
    parallel_for(problem->count, VARIABLE_GRAIN, find_steps,
                 &(struct newton_pass){woodbury, newton});
    return true;
}

static void moved(void *self, double length)
{
    const struct woodbury *woodbury = self;
    add_multiple(length, woodbury->dw, woodbury->w, woodbury->h->rank);
    add_multiple(length, woodbury->h_dw, woodbury->hw, woodbury->rows->count);
}

struct hessian woodbury_open(struct woodbury *woodbury, const struct undecided *u, const double *w,
                             bool approximate)
{
    const struct problem *problem = &u->problem;
    const struct row_list *rows = &u->rows;
    const struct low_rank *h = u->h;
    size_t order = h->rank + (size_t)problem->groups;
    *woodbury = (struct woodbury){
        .problem = problem,
        .rows = rows,
        .h = h,
        .with_residual = !approximate && u->is_whole,
        .has_own_w = w,
        .gram_error = approximate && u->is_whole ? 0 : ROUGH_GRAM_ERROR,
        .variable_count = (double)comm_total(h->comm, problem->count),
        .w = allocate_aligned(h->rank, sizeof(double)),
        .dw = allocate(h->rank, sizeof(double)),
        .hw = allocate(rows->count, sizeof(double)),
        .h_dw = allocate(rows->count, sizeof(double)),
        .inverse = allocate(problem->count, sizeof(double)),
        .by_row = allocate((2 + (size_t)problem->groups) * rows->count, sizeof(double)),
        .projections = allocate((1 + MAX_GROUPS) * h->rank, sizeof(double)),
        .system = working_allocate(order * order, sizeof(double)),
        .message = working_allocate(order + order * (order + 1) / 2, sizeof(double)),
    };
    for (size_t c = 0; w && c < h->rank; c++)
        woodbury->w[c] = w[c] - u->held_w[c];
    return (struct hessian){woodbury, multiply, solve_newton, moved};
}

void woodbury_close(struct woodbury *woodbury)
{
    release(woodbury->w);
    release(woodbury->dw);
    release(woodbury->hw);
    release(woodbury->h_dw);
    release(woodbury->inverse);
    release(woodbury->by_row);
    release(woodbury->projections);
    release(woodbury->system);
    release(woodbury->message);
}
