/* A table of text cells, for a terminal or a page. */
#ifndef WIDEMARGIN_REPORT_TABLE_H
#define WIDEMARGIN_REPORT_TABLE_H

#include <stddef.h>
#include <stdio.h>

/* Cells are added row by row. The first two rows are the heading, and so a title may have two
 * lines. */
struct text_table {
    size_t columns;
    size_t text_columns; /* these first ones are set to the left, and the rest to the right */
    size_t count;
    char **cells;
};

/* Each title is one line, or two joined by '\n'. */
struct text_table table_begin(const char *const *titles, size_t columns, size_t text_columns);

void table_add(struct text_table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

enum cell_style {
    CELL_WHOLE,
    CELL_SECONDS,
    CELL_RATIO,
    CELL_PERCENT,
    CELL_SCALED, /* 1.23 G */
};

/* NaN is a dash. */
void table_add_number(struct text_table *table, enum cell_style style, double value);

/* Both also free the table. */
void table_end_as_text(struct text_table *table, FILE *out);
void table_end_as_html(struct text_table *table, FILE *out);

#endif
