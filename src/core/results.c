#include "core/results.h"

#include <stdlib.h>

#include "core/memory.h"

struct result result_create(struct result_key key, size_t rows, size_t row_bytes)
{
    return (struct result){
        .key = key, .rows = rows, .row_bytes = row_bytes, .table = allocate(rows, row_bytes)};
}

int compare_result_keys(const void *left, const void *right)
{
    const struct result_key *a = left, *b = right;
    if (a->activity != b->activity)
        return a->activity < b->activity ? -1 : 1;
    if (a->job != b->job)
        return a->job < b->job ? -1 : 1;
    return (a->kind > b->kind) - (a->kind < b->kind);
}

void results_append(struct results *results, struct result result)
{
    if (results->count == results->capacity) {
        results->capacity = 2 * results->capacity + 1;
        results->items = reallocate(results->items, results->capacity, sizeof result);
    }
    results->items[results->count++] = result;
}

void results_free(struct results *results)
{
    for (size_t r = 0; r < results->count; r++)
        release(results->items[r].table);
    release(results->items);
    *results = (struct results){0};
}

void checkpoint_free(struct checkpoint *checkpoint)
{
    results_free(&checkpoint->results);
    checkpoint->run_id = 0;
}
