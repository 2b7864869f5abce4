/* A block is cut into pieces for the threads. Counting a piece's line ends and colons bounds its
 * rows and entries, so each piece is parsed straight into its place in the final arrays. Only
 * comments, blank lines and qid: leave gaps, which are closed afterwards. */
#include "io/row_parser.h"

#include <limits.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/quantile.h"
#include "core/threads.h"
#include "io/row_faults.h"

enum {
    BYTES_PER_THREAD = 512 << 10,
    PIECE_BYTES = 64 << 10,

    INDEX_DIGITS = 9, /* so many cannot pass MAX_FEATURE_INDEX */
};

struct piece {
    struct lines lines;
    size_t first_row, first_entry;
    size_t rows, entries; /* bounds at first, and then what was parsed */
    bool failed;
};

size_t row_parser_step(void)
{
    return threads_available() * BYTES_PER_THREAD;
}

static bool leading_is_valid(enum row_kind kind, double number)
{
    if (kind == ROW_CLASS)
        return is_whole_within(number, INT_MIN, INT_MAX);
    return kind != ROW_WEIGHT || number >= 0;
}

static bool is_placeholder(const char *word)
{
    static const char *const placeholders[] = {
        "?",   "??",   "???",     "-",       "--",        ".",         "_",        "*",
        "x",   "na",   "n/a",     "<na>",    "nan",       "inf",       "infinity", "null",
        "nil", "none", "missing", "unknown", "unlabeled", "unlabelled"};
    size_t length = (size_t)(word_end(word) - word);
    size_t sign = length > 1 && (*word == '+' || *word == '-');
    for (size_t i = 0; i < COUNT_OF(placeholders); i++)
        if (length - sign == strlen(placeholders[i]) &&
            strncasecmp(word + sign, placeholders[i], length - sign) == 0)
            return true;
    return false;
}

/* Microsoft's C library has written infinity and NaN as 1.#INF and 1.#QNAN. */
static bool check_comment(const char *line, const char *at, struct error *cause)
{
    if (at > line && at[-1] == '.' && at[1] >= 'A' && at[1] <= 'Z')
        return fail(cause, "a number such as 1.#INF or 1.#QNAN is not finite");
    return !is_spreadsheet_error(at) || explain_spreadsheet_error(at, cause);
}

struct entry {
    uint32_t column; /* first, for compare_uint32() */
    double value;
};

static bool sort_entries(uint32_t *column, double *value, size_t count, struct error *cause)
{
    struct entry *entries = allocate(count, sizeof *entries);
    for (size_t e = 0; e < count; e++)
        entries[e] = (struct entry){column[e], value[e]};
    qsort(entries, count, sizeof *entries, compare_uint32);
    for (size_t e = 0; e < count; e++) {
        column[e] = entries[e].column;
        value[e] = entries[e].value;
    }
    release(entries);
    for (size_t e = 1; e < count; e++)
        if (column[e] == column[e - 1])
            return fail(cause, "index %u appears twice", column[e]);
    return true;
}

/* Reads `index:`. Returns what follows, or NULL. */
static inline const char *parse_index(const char *at, uint32_t *index)
{
    const char *first = at;
    uint64_t number = 0;
    for (; is_digit(*at); at++)
        number = number * 10 + (uint64_t)(*at - '0');
    if (*at != ':' || at == first)
        return NULL;
    if (at - first > INDEX_DIGITS && strtoull(first, NULL, 10) > MAX_FEATURE_INDEX)
        return NULL;
    *index = (uint32_t)number;
    return at + 1;
}

static bool is_query_id(const char *at)
{
    return strncmp(at, "qid:", strlen("qid:")) == 0;
}

