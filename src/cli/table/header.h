/* Finds a table's separator, and its header among the lines at the top. */
#ifndef WIDEMARGIN_CLI_TABLE_HEADER_H
#define WIDEMARGIN_CLI_TABLE_HEADER_H

#include "cli/table/record_source.h"
#include "core/vocabulary.h"

struct table_header {
    struct vocabulary names; /* one for each column; some may be empty, and some alike */
    size_t line;
    size_t lines_above; /* that are not empty */
};

/* Collective. Sets the source's separator, and leaves it at the first row. The header is the line
 * with the most of the wanted names. With `needs_all`, no more is read than it takes to find them.
 */
bool header_find(struct record_source *source, const struct vocabulary *wanted, bool needs_all,
                 struct table_header *header, struct error *err);

/* The place of the one column with this name, in any letter case if none has it exactly. */
bool header_place(const struct table_header *header, const char *name, size_t *place,
                  struct error *err);

/* For a message: the names, or the first of them. */
struct column_list {
    char text[600];
};
struct column_list list_columns(const struct table_header *header);

#endif
