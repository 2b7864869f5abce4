/* What a cell's text stands for: a name, a number, or something that only looks like one. */
#ifndef WIDEMARGIN_CLI_TABLE_CELL_NAMES_H
#define WIDEMARGIN_CLI_TABLE_CELL_NAMES_H

#include "cli/table/cell_splitter.h"
#include "cli/table/table_options.h"

/* The text with tidy spaces and composed accents, which the caller releases. It may be empty. NULL
 * if it could not be a name: see is_valid_name(). */
char *name_of_cell(struct cell_text cell, struct error *err);

/* A key that names share if they differ only in letter case, in the width of their letters, or by a
 * last full stop. The caller releases it. */
char *loose_key(const char *name);

/* Whether all of the text is a finite number, with that decimal mark or none. */
bool number_of_cell(struct cell_text cell, enum decimal_mark mark, double *value);

static inline bool number_of_name(const char *name, enum decimal_mark mark, double *value)
{
    return number_of_cell((struct cell_text){name, strlen(name)}, mark, value);
}

bool looks_like_date(const char *name);
/* A number with a currency, a per cent sign, brackets or separators of thousands. */
bool looks_like_amount(const char *name);
/* A number and then a unit, as in 40.3 mm. */
bool looks_like_measure(const char *name);

#endif
