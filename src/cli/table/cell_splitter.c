#include "cli/table/cell_splitter.h"

#include <csv.h>

#include "core/memory.h"

enum quoted_end {
    QUOTE_CLOSED,
    QUOTE_OPEN, /* at the end of the line */
    QUOTE_FAULTY,
};

static const char *cell_end(const char *at, char separator)
{
    while (*at != separator && *at != '\n')
        at++;
    return at;
}

enum {
    BUFFER_STEP = 16 << 10 /* by which libcsv's buffer grows */
};

struct quote_parser {
    struct csv_parser csv;
    struct cell_text cell; /* no text until the cell has ended */
};

static void *resize(void *block, size_t bytes)
{
    return reallocate(block, bytes, 1);
}

static void give_back(void *block)
{
    release(block);
}

static void take_cell(void *text, size_t length, void *parser)
{
    ((struct quote_parser *)parser)->cell = (struct cell_text){text, length};
}

void cell_splitter_free(struct cell_splitter *splitter)
{
    if (splitter->quotes)
        csv_free(&splitter->quotes->csv);
    release(splitter->quotes);
    splitter->quotes = NULL;
}

static struct quote_parser *parser_of(struct cell_splitter *splitter)
{
    if (!splitter->quotes) {
        struct csv_parser *csv = &(splitter->quotes = allocate(1, sizeof *splitter->quotes))->csv;
        csv_init(csv, CSV_STRICT);
        csv_set_delim(csv, (unsigned char)splitter->separator);
        csv_set_realloc_func(csv, resize);
        csv_set_free_func(csv, give_back);
        csv_set_blk_size(csv, BUFFER_STEP);
    }
    return splitter->quotes;
}

/* Feeds libcsv as far as each separator in turn, until it gives the cell that began at `start` or
 * the line ends. Leaves *at on the last byte fed. */
static enum quoted_end read_quoted(struct cell_splitter *splitter, const char *start,
                                   const char **at, struct cell_text *cell, struct error *err)
{
    struct quote_parser *parser = parser_of(splitter);
    parser->cell.text = NULL;
    for (const char *from = *at;; from = *at + 1) {
        *at = cell_end(from, splitter->separator);
        size_t length = (size_t)(*at + 1 - from);
        if (*at - start > LONGEST_QUOTED_CELL) {
            fail(err, "a quote is not closed within the limit of %d MB for a cell",
                 LONGEST_QUOTED_CELL >> 20);
            return QUOTE_FAULTY;
        }
        if (csv_parse(&parser->csv, from, length, take_cell, NULL, parser) != length) {
            fail(err, "text follows a closing quote; within quotes, write a quote twice");
            return QUOTE_FAULTY;
        }
        *cell = parser->cell;
        if (cell->text || **at == '\n')
            return cell->text ? QUOTE_CLOSED : QUOTE_OPEN;
    }
}

static const char *skip_padding(const char *at, char separator)
{
    while (is_blank(*at) && *at != separator)
        at++;
    return at;
}

/* Spreadsheets pad with no-break spaces too. */
static struct cell_text trim(struct cell_text cell)
{
    const char *begin = cell.text, *end = begin + cell.length;
    while (begin < end && (is_blank(*begin) || (end - begin > 1 && !memcmp(begin, "\xc2\xa0", 2))))
        begin += is_blank(*begin) ? 1 : 2;
    while (begin < end &&
           (is_blank(end[-1]) || (end - begin > 1 && !memcmp(end - 2, "\xc2\xa0", 2))))
        end -= is_blank(end[-1]) ? 1 : 2;
    return (struct cell_text){begin, (size_t)(end - begin)};
}

const char *split_cell(struct cell_splitter *splitter, const char *at, struct cell_text *cell,
                       struct error *err)
{
    const char *start = at = skip_padding(at, splitter->separator);
    if (*at != '"') {
        at = cell_end(at, splitter->separator);
        *cell = trim((struct cell_text){start, (size_t)(at - start)});
        return at;
    }
    enum quoted_end outcome = read_quoted(splitter, start, &at, cell, err);
    if (outcome == QUOTE_OPEN)
        fail(err, "a quote is not closed");
    if (outcome != QUOTE_CLOSED) {
        cell_splitter_free(splitter);
        return NULL;
    }
    splitter->breaks += count_byte((struct lines){start, at}, '\r');
    *cell = trim(*cell);
    return at;
}

const char *find_open_quote(struct lines lines)
{
    const char *quote;
    for (const char *at = lines.begin;
         at < lines.end && (quote = memchr(at, '"', (size_t)(lines.end - at)));) {
        const char *end = next_line(quote);
        if (count_byte((struct lines){quote, end}, '"') % 2 == 1) {
            const char *before = memrchr(at, '\n', (size_t)(quote - at));
            return before ? before + 1 : at;
        }
        at = end;
    }
    return lines.end;
}

/* Returns the record's end, or NULL if it goes on past `end`. A fault ends it with its line, for
 * split_cell() to find. */
static char *join_record(struct cell_splitter *splitter, char *record, const char *end)
{
    struct cell_text cell;
    struct error ignored;
    for (const char *at = record;; at++) {
        const char *start = at = skip_padding(at, splitter->separator);
        enum quoted_end outcome = QUOTE_CLOSED;
        if (*start != '"')
            at = cell_end(at, splitter->separator);
        else
            while ((outcome = read_quoted(splitter, start, &at, &cell, &ignored)) == QUOTE_OPEN &&
                   at + 1 < end)
                record[at++ - record] = '\r';
        if (outcome != QUOTE_CLOSED)
            cell_splitter_free(splitter);
        if (outcome == QUOTE_OPEN)
            return NULL;
        if (outcome == QUOTE_FAULTY || *at == '\n')
            return record + (next_line(at) - record);
    }
}

char *join_records(struct cell_splitter *splitter, char *begin, char *end)
{
    for (char *next = begin; next; next = join_record(splitter, begin, end)) {
        begin = next + (find_open_quote((struct lines){next, end}) - next);
        if (begin == end)
            break;
    }
    return begin;
}
