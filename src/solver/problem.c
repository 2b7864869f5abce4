#include "solver/problem.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"

struct row_list list_rows(const struct problem *problem, const uint32_t *variables, size_t count)
{
    struct row_list list = {0, allocate(count, sizeof(uint32_t)),
                            allocate(count, sizeof(uint32_t))};
    for (size_t k = 0; k < count; k++) {
        uint32_t row = problem->row[variables ? variables[k] : k];
        if (list.count == 0 || list.row[list.count - 1] != row)
            list.row[list.count++] = row;
        list.slot[k] = (uint32_t)list.count - 1;
    }
    return list;
}

void row_list_free(struct row_list *list)
{
    release(list->row);
    release(list->slot);
}

struct expansion expand(const struct problem *problem, const uint32_t *variables, size_t count,
                        const double *weights)
{
    struct expansion f = {0, allocate(count, sizeof(uint32_t)), allocate(count, sizeof(double))};
    for (size_t k = 0; k < count; k++) {
        if (weights[k] == 0)
            continue;
        uint32_t row = problem->row[variables ? variables[k] : k];
        double weight = weights[k];
        if (f.count > 0 && f.row[f.count - 1] == row)
            weight += f.weight[--f.count];
        f.row[f.count] = row;
        f.weight[f.count] = weight;
        f.count += weight != 0;
    }
    return f;
}

void sum_by_group(const struct problem *problem, const double *values, double sums[MAX_GROUPS])
{
    double first = 0;
    double second = 0;
    if (problem->group) {
        for (size_t i = 0; i < problem->count; i++) {
            first += problem->group[i] ? 0 : values[i];
            second += problem->group[i] ? values[i] : 0;
        }
    } else {
#pragma omp simd reduction(+ : first)
        for (size_t i = 0; i < problem->count; i++)
            first += values[i];
    }
    sums[0] = first;
    sums[1] = second;
}

/* How far a variable can go in the direction of the shortfall, with that sign. */
static double room_of(const struct problem *problem, const double *b, size_t i, double shortfall)
{
    return (shortfall > 0 ? problem->upper[i] : problem->lower[i]) - b[i];
}

static bool is_free(const struct problem *problem, const double *b, size_t i)
{
    return problem->lower[i] < b[i] && b[i] < problem->upper[i];
}

/* Lands exactly on the bound if the distance reaches it, up to `slack`. */
static void advance(const struct problem *problem, double *b, size_t i, double distance,
                    double slack)
{
    if (fabs(distance) + slack >= fabs(room_of(problem, b, i, distance)))
        b[i] = distance > 0 ? problem->upper[i] : problem->lower[i];
    else
        b[i] += distance;
}

/* Free variables take the shortfall in proportion to their room. If they cannot, each rank takes
 * its share of the rest, and fills one variable after another. */
static void restore_sum(const struct problem *problem, struct comm *comm, int group, double *b)
{
    double totals[2] = {0};
    for (size_t i = 0; i < problem->count; i++) {
        totals[0] += group_of(problem, i) == group ? b[i] : 0;
        totals[1] += group_of(problem, i) == group ? fabs(b[i]) : 0;
    }
    comm_allreduce(comm, totals, totals, 2, ELEMENT_FLOAT64, REDUCE_SUM);
    double shortfall = problem->sum[group] - totals[0];
    double rounding = 64 * DBL_EPSILON * (totals[1] + fabs(shortfall));
    if (fabs(shortfall) <= rounding)
        return;

    enum {
        FREE,
        BOUNDED
    };
    double own_room[2] = {0};
    double room[2];
    for (size_t i = 0; i < problem->count; i++)
        if (group_of(problem, i) == group)
            own_room[is_free(problem, b, i) ? FREE : BOUNDED] += room_of(problem, b, i, shortfall);
    comm_allreduce(comm, own_room, room, 2, ELEMENT_FLOAT64, REDUCE_SUM);
    double fraction = room[FREE] != 0 ? lesser(shortfall / room[FREE], 1) : 0;
    double rest = shortfall - fraction * room[FREE];
    rest *= room[BOUNDED] != 0 ? own_room[BOUNDED] / room[BOUNDED] : 0;
    for (size_t i = 0; i < problem->count; i++) {
        if (group_of(problem, i) != group)
            continue;
        double before = b[i];
        if (is_free(problem, b, i)) {
            advance(problem, b, i, fraction * room_of(problem, b, i, shortfall), 0);
        } else if (copysign(1, shortfall) * rest > rounding) {
            advance(problem, b, i, rest, rounding);
            rest -= b[i] - before;
        }
    }
}

void make_feasible(const struct problem *problem, struct comm *comm, double *b)
{
    for (size_t i = 0; i < problem->count; i++)
        b[i] = lesser(greater(b[i], problem->lower[i]), problem->upper[i]);
    for (int group = 0; group < problem->groups; group++)
        restore_sum(problem, comm, group, b);
}

void solution_free(struct solution *solution)
{
    release(solution->b);
    expansion_free(&solution->f);
    solution->b = NULL;
}

void set_current_progress(const struct solver_settings *settings, struct solver_progress progress)
{
    if (settings->current_progress)
        *settings->current_progress = progress;
}

bool report_solver_progress(const struct solver_settings *settings, struct solver_progress progress)
{
    set_current_progress(settings, progress);
    return !settings->on_progress || settings->on_progress(settings->context, &progress);
}
