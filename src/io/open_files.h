/* The files that a tool reads and writes, so that no output replaces an input or another output,
 * and so that a signal leaves no temporary file. Files are known by what they are, not by how a
 * path spells them. Where the call's runtime has no such list, as in the library, nothing is
 * refused. */
#ifndef WIDEMARGIN_IO_OPEN_FILES_H
#define WIDEMARGIN_IO_OPEN_FILES_H

#include <sys/stat.h>

#include "core/error.h"

/* Starts zeroed. For the calling thread, and its signal handlers. */
struct open_files {
    struct open_file *_Atomic newest;
};

void open_files_free(struct open_files *files);
void open_files_remove_temporaries(const struct open_files *files); /* safe in a signal handler */

/* An input stays on the list. */
bool list_input(const struct stat *file, const char *path, struct error *err);

/* Lists `file`, or the new file called `entry` in it, if it is a directory. Several outputs may
 * append to one file. Returns NULL on a conflict. */
struct open_file *list_output(const struct stat *file, const char *entry, bool appends,
                              const char *path, struct error *err);

/* A file that is to be removed if a signal or an unwinding ends the run. Borrows the directory. */
struct open_file *list_temporary(int directory, const char *entry);

void unlist(struct open_file *file); /* accepts NULL */

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
