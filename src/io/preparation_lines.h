/* The lines that begin the file of a model with a preparation, as docs/formats.md defines them.
 * LIBSVM's model follows them, and LIBSVM refuses the first. */
#ifndef WIDEMARGIN_IO_PREPARATION_LINES_H
#define WIDEMARGIN_IO_PREPARATION_LINES_H

#include <stdio.h>

#include "core/model.h"
#include "io/text.h"

#define PREPARED_MODEL_KEY "widemargin_model"

void preparation_lines_write(const struct preparation *preparation, FILE *stream);

/* Reads from the first line, which has that key, to the last of them. NULL on failure. */
struct preparation *preparation_lines_read(struct text *text, const char *first_line,
                                           struct error *err);

/* Once the rest of the model has been read: fails unless the two belong together. */
bool preparation_lines_check(const struct model *model, const char *name, struct error *err);

#endif
