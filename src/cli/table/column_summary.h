/* Tells the user how a training table was read. */
#ifndef WIDEMARGIN_CLI_TABLE_COLUMN_SUMMARY_H
#define WIDEMARGIN_CLI_TABLE_COLUMN_SUMMARY_H

#include <stdio.h>

#include "cli/table/column_reading.h"
#include "cli/table/header.h"

void write_column_summary(const struct whole_table *table, const struct table_header *header,
                          const struct column_reading *readings,
                          const struct table_options *options, FILE *out);

/* One line for each warning about a column, or about a file of labels. */
void write_column_warning(const char *file, const struct column_reading *reading, FILE *out);

#endif
