#include "core/scaling.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"

enum {
    SLICE_ENTRIES = 1 << 20
};

static const struct interval NOTHING = {INFINITY, -INFINITY};

static void widen(struct interval *range, double value)
{
    *range = (struct interval){lesser(range->low, value), greater(range->high, value)};
}

void scaling_fit_features(struct scaling *scaling, const struct samples *samples)
{
    struct feature_range *features = allocate(samples->columns, sizeof *features);
    size_t *present = allocate_zeroed(samples->columns, sizeof *present);
    for (size_t c = 0; c < samples->columns; c++)
        features[c] = (struct feature_range){samples->feature[c], NOTHING};
    for (size_t e = 0, entries = samples_entries(samples); e < entries; e++) {
        widen(&features[samples->column[e]].range, samples->value[e]);
        present[samples->column[e]]++;
    }
    scaling->features = features;
    scaling->count = 0;
    for (size_t c = 0; c < samples->columns; c++) {
        if (present[c] < samples->count)
            widen(&features[c].range, 0);
        if (features[c].range.low < features[c].range.high)
            features[scaling->count++] = features[c];
    }
    release(present);
}

void scaling_fit_labels(struct scaling *scaling, const struct samples *samples)
{
    scaling->label_range = NOTHING;
    for (size_t row = 0; row < samples->count; row++)
        widen(&scaling->label_range, samples->label[row]);
}

static double scale(double x, struct interval range, struct interval limits)
{
    if (x == range.low)
        return limits.low;
    if (x == range.high)
        return limits.high;
    double width = range.high - range.low, stretched = (limits.high - limits.low) * (x - range.low);
    if (isfinite(width) && isfinite(stretched))
        return limits.low + stretched / width;
    /* Near the largest double, differences overflow, but those of halves do not. */
    double share = (x / 2 - range.low / 2) / (range.high / 2 - range.low / 2);
    return limits.low * (1 - share) + limits.high * share;
}

/* One call of scaling_apply(). */
struct slice {
    const struct scaling *scaling;
    const struct feature_range **filled; /* the features whose 0 does not stay 0 */
    size_t filled_count;
    struct samples *scaled;
    size_t entries;
    struct scaling_tally *tally;
};

static void add_entry(struct slice *slice, const struct feature_range *feature, double x)
{
    double value = scale(x, feature->range, slice->scaling->limits);
    slice->scaled->column[slice->entries] = feature->index;
    slice->scaled->value[slice->entries] = value;
    slice->entries += value != 0;
}

/* The first feature from `next` on whose index is at least this one. In a dense row it is `next`.
 */
static size_t seek_feature(const struct scaling *scaling, size_t next, uint32_t index)
{
    if (next < scaling->count && scaling->features[next].index >= index)
        return next;
    for (size_t end = scaling->count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (scaling->features[middle].index < index)
            next = middle + 1;
        else
            end = middle;
    }
    return next;
}

/* Merges the row's entries with the filled features, so that a row that stays sparse is cheap. */
static void add_row(struct slice *slice, const struct samples *samples, size_t row)
{
    const struct scaling *scaling = slice->scaling;
    size_t fill = 0, next = 0;
    for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++) {
        uint32_t column = samples->column[e];
        uint32_t index = samples->feature ? samples->feature[column] : column;
        for (; fill < slice->filled_count && slice->filled[fill]->index <= index; fill++)
            if (slice->filled[fill]->index < index)
                add_entry(slice, slice->filled[fill], 0);
        next = seek_feature(scaling, next, index);
        if (next < scaling->count && scaling->features[next].index == index)
            add_entry(slice, &scaling->features[next++], samples->value[e]);
        else if (samples->value[e] != 0 && slice->tally->dropped++ == 0)
            slice->tally->first_dropped = index;
    }
    for (; fill < slice->filled_count; fill++)
        add_entry(slice, slice->filled[fill], 0);
}

static void list_filled(struct slice *slice)
{
    const struct scaling *scaling = slice->scaling;
    slice->filled = allocate(scaling->count, sizeof(const struct feature_range *));
    for (size_t f = 0; f < scaling->count; f++)
        if (scale(0, scaling->features[f].range, scaling->limits) != 0)
            slice->filled[slice->filled_count++] = &scaling->features[f];
}

/* Chooses how many rows to take, and makes room for them. */
static void size_slice(const struct slice *slice, const struct samples *samples, size_t first)
{
    size_t rows = 0, room = 0;
    for (size_t row = first; row < samples->count && room < SLICE_ENTRIES; row++, rows++)
        room += samples->start[row + 1] - samples->start[row] + slice->filled_count + 1;
    *slice->scaled = (struct samples){.count = rows,
                                      .start = allocate_zeroed(rows + 1, sizeof(size_t)),
                                      .column = allocate(room, sizeof(uint32_t)),
                                      .value = allocate(room, sizeof(double)),
                                      .label = allocate(rows, sizeof(double))};
}

static bool check_finite(const struct samples *scaled, size_t rows_before, struct error *err)
{
    for (size_t k = 0; k < scaled->count; k++) {
        if (isinf(scaled->label[k]))
            return fail(err, "the label of row %zu scales to infinity", rows_before + k + 1);
        for (size_t e = scaled->start[k]; e < scaled->start[k + 1]; e++)
            if (!isfinite(scaled->value[e]))
                return fail(err, "index %u of row %zu scales to infinity", scaled->column[e],
                            rows_before + k + 1);
    }
    return true;
}

bool scaling_apply(const struct scaling *scaling, const struct samples *samples, size_t first,
                   struct samples *scaled, struct scaling_tally *tally, struct error *err)
{
    struct slice slice = {.scaling = scaling, .scaled = scaled, .tally = tally};
    list_filled(&slice);
    size_slice(&slice, samples, first);
    for (size_t k = 0; k < scaled->count; k++) {
        double label = samples->label[first + k];
        scaled->label[k] = scaling->scales_labels
                               ? scale(label, scaling->label_range, scaling->label_limits)
                               : label;
        add_row(&slice, samples, first + k);
        scaled->start[k + 1] = slice.entries;
    }
    release(slice.filled);
    scaled->columns = samples_span(scaled);
    bool ok = check_finite(scaled, tally->rows, err);
    tally->rows += scaled->count;
    tally->entries_before += samples->start[first + scaled->count] - samples->start[first];
    tally->entries_after += slice.entries;
    return ok;
}

void scaling_free(struct scaling *scaling)
{
    release(scaling->features);
    *scaling = (struct scaling){0};
}
