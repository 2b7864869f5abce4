#include "solver/small_problem.h"

#include "core/memory.h"
#include "parallel/phase.h"
#include "solver/pairwise.h"

enum {
    STEPS_EACH = 40 /* past which pivoting is the quicker way */
};

/* Shares of the tolerance: the aim, and the most that rounding in the gradient may come to. */
static const double AIM = 0.9;
static const double ROUNDING_SHARE = 1e-3;

/* Where c spans less than 1, the tolerance depends on the gradient. */
static bool has_plain_tolerance(const struct problem *problem)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < problem->count; i++) {
        least = lesser(problem->linear[i], least);
        most = greater(problem->linear[i], most);
    }
    return most - least >= 1;
}

static void set_gradient(const struct problem *problem, const double *kernel, const double *b,
                         struct member *members)
{
    size_t count = problem->count, stride = round_up(count, BLOCK_ALIGNMENT);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct member){b[i],
                                     problem->linear[i],
                                     problem->lower[i],
                                     problem->upper[i],
                                     (uint32_t)group_of(problem, i),
                                     0};
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; b[j] != 0 && i < count; i++)
            members[i].gradient += b[j] * kernel[j * stride + i];
}

/* Returns whether the tolerance is surely met. */
static bool summarize(const struct kernel_matrix *matrix, const struct problem *problem,
                      const struct member *members, double tolerance, struct solution *solution)
{
    struct extremes extremes = block_extremes(members, problem->count);
    double free_sum[MAX_GROUPS] = {0}, free_count[MAX_GROUPS] = {0}, size = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const struct member *member = &members[i];
        bool is_free = member->lower < member->b && member->b < member->upper;
        free_sum[member->group] += is_free ? member->gradient : 0;
        free_count[member->group] += is_free;
        solution->objective += member->b * (member->gradient + problem->linear[i]) / 2;
        size += fabs(member->b);
    }
    for (int g = 0; g < MAX_GROUPS; g++)
        solution->level[g] =
            free_count[g] > 0 ? free_sum[g] / free_count[g] : middle_of(&extremes, g);
    solution->violation = violation_of(&extremes);
    return solution->violation <= tolerance &&
           DBL_EPSILON * size * matrix->largest_magnitude * matrix->largest_magnitude <
               ROUNDING_SHARE * tolerance;
}

bool solve_small_problem(const struct kernel_matrix *matrix, struct comm *comm,
                         const struct problem *problem, const struct solver_settings *settings,
                         struct solution *solution)
{
    size_t count = problem->count, entries = count * round_up(count, BLOCK_ALIGNMENT);
    if (comm_size(comm) > 1 || count > matrix->small_problem ||
        entries * sizeof(double) > settings->memory || settings->max_steps ||
        !has_plain_tolerance(problem))
        return false;
    double *kernel = allocate_aligned(entries, sizeof(double));
    count_kernel_entries(
        matrix, comm,
        matrix->ops->kernel_block(
            matrix->table, (struct rows){matrix->samples, problem->row, count}, FLOAT64, kernel));
    struct member *members = allocate(count, sizeof *members);
    set_gradient(problem, kernel, solution->b, members);
    /* In a model, the groups' violations may add up. */
    double tolerance = settings->tolerance / problem->groups;
    solution->steps = pairwise(FLOAT64)->run(members, count, problem->groups,
                                             &(struct block_kernel){.entries = kernel},
                                             AIM * tolerance, STEPS_EACH * count);
    solution->rounds = 1;
    phase_count(comm, COUNT_ROUNDS, 1);
    for (size_t i = 0; i < count; i++)
        solution->b[i] = members[i].b;
    set_gradient(problem, kernel, solution->b, members);
    release(kernel);
    bool solved = summarize(matrix, problem, members, tolerance, solution);
    release(members);
    if (solved)
        solution->f = expand(problem, NULL, count, solution->b);
    return solved;
}
