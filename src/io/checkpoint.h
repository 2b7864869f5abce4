/* The format of a checkpoint file: see docs/checkpoints.md. */
#ifndef WIDEMARGIN_IO_CHECKPOINT_H
#define WIDEMARGIN_IO_CHECKPOINT_H

#include <stdio.h>

#include "core/error.h"
#include "core/results.h"

/* The file's whole contents, as read from `path`. On failure the checkpoint is left zeroed. */
bool checkpoint_parse(const char *path, const void *bytes, size_t size,
                      struct checkpoint *checkpoint, struct error *err);
void checkpoint_write(const struct checkpoint *checkpoint, FILE *stream);

#endif
