/* Text that all ranks and threads format, a piece at a time, and that is written in order. */
#ifndef WIDEMARGIN_IO_ORDERED_TEXT_H
#define WIDEMARGIN_IO_ORDERED_TEXT_H

#include <stdio.h>

#include "io/memory_stream.h"
#include "parallel/comm.h"

/* Writes a piece at `out`, and returns its end. `scratch` starts zeroed, and stays with the thread.
 */
typedef char *piece_formatter(const void *context, size_t piece, void *scratch, char *out);

struct ordered_text {
    piece_formatter *format;
    const void *context;
    size_t pieces;
    size_t piece_room, scratch_bytes;
};

/* Collective, with the same text on every rank and rank 0's stream. A NULL handle is this rank
 * alone. */
void ordered_text_write(const struct ordered_text *text, FILE *stream, struct comm *comm);

/* Joins what the ranks write to `stream`, in rank order, in rank 0's destination. */
struct text_relay {
    FILE *stream;
    struct memory_stream *memory; /* except on rank 0 */
};

struct text_relay relay_begin(FILE *destination, const struct comm *comm);
void relay_end(struct text_relay relay, struct comm *comm); /* Collective. */

#endif
