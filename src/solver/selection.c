#include "solver/selection.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"

/* Without its recent free variables a block undoes much of what the last one did. */
static const double KEPT_SHARE = 0.5;
/* A sample holds about this many violators for each one that is taken. */
static const double VIOLATORS_PER_CHOICE = 3;
/* Scores are shaken by this share of the violation. Ties, as at the start, would otherwise all go
 * to one end of the region. */
static const double JITTER = 1e-3;

enum {
    QUANTILES = 512 /* several for each region */
};

struct candidate {
    double score;
    uint32_t position;
};

/* Rearranges the candidates so that the best `keep` come first, the least of them last (Hoare's
 * selection). */
static void keep_best(struct candidate *candidates, size_t count, size_t keep)
{
    ptrdiff_t wanted = (ptrdiff_t)keep - 1;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        double pivot = candidates[wanted].score;
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            while (candidates[i].score > pivot)
                i++;
            while (candidates[j].score < pivot)
                j--;
            if (i <= j) {
                struct candidate swapped = candidates[i];
                candidates[i++] = candidates[j];
                candidates[j--] = swapped;
            }
        }
        low = j < wanted ? i : low;
        high = wanted < i ? j : high;
    }
}

/* A run of positions. */
struct region {
    size_t first, end;
};

/* The best `quota` of a group's variables that can move one way, apart from those that are kept.
 * The list has room for twice that: whenever it fills, the worse half goes and sets the bar. */
static size_t worst_violators(const struct active_set *set, const struct selection_request *request,
                              struct region region, const uint32_t *joined, int group,
                              int direction, size_t quota, struct candidate *list)
{
    double violators = request->violator_share * (double)(region.end - region.first);
    size_t stride = max_size((size_t)(violators / (VIOLATORS_PER_CHOICE * (double)quota)), 1);
    double jitter = JITTER * request->violation;
    double barred[STATE_COUNT];
    for (int state = 0; state < STATE_COUNT; state++)
        barred[state] = (state & direction) && group_in((uint8_t)state) == group ? 0 : -INFINITY;
    double sign = direction == CAN_RISE ? -1 : 1;
    double bar = -INFINITY;
    size_t count = 0;
    for (size_t k = region.first + random_bits(1, request->round) % stride; k < region.end;
         k += stride) {
        double score = sign * set->gradient[k] + barred[set->state[k]];
        if (score <= bar || joined[k])
            continue;
        /* Multiples of the golden ratio, modulo 1, spread evenly over any run of positions. */
        score -= jitter * 0x1p-32 * (uint32_t)(k * 2654435769U);
        list[count] = (struct candidate){score, (uint32_t)k};
        count += score > bar;
        if (count == 2 * quota) {
            keep_best(list, count, quota);
            bar = list[quota - 1].score;
            count = quota;
        }
    }
    if (count > quota)
        keep_best(list, count, quota);
    return min_size(count, quota);
}

/* Drops all but the newest `most` free variables from the working set, and returns how many stay.
 */
static size_t keep_newest(const struct active_set *set, struct region region, size_t most,
                          uint32_t *joined)
{
    struct candidate *list = allocate(region.end - region.first, sizeof *list);
    size_t count = 0;
    for (size_t k = region.first; k < region.end; k++) {
        if (!joined[k])
            continue;
        if ((set->state[k] & IS_FREE) == IS_FREE)
            list[count++] = (struct candidate){joined[k], (uint32_t)k};
        else
            joined[k] = 0;
    }
    if (count > most && most > 0)
        keep_best(list, count, most);
    for (size_t k = most; k < count; k++)
        joined[list[k].position] = 0;
    release(list);
    return min_size(count, most);
}

/* A list for each group and direction. */
struct violator_search {
    const struct active_set *set;
    const struct selection_request *request;
    struct region region;
    const uint32_t *joined;
    size_t quota;
    struct candidate *candidates;
    size_t found[2 * MAX_GROUPS];
};

static void search_lists(void *context, size_t first, size_t end)
{
    struct violator_search *s = context;
    for (size_t list = first; list < end; list++)
        s->found[list] = worst_violators(s->set, s->request, s->region, s->joined, (int)(list / 2),
                                         list % 2 ? CAN_FALL : CAN_RISE, s->quota,
                                         s->candidates + list * 2 * s->quota);
}

