#include "solver/optimality.h"

#include <string.h>

#include "core/memory.h"

/* Sums are taken over chunks of this many and then added in order, whichever thread took each. */
enum {
    CHUNK = 2048
};

struct tally_by_state {
    double most[STATE_COUNT][2]; /* of the gradient, and of its negative */
    double free_sum[MAX_GROUPS], free_count[MAX_GROUPS];
};

static void tally_chunk(const struct active_set *set, size_t first, size_t end,
                        struct tally_by_state *tally)
{
    *tally = (struct tally_by_state){0};
    for (size_t state = 0; state < STATE_COUNT; state++)
        tally->most[state][0] = tally->most[state][1] = -INFINITY;
    double sums[MAX_GROUPS] = {0};
    double counts[MAX_GROUPS] = {0};
    static const double in_group[MAX_GROUPS][STATE_COUNT] = {{[IS_FREE] = 1},
                                                             {[IS_FREE | IN_SECOND_GROUP] = 1}};
    for (size_t k = first; k < end; k++) {
        uint8_t state = set->state[k];
        double gradient = set->gradient[k];
        if (__builtin_expect(gradient > tally->most[state][0], 0))
            tally->most[state][0] = gradient;
        if (__builtin_expect(-gradient > tally->most[state][1], 0))
            tally->most[state][1] = -gradient;
        for (size_t g = 0; g < MAX_GROUPS; g++) {
            sums[g] += in_group[g][state] * gradient;
            counts[g] += in_group[g][state];
        }
    }
    for (size_t g = 0; g < MAX_GROUPS; g++) {
        tally->free_sum[g] = sums[g];
        tally->free_count[g] = counts[g];
    }
}

struct tally_pass {
    const struct active_set *set;
    struct tally_by_state *tallies;
};

static void tally_chunks(void *context, size_t first, size_t end)
{
    const struct tally_pass *pass = context;
    for (; first < end; first += CHUNK)
        tally_chunk(pass->set, first, min_size(first + CHUNK, end), &pass->tallies[first / CHUNK]);
}

struct level_sums {
    struct extremes extremes;
    double free_sum[MAX_GROUPS], free_count[MAX_GROUPS];
    double riders[RIDERS];
};

static void add_tally(const struct tally_by_state *tally, struct level_sums *sums)
{
    for (size_t state = 0; state < STATE_COUNT; state++) {
        int g = group_in((uint8_t)state);
        if (state & CAN_FALL)
            sums->extremes.highest[g] = greater(tally->most[state][0], sums->extremes.highest[g]);
        if (state & CAN_RISE)
            sums->extremes.lowest[g] = lesser(-tally->most[state][1], sums->extremes.lowest[g]);
    }
    add_multiple(1, tally->free_sum, sums->free_sum, MAX_GROUPS);
    add_multiple(1, tally->free_count, sums->free_count, MAX_GROUPS);
}

/* Collective. One gather is quicker than a reduction of the maxima and another of the sums. */
static struct level_sums combine_ranks(struct comm *comm, struct level_sums own)
{
    struct level_sums *ranks = allocate((size_t)comm_size(comm), sizeof own),
                      all = {.extremes = no_extremes()};
    comm_allgather(comm, &own, ranks, sizeof own, ELEMENT_BYTE);
    for (const struct level_sums *rank = ranks; rank < ranks + comm_size(comm); rank++) {
        for (int g = 0; g < MAX_GROUPS; g++) {
            all.extremes.highest[g] = greater(rank->extremes.highest[g], all.extremes.highest[g]);
            all.extremes.lowest[g] = lesser(rank->extremes.lowest[g], all.extremes.lowest[g]);
            all.free_sum[g] += rank->free_sum[g];
            all.free_count[g] += rank->free_count[g];
        }
        add_multiple(1, rank->riders, all.riders, RIDERS);
    }
    release(ranks);
    return all;
}

