#include "cli/table/record_parser.h"

#include "cli/table/cell_names.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"

enum {
    PIECE_BYTES = 128 << 10, /* for a thread at a time: some hundreds of microseconds */
    THOUSANDS_DIGITS = 3,
};

/* Some of a run's records, and what one thread makes of them. */
struct table_piece {
    struct lines records;
    size_t line;      /* the one being read */
    size_t first_row; /* in the dense rows */
    size_t rows;      /* at most, and then as found */
    bool watches_marks;
    struct cell_splitter splitter;
    struct words words;
    double *word_cells;
    struct mark_sighting marks[2][2];
    bool failed;
    struct error cause;
};

struct record_pass {
    const struct record_parser *parser;
    struct dense_rows *rows;
    struct table_piece *pieces;
};

/* 1.234 might be over a thousand, but 0.234, 1.23 and 1234.567 might not. */
static inline void note_mark(struct table_piece *piece, const char *number, const char *end)
{
    const char *digits = number + (*number == '-' || *number == '+'), *mark = digits;
    while (mark < end && is_digit(*mark))
        mark++;
    if (mark == end || (*mark != '.' && *mark != ','))
        return;
    bool doubtful = end - mark == 1 + THOUSANDS_DIGITS && mark > digits &&
                    mark - digits <= THOUSANDS_DIGITS && *digits != '0' && is_digit(mark[1]) &&
                    is_digit(mark[2]);
    struct mark_sighting *first = &piece->marks[*mark == ','][doubtful];
    if (first->line == 0) {
        first->line = piece->line;
        memcpy(first->text, number, min_size((size_t)(end - number), sizeof first->text - 1));
    }
}

/* Any cell but a bare number. Returns its end, or NULL. */
static const char *read_cell(const struct record_parser *parser, struct table_piece *piece,
                             const char *at, size_t column, double *value)
{
    struct cell_plan plan =
        column < parser->columns ? parser->plan[column] : (struct cell_plan){CELL_UNNAMED, 0};
    struct cell_text cell;
    if (!(at = split_cell(&piece->splitter, at, &cell, &piece->cause)))
        return NULL;
    if (plan.use == CELL_UNNAMED && cell.length > 0) {
        fail(
            &piece->cause,
            column < parser->columns
                ? "cell %zu has a value, but the header gives its column no name"
                : "cell %zu is past the header's last name; put a cell that holds the separator in "
                  "quotes, or give row names an empty name in the header",
            column + 1);
        return NULL;
    }
    if (plan.use == CELL_NUMBER && number_of_cell(cell, parser->decimal, value)) {
        note_mark(piece, cell.text, cell.text + cell.length);
    } else if (plan.use >= CELL_NUMBER) {
        /* What is past the limit is refused later, and need not be kept whole. */
        cell.length = min_size(cell.length, (size_t)2 * LONGEST_NAME);
        *value = cell_of_word(words_add(&piece->words, plan.slot, cell, 1, piece->line));
    }
    return at;
}

/* Returns the record's '\n', or NULL. */
static inline const char *read_record(const struct record_parser *parser, struct table_piece *piece,
                                      const char *at, double *row, size_t width, double *label)
{
    const struct cell_plan *plan = parser->plan;
    const size_t columns = parser->columns;
    const char separator = parser->separator;
    /* Once a piece has shown its mark, the other is left to read_cell(), and only a doubtful number
     * is still news. */
    const bool has_commas = piece->marks[true][false].line,
               has_points = piece->marks[false][false].line;
    const bool is_open = parser->decimal == MARK_EITHER && separator != ',';
    const char mark = parser->decimal == MARK_COMMA || (is_open && has_commas) ? ',' : '.';
    const char other_mark = is_open && !has_points ? ',' : mark;
    const bool is_bare = other_mark != separator, watches_marks = piece->watches_marks;
    const bool has_shown = mark == ',' ? has_commas : has_points;
    size_t column = 0;
    for (;; column++, at++) {
        double *value =
            column < columns && plan[column].slot < width ? &row[plan[column].slot] : label;
        const char *end = is_bare && column < columns && plan[column].use == CELL_NUMBER
                              ? parse_marked_decimal(at, mark, other_mark, value)
                              : NULL;
        if (end && (*end == separator || *end == '\n')) {
            if (watches_marks && (!has_shown || (end - at > THOUSANDS_DIGITS + 1 &&
                                                 end[-THOUSANDS_DIGITS - 1] == mark)))
                note_mark(piece, at, end);
            at = end;
        } else if (!(at = read_cell(parser, piece, at, column, value))) {
            return NULL;
        }
        if (*at == '\n')
            break;
    }
    for (size_t absent = column + 1; absent < columns; absent++)
        if (plan[absent].use != CELL_UNNAMED && plan[absent].use != CELL_SPARE) {
            fail(&piece->cause, "the row has %zu cell%s, but the header has %zu", column + 1,
                 plural(column + 1), columns);
            return NULL;
        }
    return at;
}

