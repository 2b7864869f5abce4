/* Files that appear whole or not at all. Nothing here is collective: rank 0 writes.
 *
 * Open every output before the long work, since opening is the check. The previous file stays as it
 * was until the commit, however the process ends. An output that names the same file as an input
 * (io/input.h) or as another open output is refused, whichever is opened first.
 *
 * A symbolic link is followed, and the file keeps its permissions and ACL. "-", /dev/stdout,
 * devices and FIFOs are written directly; standard output stays in order with what is printed
 * there. */
#ifndef WIDEMARGIN_IO_OUTPUT_H
#define WIDEMARGIN_IO_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "core/error.h"
#include "io/file_kind.h"

struct output;

/* Returns NULL on failure. */
struct output *output_open(const char *path, struct error *err);

/* The same, but it replaces only an empty file, or one that is_file_of_kind(). */
struct output *output_open_kind(const char *path, enum file_kind kind,
                                const struct vocabulary *class_names, struct error *err);

/* Where to write. Writes need no checks, since the commit finds any failure. */
FILE *output_stream(const struct output *output);

/* Whether it goes to standard output, under whatever name. /dev/null never does. */
bool output_is_standard(const struct output *output);

/* Flushes, and says whether all writes so far have worked, for a job that would stop at once. */
bool output_check(struct output *output, struct error *err);

/* Each of these ends the output and frees it, whatever the result. One that replaces a file waits
 * for the disk, so that a power failure leaves one of the two whole. */
bool output_commit(struct output *output, struct error *err);
/* Waits for the disk even if the file is new. It costs milliseconds. */
bool output_commit_durably(struct output *output, struct error *err);
void output_discard(struct output *output); /* accepts NULL */
/* Commits if the work went `ok`, and otherwise discards. Returns whether all is still ok. Accepts
 * NULL, for an output that was not asked for. */
bool output_end(struct output *output, bool ok, struct error *err);

#endif
