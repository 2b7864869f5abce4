/* The user's names of columns, categories and classes, written so that they stay text. */
#ifndef WIDEMARGIN_REPORT_NAMES_H
#define WIDEMARGIN_REPORT_NAMES_H

#include <stdio.h>

/* In the columns of a terminal. */
size_t name_width(const char *name);

/* Each pads with spaces to the width; the first with two at least. */
void write_name_left(const char *name, size_t width, FILE *out);
void write_name_right(const char *name, size_t width, FILE *out);

/* One cell, in quotes. */
void write_csv_name(const char *name, FILE *out);

/* True if a spreadsheet would evaluate a cell with this text. */
bool is_spreadsheet_formula(const char *text);

#endif
