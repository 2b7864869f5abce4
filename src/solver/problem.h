/* Every formulation is one problem:
 *
 *     minimise    b'Kb / 2 + c'b
 *     subject to  lower <= b <= upper,  and  sum_{i in group g} b_i = sum_g  for one or two groups,
 *
 * where K_ij is the kernel between the rows of variables i and j. With gradient G = Kb + c, b is
 * optimal when no variable that can rise has a lower G than one in its group that can fall. The
 * largest such difference is the violation, which LIBSVM's -e bounds. */
#ifndef WIDEMARGIN_SOLVER_PROBLEM_H
#define WIDEMARGIN_SOLVER_PROBLEM_H

#include "core/threads.h"
#include "solver/kernel_matrix.h"

enum {
    MAX_GROUPS = 2,
};

/* This rank's variables; a rank may have none. The arrays are borrowed. */
struct problem {
    size_t count;
    const uint32_t *row;  /* local rows, ascending; regression names each row twice */
    const double *linear; /* c */
    const double *lower;  /* finite, and lower < upper */
    const double *upper;
    const uint8_t *group; /* NULL for a single group */
    int groups;
    double sum[MAX_GROUPS]; /* over all ranks; the bounds must allow it */
    /* c is zero, and the caller must know whether the optimum is too. The work then goes on past
     * the tolerance, until the duality gap is under the objective or the gradient has all but
     * vanished. */
    bool may_vanish;
};

/* A point to go on from: a checkpoint's, or a warm start. The arrays have an entry for each of this
 * rank's variables and owe nothing to the rank count. */
struct iterate {
    /* WM_FACTOR holds nothing: start afresh. With WM_DECOMPOSITION only b is used, and it need not
     * be feasible: it is moved inside the bounds, and the sums are restored. */
    wm_stage stage;
    const double *b;
    const double *lower_multiplier;
    const double *upper_multiplier;
    double level[MAX_GROUPS];
};

struct solver_progress {
    struct iterate iterate; /* valid until the next report or the end of the stage */
    size_t step;            /* the factor's columns, the iteration, or the round */
    double distance;        /* the mean relative residual, the relative gap, or the violation */
};

struct solver_settings {
    double tolerance; /* on the violation */
    int factor_rank;  /* of the factor; 0 goes straight to the finish, or WM_AUTOMATIC */
    bool approximate; /* stop after the interior-point stage, with an expansion over the pivots */
    bool shrinking;   /* set aside variables that look settled */
    bool reports_objective; /* it must then have five correct digits, which may take more work */
    size_t memory;          /* bytes of working memory for this problem, on each rank */
    uint64_t seed;
    size_t max_steps;            /* pairwise, after which it is interrupted; 0 for no limit */
    const struct iterate *start; /* or NULL */
    /* Called between steps on every rank at once, so it may use collectives. To stop early, with a
     * feasible solution, it returns false on all ranks. May be NULL. */
    bool (*on_progress)(void *context, const struct solver_progress *progress);
    void *context;
    /* Unless it is nullptr, it always holds the present stage and iterate, for the interrupt
     * handler (core/interrupt.h). After solve() returns, that is solution->b or nothing. */
    struct solver_progress *current_progress;
};

/* Apart from b and f, the same on every rank. */
struct solution {
    double *b; /* per variable */
    struct expansion
        f; /* Kb: each row's nonzero sum of b or, if approximate, the pivots' weights */
    /* G at the group's free variables, or the middle of its allowed range. With one group this is
     * LIBSVM's rho; with two, rho is their mean and LIBSVM's r is half their difference. */
    double level[MAX_GROUPS];
    double objective; /* NAN if it was interrupted before the first gradient was complete */
    double violation;
    double duality_gap;    /* a bound on how far the objective is above the optimum */
    double gradient_floor; /* safely under G at every variable that can rise, in the first group */
    bool interrupted;      /* on_progress stopped it short of the tolerance */
    size_t rank;           /* of the factor; 0 if none was used */
    double captured;       /* the share of K's trace that the factor holds */
    size_t iterations;     /* of the interior-point method */
    size_t rounds;         /* of the finish */
    size_t steps;          /* pairwise */
};

void solution_free(struct solution *solution);

void set_current_progress(const struct solver_settings *settings, struct solver_progress progress);
/* Collective. Sets the current progress, and calls on_progress. Returns false to stop. */
bool report_solver_progress(const struct solver_settings *settings,
                            struct solver_progress progress);

/* Variables that take a thread a few microseconds to pass over. */
enum {
    VARIABLE_GRAIN = 2048
};

static inline int group_of(const struct problem *problem, size_t variable)
{
    return problem->group ? problem->group[variable] : 0;
}

/* The distinct rows of some variables, whose equal rows are adjacent: the k-th variable's row is
 * row[slot[k]]. */
struct row_list {
    size_t count;
    uint32_t *row;
    uint32_t *slot;
};

/* `variables` may be NULL, for the first `count`. */
struct row_list list_rows(const struct problem *problem, const uint32_t *variables, size_t count);
void row_list_free(struct row_list *list);

/* The expansion in which the k-th variable has weights[k], with a term for each row whose sum is
 * not zero. */
struct expansion expand(const struct problem *problem, const uint32_t *variables, size_t count,
                        const double *weights);

/* sums[g] = this rank's sum of the values in group g. */
void sum_by_group(const struct problem *problem, const double *values, double sums[MAX_GROUPS]);

/* Collective. Moves b inside its bounds and restores the sums, taking as few variables as it can
 * off their bounds. */
void make_feasible(const struct problem *problem, struct comm *comm, double *b);

#endif
