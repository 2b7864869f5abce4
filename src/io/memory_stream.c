#include "io/memory_stream.h"

#include <stdlib.h>
#include <string.h>

#include "core/call.h"
#include "core/memory.h"

/* This runs inside stdio, which must not be unwound, so it takes its memory from realloc(). Unlike
 * open_memstream(), it leaves an error in the stream if there is none to be had. */
static ssize_t append(void *cookie, const char *bytes, size_t size)
{
    struct memory_stream *memory = cookie;
    if (memory->length + size > memory->room) {
        char *text = realloc(memory->text, 2 * (memory->length + size));
        if (!text)
            return 0;
        memory->text = text;
        memory->room = 2 * (memory->length + size);
    }
    memcpy(memory->text + memory->length, bytes, size);
    memory->length += size;
    return (ssize_t)size;
}

static void discard(void *block)
{
    struct memory_stream *memory = block;
    fclose(memory->stream);
    free(memory->text);
}

struct memory_stream *memory_stream_open(void)
{
    struct memory_stream *memory = allocate_zeroed(1, sizeof *memory);
    memory->stream = fopencookie(memory, "w", (cookie_io_functions_t){.write = append});
    if (!memory->stream)
        unwind(WM_NO_MEMORY, "out of memory");
    on_unwind(memory, discard);
    return memory;
}

char *memory_stream_close(struct memory_stream *memory, size_t *length)
{
    if (fputc('\0', memory->stream) == EOF || fflush(memory->stream) != 0 || ferror(memory->stream))
        unwind(WM_NO_MEMORY, "out of memory");
    char *text = allocate_copy(memory->text, memory->length, 1);
    if (length)
        *length = memory->length - 1;
    discard(memory);
    release(memory);
    return text;
}
