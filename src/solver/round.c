#include "solver/round.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "parallel/phase.h"

/* A whole step gains (2 - 1 / best) / best of the most that the line allows, and lands variables on
 * their bounds. Near a best length of one half it gains nothing. */
static const double LEAST_FULL_STEP = 0.55;

/* Along the step d the objective changes by t G'd + t^2 d'Kd / 2, and the squared norm likewise. */
enum line_term {
    SLOPE,
    CURVATURE,
    NORM_SLOPE,
    NORM_CURVATURE,
    STEPS, /* the effort is summed with them */
    HARD_BLOCKS,
    UNSOLVED_BLOCKS,
    LINE_TERMS
};

_Static_assert(LINE_TERMS <= (size_t)RIDERS, "they are summed with the levels");

/* This rank's part of the round's step. */
struct own_step {
    struct move *moves;
    size_t count;
    double *change; /* K times the whole step, at each of the set's rows */
};

static struct own_step own_step_of(struct active_set *set, const struct working_set *work)
{
    struct own_step step = {(struct move *)work->step.notes, 0, active_set_sums(set, &work->step)};
    uint32_t rank = (uint32_t)comm_rank(set->dual->comm);
    for (size_t k = 0; k < work->step.note_bytes / sizeof *step.moves; k++)
        if (step.moves[k].home == rank)
            step.moves[step.count++] = step.moves[k];
    return step;
}

static void measure_line(const struct active_set *set, const struct working_set *work,
                         struct own_step step, const double *level, double terms[LINE_TERMS])
{
    for (const struct move *move = step.moves; move < step.moves + step.count; move++) {
        const struct member *member = &work->members[move->number];
        size_t slot = set->rows.slot[work->own.position[move->number]];
        double magnitude = set->dual->matrix->magnitude[set->rows.row[slot]],
               d = move->b - member->b;
        /* The step keeps the sums, so taking a level off G only spares the cancellation. */
        terms[SLOPE] += d * (member->gradient - level[member->group]);
        terms[CURVATURE] += d * step.change[slot];
        terms[NORM_SLOPE] += 2 * (d * magnitude) * (member->b * magnitude);
        terms[NORM_CURVATURE] += (d * magnitude) * (d * magnitude);
    }
    terms[STEPS] = (double)work->effort.steps;
    terms[HARD_BLOCKS] = (double)work->effort.hard_blocks;
    terms[UNSOLVED_BLOCKS] = (double)work->effort.unsolved_blocks;
}

/* Goes from one length along the step to another. */
static void move_along(struct active_set *set, const struct working_set *work, struct own_step step,
                       double from, double to)
{
    for (const struct move *move = step.moves; move < step.moves + step.count; move++) {
        size_t position = work->own.position[move->number];
        const struct member *member = &work->members[move->number];
        double b = to == 1 ? move->b : member->b + to * (move->b - member->b);
        set->dual->b[set->variable[position]] = b;
        set->state[position] = state_at(b, member->lower, member->upper, (int)member->group);
    }
    active_set_add(set, step.change, to - from);
}

/* Collective. The whole step is nearly always right, so it is taken first. The line search then
 * needs no exchange of its own, unless it has to take some of the step back. An interrupted step is
 * not taken at all. */
static struct round_result take_step(struct active_set *set, const struct working_set *work,
                                     const struct round_plan *plan)
{
    begin_kernel_step(set->dual->matrix, set->dual->comm,
                      (double)set->total *
                          (double)min_size(plan->blocks * plan->block_size, set->total));
    struct own_step step = own_step_of(set, work);
    if (!end_interruptible_step()) {
        release(step.change);
        return (struct round_result){.optimality = measure_optimality(set, plan->margin)};
    }
    double terms[RIDERS] = {0}, t = 1;
    measure_line(set, work, step, plan->level, terms);
    move_along(set, work, step, 0, 1);
    struct round_result result = {.optimality =
                                      measure_optimality_and_sum(set, plan->margin, terms)};
    result.best_length = terms[CURVATURE] > 0 ? -terms[SLOPE] / terms[CURVATURE] : INFINITY;
    if (plan->blocks > 1 && result.best_length < LEAST_FULL_STEP) {
        t = greater(result.best_length, 0);
        move_along(set, work, step, 1, t);
        result.optimality = measure_optimality(set, plan->margin);
    }
    release(step.change);
    result.effort = (struct effort){(size_t)terms[STEPS], (size_t)terms[HARD_BLOCKS],
                                    (size_t)terms[UNSOLVED_BLOCKS]};
    result.decrease = -t * (terms[SLOPE] + t * terms[CURVATURE] / 2);
    result.squared_step = t * t * terms[NORM_CURVATURE];
    result.norm_change = t * (terms[NORM_SLOPE] + t * terms[NORM_CURVATURE]);
    return result;
}

struct round_result run_round(struct active_set *set, const struct round_plan *plan,
                              uint32_t *joined)
{
    struct comm *comm = set->dual->comm;
    phase_begin(comm, "select");
    struct working_set work = working_set_select(set, plan, joined);
    phase_end(comm);

    phase_begin(comm, "blocks");
    working_set_solve(&work, set, plan);
    phase_end(comm);

    phase_begin(comm, "update");
    struct round_result result = take_step(set, &work, plan);
    phase_end(comm);
    phase_count(comm, COUNT_ROUNDS, 1);

    working_set_free(&work);
    return result;
}
