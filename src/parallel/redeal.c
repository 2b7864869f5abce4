#include "parallel/redeal.h"

#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/order.h"
#include "parallel/exchange.h"

/* Numbers that a rank sends, or gets, in a turn: enough for each message to outweigh its latency.
 */
enum {
    TURN_ENTRIES = 1 << 16,
    MESSAGE_ENTRIES = 1 << 12,
};

struct load {
    size_t rows, entries;
};

/* Collective. What this rank will get. */
static struct load find_load(struct comm *comm, struct rows rows, const uint32_t *destination)
{
    size_t ranks = (size_t)comm_size(comm);
    struct load *sent = allocate_zeroed(2 * ranks, sizeof *sent), *received = sent + ranks,
                all = {0};
    for (size_t k = 0; k < rows.count; k++) {
        sent[destination[k]].rows++;
        sent[destination[k]].entries += row_length(rows.samples, row_at(rows, k));
    }
    comm_alltoall(comm, sent, received, sizeof *sent, ELEMENT_BYTE);
    for (size_t r = 0; r < ranks; r++) {
        all.rows += received[r].rows;
        all.entries += received[r].entries;
    }
    release(sent);
    return all;
}

/* Collective. Sends the listed rows from `first` to `end`, and appends those that arrive. */
static void take_turn(struct comm *comm, struct outgoing_rows mine, const uint32_t *destination,
                      size_t first, size_t end, struct samples *dealt, char *records)
{
    size_t count = end - first, size = mine.record_size, ranks = (size_t)comm_size(comm);
    size_t *counts = allocate_zeroed(ranks, sizeof *counts);
    uint32_t *rows = order_by_key(destination + first, count, ranks);
    char *sent = allocate(count, size);
    for (size_t k = 0; k < count; k++) {
        size_t listed = first + rows[k];
        counts[destination[listed]]++;
        memcpy(sent + k * size, (const char *)mine.records + listed * size, size);
        rows[k] = (uint32_t)row_at(mine.rows, listed);
    }
    void *received;
    struct samples arrived = exchange_alltoall_records(
        comm, (struct outgoing_rows){{mine.rows.samples, rows, count}, sent, size, false}, counts,
        &received);
    uint32_t *order = order_by_key(arrived.id, arrived.count, MAX_ROWS);
    for (size_t k = 0; k < arrived.count; k++)
        memcpy(records + (dealt->count + k) * size, (char *)received + order[k] * size, size);
    samples_append(dealt, (struct rows){&arrived, order, arrived.count});
    release(order);
    release(received);
    samples_free(&arrived);
    release(sent);
    release(rows);
    release(counts);
}

/* Each turn takes the next range of ids. */
struct samples redeal_rows(struct comm *comm, struct outgoing_rows mine,
                           const uint32_t *destination, void **records)
{
    const uint32_t *id = mine.rows.samples->id;
    struct load load = find_load(comm, mine.rows, destination);
    double most[] = {(double)(load.rows + load.entries),
                     mine.rows.count ? id[row_at(mine.rows, mine.rows.count - 1)] : 0};
    comm_allreduce(comm, most, most, COUNT_OF(most), ELEMENT_FLOAT64, REDUCE_MAX);
    size_t turns =
        1 + (size_t)most[0] / max_size(TURN_ENTRIES, MESSAGE_ENTRIES * (size_t)comm_size(comm));
    size_t ids_each = 1 + (size_t)most[1] / turns;

    struct samples dealt = samples_with_room(mine.rows.samples, load.rows, load.entries);
    /* A page fault holds up all the ranks, so they take theirs at once and not in different turns.
     */
    touch_pages(dealt.column, load.entries * sizeof *dealt.column);
    touch_pages(dealt.value, load.entries * sizeof *dealt.value);
    *records = allocate(load.rows, mine.record_size);
    for (size_t turn = 1, first = 0, end = 0; turn <= turns; turn++, first = end) {
        while (end < mine.rows.count && id[row_at(mine.rows, end)] < turn * ids_each)
            end++;
        take_turn(comm, mine, destination, first, end, &dealt, *records);
    }
    return dealt;
}
