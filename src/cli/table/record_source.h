/* A table's records, a block at a time. Each rank gets a run of them, in rank order: one that it
 * has read itself if the ranks share the file, and otherwise one that rank 0 has sent it. */
#ifndef WIDEMARGIN_CLI_TABLE_RECORD_SOURCE_H
#define WIDEMARGIN_CLI_TABLE_RECORD_SOURCE_H

#include "cli/table/cell_splitter.h"
#include "io/shared_file.h"

struct record_source {
    struct comm *comm;
    const char *path, *name;
    struct cell_splitter splitter; /* its separator must be set before the first block */
    size_t rows_wanted;            /* SIZE_MAX without a limit */
    size_t part_bytes;             /* that a rank takes at a time */
    size_t file_bytes;             /* 0 if unknown */
    struct text_place next;        /* the offset matters only while the file is shared */
    struct shared_file *shared;
    bool has_tried_sharing, is_sharing;
    char *received;

    /* Rank 0's. The text that it holds comes before the rest; the first `given` bytes are spent. */
    struct text *text;
    char *held;
    size_t held_bytes, given;
    bool ended;
};

struct record_run {
    struct lines records;
    size_t first_line;
    size_t block_bytes; /* over all ranks; 0 at the end of the file */
};

/* Collective. Borrows the path. With `eager`, a block from a pipe is what has arrived. Call
 * record_source_close() even on failure. */
bool record_source_open(struct record_source *source, const char *path, size_t row_limit,
                        bool eager, struct comm *comm, struct error *err);
void record_source_close(struct record_source *source);

/* On rank 0, to find the header: holds more lines and gives all that are held, and then skips some.
 */
bool record_source_look_ahead(struct record_source *source, struct lines *held, struct error *err);
void record_source_skip(struct record_source *source, size_t bytes);

/* Collective. The run lasts until the next call. */
bool record_source_next(struct record_source *source, struct record_run *run, struct error *err);

/* The lines of the file that these records fill. */
size_t count_file_lines(struct lines records);

#endif
