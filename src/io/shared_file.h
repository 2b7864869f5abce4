/* A plain file that every rank sees, and of which each reads its own range of bytes.
 *
 * This is only a faster way to the lines that rank 0's text would give. It stops before a bad line,
 * and rank 0 reads on from there (text_seek()) and finds the cause. It borrows the path. */
#ifndef WIDEMARGIN_IO_SHARED_FILE_H
#define WIDEMARGIN_IO_SHARED_FILE_H

#include "io/text.h"
#include "parallel/comm.h"

struct shared_file;

/* Collective. `text` is rank 0's, open at `path`. Returns NULL on every rank unless there are
 * several, all find that very file at the path, and enough of it is left to repay sharing. */
struct shared_file *shared_file_open(const char *path, const struct text *text, struct comm *comm);
/* Collective. The same for a file that is not text, which one rank alone may open too. */
struct shared_file *shared_file_open_bytes(const char *path, const struct input *input,
                                           struct comm *comm);
void shared_file_close(struct shared_file *file); /* accepts NULL */

/* The bytes that are left, from where the text stood at first. */
struct byte_range {
    size_t begin, end;
};
struct byte_range shared_file_rest(const struct shared_file *file);

/* Gives the lines that begin in the range, valid until the next call. Returns false if it had to
 * stop before one: it is too long, has no end, or cannot be read. */
bool shared_file_read(struct shared_file *file, struct byte_range range, struct lines *lines);

/* Unwinds the call if the file has been modified since it was opened. shared_file_read() does this
 * itself, and a caller of the next function does it after its reads. */
void shared_file_require_unchanged(const struct shared_file *file);

/* Whether all of these bytes could be read. Any number of threads may call it at once. */
bool shared_file_read_bytes(const struct shared_file *file, size_t offset, size_t count,
                            char *buffer);

#endif
