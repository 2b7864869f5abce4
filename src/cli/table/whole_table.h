/* All of a table's rows, dealt to the ranks in turn, before its words have been given values. */
#ifndef WIDEMARGIN_CLI_TABLE_WHOLE_TABLE_H
#define WIDEMARGIN_CLI_TABLE_WHOLE_TABLE_H

#include "cli/table/record_parser.h"

enum line_type {
    LINE_NUMBER,
    LINE_CLASS_NAME,
    LINE_FOLD_NAME,
};

struct whole_table {
    struct comm *comm;
    struct record_parser parser;
    struct dense_rows rows; /* this rank's */
    size_t total_rows;
    bool has_decimal_commas;
    bool is_cut_short; /* at the limit on a column's different texts */

    struct words words;      /* every rank's */
    double *values;          /* for each of those, to be filled in */
    size_t *numbers, places; /* see words_gather() */
};

/* Collective. The caller fills in the handle, the parser and the rows' width, and zeroes the rest.
 * Call whole_table_free() even on failure. */
bool whole_table_read(struct whole_table *table, struct record_source *source, struct error *err);

/* Collective. Fills in all of a table whose one column, its label, is a file with no header. */
bool whole_table_read_lines(struct whole_table *table, const char *path, enum line_type type,
                            const struct table_options *options, struct comm *comm,
                            struct error *err);

/* Collective. Makes words of the numbers in the marked columns. */
void whole_table_spell_numbers(struct whole_table *table, const bool *marked);

/* Puts the words' values in their cells. */
void whole_table_resolve(struct whole_table *table);

void whole_table_free(struct whole_table *table);

#endif
