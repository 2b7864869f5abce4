/* Data files: lines of `label index:value ...`, as docs/formats.md defines them.
 *
 * The lines are dealt out (io/line_scatter.h), and each rank parses its own on all its threads.
 * On failure every rank holds the same message, about the earliest bad line. */
#ifndef WIDEMARGIN_IO_DATA_FILE_H
#define WIDEMARGIN_IO_DATA_FILE_H

#include "core/samples.h"
#include "parallel/comm.h"

enum label_kind {
    LABELS_CLASSES, /* whole numbers that fit an int */
    LABELS_REALS,
    LABELS_OF_TEST, /* numbers, or NaN for placeholders; and a stream may have no rows */
};

struct data_options {
    enum label_kind labels;
    size_t row_limit; /* read only the first rows; 0 reads all */
    /* Rows are `label 0:serial 1:K 2:K ...` with no gaps. In a training file every row must reach
     * the largest serial. A stream's serials are ignored, and its rows must reach kernel_width. */
    bool precomputed;
    size_t kernel_width;
    size_t longest_turn; /* for a stream: see struct data_batch; 0 is no limit */
    bool eager;          /* for a stream: a batch from a pipe is the rows that have arrived */
};

/* This rank's part of a training file: row i is on rank i mod P. */
struct data_set {
    /* With labels and ids, and compacted over all ranks' features. For a precomputed kernel the
     * columns stay the file's indices, `feature` is NULL, and `columns` is largest_index + 1. */
    struct samples samples;
    size_t total_rows;      /* at least 1 */
    uint32_t largest_index; /* over all ranks; 0 if no row has a feature */
};

/* Collective. Release the result with samples_free(); on failure it is left zeroed. */
bool data_file_load(struct data_set *data, const char *path, const struct data_options *options,
                    struct comm *comm, struct error *err);

/* Collective. Reads one weight, zero or more, for each row of the data, and returns those of this
 * rank's rows, which the caller frees, or NULL on failure. The file must have `total_rows` weights;
 * if the data was cut by a row limit, it may have more. */
double *data_file_load_weights(const char *path, size_t total_rows, bool row_limited,
                               struct comm *comm, struct error *err);

/* A file read a few megabytes at a time. */
struct data_stream;

/* Consecutive rows of the file, in turns. In each, every rank in order has `turn_rows` of them, or
 * what it has left. */
struct data_batch {
    /* This rank's rows, perhaps none: uncompacted, with labels and without ids. The stream owns
     * them until its next call, and the caller may change their columns and values. */
    struct samples samples;
    size_t total_rows; /* over all ranks; 0 at the end of the file */
    size_t turns, turn_rows;
};

/* Collective. Returns NULL on failure. */
struct data_stream *data_stream_open(const char *path, const struct data_options *options,
                                     struct comm *comm, struct error *err);
/* Collective. */
bool data_stream_next(struct data_stream *stream, struct data_batch *batch, struct error *err);
void data_stream_close(struct data_stream *stream); /* accepts NULL */

/* The number in the file, from 0, of one of this rank's rows of the last batch. */
size_t data_stream_row(const struct data_stream *stream, size_t own_row);

#endif
