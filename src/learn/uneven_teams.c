#include "learn/uneven_teams.h"

#include <string.h>

#include "core/memory.h"
#include "core/order.h"

/* Moving a row to a team and preparing it there, in the units of sequence_cost(). It was 1,300 for
 * rows of 16 features and 8,000 for Fashion-MNIST's. */
static const double ROW_COST = 4000;
/* Deadlines are tried from the shortest possible, each this much later than the last. */
static const double DEADLINE_STEP = 1.1;

struct team_plan {
    const struct team_request *request;
    const uint32_t *by_cost; /* the costliest first */
    struct teams teams;
    double *solving, *moving; /* each team's time */
    bool *has_class;          /* by team */
};

static double solving_time(const struct team_request *request, size_t sequence, size_t size)
{
    return request->costs[sequence] *
           (1 / (request->threads * (double)size) + request->serial_share);
}

/* For the classes that the team lacks; NULL stands for a new team. */
static double moving_time(const struct team_request *request, size_t sequence, size_t size,
                          const bool *has_class)
{
    const uint32_t *pair = request->sequences[sequence].jobs->classes;
    size_t rows = 0;
    for (size_t side = 0; side < 2; side++)
        rows +=
            has_class && has_class[pair[side]] ? 0 : request->classes->by_index[pair[side]].rows;
    return ROW_COST * (double)rows / (double)size;
}

static void give(struct team_plan *plan, size_t team, size_t sequence)
{
    const struct team_request *request = plan->request;
    size_t size = team_size(plan->teams, team);
    bool *has_class = plan->has_class + team * request->classes->count;
    plan->teams.of_sequence[sequence] = (uint32_t)team;
    plan->solving[team] += solving_time(request, sequence, size);
    plan->moving[team] += moving_time(request, sequence, size, has_class);
    for (size_t side = 0; side < 2; side++)
        has_class[request->sequences[sequence].jobs->classes[side]] = true;
}

/* The team that would end within the deadline with the least to move, or else a new one if there
 * are ranks for it; SIZE_MAX if there is neither. */
static size_t team_for(struct team_plan *plan, size_t sequence, double deadline)
{
    const struct team_request *request = plan->request;
    struct teams *teams = &plan->teams;
    size_t best = SIZE_MAX;
    double least = INFINITY;
    for (size_t team = 0; team < teams->count; team++) {
        size_t size = team_size(*teams, team);
        double moving =
            moving_time(request, sequence, size, plan->has_class + team * request->classes->count);
        double end = plan->solving[team] + plan->moving[team] + moving +
                     solving_time(request, sequence, size);
        if (end <= deadline && moving < least) {
            least = moving;
            best = team;
        }
    }
    size_t used = teams->first[teams->count],
           most = min_size(request->largest, request->ranks - used);
    for (size_t size = request->smallest; best == SIZE_MAX && size <= most; size++) {
        if (solving_time(request, sequence, size) + moving_time(request, sequence, size, NULL) <=
            deadline) {
            best = teams->count++;
            teams->first[teams->count] = used + size;
            plan->solving[best] = plan->moving[best] = 0;
            memset(plan->has_class + best * request->classes->count, false,
                   request->classes->count);
        }
    }
    return best;
}

static bool meets_deadline(struct team_plan *plan, double deadline)
{
    plan->teams.count = 0;
    for (size_t k = 0; k < plan->request->count; k++) {
        size_t sequence = plan->by_cost[k], team = team_for(plan, sequence, deadline);
        if (team == SIZE_MAX)
            return false;
        give(plan, team, sequence);
    }
    return true;
}

struct teams plan_uneven_teams(const struct team_request *request, double *time)
{
    size_t ranks = request->ranks;
    double *minus_costs = allocate(request->count, sizeof *minus_costs);
    double deadline = 0;
    for (size_t s = 0; s < request->count; s++) {
        minus_costs[s] = -request->costs[s];
        deadline += request->costs[s] / (request->threads * (double)ranks);
    }
    uint32_t *by_cost = order_by_value(minus_costs, request->count);
    release(minus_costs);
    struct team_plan plan = {
        request,
        by_cost,
        {0, allocate_zeroed(ranks + 1, sizeof(size_t)), allocate(request->count, sizeof(uint32_t))},
        allocate(ranks, sizeof(double)),
        allocate(ranks, sizeof(double)),
        allocate(ranks, request->classes->count)};
    while (!meets_deadline(&plan, deadline))
        deadline *= DEADLINE_STEP;
    *time = 0;
    for (size_t team = 0; team < plan.teams.count; team++)
        *time = greater(plan.solving[team], *time);
    release(plan.has_class);
    release(plan.moving);
    release(plan.solving);
    release(by_cost);
    return plan.teams;
}
