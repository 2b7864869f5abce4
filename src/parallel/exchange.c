#include "parallel/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

/* Writes the union of two ascending lists, and returns its length. */
static size_t merge(const uint32_t *a, size_t a_count, const uint32_t *b, size_t b_count,
                    uint32_t *out)
{
    size_t i = 0, j = 0, count = 0;
    while (i < a_count || j < b_count) {
        uint32_t next = j == b_count || (i < a_count && a[i] <= b[j]) ? a[i] : b[j];
        i += i < a_count && a[i] == next;
        j += j < b_count && b[j] == next;
        out[count++] = next;
    }
    return count;
}

/* Replaces `lists` ascending lists, laid end to end, by their union, merging them in a tree. */
static size_t merge_all(uint32_t *ids, const size_t *counts, size_t lists, uint32_t *scratch)
{
    if (lists == 1)
        return counts[0];
    size_t half = lists / 2;
    uint32_t *second = ids;
    for (size_t k = 0; k < half; k++)
        second += counts[k];
    size_t first_count = merge_all(ids, counts, half, scratch);
    size_t second_count = merge_all(second, counts + half, lists - half, scratch);
    size_t count = merge(ids, first_count, second, second_count, scratch);
    memcpy(ids, scratch, count * sizeof *ids);
    return count;
}

/* Compares the lengths and two independent 64-bit hashes. The maximum of x and of its complement
 * gives both the greatest and the least x in one reduction. */
static bool all_hold_the_same(struct comm *comm, const uint32_t *ids, size_t count)
{
    enum {
        MARKS = 3
    };
    uint64_t marks[2][MARKS] = {{count}}, extremes[2][MARKS];
    for (size_t k = 0; k < count; k++)
        for (size_t seed = 1; seed < MARKS; seed++)
            marks[0][seed] += random_bits(seed, ids[k]);
    for (size_t m = 0; m < MARKS; m++)
        marks[1][m] = ~marks[0][m];
    comm_allreduce(comm, marks, extremes, sizeof marks / sizeof(int64_t), ELEMENT_INT64,
                   REDUCE_MAX);
    for (size_t m = 0; m < MARKS; m++)
        if (extremes[0][m] != ~extremes[1][m])
            return false;
    return true;
}

uint32_t *exchange_union(struct comm *comm, const uint32_t *ids, size_t count, size_t *total)
{
    if (comm_size(comm) == 1 || all_hold_the_same(comm, ids, count)) {
        *total = count;
        return allocate_copy(ids, count, sizeof *ids);
    }
    size_t ranks = (size_t)comm_size(comm), gathered;
    size_t *counts = allocate(ranks, sizeof *counts);
    uint32_t *all = comm_allgather_list(comm, ids, count, sizeof *ids, &gathered, counts);
    uint32_t *scratch = allocate(gathered, sizeof *scratch);
    *total = merge_all(all, counts, ranks, scratch);
    release(scratch);
    release(counts);
    return reallocate(all, *total, sizeof *all);
}

/* Takes over the packets. */
static struct samples unpack(char *packets, size_t bytes, size_t record_size, void **records)
{
    struct samples all = unpack_rows(packets, bytes, record_size, records);
    release(packets);
    return all;
}

struct samples exchange_gather_records(struct comm *comm, struct outgoing_rows mine, int root,
                                       void **records)
{
    size_t bytes = packet_bytes(mine);
    char *packet = allocate(bytes, 1);
    pack_rows(mine, packet);
    char *packets = comm_gather_list(comm, packet, bytes, 1, &bytes, NULL, root);
    release(packet);
    return packets ? unpack(packets, bytes, mine.record_size, records) : (struct samples){0};
}

struct samples exchange_gather_rows(struct comm *comm, struct rows mine, int root)
{
    if (comm_size(comm) == 1)
        return samples_copy(mine);
    return exchange_gather_records(comm, (struct outgoing_rows){.rows = mine}, root, NULL);
}

struct samples exchange_allgather_rows(struct comm *comm, struct rows mine)
{
    return exchange_gather_rows(comm, mine, EVERY_RANK);
}

static struct outgoing_rows part_of(struct outgoing_rows all, size_t first, size_t count)
{
    all.rows = (struct rows){all.rows.samples, all.rows.index + first, count};
    if (all.records)
        all.records = (const char *)all.records + first * all.record_size;
    return all;
}

struct samples exchange_alltoall_records(struct comm *comm, struct outgoing_rows mine,
                                         const size_t *counts, void **records)
{
    size_t ranks = (size_t)comm_size(comm), bytes = 0;
    size_t *sizes = allocate_zeroed(ranks, sizeof *sizes);
    /* Its own packet tells a rank the rows' form, even if it gets no rows. */
    for (size_t r = 0, first = 0; r < ranks; first += counts[r++])
        if (counts[r] > 0 || r == (size_t)comm_rank(comm))
            bytes += sizes[r] = packet_bytes(part_of(mine, first, counts[r]));
    char *packets = allocate(bytes, 1), *next = packets;
    for (size_t r = 0, first = 0; r < ranks; next += sizes[r], first += counts[r++])
        if (sizes[r] > 0)
            pack_rows(part_of(mine, first, counts[r]), next);
    char *received = comm_alltoall_list(comm, packets, sizes, 1, &bytes, NULL);
    release(sizes);
    release(packets);
    return unpack(received, bytes, mine.record_size, records);
}

uint32_t exchange_compact(struct comm *comm, struct samples *samples)
{
    size_t count, total;
    uint32_t *mine = samples_features(samples, &count);
    uint32_t *all = exchange_union(comm, mine, count, &total);
    samples_compact(samples, all, total);
    release(mine);
    release(all);
    return total ? samples->feature[total - 1] : 0;
}

void exchange_deal_rows(struct comm *comm, struct samples *samples, double **numbers, size_t first)
{
    size_t ranks = (size_t)comm_size(comm), count = samples->count;
    if (ranks > 1) {
        size_t *counts = allocate_zeroed(ranks, sizeof *counts);
        uint32_t *order = allocate(count, sizeof *order);
        double *ordered = *numbers ? allocate(count, sizeof *ordered) : NULL;
        for (size_t r = 0, k = 0; r < ranks; r++)
            for (size_t row = (r + ranks - first % ranks) % ranks; row < count;
                 row += ranks, counts[r]++)
                order[k++] = (uint32_t)row;
        for (size_t k = 0; ordered && k < count; k++)
            ordered[k] = (*numbers)[order[k]];
        release(*numbers);
        *numbers = NULL;
        struct outgoing_rows mine = {
            {samples, order, count}, ordered, ordered ? sizeof *ordered : 0, false};
        void *received = NULL;
        struct samples dealt = exchange_alltoall_records(comm, mine, counts, &received);
        samples_free(samples);
        *samples = dealt;
        *numbers = received;
        release(ordered);
        release(order);
        release(counts);
    }
    samples->id = reallocate(samples->id, samples->count, sizeof *samples->id);
    for (size_t row = 0; row < samples->count; row++)
        samples->id[row] = (uint32_t)comm_to_global(comm, row);
}
