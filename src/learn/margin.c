#include "learn/margin.h"

#include <float.h>
#include <math.h>

#include "solver/solver.h"

/* Each C starts from the last one's solution. A smaller factor takes more solutions, and a larger
 * one makes the last, which is the hardest, harder than it need be. */
static const double COST_FACTOR = 32;

/* Coefficients go as the inverse square of the margin, and rounding in the gradient with them.
 * Under this share of the rows' size, it would reach the default tolerance. */
static const double THINNEST_MARGIN = 1e-5;

/* Collective. */
static bool any_at_bound(const struct problem *problem, struct comm *comm, const double *b)
{
    size_t count = 0;
    for (size_t v = 0; v < problem->count; v++)
        count += fabs(b[v]) >= problem->upper[v] - problem->lower[v];
    return comm_total(comm, count) > 0;
}

/* Collective. For any feasible b, the margin is at most |w| / -c'b. */
static double margin_bound(const struct problem *problem, struct comm *comm,
                           const struct solution *solution)
{
    double linear = comm_sum(comm, dot_product(problem->linear, solution->b, problem->count));
    return sqrt(greater(2 * (solution->objective - linear), 0)) / -linear;
}

bool solve_hard_margin(struct dual *dual, const struct kernel_matrix *matrix, struct comm *comm,
                       struct solver_settings settings, struct solution *solution,
                       struct error *err)
{
    const struct problem *problem = &dual->problem;
    double size = matrix->typical_magnitude > 0 ? matrix->typical_magnitude : 1, largest_term = 0;
    for (size_t v = 0; v < problem->count; v++)
        largest_term = greater(fabs(problem->linear[v]), largest_term);
    largest_term = comm_max(comm, largest_term);
    largest_term = largest_term > 0 ? largest_term : 1;
    dual_scale_bounds(dual, COST_FACTOR * largest_term / (size * size));

    struct solution last = {0};
    struct iterate start = {.stage = WM_DECOMPOSITION};
    for (;; dual_scale_bounds(dual, COST_FACTOR)) {
        bool solved = solve(matrix, comm, problem, &settings, solution, err);
        bool is_first = !last.b;
        solution_free(&last);
        if (!solved && is_first)
            return false;
        if (solved && (solution->interrupted || !any_at_bound(problem, comm, solution->b)))
            return true;
        last = *solution;
        if (!solved || margin_bound(problem, comm, &last) * largest_term < THINNEST_MARGIN * size)
            break;
        start.b = last.b;
        settings.start = &start;
    }
    solution_free(&last);
    return fail_as(
        WM_NOT_SOLVED, err,
        "an infinite C asks for a hard margin, and with this kernel %s; give a finite `cost`",
        is_regression(dual->formulation) ? "no function fits every row within epsilon"
                                         : "the classes cannot be separated");
}

static bool has_margin_at(struct dual *dual, double nu, const struct kernel_matrix *matrix,
                          struct comm *comm, const struct solver_settings *settings)
{
    struct solution solution;
    struct error ignored;
    dual_set_sums(dual, nu);
    if (!solve(matrix, comm, &dual->problem, settings, &solution, &ignored))
        return false;
    bool has_margin = !solution.interrupted && dual_has_margin(&solution);
    solution_free(&solution);
    return has_margin;
}

/* A margin at one nu means one at every larger nu, so bisection finds the least. */
double least_nu_with_margin(struct dual *dual, const struct kernel_matrix *matrix,
                            struct comm *comm, double max_nu, struct solver_settings settings)
{
    double without = dual->point[WM_NU];
    /* Rounded down to four digits, so that the value is still feasible when it is printed. */
    double scale = pow(10, 3 - floor(log10(max_nu))), with = floor(max_nu * scale) / scale;
    if (with <= without || !has_margin_at(dual, with, matrix, comm, &settings))
        return INFINITY;
    /* Only values of two digits are tried, so that the answer is one that was seen to work. */
    for (;;) {
        double middle = sqrt(with * without), digit = pow(10, floor(log10(middle)) - 1);
        middle = round(middle / digit) / round(1 / digit);
        if (middle <= without * (1 + FLT_EPSILON) || middle >= with * (1 - FLT_EPSILON))
            return with;
        *(has_margin_at(dual, middle, matrix, comm, &settings) ? &with : &without) = middle;
    }
}