static void parse_pieces(void *context, size_t first, size_t end)
{
    const struct record_pass *pass = context;
    const struct record_parser *parser = pass->parser;
    const struct dense_rows rows = *pass->rows;
    for (struct table_piece *piece = pass->pieces + first; piece < pass->pieces + end; piece++) {
        size_t row = piece->first_row, bytes = (size_t)(piece->records.end - piece->records.begin);
        /* Between commas, a decimal comma can only be in quotes. */
        piece->watches_marks =
            parser->decimal == MARK_EITHER &&
            (parser->separator != ',' || memchr(piece->records.begin, '"', bytes));
        for (const char *at = piece->records.begin; at < piece->records.end; at++) {
            if (!is_row_record(parser, at)) {
                at = next_line(at) - 1;
            } else {
                rows.labels[row] = 0;
                at = read_record(parser, piece, at, rows.values + row * rows.width, rows.width,
                                 &rows.labels[row]);
                row++;
            }
            if ((piece->failed = !at))
                break;
            piece->line += 1 + piece->splitter.breaks;
            piece->splitter.breaks = 0;
        }
        piece->rows = row - piece->first_row;
    }
}

/* Leaves in each piece the lines that it fills, and the records that are not empty. A record that
 * is too short to have the header's cells is a fault, which ends the piece; so the rows take memory
 * in proportion to their text. */
static void measure_pieces(void *context, size_t first, size_t end)
{
    const struct record_pass *pass = context;
    for (struct table_piece *piece = pass->pieces + first; piece < pass->pieces + end; piece++) {
        piece->line = count_file_lines(piece->records);
        for (const char *at = piece->records.begin, *next; at < piece->records.end; at = next) {
            next = next_line(at);
            if (!is_row_record(pass->parser, at))
                continue;
            piece->rows++;
            if ((size_t)(next - at) < pass->rows->width)
                piece->records.end = next;
        }
    }
}

static void renumber_words(void *context, size_t first, size_t end)
{
    const struct record_pass *pass = context;
    const struct dense_rows *rows = pass->rows;
    for (struct table_piece *piece = pass->pieces + first; piece < pass->pieces + end; piece++) {
        bool in_features = false;
        for (size_t w = 0; w < piece->words.count; w++)
            in_features |= piece->words.items[w].column < rows->width;
        if (in_features)
            replace_words(rows->values + piece->first_row * rows->width, piece->rows * rows->width,
                          piece->word_cells, 1);
        replace_words(rows->labels + piece->first_row, piece->rows, piece->word_cells, 1);
    }
}

static void absorb(struct record_parser *parser, struct table_piece *piece, const struct comm *comm)
{
    const struct words *words = &piece->words;
    piece->word_cells = allocate(words->count, sizeof *piece->word_cells);
    for (size_t w = 0; w < words->count; w++) {
        const struct word *word = &words->items[w];
        piece->word_cells[w] = cell_of_word(
            comm_to_global(comm, words_add(&parser->words, word->column, word_text(words, w),
                                           word->cells, word->first_line)));
    }
    for (int comma = 0; comma < 2; comma++)
        for (int doubtful = 0; doubtful < 2; doubtful++)
            if (parser->marks[comma][doubtful].line == 0)
                parser->marks[comma][doubtful] = piece->marks[comma][doubtful];
}

