/* Writes lines of the form `number ... index:value ...`, with a space after every word. */
#ifndef WIDEMARGIN_IO_ROW_WRITER_H
#define WIDEMARGIN_IO_ROW_WRITER_H

#include <stdio.h>

#include "core/samples.h"

/* How numbers are written: functions like those of io/format.h. */
struct row_style {
    char *(*leading)(char *out, double number);
    char *(*value)(char *out, double number);
};

/* Formats on all threads. Row i of the samples
 * starts with the `width` numbers at leading + i * width. The samples are uncompacted. */
void row_writer_write(FILE *stream, struct rows rows, const double *leading, size_t width,
                      struct row_style style);

#endif
