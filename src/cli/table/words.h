/* The cells of a table that are not numbers. Each different text of a column is kept once, and a
 * cell holds its number inside a NaN. */
#ifndef WIDEMARGIN_CLI_TABLE_WORDS_H
#define WIDEMARGIN_CLI_TABLE_WORDS_H

#include "cli/table/cell_splitter.h"
#include "parallel/comm.h"

struct word {
    size_t column;
    size_t cells;      /* that hold it */
    size_t first_line; /* SIZE_MAX for a number in a column of text */
    size_t start, length;
};

/* A zeroed struct is empty. */
struct words {
    size_t count, room;
    struct word *items;
    uint32_t *buckets; /* twice `room` of them: an item's number plus 1, or 0 */
    char *texts;
    size_t text_bytes, text_room;
};

/* Counts so many more cells with this text, and returns its number. */
size_t words_add(struct words *words, size_t column, struct cell_text text, size_t cells,
                 size_t line);
void words_free(struct words *words); /* leaves it zeroed */

static inline struct cell_text word_text(const struct words *words, size_t number)
{
    return (struct cell_text){words->texts + words->items[number].start,
                              words->items[number].length};
}

/* Collective. All the ranks' words. Word w of rank r becomes number (*numbers)[w * ranks + r], for
 * each place below *places. The caller releases those. */
struct words words_gather(const struct words *own, struct comm *comm, size_t **numbers,
                          size_t *places);

#define WORD_CELL_BITS UINT64_C(0x7ff8000000000000)

static inline double cell_of_word(size_t number)
{
    double cell;
    memcpy(&cell, &(uint64_t){WORD_CELL_BITS | number}, sizeof cell);
    return cell;
}

/* Replaces each cell that holds the number n by values[n / step]. */
void replace_words(double *cells, size_t count, const double *values, size_t step);

#endif
