/* Rows of data, in compressed sparse form with the user's values unrounded. */
#ifndef WIDEMARGIN_CORE_SAMPLES_H
#define WIDEMARGIN_CORE_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_ROWS INT32_MAX /* in a training file, over all ranks */
#define MAX_FEATURE_INDEX INT32_MAX

/* Rows that take a thread some microseconds to pass over. */
enum {
    ROW_GRAIN = 128
};

/* Row i is the entries start[i] <= e < start[i + 1], with strictly ascending column[e].
 *
 * As read, a column is the file's own index and `feature` is NULL. Compaction renumbers the indices
 * in use as 0 .. columns - 1, so that an index of two billion costs no more than a small one. The
 * numerics take compacted samples only. A zeroed struct is a valid empty set. */
struct samples {
    size_t count;
    size_t *start;
    uint32_t *column;
    double *value;
    double *label;  /* per row; NULL where rows have none */
    uint32_t *id;   /* per row, its number in the whole file, from 0; NULL where rows have none */
    size_t columns; /* every column is below this */
    uint32_t *feature; /* per column, ascending: the file's index */
};

/* A borrowed list of rows: the k-th is row index[k] of samples, or row k if index is NULL. */
struct rows {
    const struct samples *samples;
    const uint32_t *index;
    size_t count;
};

static inline size_t row_at(struct rows rows, size_t k)
{
    return rows.index ? rows.index[k] : k;
}

static inline struct rows all_rows(const struct samples *samples)
{
    return (struct rows){samples, NULL, samples->count};
}

static inline size_t row_length(const struct samples *samples, size_t row)
{
    return samples->start[row + 1] - samples->start[row];
}

static inline size_t samples_entries(const struct samples *samples)
{
    return samples->count ? samples->start[samples->count] : 0;
}

/* For a loop over scattered rows that is at the k-th: fetches those that it will reach next. */
__attribute__((always_inline)) static inline void prefetch_row(struct rows rows, size_t k)
{
    enum {
        AHEAD = 8
    };
    if (!rows.index || k + 2 * (size_t)AHEAD >= rows.count)
        return;
    const struct samples *samples = rows.samples;
    size_t start = samples->start[rows.index[k + AHEAD]];
    size_t end = samples->start[rows.index[k + AHEAD] + 1];
    __builtin_prefetch(samples->start + rows.index[k + 2 * (size_t)AHEAD]);
    __builtin_prefetch(samples->column + start);
    __builtin_prefetch(samples->column + end);
    __builtin_prefetch(samples->value + start);
    __builtin_prefetch(samples->value + (start + end) / 2);
    __builtin_prefetch(samples->value + end);
}

/* The file's own index for an entry, whether or not the rows are compacted. */
static inline uint32_t feature_index(const struct samples *samples, size_t entry)
{
    return samples->feature ? samples->feature[samples->column[entry]] : samples->column[entry];
}

/* One more than the largest column in use; 0 if there is none. */
size_t samples_span(const struct samples *samples);

/* Copies the listed rows, with their labels and ids. The copy keeps `columns`, but not `feature`.
 */
struct samples samples_copy(struct rows rows);
/* The same in two steps: an empty set with labels and ids if `like` has them, and rows that fit it.
 */
struct samples samples_with_room(const struct samples *like, size_t rows, size_t entries);
void samples_append(struct samples *to, struct rows rows);

/* The file's indices that these uncompacted rows use, ascending. The caller frees them. */
uint32_t *samples_features(const struct samples *samples, size_t *count);

/* Compacts the rows onto `features`, which ascend and include all that they use. Keeps a copy. */
void samples_compact(struct samples *samples, const uint32_t *features, size_t count);

void samples_free(struct samples *samples); /* leaves it zeroed */

#endif
