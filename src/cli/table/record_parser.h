/* Parses a table's records into dense rows, on all threads. */
#ifndef WIDEMARGIN_CLI_TABLE_RECORD_PARSER_H
#define WIDEMARGIN_CLI_TABLE_RECORD_PARSER_H

#include "cli/table/dense_rows.h"
#include "cli/table/record_source.h"
#include "cli/table/table_options.h"
#include "cli/table/words.h"

enum cell_use {
    CELL_IGNORED,
    CELL_SPARE,   /* ignored, and a row may end before it */
    CELL_UNNAMED, /* it must be empty */
    CELL_NUMBER,  /* or a word, if it is not one */
    CELL_WORD,    /* whatever it is */
};

/* One of the file's columns. Its slot is a column of the dense rows or, past those, their label. */
struct cell_plan {
    enum cell_use use;
    uint32_t slot;
};

/* The first number that has a decimal mark, by mark and by whether that could part thousands. */
struct mark_sighting {
    size_t line; /* 0 for none */
    char text[sizeof "-123,456"];
};

/* The caller fills in the first six, and zeroes the rest. */
struct record_parser {
    const char *name;
    char separator;
    enum decimal_mark decimal;
    size_t columns;
    struct cell_plan *plan; /* which it takes over */
    bool keeps_empty_rows;  /* as rows of missing values; otherwise they are skipped */

    struct words words; /* this rank's, by slot: a cell numbers word w as w * ranks + rank */
    struct mark_sighting marks[2][2];
};

/* A line with no separator is an empty row only in a table of one column. */
static inline bool is_row_record(const struct record_parser *parser, const char *record)
{
    return !is_empty_record(record, parser->separator) ||
           (parser->keeps_empty_rows &&
            (parser->columns == 1 ||
             memchr(record, parser->separator, (size_t)(next_line(record) - record))));
}

/* Collective. Adds this rank's run to the rows, with room for about `bytes_to_come` more. On
 * failure every rank has the message about the earliest bad record. */
bool record_parser_add(struct record_parser *parser, struct record_run run, size_t bytes_to_come,
                       struct dense_rows *rows, struct comm *comm, struct error *err);

/* Collective. Fails if a number so far, such as 1,234, could be read in two ways. */
bool record_parser_check_marks(const struct record_parser *parser, struct comm *comm,
                               bool *has_commas, struct error *err);

void record_parser_free(struct record_parser *parser);

#endif
