/* Wide, sparse targets by column, in the precision of the including file, so that an entry costs
 * only the columns that its two rows share. */
#ifndef WIDEMARGIN_BACKEND_CPU_INVERTED_INDEX_H
#define WIDEMARGIN_BACKEND_CPU_INVERTED_INDEX_H

#include "backend/backend.h"
#include "core/simd.h"

enum {
    /* An index holds at most this many rows, whose sums then stay in the first-level cache. */
    INDEX_ROWS = 1024,
    /* It also holds about this many entries at most, which bounds its memory on long rows. */
    INDEX_ENTRIES = 1 << 18,
};

static const uint32_t NO_COLUMN = UINT32_MAX;

/* One column's entries: a list of rows and values or, if many rows have it, a value for every row.
 */
struct posting_list {
    uint32_t column;
    uint32_t count; /* UINT32_MAX for a whole line */
    uint32_t start;
};

struct inverted_index {
    size_t first, count, stride; /* its rows among the targets, and their count in whole vectors */
    real *term;
    size_t mask;
    bool hashed; /* or else a column is its own slot */
    struct posting_list *lists;
    uint16_t *row;
    real *value, *lines;
};

#define index_make SIMD_NAME(index_make)
#define index_free SIMD_NAME(index_free)

struct inverted_index index_make(const struct geometry *geometry, struct rows rows, size_t first,
                                 size_t count, struct encoded_row *scratch);
void index_free(struct inverted_index *index);

/* The column's slot, or the empty one where it would go. */
SIMD_INLINE struct posting_list *index_find(const struct inverted_index *index, uint32_t column)
{
    if (!index->hashed)
        return &index->lists[column];
    size_t slot = (column * UINT64_C(0x9e3779b97f4a7c15) >> 32) & index->mask;
    while (index->lists[slot].column != column && index->lists[slot].column != NO_COLUMN)
        slot = (slot + 1) & index->mask;
    return &index->lists[slot];
}

#endif
