#include "io/row_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/format.h"
#include "io/ordered_text.h"

enum {
    PIECE_NUMBERS = 1 << 14, /* a piece's text stays in the cache until it is written */
    ENTRY_ROOM = 2 * NUMBER_ROOM,
    MEMO_BITS = 11,
};

/* Real data repeats its values (pixels, counts, categories), so each thread keeps the text of the
 * last value to fall in each slot of a hash table. */
struct memo {
    uint64_t bits;
    size_t length; /* 0 in an unused slot */
    char text[NUMBER_ROOM];
};

struct row_writer {
    struct rows rows;
    const size_t *first; /* of each piece */
    const double *leading;
    size_t width;
    struct row_style style;
    struct memo *memos;
};

static char *format_value(char *out, const struct row_writer *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    struct memo *memo = &writer->memos[random_bits(0, bits) >> (64 - MEMO_BITS)];
    if (memo->bits != bits || !memo->length) {
        memo->bits = bits;
        memo->length = (size_t)(writer->style.value(memo->text, value) - memo->text);
    }
    memcpy(out, memo->text, NUMBER_ROOM);
    return out + memo->length;
}

static size_t numbers_in(struct rows rows, size_t k, size_t width)
{
    size_t row = row_at(rows, k);
    return width + rows.samples->start[row + 1] - rows.samples->start[row];
}

/* Returns where each piece starts, and then the end. *largest is the most numbers in one. */
static size_t *cut_pieces(struct rows rows, size_t width, size_t *count, size_t *largest)
{
    size_t *first = allocate(rows.count + 1, sizeof *first);
    first[0] = *count = *largest = 0;
    for (size_t k = 0, numbers = 0; k < rows.count; k++) {
        numbers += numbers_in(rows, k, width) + 1;
        *largest = max_size(*largest, numbers);
        if (numbers >= PIECE_NUMBERS || k + 1 == rows.count) {
            first[++*count] = k + 1;
            numbers = 0;
        }
    }
    return first;
}

static char *format_row(char *out, const struct row_writer *writer, size_t row)
{
    const struct samples *samples = writer->rows.samples;
    for (size_t k = 0; k < writer->width; k++) {
        double number = writer->leading[row * writer->width + k];
        if (number == 0 && !signbit(number)) /* most coefficients, if there are many classes */
            *out++ = '0';
        else
            out = writer->style.leading(out, number);
        *out++ = ' ';
    }
    for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++) {
        out = format_unsigned(out, samples->column[e]);
        *out++ = ':';
        out = format_value(out, writer, samples->value[e]);
        *out++ = ' ';
    }
    *out++ = '\n';
    return out;
}

static char *format_piece(const void *context, size_t piece, void *memos, char *out)
{
    struct row_writer writer = *(const struct row_writer *)context;
    writer.memos = memos;
    for (size_t k = writer.first[piece]; k < writer.first[piece + 1]; k++)
        out = format_row(out, &writer, row_at(writer.rows, k));
    return out;
}

void row_writer_write(FILE *stream, struct rows rows, const double *leading, size_t width,
                      struct row_style style)
{
    size_t pieces, largest;
    size_t *first = cut_pieces(rows, width, &pieces, &largest);
    struct row_writer writer = {rows, first, leading, width, style, NULL};
    ordered_text_write(&(struct ordered_text){format_piece, &writer, pieces, largest * ENTRY_ROOM,
                                              sizeof(struct memo) << MEMO_BITS},
                       stream, NULL);
    release(first);
}
