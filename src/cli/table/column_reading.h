/* Decides what each column of a training table holds, from all of its cells, and gives its words
 * their values. Whatever would take a guess is an error that names a cell. */
#ifndef WIDEMARGIN_CLI_TABLE_COLUMN_READING_H
#define WIDEMARGIN_CLI_TABLE_COLUMN_READING_H

#include "cli/table/whole_table.h"

enum column_role {
    COLUMN_FEATURE,
    COLUMN_CLASSES,
    COLUMN_TARGET, /* of regression or one class */
    COLUMN_FOLDS,
};

/* The caller fills in the first three, and zeroes the rest. */
struct column_reading {
    const char *name; /* NULL for a file of lines */
    enum column_role role;
    bool is_categorical; /* by the user's word, so that only an empty cell is missing */

    bool is_text;
    struct vocabulary names; /* of its categories, classes or folds */
    int *labels;             /* of its classes */
    size_t missing, respelt; /* cells; the latter for their letter case */
    size_t alike[2];         /* two names that may be meant as one, if these differ */
};

/* Collective. There is one reading for each column of the rows, and then one for their label. Fills
 * in those, and resolves the table. */
bool read_columns(struct whole_table *table, struct column_reading *readings,
                  const struct table_options *options, struct error *err);

void column_reading_free(struct column_reading *reading);

#endif
