/* Bytes from a file, a pipe, standard input ("-"), or a .gz, .bz2, .xz or .zst file, which the
 * system's own program unpacks. Nothing here is collective. */
#ifndef WIDEMARGIN_IO_INPUT_H
#define WIDEMARGIN_IO_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "core/error.h"
#include "io/unpacker.h"

struct input;

/* Returns NULL on failure. From here on no output of this process may replace the file. */
struct input *input_open(const char *path, struct error *err);
struct input *input_open_memory(const char *bytes, size_t size); /* borrows them */
void input_close(struct input *input);                           /* accepts NULL */

/* The bytes of a plain file as they are, which an output may still replace; or NULL. */
struct input *input_open_to_inspect(const char *path);

/* Fills the buffer; *count is less than `size` only at the end of the input. A damaged archive
 * fails here, and so does a file that has been modified. */
bool input_read(struct input *input, char *buffer, size_t size, size_t *count, struct error *err);
bool input_has_ended(const struct input *input);

/* Fails if the file's size or modification time differs from `initial`. */
[[nodiscard]] bool check_file_unchanged(int descriptor, const struct stat *initial,
                                        const char *name, struct error *err);
/* The same since input_open(), if the input is a regular file. */
[[nodiscard]] bool input_check_unchanged(const struct input *input, struct error *err);

/* From now on a read from a pipe or a terminal waits for its first byte only, and then gives what
 * has arrived. Says whether the input is one of those. */
bool input_read_eagerly(struct input *input);

/* For a reader that stops early. An archive's checksum comes last, so this unpacks the rest. */
bool input_verify(struct input *input, struct error *err);

/* The file's size if it is a plain one, and otherwise 0. */
size_t input_size(const struct input *input);

/* For a plain file, to go on from another place. */
void input_seek(struct input *input, size_t offset);
int input_descriptor(const struct input *input);

/* What messages call the input at `path`. */
const char *input_name(const char *path);
const char *input_title(const struct input *input); /* likewise */

#endif
