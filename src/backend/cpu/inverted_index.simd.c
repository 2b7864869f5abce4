#include "backend/cpu/inverted_index.h"

#include <string.h>

#include "core/memory.h"

static void make_slots(struct inverted_index *index, size_t columns, size_t entries)
{
    size_t slots = 2;
    while (slots < entries + entries / 2 + 1)
        slots *= 2;
    index->hashed = slots < columns;
    index->mask = (index->hashed ? slots : columns) - 1;
    index->lists = allocate(index->mask + 1, sizeof *index->lists);
    for (size_t slot = 0; slot <= index->mask; slot++)
        index->lists[slot] = (struct posting_list){NO_COLUMN, 0, 0};
}

/* Gives each list its place. A listed entry costs about as much as two vectors of a line. */
static void place_lists(struct inverted_index *index)
{
    size_t listed = 0, lines = 0, most_listed = index->stride / LANES / 2 + 1;
    for (struct posting_list *list = index->lists; list <= index->lists + index->mask; list++) {
        bool whole = list->count > most_listed;
        list->start = (uint32_t)(whole ? lines++ : listed);
        listed += whole ? 0 : list->count;
        list->count = whole ? UINT32_MAX : 0;
    }
    index->row = allocate(listed, sizeof *index->row);
    index->value = allocate(listed, sizeof(real));
    index->term = allocate_aligned((1 + lines) * index->stride, sizeof(real));
    index->lines =
        (real *)memset(index->term, 0, (1 + lines) * index->stride * sizeof(real)) + index->stride;
}

struct inverted_index index_make(const struct geometry *geometry, struct rows rows, size_t first,
                                 size_t count, struct encoded_row *scratch)
{
    struct inverted_index index = {first, count, .stride = round_up(count, BLOCK_ALIGNMENT)};
    size_t entries = 0;
    for (size_t i = 0; i < count; i++)
        entries += geometry_row_size(geometry, rows.samples, row_at(rows, first + i));
    make_slots(&index, geometry->columns, entries);
    for (int placed = 0; placed < 2; placed++) {
        for (size_t i = 0; i < count; i++) {
            geometry_encode(geometry, SIDE_TARGET, rows.samples, row_at(rows, first + i), scratch);
            if (placed)
                index.term[i] = (real)scratch->term;
            for (size_t k = 0; k < scratch->count; k++) {
                struct posting_list *list = index_find(&index, scratch->column[k]);
                list->column = scratch->column[k];
                if (placed && list->count == UINT32_MAX) {
                    index.lines[list->start * index.stride + i] = (real)scratch->value[k];
                    continue;
                }
                if (placed) {
                    index.row[list->start + list->count] = (uint16_t)i;
                    index.value[list->start + list->count] = (real)scratch->value[k];
                }
                list->count++;
            }
        }
        if (!placed)
            place_lists(&index);
    }
    return index;
}

void index_free(struct inverted_index *index)
{
    release(index->lists);
    release(index->row);
    release(index->value);
    release(index->term);
}
