#include "solver/solver.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/phase.h"
#include "solver/decomposition.h"
#include "solver/low_rank_solve.h"
#include "solver/problem.h"
#include "solver/small_problem.h"

static const double ROUNDING = 1e-12;

/* Collective. As when a regression's tube holds every row. */
static bool zero_is_optimal(const struct problem *problem, struct comm *comm)
{
    if (problem->groups > 1 || problem->sum[0] != 0)
        return false;
    /* Of c where b can fall, of -c where it can rise, and of c's rounding. */
    double most[] = {-INFINITY, -INFINITY, 0};
    for (size_t i = 0; i < problem->count; i++) {
        most[2] = greater(ROUNDING * fabs(problem->linear[i]), most[2]);
        if (problem->lower[i] < 0)
            most[0] = greater(problem->linear[i], most[0]);
        if (problem->upper[i] > 0)
            most[1] = greater(-problem->linear[i], most[1]);
    }
    comm_allreduce(comm, most, most, COUNT_OF(most), ELEMENT_FLOAT64, REDUCE_MAX);
    return most[0] + most[1] <= most[2];
}

bool solve(const struct kernel_matrix *matrix, struct comm *comm, const struct problem *problem,
           const struct solver_settings *settings, struct solution *solution, struct error *err)
{
    *solution = (struct solution){.b = allocate_zeroed(problem->count, sizeof(double))};
    bool ok = true;
    set_current_progress(settings, (struct solver_progress){{.stage = WM_FACTOR}, .distance = NAN});
    /* An objective of zero has no relative gap to close, and the exact solution is then free. */
    bool vanishes = settings->approximate && zero_is_optimal(problem, comm);
    if (settings->start && settings->start->stage == WM_DECOMPOSITION && !settings->approximate) {
        for (size_t i = 0; i < problem->count; i++)
            solution->b[i] = settings->start->b[i];
    } else if (!vanishes) {
        ok = solve_on_low_rank(matrix, comm, problem, settings, solution, err);
    }
    /* If not even one Newton step could be taken, a second attempt stops at its first few columns,
     * where a step is cheap. That gives a poor model instead of a constant one. */
    if (ok && settings->approximate && solution->interrupted &&
        comm_total(comm, solution->f.count) == 0) {
        expansion_free(&solution->f);
        ok = solve_on_low_rank(matrix, comm, problem, settings, solution, err);
    }
    if (ok && (vanishes || !settings->approximate)) {
        phase_begin(comm, "finish");
        make_feasible(problem, comm, solution->b);
        set_current_progress(settings,
                             (struct solver_progress){{.stage = WM_DECOMPOSITION, .b = solution->b},
                                                      .distance = NAN});
        ok = solve_small_problem(matrix, comm, problem, settings, solution) ||
             solve_by_decomposition(matrix, comm, problem, settings, solution, err);
        phase_end(comm);
    }
    if (!ok)
        solution_free(solution);
    return ok;
}
