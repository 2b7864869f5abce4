#include "learn/journal.h"

#include <stdlib.h>
#include <string.h>

#include "core/call.h"
#include "core/memory.h"
#include "core/order.h"

static bool same_job(struct result_key a, struct result_key b)
{
    return a.activity == b.activity && a.job == b.job;
}

static void drop_iterate(struct results *iterates, struct result_key key)
{
    for (size_t r = 0; r < iterates->count; r++)
        if (same_job(iterates->items[r].key, key)) {
            release(iterates->items[r].table);
            iterates->items[r] = iterates->items[--iterates->count];
            return;
        }
}

void journal_post(struct journal *journal, const struct result *results, size_t count)
{
    lock_take(&journal->lock);
    for (size_t r = 0; r < count; r++) {
        bool is_iterate = results[r].key.kind == RESULT_ITERATE;
        drop_iterate(&journal->iterates, results[r].key);
        results_append(is_iterate ? &journal->iterates : &journal->posted, results[r]);
    }
    lock_give(&journal->lock);
}

static size_t table_bytes(const struct result *result)
{
    return result->rows * result->row_bytes;
}

/* Each struct, followed by its table. */
static char *pack(const struct results *results, size_t *size)
{
    *size = 0;
    for (size_t r = 0; r < results->count; r++)
        *size += sizeof(struct result) + table_bytes(&results->items[r]);
    char *bytes = allocate(*size, 1), *next = bytes;
    for (size_t r = 0; r < results->count; r++) {
        const struct result *result = &results->items[r];
        next = mempcpy(next, result, sizeof *result);
        next = mempcpy(next, result->table, table_bytes(result));
    }
    return bytes;
}

static void unpack(const char *bytes, size_t size, struct results *results)
{
    for (size_t offset = 0; offset < size;) {
        struct result result;
        memcpy(&result, bytes + offset, sizeof result);
        result.table = allocate_copy(bytes + offset + sizeof result, table_bytes(&result), 1);
        results_append(results, result);
        offset += sizeof result + table_bytes(&result);
    }
}

/* Collective. Appends every rank's results to `arrived`, on all ranks or on rank 0 alone. */
static void send(struct comm *comm, const struct results *mine, bool to_all,
                 struct results *arrived)
{
    size_t size, total;
    char *bytes = pack(mine, &size);
    char *all = to_all ? comm_allgather_list(comm, bytes, size, 1, &total, NULL)
                       : comm_gather_list(comm, bytes, size, 1, &total, NULL, 0);
    release(bytes);
    unpack(all, total, arrived);
    release(all);
}

static void *sorted_by_id(const struct result *result)
{
    uint32_t *id = allocate(result->rows, sizeof *id), largest = 0;
    for (size_t k = 0; k < result->rows; k++) {
        id[k] = (uint32_t)result_row(result, k)->id;
        largest = id[k] > largest ? id[k] : largest;
    }
    uint32_t *order = order_by_key(id, result->rows, (size_t)largest + 1);
    char *table = allocate(table_bytes(result), 1);
    for (size_t k = 0; k < result->rows; k++)
        memcpy(table + k * result->row_bytes, result_row(result, order[k]), result->row_bytes);
    release(order);
    release(id);
    return table;
}

/* Makes one result of the ranks' parts, and takes over their table. */
static struct result join(struct result *parts, size_t count)
{
    if (count == 1)
        return parts[0];
    struct result whole = parts[0];
    for (size_t p = 1; p < count; p++)
        whole.rows += parts[p].rows;
    whole.table = allocate(table_bytes(&whole), 1);
    void *next = whole.table;
    for (size_t p = 0; p < count; p++) {
        next = mempcpy(next, parts[p].table, table_bytes(&parts[p]));
        release(parts[p].table);
    }
    void *unsorted = whole.table;
    whole.table = sorted_by_id(&whole);
    release(unsorted);
    return whole;
}

/* Appends to a list in key order, unless the result is an iterate of a job that has ended. */
static void keep_if_current(struct results *list, struct result result)
{
    const struct result *before = list->count > 0 ? &list->items[list->count - 1] : NULL;
    if (result.key.kind == RESULT_ITERATE && before && before->key.kind != RESULT_IDENTITY &&
        same_job(before->key, result.key))
        release(result.table);
    else
        results_append(list, result);
}

/* Merges the arrivals into the shared list, where they replace results with the same key. */
static void absorb(struct results *shared, struct results arrived)
{
    if (arrived.count == 0) {
        release(arrived.items);
        return;
    }
    qsort(arrived.items, arrived.count, sizeof *arrived.items, compare_result_keys);
    struct results merged = {0};
    size_t old = 0;
    for (size_t first = 0, end = 0; first < arrived.count; first = end) {
        struct result *parts = &arrived.items[first];
        while (end < arrived.count && compare_result_keys(&arrived.items[end], parts) == 0)
            end++;
        while (old < shared->count && compare_result_keys(&shared->items[old], parts) < 0)
            keep_if_current(&merged, shared->items[old++]);
        if (old < shared->count && compare_result_keys(&shared->items[old], parts) == 0)
            release(shared->items[old++].table);
        keep_if_current(&merged, join(parts, end - first));
    }
    while (old < shared->count)
        keep_if_current(&merged, shared->items[old++]);
    release(arrived.items);
    release(shared->items);
    *shared = merged;
}

void journal_share(struct journal *journal, struct comm *comm)
{
    lock_take(&journal->lock);
    struct results posted = journal->posted, iterates = journal->iterates, arrived = {0};
    journal->posted = journal->iterates = (struct results){0};
    lock_give(&journal->lock);
    if (comm_size(comm) == 1) {
        absorb(&journal->shared, posted);
        absorb(&journal->shared, iterates);
        return;
    }
    send(comm, &posted, true, &arrived);
    results_free(&posted);
    send(comm, &iterates, false, &arrived);
    results_free(&iterates);
    absorb(&journal->shared, arrived);
}

void journal_restore(struct journal *journal, struct comm *comm, const struct results *results)
{
    send(comm, results, true, &journal->shared);
}

const struct result *journal_find(const struct journal *journal, struct result_key key)
{
    const struct results *shared = &journal->shared;
    if (shared->count == 0)
        return NULL;
    return bsearch(&key, shared->items, shared->count, sizeof *shared->items, compare_result_keys);
}

void journal_prune(struct journal *journal, uint64_t span)
{
    struct results kept = {0};
    for (size_t r = 0; r < journal->shared.count; r++) {
        struct result result = journal->shared.items[r];
        struct result_key card = {result.key.activity, result.key.job / span * span,
                                  RESULT_SCORECARD};
        bool from_job = result.key.kind != RESULT_SCORECARD && result.key.kind != RESULT_IDENTITY;
        if (from_job && journal_find(journal, card))
            release(result.table);
        else
            results_append(&kept, result);
    }
    release(journal->shared.items);
    journal->shared = kept;
}

void journal_free(struct journal *journal)
{
    results_free(&journal->shared);
    results_free(&journal->posted);
    results_free(&journal->iterates);
}
