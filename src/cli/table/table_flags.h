/* The flags of svm_train and svm_predict that say how a table or a matrix is read. */
#ifndef WIDEMARGIN_CLI_TABLE_TABLE_FLAGS_H
#define WIDEMARGIN_CLI_TABLE_TABLE_FLAGS_H

#include "cli/options.h"
#include "cli/table/table_options.h"

extern const struct flag_group training_table_flags, prediction_table_flags;

/* After parsing. Settles the data's format, and fails on a flag that does not apply to it. */
bool table_flags_resolve(const char *data, bool has_folds_file, struct table_options *resolved,
                         struct error *err);
void table_flags_free(void);

/* By the name's ending, before any archive's. */
enum data_format format_by_name(const char *path);

#endif
