#include "solver/partition.h"

#include "core/memory.h"
#include "core/order.h"

/* Of a region's members in the first group; a mean over the groups would hide opposite offsets.
 * Over the ranks, each field is a maximum. */
struct region_summary {
    double highest, minus_lowest, count;
};

/* Collective. */
static struct region_summary *summarize_regions(struct comm *comm, const struct member *members,
                                                size_t count, size_t regions)
{
    struct region_summary *summaries = allocate(regions, sizeof *summaries);
    for (size_t r = 0, k = 0; r < regions; r++) {
        struct extremes extremes = no_extremes();
        size_t first = k;
        while (k < count && members[k].region == r)
            include_member(&extremes, &members[k++]);
        summaries[r] =
            (struct region_summary){extremes.highest[0], -extremes.lowest[0], (double)(k - first)};
    }
    comm_allreduce(comm, summaries, summaries, regions * sizeof *summaries / sizeof(double),
                   ELEMENT_FLOAT64, REDUCE_MAX);
    return summaries;
}

uint32_t *blocks_of_regions(struct comm *comm, const struct member *members, size_t count,
                            size_t regions, size_t blocks)
{
    uint32_t *block_of = allocate(regions, sizeof *block_of);
    for (size_t r = 0; r < regions; r++)
        block_of[r] = (uint32_t)r;
    if (regions == blocks)
        return block_of;
    struct region_summary *summaries = summarize_regions(comm, members, count, regions);
    double *levels = allocate(regions + blocks, sizeof *levels), *minus_sizes = levels + regions;
    for (size_t r = 0; r < regions; r++) {
        struct extremes extremes = {{-summaries[r].minus_lowest}, {summaries[r].highest}};
        levels[r] = middle_of(&extremes, 0);
    }
    uint32_t *by_level = order_by_value(levels, regions);
    for (size_t k = 0; k < blocks; k++)
        minus_sizes[k] = -summaries[by_level[k]].count - summaries[by_level[regions - 1 - k]].count;
    uint32_t *by_size = order_by_value(minus_sizes, blocks);
    for (size_t block = 0; block < blocks; block++) {
        size_t k = by_size[block];
        block_of[by_level[k]] = block_of[by_level[regions - 1 - k]] = (uint32_t)block;
    }
    release(by_size);
    release(by_level);
    release(levels);
    release(summaries);
    return block_of;
}