static struct table_piece *cut_pieces(struct lines records, char separator, size_t *count)
{
    size_t bytes = (size_t)(records.end - records.begin);
    struct table_piece *pieces = allocate(divide_up(bytes, PIECE_BYTES), sizeof *pieces);
    *count = 0;
    for (const char *at = records.begin, *end; at < records.end; at = end) {
        end = records.end - at > PIECE_BYTES ? next_line(at + PIECE_BYTES - 1) : records.end;
        pieces[(*count)++] = (struct table_piece){{at, end}, .splitter.separator = separator};
    }
    return pieces;
}

bool record_parser_add(struct record_parser *parser, struct record_run run, size_t bytes_to_come,
                       struct dense_rows *rows, struct comm *comm, struct error *err)
{
    size_t count, added = 0, line = run.first_line;
    struct table_piece *pieces = cut_pieces(run.records, parser->separator, &count);
    struct record_pass pass = {parser, rows, pieces};
    parallel_for(count, 1, measure_pieces, &pass);
    for (size_t p = 0; p < count; p++) {
        size_t lines = pieces[p].line;
        pieces[p].line = line;
        pieces[p].first_row = rows->count + added;
        line += lines;
        added += pieces[p].rows;
    }
    /* A sixteenth over the guess, so that the rows seldom have to move again. */
    double growth = (double)bytes_to_come / (double)(run.records.end - run.records.begin + 1);
    dense_rows_reserve(rows, added, (size_t)((double)added * growth * 17 / 16));
    parallel_for(count, 1, parse_pieces, &pass);
    bool ok = true;
    for (size_t p = 0; ok && p < count; p++) {
        ok = !pieces[p].failed ||
             fail(err, "%s:%zu: %s", parser->name, pieces[p].line, pieces[p].cause.message);
        absorb(parser, &pieces[p], comm);
    }
    if (ok) {
        parallel_for(count, 1, renumber_words, &pass);
        rows->count += added;
    }
    for (size_t p = 0; p < count; p++) {
        cell_splitter_free(&pieces[p].splitter);
        words_free(&pieces[p].words);
        release(pieces[p].word_cells);
    }
    release(pieces);
    return comm_all_ok(comm, ok, err);
}

/* A doubtful mark is taken as a decimal one if nothing speaks against that, and either the table's
 * other numbers or its separator speak for it. Semicolons go with decimal commas. */
bool record_parser_check_marks(const struct record_parser *parser, struct comm *comm,
                               bool *has_commas, struct error *err)
{
    size_t ranks;
    struct mark_sighting first[2][2] = {0},
                         (*all)[2][2] = comm_allgather_list(comm, parser->marks, 1,
                                                            sizeof parser->marks, &ranks, NULL);
    for (size_t k = 0; k < 4 * ranks; k++) {
        struct mark_sighting seen = all[k / 4][k / 2 % 2][k % 2], *known = &first[k / 2 % 2][k % 2];
        if (seen.line > 0 && (known->line == 0 || seen.line < known->line))
            *known = seen;
    }
    release(all);
    *has_commas =
        parser->decimal == MARK_COMMA || first[true][false].line || first[true][true].line;
    for (int comma = 1; comma >= 0 && parser->decimal == MARK_EITHER; comma--) {
        struct mark_sighting doubtful = first[comma][true];
        bool supported = first[comma][false].line || comma == (parser->separator == ';');
        if (doubtful.line && (first[!comma][false].line || !supported))
            return fail(
                err,
                "%s:%zu: the %s in '%s' could mark decimals or thousands; for decimals give "
                "--decimal %s, and otherwise save the numbers without it",
                parser->name, doubtful.line, comma ? "comma" : "point", doubtful.text,
                comma ? "comma" : "point");
    }
    return !first[false][true].line || !first[true][true].line || parser->decimal != MARK_EITHER ||
           fail(err, "%s:%zu: '%s' and, on line %zu, '%s' cannot both have decimals", parser->name,
                first[false][true].line, first[false][true].text, first[true][true].line,
                first[true][true].text);
}

void record_parser_free(struct record_parser *parser)
{
    words_free(&parser->words);
    release(parser->plan);
}
