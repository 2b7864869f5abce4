#include "io/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "io/input.h"

enum {
    SLACK =
        1 + DECIMAL_OVERREAD, /* after the bytes read: for a last '\n', and for reading past it */
    SNIFFED_BYTES = 256,
    QUOTED_BYTES = 40,
    LIST_PIECE_BYTES = 64 << 10, /* of a long list, for a thread to parse at a time */
};

/* The buffer holds [0, taken) already given out, [taken, whole) lines not yet given, and
 * [whole, filled) the start of a line. */
struct text {
    struct input *input;
    const char *name;
    size_t step, longest_line;
    char *buffer;
    size_t capacity, taken, whole, filled;
    size_t first_line, first_offset; /* of the buffer, in the file */
    bool started, ended, needs_line_end;
};

struct text *text_open(struct input *input, size_t step, size_t longest_line)
{
    if (!input)
        return NULL;
    struct text *text = allocate(1, sizeof *text);
    *text = (struct text){.input = input,
                          .name = input_title(input),
                          .longest_line = longest_line,
                          .buffer = allocate_zeroed(SLACK, 1),
                          .first_line = 1};
    text_set_step(text, step);
    return text;
}

void text_set_step(struct text *text, size_t step)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    step = 64; /* so that short inputs cross the edges of blocks */
#endif
    text->step = min_size(step, text->longest_line);
    if (input_size(text->input))
        text->step = min_size(text->step, input_size(text->input) + 1);
}

size_t text_longest_line(const struct text *text)
{
    return text->longest_line;
}

struct text_place text_place(const struct text *text)
{
    return (struct text_place){text->first_offset + text->taken,
                               text_line(text, text->buffer + text->taken)};
}

void text_seek(struct text *text, struct text_place place)
{
    input_seek(text->input, place.offset);
    text->first_offset = place.offset;
    text->first_line = place.line;
    text->taken = text->whole = text->filled = 0;
    text->ended = false;
}

void text_close(struct text *text)
{
    if (!text)
        return;
    input_close(text->input);
    release(text->buffer);
    release(text);
}

struct input *text_input(const struct text *text)
{
    return text->input;
}

const char *text_name(const struct text *text)
{
    return text->name;
}

void text_require_line_end(struct text *text)
{
    text->needs_line_end = true;
}

size_t count_byte(struct lines block, char byte)
{
    enum {
        LANES = 16
    };
    typedef signed char lanes __attribute__((vector_size(LANES)));
    const char *at = block.begin;
    size_t total = 0;
    while (block.end - at >= LANES) {
        lanes counts = {0}, bytes;
        size_t rounds = min_size((size_t)(block.end - at) / LANES, SCHAR_MAX);
#pragma GCC unroll 4
        for (; rounds > 0; rounds--, at += LANES) {
            memcpy(&bytes, at, sizeof bytes);
            counts -= bytes == (signed char)byte; /* true is -1 */
        }
        for (int lane = 0; lane < LANES; lane++)
            total += (size_t)counts[lane];
    }
    for (; at < block.end; at++)
        total += *at == byte;
    return total;
}

const char *lines_find_row(struct lines block, size_t skipped)
{
    const char *line = block.begin;
    while (line < block.end && (!has_content(line) || skipped-- > 0))
        line = next_line(line);
    return line;
}

size_t text_line(const struct text *text, const char *position)
{
    return text->first_line + count_byte((struct lines){text->buffer, position}, '\n');
}

bool text_fail(const struct text *text, const char *position, struct error *err, const char *format,
               ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    return fail(err, "%s:%zu: %s", text->name, text_line(text, position), cause.message);
}

static bool starts_with(const struct text *text, const char *magic)
{
    return text->filled >= strlen(magic) && memcmp(text->buffer, magic, strlen(magic)) == 0;
}

static bool check_is_text(const struct text *text, struct error *err)
{
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        return text_fail(text, text->buffer, err, "this is UTF-16 text; save it as UTF-8");
    if (starts_with(text, "\x1f\x8b") || starts_with(text, "BZh") ||
        starts_with(text, "\3757zXZ") || starts_with(text, "\x28\xb5\x2f\xfd"))
        return text_fail(text, text->buffer, err,
                         "this is compressed; unpack it, or give a file whose name ends in .gz, "
                         ".bz2, .xz or .zst");
    if (memchr(text->buffer, '\0', min_size(text->filled, SNIFFED_BYTES)))
        return text_fail(text, text->buffer, err, "this is a binary file, not text");
    return true;
}

void mend_line_ends(char *at, const char *end)
{
    while ((at = memchr(at, '\r', (size_t)(end - at))) && at + 1 < end)
        *at = at[1] == '\n' ? ' ' : '\n';
}

/* Reads one step further, and moves `whole` past the last line end. */
static bool read_step(struct text *text, struct error *err)
{
    if (text->capacity < text->filled + text->step) {
        text->capacity = 2 * text->filled + text->step;
        text->buffer = reallocate(text->buffer, text->capacity + SLACK, 1);
    }
    size_t count, seen = text->filled ? text->filled - 1 : 0;
    if (!input_read(text->input, text->buffer + text->filled, text->step, &count, err))
        return false;
    text->filled += count;
    text->ended = input_has_ended(text->input);
    memset(text->buffer + text->filled, 0, SLACK);
    if (!text->started && !check_is_text(text, err))
        return false;
    text->started = true;
    mend_line_ends(text->buffer + seen, text->buffer + text->filled + text->ended);
    const char *last = memrchr(text->buffer + seen, '\n', text->filled - seen);
    text->whole = last ? (size_t)(last + 1 - text->buffer) : 0;
    return true;
}