/* Returns the end of the line's content, or NULL. */
static const char *parse_entries(const char *at, uint32_t *column, double *value, size_t *count,
                                 struct error *cause)
{
    size_t e = 0;
    int64_t previous = -1;
    bool ascending = true;
    for (at = skip_blanks(at); !ends_content(*at); at = skip_blanks(at)) {
        const char *word = at;
        uint32_t index;
        if ((at = parse_index(at, &index)) && (at = parse_number(skip_blanks(at), &value[e]))) {
            ascending &= index > previous;
            previous = column[e++] = index;
        } else if (is_query_id(word)) {
            at = word_end(word);
        } else {
            explain_bad_entry(word, cause);
            return NULL;
        }
    }
    *count = e;
    return ascending || sort_entries(column, value, e, cause) ? at : NULL;
}

/* Parses the piece's next row from a line's content. Returns the end of that content, or NULL. */
static const char *parse_row(const struct row_parser *parser, struct piece *piece, const char *at,
                             struct error *cause)
{
    const struct samples *samples = &parser->samples;
    size_t row = piece->first_row + piece->rows, entry = piece->first_entry + piece->entries, count;
    double *leading = samples->label + row * parser->leading;
    const char *line = at;
    for (size_t k = 0; k < parser->leading; k++) {
        const char *word = skip_blanks(at);
        if (word[0] == '0' && word[1] == ' ') { /* most coefficients, if there are many classes */
            leading[k] = 0;
            at = word + 2;
            continue;
        }
        at = parse_number(word, &leading[k]);
        if (!at && parser->kind == ROW_TEST && is_placeholder(word)) {
            leading[k] = NAN;
            at = word_end(word);
        }
        if (!at || !leading_is_valid(parser->kind, leading[k])) {
            explain_bad_start(parser->kind, parser->leading, word, cause);
            return NULL;
        }
    }
    if (parser->kind == ROW_WEIGHT && !ends_content(*skip_blanks(at))) {
        fail(cause, "expected one weight on each line");
        return NULL;
    }
    at = parse_entries(at, samples->column + entry, samples->value + entry, &count, cause);
    if (at && *at == '#' && !check_comment(line, at, cause))
        return NULL;
    if (at) {
        samples->start[row + 1] = entry + count;
        piece->rows++;
        piece->entries += count;
    }
    return at;
}

static struct piece parse_piece(const struct row_parser *parser, struct piece piece,
                                struct error *cause)
{
    piece.rows = piece.entries = 0;
    for (const char *line = piece.lines.begin; line < piece.lines.end;) {
        const char *at = line_content(line);
        if (has_content(line) && !(at = parse_row(parser, &piece, at, cause))) {
            piece.failed = true;
            break;
        }
        line = *at == '\n' ? at + 1 : next_line(at);
    }
    return piece;
}

static struct piece *cut_pieces(struct lines block, size_t *count)
{
    size_t most = divide_up((size_t)(block.end - block.begin), PIECE_BYTES);
    struct piece *pieces = allocate(most, sizeof *pieces);
    *count = 0;
    for (const char *at = block.begin; at < block.end;) {
        const char *end = block.end - at > PIECE_BYTES ? next_line(at + PIECE_BYTES) : block.end;
        pieces[(*count)++] = (struct piece){.lines = {at, end}};
        at = end;
    }
    return pieces;
}

static void bound_piece(struct piece *piece, size_t leading)
{
    /* Each leading number takes two bytes or more, except in a bad line. */
    size_t bytes = (size_t)(piece->lines.end - piece->lines.begin);
    piece->rows = min_size(count_byte(piece->lines, '\n'), bytes / (2 * leading) + 1);
    piece->entries = count_byte(piece->lines, ':');
}

/* Room that is never touched costs no memory, so it is better to guess high than to grow. */
static size_t next_room(size_t held, size_t added, double blocks_to_come)
{
    double guess = 1.25 * blocks_to_come * (double)added;
    return max_size(held + added + (size_t)guess, 2 * held) + 1;
}

