/* Text files, read in blocks of whole lines.
 *
 * Every line ends in '\n', however the file ends it, and a block may be read a little past its end,
 * as parse_decimal() needs. So a parser watches for '\n' and never for the end of its buffer. */
#ifndef WIDEMARGIN_IO_TEXT_H
#define WIDEMARGIN_IO_TEXT_H

#include <math.h>
#include <stddef.h>

#include "core/error.h"
#include "io/decimal.h"
#include "io/input.h"
#include "io/spreadsheet.h"

/* Whole lines. */
struct lines {
    const char *begin, *end;
};

struct text;

/* Takes over the input, and gives NULL for NULL. `step` is the size of a block, in bytes, and no
 * line may be longer than `longest_line`. */
struct text *text_open(struct input *input, size_t step, size_t longest_line);
void text_close(struct text *text); /* accepts NULL */

struct input *text_input(const struct text *text);
const char *text_name(const struct text *text);

/* Each gives what comes next, valid until the next call: an empty block or a NULL line at the end.
 * A line is one that has content, and starts there. */
bool text_next_block(struct text *text, struct lines *block, struct error *err);
bool text_next_line(struct text *text, const char **line, struct error *err);

/* Gives the next block, and leaves it to be given again. */
bool text_peek(struct text *text, struct lines *block, struct error *err);
void text_set_step(struct text *text, size_t step);
size_t text_longest_line(const struct text *text);

/* The start of a line: its offset in bytes, and its number. */
struct text_place {
    size_t offset, line;
};
struct text_place text_place(const struct text *text);      /* of what comes next */
void text_seek(struct text *text, struct text_place place); /* in a plain file */

/* For files that programs write, where a missing line end shows that the last line was cut. After
 * this call, reading such a line fails. */
void text_require_line_end(struct text *text);

/* The number of the line at a position in the present block. */
size_t text_line(const struct text *text, const char *position);
/* Like fail(), with the file's name and that number first. */
bool text_fail(const struct text *text, const char *position, struct error *err, const char *format,
               ...) __attribute__((format(printf, 4, 5)));

/* The numbers from `at` to the end of its line, which the caller frees; or NULL on failure. */
double *text_numbers(const struct text *text, const char *at, size_t *count, struct error *err);
/* The same for a line that must hold `count` numbers, which `form` describes. A NULL line, at the
 * end of the file, is an error too. */
bool text_exact_numbers(const struct text *text, const char *line, double *numbers, size_t count,
                        const char *form, struct error *err);

/* CR LF becomes a blank and LF, and a lone CR becomes LF. One in the last byte waits for more. */
void mend_line_ends(char *at, const char *end);

size_t count_byte(struct lines block, char byte);

/* The start of the line that has `skipped` lines with content before it, or the block's end. */
const char *lines_find_row(struct lines block, size_t skipped);

/* The word at a position, in quotes, shortened and with unprintable bytes escaped. */
struct quoted {
    char text[200];
};
struct quoted quote_word(const char *at);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool ends_content(char c)
{
    return c == '\n' || c == '#';
}

static inline bool ends_word(char c)
{
    return is_blank(c) || ends_content(c);
}

static inline const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static inline const char *word_end(const char *at)
{
    while (!ends_word(*at))
        at++;
    return at;
}

static inline bool word_is(const char *at, const char *word)
{
    size_t length = (size_t)(word_end(at) - at);
    return length == strlen(word) && memcmp(at, word, length) == 0;
}

/* A byte-order mark may start any line, since files get joined with cat. */
static inline const char *line_content(const char *line)
{
    bool marked = line[0] == '\xef' && line[1] == '\xbb' && line[2] == '\xbf';
    return skip_blanks(marked ? line + 3 : line);
}

/* Whether a line is more than blanks and a comment. */
static inline bool has_content(const char *line)
{
    const char *at = line_content(line);
    return !ends_content(*at) || (*at == '#' && is_spreadsheet_error(at));
}

static inline const char *next_line(const char *at)
{
    return (const char *)rawmemchr(at, '\n') + 1;
}

/* A number that is a word of its own. Returns its end, or NULL. */
static inline __attribute__((always_inline)) const char *parse_number(const char *at, double *value)
{
    at = parse_decimal(at, value);
    return at && ends_word(*at) ? at : NULL;
}

static inline bool is_whole_within(double value, double least, double most)
{
    return value >= least && value <= most && value == floor(value);
}

#endif
