/* What the flags make of a training table's header: its label, its features and the rest. */
#ifndef WIDEMARGIN_CLI_TABLE_COLUMN_PLAN_H
#define WIDEMARGIN_CLI_TABLE_COLUMN_PLAN_H

#include "cli/table/column_reading.h"
#include "cli/table/header.h"
#include "core/model.h"

/* Gives the table its parser and its width, and returns a reading to be filled in for each feature
 * and for the label, which borrow the header's names. The caller releases them. NULL on failure. */
struct column_reading *plan_columns(struct whole_table *table, const struct record_source *source,
                                    const struct table_header *header,
                                    const struct table_options *options, wm_formulation formulation,
                                    struct error *err);

#endif
