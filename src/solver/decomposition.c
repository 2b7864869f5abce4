#include "solver/decomposition.h"

#include <stdlib.h>
#include <string.h>

#include "core/interrupt.h"
#include "core/memory.h"
#include "parallel/phase.h"
#include "solver/optimality.h"
#include "solver/shrinking.h"
#include "solver/verification.h"

/* Shares of the tolerance. Work on rounded entries aims a little lower, so that its noise seldom
 * calls for more rounds; the entries that float64 sums leave out may err by the last share. */
static const double ROUNDED_AIM = 0.85;
static const double SKIP_SHARE = 0.005;

/* The rounds and the checks take turns. A turn seldom fails to halve the violation, so this many in
 * a row mean that it will never get there. */
enum {
    MOST_IDLE_TURNS = 12
};

/* A gradient that is nearly constant is measured against this share of its size, and one that
 * vanishes, as in a nu-SVC with no margin, against this share of its first spread. */
static const double LEAST_RELATIVE_SPREAD = 1e-3;
/* A constant added to the kernel changes no solution, so of a flat kernel only the part that varies
 * counts towards that size. Under this share, the tolerance would come near float64's rounding. */
static const double LEAST_VARYING_SHARE = 1e-6;

/* In standard deviations of a gradient entry's rounding: the violation that the worst entries show,
 * and the least margin that is more than noise. */
static const double NOISE_IN_VIOLATION = 4;
static const double NOISE_IN_MARGIN = 100;

/* Collective. The tolerance is absolute, unless the whole problem is smaller than 1: then it is
 * relative to the spread of c or of the gradient. */