static void select_in_region(const struct active_set *set, const struct selection_request *request,
                             struct region region, uint32_t *joined)
{
    if (region.end - region.first <= request->quota) {
        for (size_t k = region.first; k < region.end; k++)
            joined[k] = request->round;
        return;
    }
    size_t kept = keep_newest(set, region, (size_t)(KEPT_SHARE * (double)request->quota), joined);
    size_t lists = 2 * (size_t)set->dual->problem->groups;
    size_t quota = max_size((request->quota - kept) / lists, 1);
    struct candidate *candidates = allocate(lists * 2 * quota, sizeof *candidates);
    struct violator_search search = {set, request, region, joined, quota, candidates, {0}};
    parallel_for(lists, region.end - region.first > VARIABLE_GRAIN ? 1 : lists, search_lists,
                 &search);
    for (size_t list = 0; list < lists; list++)
        for (size_t k = 0; k < search.found[list]; k++)
            joined[candidates[list * 2 * quota + k].position] = request->round;
    release(candidates);
}

static uint32_t leaf_at(const struct active_set *set, size_t position)
{
    return set->dual->matrix->leaf[set->rows.row[set->rows.slot[position]]];
}

/* Collective. Each rank's rows are a fair sample, so the mean of their quantiles is close to the
 * whole set's. */
static uint32_t *find_quantiles(const struct active_set *set)
{
    double sums[QUANTILES + 1] = {0};
    for (size_t q = 0; set->count > 0 && q <= QUANTILES; q++)
        sums[q] = (double)set->count * leaf_at(set, (set->count - 1) * q / QUANTILES);
    comm_allreduce(set->dual->comm, sums, sums, COUNT_OF(sums), ELEMENT_FLOAT64, REDUCE_SUM);
    uint32_t *quantiles = allocate(COUNT_OF(sums), sizeof *quantiles);
    for (size_t q = 0; q <= QUANTILES; q++)
        quantiles[q] = (uint32_t)(sums[q] / (double)set->total);
    return quantiles;
}

/* A border falls at the cleanest split within half a region, whose place changes from round to
 * round. It is the same leaf on every rank. */
static size_t border(const struct active_set *set, const struct selection_request *request,
                     size_t region)
{
    if (region == 0 || region == request->regions)
        return region == 0 ? 0 : set->count;
    double width = (double)QUANTILES / (double)request->regions;
    double from = (double)region - random_uniform(0, request->round) / 2;
    uint32_t leaf = tree_widest_gap(set->dual->matrix->tree, set->quantiles[(size_t)(from * width)],
                                    set->quantiles[(size_t)((from + 0.5) * width)]);
    size_t first = 0;
    for (size_t end = set->count; first < end;) {
        size_t middle = (first + end) / 2;
        if (leaf_at(set, middle) < leaf)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

struct region_search {
    const struct active_set *set;
    const struct selection_request *request;
    const size_t *borders;
    uint32_t *joined;
};

static void search_regions(void *context, size_t first, size_t end)
{
    const struct region_search *s = context;
    for (size_t r = first; r < end; r++)
        select_in_region(s->set, s->request, (struct region){s->borders[r], s->borders[r + 1]},
                         s->joined);
}

struct selection select_working_set(struct active_set *set, const struct selection_request *request,
                                    uint32_t *joined)
{
    if (request->regions > 1 && !set->quantiles)
        set->quantiles = find_quantiles(set);
    size_t *borders = allocate(request->regions + 1, sizeof(size_t));
    for (size_t r = 0; r <= request->regions; r++)
        borders[r] = border(set, request, r);
    parallel_for(request->regions, 1, search_regions,
                 &(struct region_search){set, request, borders, joined});

    size_t most = request->regions * (request->quota + 2 * (size_t)MAX_GROUPS) + 1;
    struct selection selection = {0, allocate(most, sizeof(uint32_t)),
                                  allocate(most, sizeof(uint32_t))};
    size_t count = 0;
    for (size_t r = 0, k = 0; r < request->regions; r++) {
        size_t first = count;
        for (size_t end = borders[r + 1]; k < end; k++) {
            selection.position[count] = (uint32_t)k;
            count += joined[k] != 0;
        }
        while (first < count)
            selection.region[first++] = (uint32_t)r;
    }
    selection.count = count;
    release(borders);
    return selection;
}

void selection_free(struct selection *selection)
{
    release(selection->position);
    release(selection->region);
}
