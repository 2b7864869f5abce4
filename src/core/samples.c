#include "core/samples.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"

enum {
    ENTRY_GRAIN = 1 << 16, /* some tens of microseconds of copying */
    SMALL_TABLE = 1 << 16,
    DIGIT_BITS = 16,
    DIGITS = 1 << DIGIT_BITS,
};

struct row_copy {
    struct rows from;
    struct samples *to;
};

static void copy_entries(void *context, size_t first, size_t end)
{
    const struct row_copy *copy = context;
    const struct samples *from = copy->from.samples, *to = copy->to;
    for (size_t k = first; k < end; k++) {
        size_t start = from->start[row_at(copy->from, k)], length = to->start[k + 1] - to->start[k];
        memcpy(to->column + to->start[k], from->column + start, length * sizeof *to->column);
        memcpy(to->value + to->start[k], from->value + start, length * sizeof *to->value);
    }
}

struct samples samples_with_room(const struct samples *like, size_t rows, size_t entries)
{
    struct samples to = {.columns = like->columns};
    to.start = allocate(rows + 1, sizeof *to.start);
    to.label = like->label ? allocate(rows, sizeof *to.label) : NULL;
    to.id = like->id ? allocate(rows, sizeof *to.id) : NULL;
    to.column = allocate(entries, sizeof *to.column);
    to.value = allocate(entries, sizeof *to.value);
    to.start[0] = 0;
    return to;
}

void samples_append(struct samples *to, struct rows rows)
{
    const struct samples *from = rows.samples;
    struct samples added = *to;
    added.start += to->count;
    for (size_t k = 0; k < rows.count; k++, to->count++) {
        size_t row = row_at(rows, k);
        added.start[k + 1] = added.start[k] + row_length(from, row);
        if (to->label)
            to->label[to->count] = from->label[row];
        if (to->id)
            to->id[to->count] = from->id[row];
    }
    size_t entries = added.start[rows.count] - added.start[0];
    if (entries > 0)
        parallel_for(rows.count, divide_up(ENTRY_GRAIN * rows.count, entries), copy_entries,
                     &(struct row_copy){rows, &added});
}

struct samples samples_copy(struct rows rows)
{
    size_t entries = 0;
    for (size_t k = 0; k < rows.count; k++)
        entries += row_length(rows.samples, row_at(rows, k));
    struct samples to = samples_with_room(rows.samples, rows.count, entries);
    samples_append(&to, rows);
    return to;
}

size_t samples_span(const struct samples *samples)
{
    size_t span = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (samples->start[i + 1] > samples->start[i] &&
            samples->column[samples->start[i + 1] - 1] >= span)
            span = (size_t)samples->column[samples->start[i + 1] - 1] + 1;
    return span;
}

/* Whether a table with a slot for every index costs no more than the rows themselves. */
static bool table_is_cheap(size_t span, size_t entries)
{
    return span <= SMALL_TABLE || span <= entries;
}

static size_t list_by_table(const uint32_t *column, size_t entries, size_t span, uint32_t *features)
{
    bool *used = allocate_zeroed(span, sizeof *used);
    for (size_t e = 0; e < entries; e++)
        used[column[e]] = true;
    size_t count = 0;
    for (size_t index = 0; index < span; index++)
        if (used[index])
            features[count++] = (uint32_t)index;
    release(used);
    return count;
}

/* One pass of a radix sort. */
static void sort_by_digit(const uint32_t *from, uint32_t *to, size_t count, int shift)
{
    size_t *next = allocate_zeroed(DIGITS + 1, sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[(from[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 0; digit < DIGITS; digit++)
        next[digit + 1] += next[digit];
    for (size_t i = 0; i < count; i++)
        to[next[(from[i] >> shift) % DIGITS]++] = from[i];
    release(next);
}

static size_t list_by_sorting(const uint32_t *column, size_t entries, uint32_t *features)
{
    uint32_t *half_sorted = allocate(entries, sizeof *half_sorted);
    sort_by_digit(column, half_sorted, entries, 0);
    sort_by_digit(half_sorted, features, entries, DIGIT_BITS);
    release(half_sorted);
    size_t count = 0;
    for (size_t e = 0; e < entries; e++)
        if (count == 0 || features[e] != features[count - 1])
            features[count++] = features[e];
    return count;
}

uint32_t *samples_features(const struct samples *samples, size_t *count)
{
    size_t entries = samples_entries(samples), span = samples_span(samples);
    bool by_table = table_is_cheap(span, entries);
    uint32_t *features = allocate(by_table ? span : entries, sizeof *features);
    *count = by_table ? list_by_table(samples->column, entries, span, features)
                      : list_by_sorting(samples->column, entries, features);
    return reallocate(features, *count, sizeof *features);
}

/* The position of an index that is known to be there. */
static uint32_t find_feature(const uint32_t *features, size_t count, uint32_t index)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += features[low + count / 2] <= index ? count / 2 : 0;
    return (uint32_t)low;
}

struct renumbering {
    uint32_t *column;
    const uint32_t *table, *features;
    size_t count;
};

static void renumber(void *context, size_t first, size_t end)
{
    const struct renumbering r = *(struct renumbering *)context;
    for (size_t e = first; e < end; e++)
        r.column[e] =
            r.table ? r.table[r.column[e]] : find_feature(r.features, r.count, r.column[e]);
}

void samples_compact(struct samples *samples, const uint32_t *features, size_t count)
{
    size_t entries = samples_entries(samples), span = count ? (size_t)features[count - 1] + 1 : 0;
    uint32_t *column = samples->column, *table = NULL;
    if (table_is_cheap(span, entries)) {
        table = allocate(span, sizeof *table);
        for (size_t c = 0; c < count; c++)
            table[features[c]] = (uint32_t)c;
    }
    parallel_for(entries, ENTRY_GRAIN, renumber,
                 &(struct renumbering){column, table, features, count});
    release(table);
    uint32_t *copy = allocate_copy(features, count, sizeof *features);
    release(samples->feature);
    samples->feature = copy;
    samples->columns = count;
}

void samples_free(struct samples *samples)
{
    release(samples->start);
    release(samples->column);
    release(samples->value);
    release(samples->label);
    release(samples->id);
    release(samples->feature);
    *samples = (struct samples){0};
}
