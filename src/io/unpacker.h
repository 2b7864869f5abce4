/* The system's own gzip, bzip2, xz or zstd, unpacking an archive into a pipe. */
#ifndef WIDEMARGIN_IO_UNPACKER_H
#define WIDEMARGIN_IO_UNPACKER_H

#include <sys/types.h>

#include "core/error.h"

/* A zeroed one is not running. */
struct unpacker {
    const char *program;
    pid_t shell; /* that runs the program, or 0 */
    int report;  /* a pipe with the program's complaints, and then its status */
};

/* The program that unpacks a file with this name, or NULL if it is not an archive's. */
const char *unpacking_program(const char *path);

/* Replaces the archive's descriptor by that of its contents. Messages call the archive `name`. */
bool unpacker_start(struct unpacker *unpacker, const char *program, int *descriptor,
                    const char *name, struct error *err);

/* Once the contents have ended, says whether they were whole. */
bool unpacker_finish(struct unpacker *unpacker, const char *name, struct error *err);

/* Gives up. The program ends when the caller closes the contents. */
void unpacker_stop(struct unpacker *unpacker);

#endif
