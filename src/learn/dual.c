#include "learn/dual.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"

static bool has_two_groups(wm_formulation formulation)
{
    return formulation == WM_NU_SVC || formulation == WM_NU_SVR;
}

static double linear_term(const struct dual *dual, double sign, double label)
{
    switch (dual->formulation) {
    case WM_C_SVC:
        return -sign;
    case WM_EPSILON_SVR:
        return sign * dual->point[WM_EPSILON] - label;
    case WM_NU_SVR:
        return -label;
    default:
        return 0;
    }
}

void dual_set_sums(struct dual *dual, double nu)
{
    const double *capacity = dual->capacity;
    double *sum = dual->problem.sum;
    if (dual->formulation == WM_ONE_CLASS)
        sum[0] = nu * capacity[0];
    if (dual->formulation == WM_NU_SVR)
        sum[0] = nu * capacity[0] / 2;
    /* A nu that suits all the rows may be just too large for a fold of them. */
    if (dual->formulation == WM_NU_SVC)
        sum[0] = lesser(nu * (capacity[0] + capacity[1]) / 2, lesser(capacity[0], capacity[1]));
    if (has_two_groups(dual->formulation))
        sum[1] = -sum[0];
}

void dual_pose(struct dual *dual, struct comm *comm, const struct training_set *set,
               struct rows rows, uint32_t first_class, wm_formulation formulation,
               const double point[WM_PARAMETERS])
{
    size_t per_row = is_regression(formulation) ? 2 : 1, count = rows.count * per_row;
    uint32_t *row = allocate(count, sizeof *row);
    double *linear = allocate(count, sizeof *linear), *lower = allocate(count, sizeof *lower);
    double *upper = allocate(count, sizeof *upper);
    uint8_t *group = has_two_groups(formulation) ? allocate(count, sizeof *group) : NULL;
    *dual = (struct dual){
        formulation, point, rows.count, per_row,
        .problem = {count, row, linear, lower, upper, group, .groups = group ? 2 : 1}};

    double cost = uses_parameter(formulation, WM_COST) && !dual_is_hard(dual) ? point[WM_COST] : 1;
    for (size_t v = 0; v < count; v++) {
        row[v] = (uint32_t)row_at(rows, v / per_row);
        bool negative = per_row == 2 ? v % 2 : set->class_of[row[v]] != first_class;
        double bound = cost * set->members[row[v]].weight;
        linear[v] = linear_term(dual, negative ? -1 : 1, set->samples->label[row[v]]);
        lower[v] = negative ? -bound : 0;
        upper[v] = negative ? 0 : bound;
        if (group)
            group[v] = negative;
        dual->capacity[negative] += bound;
    }
    comm_allreduce(comm, dual->capacity, dual->capacity, 2, ELEMENT_FLOAT64, REDUCE_SUM);
    dual_set_sums(dual, point[WM_NU]);
    dual->problem.may_vanish = formulation == WM_NU_SVC;
}

bool dual_is_hard(const struct dual *dual)
{
    return uses_parameter(dual->formulation, WM_COST) && isinf(dual->point[WM_COST]);
}

void dual_scale_bounds(struct dual *dual, double factor)
{
    for (size_t v = 0; v < dual->problem.count; v++) {
        ((double *)dual->problem.lower)[v] *= factor;
        ((double *)dual->problem.upper)[v] *= factor;
    }
    dual->capacity[0] *= factor;
    dual->capacity[1] *= factor;
}

/* The objective is |w|^2 / 2, and the optimum is at most the duality gap below it. */
bool dual_has_margin(const struct solution *solution)
{
    double r = (solution->level[0] - solution->level[1]) / 2;
    return solution->duality_gap < solution->objective && r > 0 && isfinite(1 / (r * r));
}

void dual_free(struct dual *dual)
{
    release((void *)dual->problem.row);
    release((void *)dual->problem.linear);
    release((void *)dual->problem.lower);
    release((void *)dual->problem.upper);
    release((void *)dual->problem.group);
    *dual = (struct dual){0};
}

bool dual_is_one_sided(const struct dual *dual)
{
    return dual->capacity[0] == 0 || (dual->formulation != WM_ONE_CLASS && dual->capacity[1] == 0);
}

/* Collective. Counts the support vectors, and returns the sum of the rows' |coefficient|. */
static double count_vectors(const struct dual *dual, struct comm *comm,
                            const struct solution *solution, wm_summary *summary)
{
    const struct problem *problem = &dual->problem;
    double mass = 0, bounded = 0;
    for (size_t v = 0; v < problem->count; v += dual->per_row) {
        double size = fabs(solution->b[v] + (dual->per_row == 2 ? solution->b[v + 1] : 0));
        mass += size;
        bounded += size >= problem->upper[v] - problem->lower[v];
    }
    double totals[] = {(double)solution->f.count, bounded, mass};
    comm_allreduce(comm, totals, totals, COUNT_OF(totals), ELEMENT_FLOAT64, REDUCE_SUM);
    summary->vectors = (uint32_t)totals[0];
    summary->bounded_vectors = (uint32_t)totals[1];
    return totals[2];
}

/* nu-SVC's solution, divided by its margin r, is that of C-SVC with C = 1 / r. */
static void divide_by_margin(double r, struct expansion *f, wm_summary *summary)
{
    for (size_t k = 0; k < f->count; k++)
        f->weight[k] /= r;
    summary->rho /= r;
    summary->objective /= r * r;
    summary->equivalent = 1 / r;
}

bool dual_conclude(const struct dual *dual, struct comm *comm, struct solution *solution,
                   wm_summary *summary)
{
    const double *level = solution->level;
    bool two_groups = has_two_groups(dual->formulation);
    *summary = (wm_summary){.objective = solution->objective,
                            .rho = two_groups ? (level[0] + level[1]) / 2 : level[0],
                            .equivalent = NAN,
                            .violation = solution->violation,
                            .captured = solution->captured,
                            .factor_rank = (uint32_t)solution->rank,
                            .iterations = (uint32_t)solution->iterations,
                            .rounds = solution->rounds,
                            .steps = solution->steps};
    double mass = count_vectors(dual, comm, solution, summary);
    double r = two_groups ? (level[0] - level[1]) / 2 : 0;
    if (dual->formulation == WM_C_SVC)
        summary->equivalent = mass / (dual->capacity[0] + dual->capacity[1]);
    if (dual->formulation == WM_EPSILON_SVR)
        summary->equivalent = mass / dual->capacity[0];
    if (dual->formulation == WM_NU_SVR)
        summary->equivalent = -r;
    /* Rows on the boundary are inliers, however the rounding of a prediction falls. Then only rows
     * at their bounds can be outliers, and those are at most nu of all. */
    if (dual->formulation == WM_ONE_CLASS)
        summary->rho = lesser(summary->rho, solution->gradient_floor);
    if (dual->formulation != WM_NU_SVC)
        return true;
    bool has_margin =
        solution->interrupted ? r > 0 && isfinite(1 / (r * r)) : dual_has_margin(solution);
    if (has_margin)
        divide_by_margin(r, &solution->f, summary);
    return has_margin;
}