/* Drops the lines given out, and reads until there are more or the file ends. */
static bool refill(struct text *text, struct error *err)
{
    text->first_line = text_line(text, text->buffer + text->whole);
    text->first_offset += text->whole;
    text->filled -= text->whole;
    memmove(text->buffer, text->buffer + text->whole, text->filled);
    text->taken = text->whole = 0;
    while (!text->whole && !text->ended && text->filled <= text->longest_line)
        if (!read_step(text, err))
            return false;
    /* Only the first line can be longer than a step. */
    if (text->filled > text->longest_line && !memchr(text->buffer, '\n', text->longest_line + 1))
        return text_fail(text, text->buffer, err, "the line is longer than the limit of %zu MB",
                         text->longest_line >> 20);
    if (text->whole || !text->filled)
        return true;
    text->buffer[text->filled++] = '\n';
    text->whole = text->filled;
    if (text->needs_line_end && !ends_content(*line_content(text->buffer)))
        return text_fail(
            text, text->buffer, err,
            "the file looks cut short: this line has no end; if it is whole, add a newline");
    return true;
}

bool text_peek(struct text *text, struct lines *block, struct error *err)
{
    if (text->taken == text->whole && !refill(text, err))
        return false;
    *block = (struct lines){text->buffer + text->taken, text->buffer + text->whole};
    return true;
}

bool text_next_block(struct text *text, struct lines *block, struct error *err)
{
    if (!text_peek(text, block, err))
        return false;
    text->taken = text->whole;
    return true;
}

bool text_next_line(struct text *text, const char **line, struct error *err)
{
    struct lines block;
    *line = NULL;
    do {
        if (!text_next_block(text, &block, err))
            return false;
        const char *found = lines_find_row(block, 0);
        if (found < block.end) {
            *line = line_content(found);
            text->taken = (size_t)(next_line(found) - text->buffer);
        }
    } while (!*line && block.begin < block.end);
    return true;
}

/* Whole words of a list. */
struct list_piece {
    const char *begin, *end, *bad_word;
    size_t count;
    double *numbers;
};

static void count_words(void *pieces, size_t first, size_t end)
{
    for (struct list_piece *piece = (struct list_piece *)pieces + first; first++ < end; piece++) {
        size_t count = piece->begin < piece->end;
        for (const char *at = piece->begin + 1; at < piece->end; at++)
            count += is_blank(at[-1]) && !is_blank(*at);
        piece->count = count;
    }
}

static void parse_words(void *pieces, size_t first, size_t end)
{
    for (struct list_piece *piece = (struct list_piece *)pieces + first; first++ < end; piece++) {
        const char *at = piece->begin;
        for (size_t k = 0; at && k < piece->count; k++) {
            const char *word = skip_blanks(at);
            if (!(at = parse_number(word, &piece->numbers[k])))
                piece->bad_word = word;
        }
    }
}

double *text_numbers(const struct text *text, const char *at, size_t *count, struct error *err)
{
    at = skip_blanks(at);
    const char *end = rawmemchr(at, '\n'), *comment = memchr(at, '#', (size_t)(end - at));
    end = comment ? comment : end;
    size_t used = 0;
    struct list_piece *pieces = allocate((size_t)(end - at) / LIST_PIECE_BYTES + 1, sizeof *pieces);
    for (; at < end; at = pieces[used++].end)
        pieces[used] = (struct list_piece){
            at, .end = end - at > LIST_PIECE_BYTES ? skip_blanks(word_end(at + LIST_PIECE_BYTES))
                                                   : end};
    parallel_for(used, 1, count_words, pieces);
    *count = 0;
    for (size_t p = 0; p < used; p++)
        *count += pieces[p].count;
    double *numbers = allocate(*count, sizeof *numbers), *next = numbers;
    for (size_t p = 0; p < used; next += pieces[p++].count)
        pieces[p].numbers = next;
    parallel_for(used, 1, parse_words, pieces);
    const char *bad_word = NULL;
    for (size_t p = 0; p < used && !bad_word; p++)
        bad_word = pieces[p].bad_word;
    release(pieces);
    if (!bad_word)
        return numbers;
    text_fail(text, bad_word, err, "%s is not a finite number", quote_word(bad_word).text);
    release(numbers);
    return NULL;
}

bool text_exact_numbers(const struct text *text, const char *line, double *numbers, size_t count,
                        const char *form, struct error *err)
{
    if (!line)
        return fail(err, "%s: the file is cut short: expected %s", text->name, form);
    size_t found;
    double *list = text_numbers(text, line, &found, err);
    if (!list)
        return false;
    memcpy(numbers, list, min_size(found, count) * sizeof *list);
    release(list);
    return found == count || text_fail(text, line, err, "expected %s", form);
}

struct quoted quote_word(const char *at)
{
    struct quoted quoted = {"'"};
    size_t length = (size_t)(word_end(at) - at), used = 1;
    for (size_t i = 0; i < min_size(length, QUOTED_BYTES); i++) {
        unsigned char byte = (unsigned char)at[i];
        used += (size_t)snprintf(quoted.text + used, sizeof quoted.text - used,
                                 byte > ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    snprintf(quoted.text + used, sizeof quoted.text - used, length > QUOTED_BYTES ? "...'" : "'");
    return quoted;
}
