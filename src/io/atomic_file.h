/* A file being written, which takes its name only when it is complete.
 *
 * Where the file system allows it the file has no name at all, so that even SIGKILL leaves nothing
 * behind. Elsewhere it has a hidden one, which is removed if a signal ends the process. Failures
 * are reported in errno. */
#ifndef WIDEMARGIN_IO_ATOMIC_FILE_H
#define WIDEMARGIN_IO_ATOMIC_FILE_H

#include <stdbool.h>

struct atomic_file;

/* Borrows an open directory. The caller writes to *descriptor, and closes it before publishing.
 * Returns NULL on failure. */
struct atomic_file *atomic_file_create(int directory, int *descriptor);

/* Gives it this name in its directory, replacing in one step any file that has it. */
bool atomic_file_publish(struct atomic_file *atomic, const char *name);

void atomic_file_free(
    struct atomic_file *atomic); /* removes it unless it was published; accepts NULL */

#endif