static void find_levels(const struct active_set *set, struct optimality *optimality,
                        double riders[RIDERS])
{
    size_t chunks = divide_up(set->count, CHUNK);
    struct tally_by_state *tallies = allocate(chunks, sizeof *tallies);
    parallel_for(set->count, CHUNK, tally_chunks, &(struct tally_pass){set, tallies});
    struct level_sums sums = {.extremes = no_extremes()};
    for (size_t c = 0; c < chunks; c++)
        add_tally(&tallies[c], &sums);
    release(tallies);
    memcpy(sums.riders, riders, sizeof sums.riders);
    sums = combine_ranks(set->dual->comm, sums);
    memcpy(riders, sums.riders, sizeof sums.riders);
    for (int g = 0; g < MAX_GROUPS; g++)
        optimality->level[g] = sums.free_count[g] > 0 ? sums.free_sum[g] / sums.free_count[g]
                                                      : middle_of(&sums.extremes, g);
    optimality->extremes = sums.extremes;
    optimality->free_count = sums.free_count[0] + sums.free_count[1];
    optimality->violation = violation_of(&sums.extremes);
}

/* By state, the interval of gradients in which a variable is content. */
struct contentment {
    double low[STATE_COUNT], high[STATE_COUNT];
};

static struct contentment contentment_of(const struct optimality *optimality)
{
    struct contentment content;
    for (size_t state = 0; state < STATE_COUNT; state++) {
        double level = optimality->level[group_in((uint8_t)state)];
        content.low[state] = state & CAN_RISE ? level : -INFINITY;
        content.high[state] = state & CAN_FALL ? level : INFINITY;
    }
    return content;
}

static double excess_at(const struct active_set *set, const struct contentment *content, size_t k)
{
    return greater(content->low[set->state[k]] - set->gradient[k],
                   set->gradient[k] - content->high[set->state[k]]);
}

struct excess_pass {
    const struct active_set *set;
    struct contentment content;
    double *squares; /* per chunk */
    atomic_size_t count, bounded, unsettled;
    double least;
    bool *flags;
};

static void sum_excesses(void *context, size_t first, size_t end)
{
    struct excess_pass *pass = context;
    const struct active_set *set = pass->set;
    size_t violators = 0, bounded = 0, unsettled = 0;
    double least = pass->least;
    for (; first < end; first += CHUNK) {
        double sum = 0;
        for (size_t k = first; k < min_size(first + CHUNK, end); k++) {
            double excess = excess_at(set, &pass->content, k);
            violators += excess > 0;
            unsettled += excess >= least;
            bounded += (excess > 0) & ((set->state[k] & IS_FREE) != IS_FREE);
            sum += excess * (excess + fabs(excess)) / 2;
        }
        pass->squares[first / CHUNK] = sum;
    }
    pass->count += violators;
    pass->bounded += bounded;
    pass->unsettled += unsettled;
}

struct optimality measure_optimality_and_sum(const struct active_set *set, double margin,
                                             double riders[RIDERS])
{
    struct optimality optimality;
    find_levels(set, &optimality, riders);
    size_t chunks = divide_up(set->count, CHUNK);
    double *squares = allocate(chunks, sizeof(double));
    struct excess_pass pass = {set, contentment_of(&optimality), .squares = squares,
                               .least = -margin};
    parallel_for(set->count, CHUNK, sum_excesses, &pass);
    double sums[] = {0, (double)pass.count, (double)pass.bounded, (double)pass.unsettled};
    for (size_t c = 0; c < chunks; c++)
        sums[0] += squares[c];
    release(squares);
    comm_allreduce(set->dual->comm, sums, sums, COUNT_OF(sums), ELEMENT_FLOAT64, REDUCE_SUM);
    optimality.bounded_violators = sums[2];
    optimality.unsettled = sums[3];
    optimality.total_excess = sqrt(sums[0]);
    optimality.typical_excess = sqrt(sums[0] / greater(sums[1], 1));
    return optimality;
}

struct optimality measure_optimality(const struct active_set *set, double margin)
{
    return measure_optimality_and_sum(set, margin, (double[RIDERS]){0});
}

static void flag_excesses(void *context, size_t first, size_t end)
{
    struct excess_pass *pass = context;
    const struct active_set set = *pass->set;
    bool *flags = pass->flags;
    size_t count = 0;
    for (size_t k = first; k < end; k++)
        count += flags[k] = excess_at(&set, &pass->content, k) >= pass->least;
    pass->count += count;
}

size_t flag_unsettled(const struct active_set *set, const struct optimality *optimality,
                      bool *flags)
{
    struct excess_pass pass = {set, contentment_of(optimality),
                               .least = -optimality->typical_excess, .flags = flags};
    parallel_for(set->count, CHUNK, flag_excesses, &pass);
    return comm_total(set->dual->comm, pass.count);
}
