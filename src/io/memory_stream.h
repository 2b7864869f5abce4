/* A stream that writes into a block of memory.h. */
#ifndef WIDEMARGIN_IO_MEMORY_STREAM_H
#define WIDEMARGIN_IO_MEMORY_STREAM_H

#include <stdio.h>

struct memory_stream {
    FILE *stream;
    char *text;
    size_t length, room;
};

struct memory_stream *memory_stream_open(void);

/* Returns the text, which ends with a zero byte, for the caller to release. `length` may be NULL.
 */
char *memory_stream_close(struct memory_stream *memory, size_t *length);

#endif
