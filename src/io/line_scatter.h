/* The rows of a text file, read a block at a time and dealt to the ranks. Blank lines and comments
 * are not rows.
 *
 * If the ranks share the file (io/shared_file.h), each reads a part of every block. Otherwise rank
 * 0 reads it all. Either way the rows are then dealt in turns, of so many consecutive rows to each
 * rank. */
#ifndef WIDEMARGIN_IO_LINE_SCATTER_H
#define WIDEMARGIN_IO_LINE_SCATTER_H

#include "io/shared_file.h"

enum {
    ROUND_ROBIN = 0 /* in place of a longest turn: the file's row i goes to rank i mod P */
};

struct line_scatter {
    struct comm *comm;
    const char *name;
    struct text *text; /* on rank 0 */
    struct shared_file *shared;
    bool is_sharing;
    bool is_eager;          /* on rank 0: a block is the lines that have arrived on a pipe */
    struct text_place next; /* where the next block begins */
    size_t file_bytes;      /* 0 if unknown */
    size_t part_bytes;      /* the most that a rank reads of a shared block */
    size_t rows_read, row_limit;
    size_t bytes_to_come; /* a guess at this rank's share of the rest, or 0 */

    /* The last block. One rank alone counts its rows only if there is a limit. */
    size_t rows, turn_rows;
    struct lines part; /* that this rank read */
    size_t part_line, part_first_row, part_rows;
    bool is_dealt; /* or else each rank has kept its part, as a single turn */
    size_t first_owner;
    char *groups, *received;
    size_t groups_room;
};

/* Collective. A row limit of 0 is none. Borrows the path. Call line_scatter_close() even on
 * failure. */
bool line_scatter_open(struct line_scatter *scatter, const char *path, size_t row_limit, bool eager,
                       struct comm *comm, struct error *err);
void line_scatter_close(struct line_scatter *scatter);

/* Collective. Where there are several ranks, asks for blocks that give each about so many bytes. */
void line_scatter_set_part(struct line_scatter *scatter, size_t bytes);

/* Collective. Gives this rank's lines of the next block, which are valid until the next call.
 * *bytes is the whole block's size, 0 at the end. Unless the rows go ROUND_ROBIN, each block starts
 * with rank 0, and has as few turns as may be. */
bool line_scatter_next(struct line_scatter *scatter, size_t longest_turn, struct lines *mine,
                       size_t *bytes, struct error *err);

/* The place in the last block of one of this rank's rows of it. */
size_t line_scatter_row(const struct line_scatter *scatter, size_t own_row);

/* Collective. Given the same row of the last block and the same cause on every rank, puts the file
 * and line before the cause. Returns false, like fail(). */
bool line_scatter_fail(const struct line_scatter *scatter, size_t row_in_block, struct error *err);

#endif