static void resize_rows(struct row_parser *parser, size_t room)
{
    struct samples *samples = &parser->samples;
    samples->start = reallocate(samples->start, room + 1, sizeof *samples->start);
    samples->label = reallocate(samples->label, room * parser->leading, sizeof *samples->label);
    samples->start[0] = 0;
    parser->row_room = room;
}

static void resize_entries(struct row_parser *parser, size_t room)
{
    struct samples *samples = &parser->samples;
    samples->column = reallocate(samples->column, room, sizeof *samples->column);
    samples->value = reallocate(samples->value, room, sizeof *samples->value);
    parser->entry_room = room;
}

static void place_pieces(struct row_parser *parser, struct piece *pieces, size_t count,
                         double blocks_to_come)
{
    size_t rows = parser->samples.count, entries = samples_entries(&parser->samples);
    size_t new_rows = 0, new_entries = 0;
    for (size_t p = 0; p < count; p++) {
        pieces[p].first_row = rows + new_rows;
        pieces[p].first_entry = entries + new_entries;
        new_rows += pieces[p].rows;
        new_entries += pieces[p].entries;
    }
    if (rows + new_rows >= parser->row_room)
        resize_rows(parser, next_room(rows, new_rows, blocks_to_come));
    if (entries + new_entries >= parser->entry_room)
        resize_entries(parser, next_room(entries, new_entries, blocks_to_come));
}

/* Moves the piece's rows down to follow those held, and counts them in. */
static void join_piece(struct row_parser *parser, const struct piece *piece)
{
    struct samples *samples = &parser->samples;
    size_t row = samples->count, entry = samples_entries(samples), gap = piece->first_entry - entry;
    samples->count += piece->rows;
    if (gap == 0 && piece->first_row == row)
        return;
    memmove(samples->column + entry, samples->column + entry + gap,
            piece->entries * sizeof *samples->column);
    memmove(samples->value + entry, samples->value + entry + gap,
            piece->entries * sizeof *samples->value);
    memmove(samples->label + row * parser->leading,
            samples->label + piece->first_row * parser->leading,
            piece->rows * parser->leading * sizeof *samples->label);
    for (size_t k = 1; k <= piece->rows; k++)
        samples->start[row + k] = samples->start[piece->first_row + k] - gap;
}

struct piece_pass {
    const struct row_parser *parser;
    struct piece *pieces;
};

static void bound_pieces(void *context, size_t first, size_t end)
{
    const struct piece_pass *pass = context;
    for (size_t p = first; p < end; p++)
        bound_piece(&pass->pieces[p], pass->parser->leading);
}

static void parse_pieces(void *context, size_t first, size_t end)
{
    const struct piece_pass *pass = context;
    struct error ignored;
    for (size_t p = first; p < end; p++)
        pass->pieces[p] = parse_piece(pass->parser, pass->pieces[p], &ignored);
}

bool row_parser_add(struct row_parser *parser, struct lines block, size_t more, struct error *cause)
{
    size_t count, bytes = (size_t)(block.end - block.begin);
    struct piece *pieces = cut_pieces(block, &count);
    struct piece_pass pass = {parser, pieces};
    parallel_for(count, 1, bound_pieces, &pass);
    place_pieces(parser, pieces, count, (double)more / (double)max_size(bytes, PIECE_BYTES));
    parallel_for(count, 1, parse_pieces, &pass);
    bool ok = true;
    for (size_t p = 0; ok && p < count; p++) {
        ok = !pieces[p].failed;
        if (!ok) /* once more, for the cause */
            parse_piece(parser, pieces[p], cause);
        join_piece(parser, &pieces[p]);
    }
    release(pieces);
    return ok;
}

struct samples row_parser_finish(struct row_parser *parser)
{
    resize_entries(parser, samples_entries(&parser->samples));
    resize_rows(parser, parser->samples.count);
    struct samples samples = parser->samples;
    *parser = (struct row_parser){.kind = parser->kind, .leading = parser->leading};
    return samples;
}
