#include "solver/low_rank_solve.h"

#include "parallel/phase.h"
#include "solver/factor_problem.h"
#include "solver/plan.h"

/* A relative duality gap, for where rounding ends the iterations early. */
static const double WORST_APPROXIMATE_GAP = 1e-3;

enum factor_verdict {
    FACTOR_USEFUL,
    FACTOR_USELESS,
    FACTOR_NEEDS_ROOM,
};

/* Collective. */
static enum factor_verdict build_factor(struct low_rank *h, const struct plan *plan,
                                        const struct solver_settings *settings,
                                        struct solution *solution)
{
    bool growing = !plan->of_data;
    struct factor_quality now = {0};
    while (growing && h->rank < h->capacity) {
        struct factor_quality before = now;
        growing = low_rank_grow(h, plan_next_block(h->rank), settings->seed);
        now = (struct factor_quality){h->rank, low_rank_lacks(h)};
        struct solver_progress progress = {{.stage = WM_FACTOR}, now.columns, now.residual};
        if (!keep_going(settings, &progress, solution))
            return settings->approximate ? FACTOR_USEFUL : FACTOR_USELESS;
        growing = growing && plan_wants_more(plan, before, now);
    }
    if (plan_accepts(plan, now.residual))
        return FACTOR_USEFUL;
    return growing && h->capacity < plan->capacity ? FACTOR_NEEDS_ROOM : FACTOR_USELESS;
}

/* Collective. There is a factor to close if it returns true. */
static bool make_factor(struct low_rank *h, const struct kernel_matrix *matrix, struct comm *comm,
                        struct rows rows, const struct plan *plan,
                        const struct solver_settings *settings, struct solution *solution,
                        bool *useful, struct error *err)
{
    for (size_t capacity = plan->first_capacity;; capacity = plan->capacity) {
        if (!low_rank_open(h, matrix, comm, rows, capacity, plan->of_data, err))
            return false;
        enum factor_verdict verdict = build_factor(h, plan, settings, solution);
        *useful = verdict == FACTOR_USEFUL;
        if (verdict != FACTOR_NEEDS_ROOM)
            return true;
        low_rank_close(h);
    }
}

bool solve_on_low_rank(const struct kernel_matrix *matrix, struct comm *comm,
                       const struct problem *problem, const struct solver_settings *settings,
                       struct solution *solution, struct error *err)
{
    struct row_list rows = list_rows(problem, NULL, problem->count);
    struct plan plan;
    bool ok = plan_make(&plan, matrix, comm, problem, rows.count, settings, err);
    if (ok && plan.capacity > 0) {
        struct low_rank h;
        phase_begin(comm, "factor");
        bool useful = false;
        ok = make_factor(&h, matrix, comm, (struct rows){matrix->samples, rows.row, rows.count},
                         &plan, settings, solution, &useful, err);
        phase_end(comm);
        if (useful) {
            phase_begin(comm, "interior_point");
            solve_on_factor(problem, &rows, &h, settings, solution);
            phase_end(comm);
        }
        if (ok)
            low_rank_close(&h);
        if (ok && settings->approximate && !solution->interrupted &&
            !(solution->violation <= WORST_APPROXIMATE_GAP))
            ok = fail_as(WM_NOT_SOLVED, err,
                         "`approximate` did not converge: its relative duality gap stays at %.2g; "
                         "%s, or train exactly",
                         solution->violation,
                         problem->may_vanish
                             ? "the classes may have no margin at this nu, so raise it"
                             : "scale the features (`scale`), lower C");
        /* A start that was only our own idea can be done without. */
        ok = ok || plan.automatic;
    }
    row_list_free(&rows);
    return ok;
}
