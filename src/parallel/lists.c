/* The collectives that move lists whose length differs from rank to rank. */
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/collective.h"
#include "parallel/staging.h"

enum {
    /* A rank that allocates in the middle of a collective may fail there, which takes another
     * barrier to tell. So this much is allocated beforehand: enough for a round's lists. */
    READY_BYTES = 3 << 19,
    /* Up to this much in all, padding the lists to one length is quicker than sending their counts.
     */
    PADDED_BYTES = 1 << 18,
};

/* Room for `bytes`, in place of the ready buffer. No rank needs more than `most`. */
static void *room_for(struct comm *comm, void *ready, size_t bytes, size_t most)
{
    if (most <= READY_BYTES)
        return ready;
    release(ready);
    void *room = allocate(bytes, 1);
    collective_resume(comm);
    return room;
}

/* The caller may keep the result, so a short one leaves the ready buffer. */
static void *trim(void *lists, size_t bytes)
{
    if (bytes > PADDED_BYTES)
        return lists;
    void *copy = allocate_copy(lists, bytes, 1);
    release(lists);
    return copy;
}

/* Lays the ranks' lists end to end, and returns their bytes. */
static size_t lay_out(struct extent *extents, const size_t *counts, size_t ranks, size_t size)
{
    size_t bytes = 0;
    for (size_t r = 0; r < ranks; bytes += counts[r++] * size)
        extents[r] = (struct extent){bytes, counts[r] * size};
    return bytes;
}

static void *keep_own_list(const struct comm *comm, const void *send, size_t count, size_t size,
                           size_t *total, size_t *counts)
{
    void *copy = allocate(count, size);
    copy_locally(comm, send, copy, count * size);
    *total = count;
    if (counts)
        counts[0] = count;
    return copy;
}

/* Each list travels after its count, in a part of one size. Returns the bytes of them all. */
static size_t allgather_padded(struct comm *comm, const void *send, size_t count, size_t size,
                               size_t part_bytes, char *all, size_t *counts)
{
    const struct transport *transport = &comm->transport;
    char *own = all + part_bytes * (size_t)transport->rank;
    memset(own, 0, part_bytes);
    memcpy(own, &count, sizeof count);
    if (count > 0)
        memcpy(own + sizeof count, send, count * size);
    collective_check(
        comm, transport->ops->move(transport, MOVE_ALLGATHER, all, all, part_bytes, EVERY_RANK));
    size_t bytes = 0;
    for (size_t r = 0; r < (size_t)transport->size; bytes += counts[r++] * size) {
        memcpy(&counts[r], all + r * part_bytes, sizeof count);
        memmove(all + bytes, all + r * part_bytes + sizeof count, counts[r] * size);
    }
    return bytes;
}

void *comm_gather_list(struct comm *comm, const void *send, size_t count, size_t size,
                       size_t *total, size_t *counts, int root)
{
    const struct transport *transport = &comm->transport;
    size_t ranks = (size_t)transport->size;
    if (ranks == 1)
        return keep_own_list(comm, send, count, size, total, counts);
    bool receives = root == EVERY_RANK || root == transport->rank;
    size_t *all_counts = allocate(ranks, sizeof *all_counts), bytes;
    struct extent *from = allocate_zeroed(2 * ranks, sizeof *from), *to = from + ranks;
    struct staging staging = staging_begin(comm, send, count * size, NULL, 0);
    void *all = allocate(receives ? READY_BYTES : 0, 1);

    size_t part_bytes = collective_begin_with_size(comm, sizeof count + count * size);
    if (root == EVERY_RANK && part_bytes <= PADDED_BYTES / ranks) {
        bytes = allgather_padded(comm, staging.send, count, size, part_bytes, all, all_counts);
    } else {
        collective_check(comm, transport->ops->move(transport, MOVE_ALLGATHER, &count, all_counts,
                                                    sizeof count, EVERY_RANK));
        bytes = lay_out(from, all_counts, ranks, size);
        all = room_for(comm, all, receives ? bytes : 0, bytes);
        to[root == EVERY_RANK ? 0 : root].bytes = count * size;
        if (!receives)
            memset(from, 0, ranks * sizeof *from);
        collective_check(comm,
                         root == EVERY_RANK
                             ? transport->ops->allgather_lists(transport, staging.send, all, from)
                             : transport->ops->exchange(transport, staging.send, to, all, from));
    }
    collective_end(comm, receives ? bytes : count * size);

    *total = receives ? bytes / size : 0;
    if (counts)
        memcpy(counts, all_counts, ranks * sizeof *counts);
    staging_end(comm, &staging);
    release(from);
    release(all_counts);
    if (receives)
        return trim(all, bytes);
    release(all);
    return NULL;
}

void *comm_allgather_list(struct comm *comm, const void *send, size_t count, size_t size,
                          size_t *total, size_t *counts)
{
    return comm_gather_list(comm, send, count, size, total, counts, EVERY_RANK);
}

void *comm_alltoall_list(struct comm *comm, const void *send, const size_t *counts, size_t size,
                         size_t *total, size_t *received_counts)
{
    const struct transport *transport = &comm->transport;
    size_t ranks = (size_t)transport->size;
    if (ranks == 1)
        return keep_own_list(comm, send, counts[0], size, total, received_counts);
    size_t *incoming = allocate(ranks, sizeof *incoming);
    struct extent *from = allocate(2 * ranks, sizeof *from), *to = from + ranks;
    size_t send_bytes = lay_out(to, counts, ranks, size);
    struct staging staging = staging_begin(comm, send, send_bytes, NULL, 0);
    void *mine = allocate(READY_BYTES, 1);
    size_t longest = 0;
    for (size_t r = 0; r < ranks; r++)
        longest = max_size(longest, to[r].bytes);

    longest = collective_begin_with_size(comm, longest);
    collective_check(comm, transport->ops->move(transport, MOVE_ALLTOALL, counts, incoming,
                                                sizeof *counts, EVERY_RANK));
    size_t bytes = lay_out(from, incoming, ranks, size);
    mine = room_for(comm, mine, bytes, min_size(longest, READY_BYTES) * ranks);
    collective_check(comm, transport->ops->exchange(transport, staging.send, to, mine, from));

    collective_end(comm, max_size(bytes, send_bytes));

    *total = bytes / size;
    if (received_counts)
        memcpy(received_counts, incoming, ranks * sizeof *incoming);
    staging_end(comm, &staging);
    release(from);
    release(incoming);
    return trim(mine, bytes);
}

void *comm_scatter_list(struct comm *comm, const void *send, const size_t *counts, size_t size,
                        size_t *count, int root)
{
    size_t *none = allocate_zeroed((size_t)comm_size(comm), sizeof *none);
    void *mine =
        comm_alltoall_list(comm, send, comm_rank(comm) == root ? counts : none, size, count, NULL);
    release(none);
    return mine;
}
