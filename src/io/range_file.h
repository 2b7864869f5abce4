/* svm_scale's files, in LIBSVM's formats: the ranges, and the scaled rows. */
#ifndef WIDEMARGIN_IO_RANGE_FILE_H
#define WIDEMARGIN_IO_RANGE_FILE_H

#include <stdio.h>

#include "core/scaling.h"

/* On failure the scaling is left zeroed. */
bool range_file_read(struct scaling *scaling, const char *path, struct error *err);
void range_file_write(const struct scaling *scaling, FILE *stream);

/* Uncompacted rows, with labels as "%.17g" and values as "%g". */
void scaled_rows_write(const struct samples *samples, FILE *stream);

#endif
