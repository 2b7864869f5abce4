/* Splits a table's records into cells. libcsv reads those that are in quotes.
 *
 * A record is one line. A line break inside quotes has become '\r', which io/text.h never leaves.
 */
#ifndef WIDEMARGIN_CLI_TABLE_CELL_SPLITTER_H
#define WIDEMARGIN_CLI_TABLE_CELL_SPLITTER_H

#include "io/text.h"

enum {
    LONGEST_QUOTED_CELL = 1 << 20 /* bytes; it is also how far an unclosed quote is followed */
};

/* Starts zeroed, but for the separator. For one thread. */
struct cell_splitter {
    char separator;
    size_t breaks; /* the line breaks that it has met inside cells */
    struct quote_parser *quotes;
};

void cell_splitter_free(struct cell_splitter *splitter);

/* Without the blanks around it. It lasts until the splitter's next call. */
struct cell_text {
    const char *text;
    size_t length;
};

/* Reads the cell at `at`, and returns the separator or the '\n' that ends it; NULL on failure. */
const char *split_cell(struct cell_splitter *splitter, const char *at, struct cell_text *cell,
                       struct error *err);

/* The first line with an odd number of quotes, whose record may go on; or the end. */
const char *find_open_quote(struct lines lines);

/* Makes one line of each record. Returns the end of the last that is whole. */
char *join_records(struct cell_splitter *splitter, char *begin, char *end);

/* Whether the record has nothing but separators and blanks. */
static inline bool is_empty_record(const char *at, char separator)
{
    bool separated = false, quoted = false;
    for (; *at == separator || is_blank(*at) || *at == '"'; at++) {
        separated |= *at == separator;
        quoted |= *at == '"';
    }
    return *at == '\n' && (separated || !quoted);
}

#endif
