#include "learn/feature_map.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/quantile.h"
#include "core/threads.h"

enum {
    MOST_INDEXED = 1 << 22, /* 16 MB */
    /* To fill so many places of the table takes about as long as one search. */
    INDICES_PER_ENTRY = 64,
    /* One idle column in so many costs less than copying every row would. */
    COLUMNS_PER_IDLE = 16,
    ENTRY_GRAIN = 1 << 14, /* some tens of microseconds of look-ups */
};

/* Its square overflows as any larger norm's would, but its product with zero is still zero. */
static const double LARGEST_NORM = 1e200;

static bool lie_within(const struct samples *samples, size_t first, size_t last)
{
    for (const size_t *start = samples->start; start < samples->start + samples->count; start++)
        if (start[1] > start[0] &&
            (samples->column[start[0]] < first || samples->column[start[1] - 1] > last))
            return false;
    return true;
}

static bool nearly_fills(size_t features, size_t last)
{
    return last <= features + features / COLUMNS_PER_IDLE;
}

struct feature_map feature_map_make(const struct samples *vectors, bool absolute_norm)
{
    size_t last = max_size(samples_span(vectors), 1) - 1, longest = 0, count;
    for (size_t v = 0; v < vectors->count; v++)
        longest = max_size(longest, vectors->start[v + 1] - vectors->start[v]);
    struct feature_map map = {last, .absolute_norm = absolute_norm};
    bool from_one = lie_within(vectors, 1, last);
    if (from_one && nearly_fills(longest, last))
        return map;
    uint32_t *features = samples_features(vectors, &count);
    if (from_one && nearly_fills(count, last)) {
        release(features);
        return map;
    }
    map.count = count;
    map.features = features;
    map.indexed =
        min_size(min_size(last + 1, MOST_INDEXED), INDICES_PER_ENTRY * samples_entries(vectors));
    map.column_of = allocate_zeroed(map.indexed, sizeof *map.column_of);
    for (size_t k = 0; k < count && features[k] < map.indexed; k++)
        map.column_of[features[k]] = (uint32_t)k + 1;
    return map;
}

void feature_map_free(struct feature_map *map)
{
    release(map->features);
    release(map->column_of);
}

static inline uint32_t column_for(const struct feature_map *map, uint32_t index)
{
    if (!map->features)
        return index <= map->count ? index : 0;
    if (index < map->indexed)
        return map->column_of[index];
    const uint32_t *found =
        bsearch(&index, map->features, map->count, sizeof index, compare_uint32);
    return found ? (uint32_t)(found - map->features) + 1 : 0;
}

struct translation {
    struct feature_map map;
    struct rows rows;
    struct samples out;
};

/* Leaves each row's new length after its start. */
static void measure_rows(void *context, size_t first, size_t end)
{
    const struct translation t = *(struct translation *)context;
    const struct samples *from = t.rows.samples;
    for (size_t k = first; k < end; k++) {
        size_t row = row_at(t.rows, k), known = 0;
        for (size_t e = from->start[row]; e < from->start[row + 1]; e++)
            known += column_for(&t.map, feature_index(from, e)) != 0;
        t.out.start[k + 1] = known + (known < from->start[row + 1] - from->start[row]);
    }
}

static void translate_rows(void *context, size_t first, size_t end)
{
    const struct translation t = *(struct translation *)context;
    const struct samples *from = t.rows.samples;
    for (size_t k = first; k < end; k++) {
        size_t row = row_at(t.rows, k), next = t.out.start[k + 1];
        double others = 0;
        for (size_t e = from->start[row + 1]; e-- > from->start[row];) {
            uint32_t column = column_for(&t.map, feature_index(from, e));
            double value = from->value[e];
            if (column == 0) {
                others += t.map.absolute_norm ? fabs(value) : value * value;
            } else {
                t.out.column[--next] = column;
                t.out.value[next] = value;
            }
        }
        if (next > t.out.start[k]) {
            t.out.column[--next] = 0;
            t.out.value[next] = lesser(t.map.absolute_norm ? others : sqrt(others), LARGEST_NORM);
        }
    }
}

struct mapped_rows feature_map_apply(const struct feature_map *map, struct rows rows)
{
    const struct samples *from = rows.samples;
    struct translation t = {
        *map,
        rows,
        {rows.count, from->start, from->column, from->value, .columns = map->count + 1}};
    if (rows.count == 0 ||
        (!map->features && !from->feature && !rows.index && lie_within(&t.out, 1, map->count)))
        return (struct mapped_rows){t.out, true};
    size_t grain = 1 + ENTRY_GRAIN * from->count / (from->start[from->count] - from->start[0] + 1);
    t.out.start = allocate_zeroed(rows.count + 1, sizeof(size_t));
    parallel_for(rows.count, grain, measure_rows, &t);
    for (size_t k = 0; k < rows.count; k++)
        t.out.start[k + 1] += t.out.start[k];
    t.out.column = allocate(t.out.start[rows.count], sizeof(uint32_t));
    t.out.value = allocate(t.out.start[rows.count], sizeof(double));
    parallel_for(rows.count, grain, translate_rows, &t);
    return (struct mapped_rows){t.out, false};
}

void mapped_rows_free(struct mapped_rows *rows)
{
    if (!rows->borrowed)
        samples_free(&rows->samples);
}
