#include "solver/shared_rows.h"

#include "core/memory.h"
#include "core/order.h"
#include "parallel/exchange.h"
#include "parallel/phase.h"

/* For rows that have nowhere to go. It borrows their samples. */
static struct shared_rows keep_rows(struct outgoing_rows rows, int rank)
{
    size_t count = rows.rows.count;
    struct shared_rows shared = {.records = (void *)rows.records};
    uint32_t *key = allocate(count, sizeof *key), largest = 0;
    for (size_t k = 0; k < count; k++) {
        const struct row_tag *tag = (void *)((char *)shared.records + k * rows.record_size);
        key[k] = tag->key;
        largest = tag->key > largest ? tag->key : largest;
        shared.first_own += tag->home < (uint32_t)rank;
    }
    shared.origin = order_by_key(key, count, (size_t)largest + 1);
    shared.index = key;
    for (size_t k = 0; k < count; k++)
        shared.index[k] = (uint32_t)row_at(rows.rows, shared.origin[k]);
    shared.rows = (struct rows){rows.rows.samples, shared.index, count};
    return shared;
}

struct shared_rows send_rows(struct comm *comm, struct outgoing_rows outgoing, const size_t *counts)
{
    if (comm_size(comm) == 1)
        return keep_rows(outgoing, 0);
    struct samples unlabelled = *outgoing.rows.samples;
    unlabelled.label = NULL;
    outgoing.rows.samples = &unlabelled;
    void *records;
    struct samples *received = allocate(1, sizeof *received);
    *received = counts ? exchange_alltoall_records(comm, outgoing, counts, &records)
                       : exchange_gather_records(comm, outgoing, EVERY_RANK, &records);
    release(outgoing.records);
    repeated_begin(comm);
    struct shared_rows shared =
        keep_rows((struct outgoing_rows){all_rows(received), records, outgoing.record_size, false},
                  comm_rank(comm));
    repeated_end(comm);
    shared.received = received;
    return shared;
}

struct shared_rows share_rows(const struct kernel_matrix *matrix, struct comm *comm,
                              const uint32_t *rows, size_t count, enum row_order order)
{
    struct row_tag *tags = allocate(count, sizeof *tags);
    for (size_t k = 0; k < count; k++) {
        tags[k] = tag_by_space(matrix, comm_rank(comm), rows[k]);
        if (order == BY_ID)
            tags[k].key = matrix->samples->id[rows[k]];
    }
    return send_rows(
        comm, (struct outgoing_rows){{matrix->samples, rows, count}, tags, sizeof *tags, false},
        NULL);
}

void shared_rows_free(struct shared_rows *shared)
{
    release(shared->records);
    if (shared->received)
        samples_free(shared->received);
    release(shared->received);
    release(shared->origin);
    release(shared->index);
}