static double scaled_tolerance(const struct active_set *all, double tolerance)
{
    double most[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (size_t k = 0; k < all->count; k++) {
        double linear = all->dual->problem->linear[all->variable[k]];
        double values[4] = {linear, -linear, all->gradient[k], -all->gradient[k]};
        for (size_t v = 0; v < 4; v++)
            most[v] = greater(values[v], most[v]);
    }
    comm_allreduce(all->dual->comm, most, most, 4, ELEMENT_FLOAT64, REDUCE_MAX);
    double spread = greater(most[0] + most[1], most[2] + most[3]);
    double varying = greater(1 - all->dual->matrix->probe.overlap, LEAST_VARYING_SHARE);
    double scale = greater(spread, LEAST_RELATIVE_SPREAD * varying * greater(most[2], most[3]));
    return scale > 0 ? tolerance * lesser(scale, 1) : tolerance;
}

/* Collective. Returns b'(G + c) / 2. */
static double compute_objective(const struct active_set *all)
{
    const struct dual_state *dual = all->dual;
    double objective = 0;
    for (size_t k = 0; k < all->count; k++)
        objective += dual->b[all->variable[k]] *
                     (all->gradient[k] + dual->problem->linear[all->variable[k]]) / 2;
    return comm_sum(dual->comm, objective);
}

/* Collective. With a large C, rounding errors that cannot affect the solution still add up in the
 * objective. It is then computed again from the support vectors' gradient in float64. */
static void refine_objective(const struct verification *verification, struct solution *solution)
{
    constexpr double MAX_RELATIVE_DEVIATION = 3e-5;
    struct active_set *all = verification->all;
    struct dual_state *dual = all->dual;
    bool *is_inexact = allocate(all->count, sizeof *is_inexact);
    double variance = 0;
    for (size_t k = 0; k < all->count; k++) {
        double b = dual->b[all->variable[k]];
        is_inexact[k] =
            b != 0 && (verification->precision[k] != FLOAT64 || verification->drift[k] > 0);
        double deviation = is_inexact[k] ? b * estimate_error(verification, k) : 0;
        variance += deviation * deviation / 2;
    }
    if (sqrt(comm_sum(dual->comm, variance)) > MAX_RELATIVE_DEVIATION * fabs(solution->objective)) {
        phase_begin(dual->comm, "float64_check");
        struct active_set inexact = active_subset(all, is_inexact, true, FLOAT64);
        double rounded_part = compute_objective(&inexact);
        active_set_recompute(&inexact, all);
        double correction = compute_objective(&inexact) - rounded_part;
        solution->objective += dual->is_gradient_stale ? 0 : correction;
        dual->is_gradient_stale = false; /* only the copy was */
        active_set_free(&inexact);
        phase_end(dual->comm);
    }
    release(is_inexact);
}

/* Collective. Fills in what follows from the gradient. For any levels, the objective is within the
 * sum of each variable's excess times its room in that direction of the optimum. */
static void summarize(const struct verification *verification, struct solution *solution)
{
    const struct active_set *all = verification->all;
    const struct dual_state *dual = all->dual;
    const struct problem *problem = dual->problem;
    struct optimality optimality = measure_optimality(all, 0);
    double duality_gap = 0, lowest = optimality.level[0];
    for (size_t k = 0; k < all->count; k++) {
        size_t i = all->variable[k];
        double reduced = all->gradient[k] - optimality.level[group_in(all->state[k])];
        duality_gap +=
            reduced * (dual->b[i] - (reduced > 0 ? problem->lower[i] : problem->upper[i]));
        if ((all->state[k] & (CAN_RISE | IN_SECOND_GROUP)) == CAN_RISE)
            lowest = lesser(all->gradient[k] - error_bound(verification, k), lowest);
    }
    solution->objective = compute_objective(all);
    solution->duality_gap = comm_sum(dual->comm, duality_gap);
    solution->violation = optimality.violation;
    solution->gradient_floor = -comm_max(dual->comm, -lowest) - 2 * dual->skip_allowance;
    memcpy(solution->level, optimality.level, sizeof optimality.level);
}

/* Collective. Without a gradient, takes the bias and the violation from the exact gradient of a
 * random sample, which has about equally many variables of each state. */
static void summarize_sample(const struct active_set *all, struct solution *solution)
{
    constexpr double SAMPLE_SIZE_PER_STATE = 32;
    const struct dual_state *dual = all->dual;
    double state_counts[STATE_COUNT] = {0};
    for (size_t k = 0; k < all->count; k++)
        state_counts[all->state[k]]++;
    comm_allreduce(dual->comm, state_counts, state_counts, STATE_COUNT, ELEMENT_FLOAT64,
                   REDUCE_SUM);
    bool *is_sampled = allocate(all->count, sizeof *is_sampled);
    for (size_t k = 0; k < all->count; k++) {
        uint32_t id = dual->matrix->samples->id[all->rows.row[all->rows.slot[k]]];
        is_sampled[k] = random_uniform(0, id) * state_counts[all->state[k]] < SAMPLE_SIZE_PER_STATE;
    }
    struct active_set sample = active_subset(all, is_sampled, true, FLOAT64);
    const struct interrupt_handler *handler = set_interrupt_handler(nullptr);
    active_set_recompute(&sample, all);
    set_interrupt_handler(handler);
    struct verification verification = verification_make(&sample);
    summarize(&verification, solution);
    verification_free(&verification);
    active_set_free(&sample);
    release(is_sampled);
}

/* Collective. More rounds on the variables that may still violate. Returns false if they cannot go
 * on.
 */
static bool refine(struct descent *descent, struct verification *verification,
                   enum precision precision, double aim)
{
    struct active_set *all = verification->all;
    bool *flags = allocate(all->count, sizeof(bool));
    flag_contenders(verification, flags);
    struct active_set subset = active_subset(all, flags, true, precision);
    descent->squared_path = 0;
    descent->refining = precision != FLOAT64;
    bool reached = descend(descent, &subset, aim);
    double squared_net = 0;
    for (size_t k = 0; k < subset.count; k++)
        squared_net += pow(
            (all->dual->b[subset.variable[k]] - subset.entry_b[k]) * magnitude_at(&subset, k), 2);
    add_drift(verification, flags, precision, sqrt(comm_sum(all->dual->comm, squared_net)),
              sqrt(descent->squared_path));
    active_set_absorb(all, &subset, flags);
    descent->interrupted |= all->dual->is_gradient_stale;
    release(flags);
    return reached || (precision != FLOAT64 && !descent->interrupted && !descent->stalled);
}

/* Where nu-SVR's tube has no width, a row's two variables cancel in the model, and its groups act
 * as one, whose violation may be the sum of theirs. */
static bool groups_may_merge(const struct problem *problem, const struct solution *solution,
                             double tolerance)
{
    return problem->groups == 2 && !problem->may_vanish &&
           fabs(solution->level[0] - solution->level[1]) <= 2 * tolerance;
}

/* Collective. */
static void converge(struct descent *descent, struct verification *verification,
                     struct solution *solution)
{
    struct active_set *all = verification->all;
    struct dual_state *dual = all->dual;
    double tolerance = scaled_tolerance(all, descent->settings->tolerance);
    double least_tolerance = LEAST_RELATIVE_SPREAD * tolerance, tightening = 1, best = INFINITY;
    dual->skip_allowance = SKIP_SHARE * tolerance;
    if (all->precision != FLOAT64)
        descend(descent, all, ROUNDED_AIM * tolerance);
    /* The changes from here on are small, and so are their errors even in the rounds' precision.
     * Not so in a badly conditioned problem, where a small error in G takes a large change to mend.
     */
    enum precision precision = all->precision;
    bool going = true;
    for (int idle = 0; !descent->interrupted;) {
        tolerance = greater(tightening * scaled_tolerance(all, descent->settings->tolerance),
                            least_tolerance);
        dual->skip_allowance = SKIP_SHARE * tolerance;
        double limit = (1 - 2 * SKIP_SHARE) * tolerance;
        verify(verification, sqrt(greater(descent->squared_norm, 0)), limit);
        if ((descent->interrupted = dual->is_gradient_stale))
            break;
        summarize(verification, solution);
        if (solution->violation <= limit) {
            if (tightening == 1 && groups_may_merge(dual->problem, solution, tolerance)) {
                tightening /= 2;
                continue;
            }
            if (!dual->problem->may_vanish || solution->duality_gap < solution->objective ||
                tolerance == least_tolerance)
                break;
            tightening /= 4;
            continue;
        }
        idle = solution->violation < best / 2 ? 0 : idle + 1;
        best = idle ? best : solution->violation;
        descent->stalled |= idle == MOST_IDLE_TURNS;
        if (!going || descent->stalled)
            break;
        if (idle > 1 || descent->hard)
            precision = FLOAT64;
        going = refine(descent, verification, precision,
                       all->precision == FLOAT64 ? limit : ROUNDED_AIM * tolerance);
    }
    if (descent->interrupted)
        summarize(verification, solution);
}

/* Collective. Free variables must lie on the level, so their rows' noise counts in full. */
static double largest_free_magnitude(const struct active_set *all)
{
    double largest = all->dual->matrix->typical_magnitude;
    for (size_t k = 0; k < all->count; k++)
        if ((all->state[k] & IS_FREE) == IS_FREE)
            largest = greater(magnitude_at(all, k), largest);
    return comm_max(all->dual->comm, largest);
}

bool solve_by_decomposition(const struct kernel_matrix *matrix, struct comm *comm,
                            const struct problem *problem, const struct solver_settings *settings,
                            struct solution *solution, struct error *err)
{
    struct dual_state dual = {.matrix = matrix,
                              .comm = comm,
                              .problem = problem,
                              .b = solution->b,
                              .short_lived = matrix->geometry.map == MAP_IDENTITY};
    bool small = comm_total(comm, problem->count) <= matrix->small_problem;
    phase_begin(comm, "gradient");
    struct active_set all = active_set_of_all(&dual, small ? FLOAT64 : matrix->round_precision);
    phase_end(comm);
    struct descent descent = descent_start(&all, settings);
    descent.interrupted = solution->interrupted || dual.is_gradient_stale;
    double initial_objective = dual.is_gradient_stale ? NAN : compute_objective(&all);
    struct verification verification = verification_make(&all);
    converge(&descent, &verification, solution);
    if (settings->reports_objective && !descent.interrupted && !descent.stalled)
        refine_objective(&verification, solution);
    verification_free(&verification);
    if (dual.is_gradient_stale) {
        summarize_sample(&all, solution);
        solution->objective = initial_objective - descent.decrease;
        solution->duality_gap = INFINITY;
        solution->violation = greater(solution->violation, settings->tolerance);
    }
    double deciding_magnitude = largest_free_magnitude(&all);
    active_set_free(&all);
    solution->rounds += descent.rounds;
    solution->steps += descent.steps;
    solution->interrupted = descent.interrupted;

    double noise = rounding_noise(&descent, matrix, FLOAT64) * deciding_magnitude;
    /* An objective that is only rounding must not pass for a margin. */
    if (problem->may_vanish)
        solution->duality_gap += NOISE_IN_MARGIN * noise * (problem->sum[0] - problem->sum[1]);
    noise *= NOISE_IN_VIOLATION;
    double reached = greater(solution->violation, noise);
    if (descent.stalled && !descent.interrupted &&
        solution->violation > greater(settings->tolerance, noise))
        return fail_as(
            WM_NOT_SOLVED, err,
            "the solution stalls at a violation of %.2g, and the tolerance is %g: %s",
            solution->violation, settings->tolerance,
            kernel_is_semidefinite(&matrix->geometry.kernel)
                ? "the problem is too badly conditioned; scale the features (`scale`), or lower C"
                : "the kernel may be far from symmetric and positive semidefinite; "
                  "check it, scale the features (`scale`), or lower C");
    if (!descent.interrupted && !(isfinite(solution->objective) && reached <= settings->tolerance))
        return fail_as(
            WM_NOT_SOLVED, err,
            "rounding allows a violation of only about %.2g, and the tolerance is %g: the sums "
            "overflow float64's digits; raise `tolerance`, scale the features (`scale`), or lower "
            "C",
            reached, settings->tolerance);
    solution->f = expand(problem, NULL, problem->count, solution->b);
    return true;
}
