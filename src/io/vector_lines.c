#include "io/vector_lines.h"

#include "core/memory.h"
#include "core/numbers.h"
#include "io/format.h"
#include "io/input.h"
#include "io/row_writer.h"

struct text *model_text_open(struct input *input)
{
    size_t longest_line = pair_count(MAX_CLASSES) * NUMBER_ROOM; /* rho has one number per pair */
    struct text *text = text_open(input, row_parser_step(), longest_line);
    if (text)
        text_require_line_end(text);
    return text;
}

struct row_parser vector_lines_parser(const struct model *model)
{
    return (struct row_parser){ROW_VECTOR, .leading = model->classes > 1 ? model->classes - 1 : 1};
}

static bool is_serial(const struct samples *vectors, size_t row)
{
    size_t first = vectors->start[row];
    return vectors->start[row + 1] == first + 1 && vectors->column[first] == 0 &&
           is_whole_within(vectors->value[first], 1, MAX_FEATURE_INDEX);
}

bool vector_lines_read(struct text *text, struct row_parser *parser, size_t count, bool precomputed,
                       struct error *err)
{
    const struct samples *vectors = &parser->samples;
    size_t before = vectors->count, last = before + count, unread = input_size(text_input(text));
    struct lines block;
    do {
        if (!text_next_block(text, &block, err))
            return false;
        unread -= min_size(unread, (size_t)(block.end - block.begin));
        size_t first = vectors->count;
        struct error cause;
        bool parsed = row_parser_add(parser, block, unread, &cause);
        for (size_t row = first; precomputed && row < min_size(vectors->count, last); row++)
            if (!is_serial(vectors, row))
                return text_fail(text, lines_find_row(block, row - first), err,
                                 "a support vector of a precomputed kernel is just 0:serial");
        if (vectors->count + !parsed > last)
            return text_fail(text, lines_find_row(block, last - first), err,
                             "there is more after the %zu support vectors announced", count);
        if (!parsed)
            return text_fail(text, lines_find_row(block, vectors->count - first), err, "%s",
                             cause.message);
    } while (block.begin < block.end);
    return vectors->count == last ||
           fail(err, "%s: the file is cut short: it has %zu of its %zu support vectors",
                text_name(text), vectors->count - before, count);
}

/* Collective. Every rank's rows in rank order, with `leading` numbers for a label. */
static struct samples join_vectors(struct samples *own, size_t leading, struct comm *comm)
{
    struct samples all = {0};
    size_t entries = samples_entries(own), total;
    all.column = comm_allgather_list(comm, own->column, entries, sizeof *all.column, &total, NULL);
    all.value = comm_allgather_list(comm, own->value, entries, sizeof *all.value, &total, NULL);
    all.label = comm_allgather_list(comm, own->label, own->count, leading * sizeof *all.label,
                                    &all.count, NULL);
    for (size_t row = 0; row < own->count; row++)
        own->start[row] = own->start[row + 1] - own->start[row];
    size_t *lengths =
        comm_allgather_list(comm, own->start, own->count, sizeof *lengths, &total, NULL);
    all.start = allocate_zeroed(all.count + 1, sizeof *all.start);
    for (size_t row = 0; row < all.count; row++)
        all.start[row + 1] = all.start[row] + lengths[row];
    release(lengths);
    return all;
}

bool vector_lines_read_shared(struct shared_file *file, struct row_parser *parser, size_t count,
                              bool precomputed, struct comm *comm)
{
    struct byte_range rest = shared_file_rest(file);
    size_t part = divide_up(rest.end - rest.begin, (size_t)comm_size(comm));
    size_t at = rest.begin + part * (size_t)comm_rank(comm), end = at + part;
    bool ok = true;
    for (size_t next; ok && at < end; at = next) {
        next = min_size(at + row_parser_step(), end);
        struct lines lines;
        ok = shared_file_read(file, (struct byte_range){at, next}, &lines) &&
             row_parser_add(parser, lines, end - next, &(struct error){0});
    }
    struct samples own = row_parser_finish(parser);
    for (size_t row = 0; ok && precomputed && row < own.count; row++)
        ok = is_serial(&own, row);
    ok = comm_total(comm, !ok) == 0 && comm_total(comm, own.count) == count;
    if (ok)
        parser->samples = join_vectors(&own, parser->leading, comm);
    samples_free(&own);
    return ok;
}

void vector_lines_finish(struct row_parser *parser, struct model *model)
{
    model->vectors = row_parser_finish(parser);
    model->vectors.columns = samples_span(&model->vectors);
    model->coefficients = model->vectors.label;
    model->vectors.label = NULL;
}

void vector_lines_write(FILE *stream, struct rows vectors, const double *coefficients, size_t width)
{
    row_writer_write(stream, vectors, coefficients, width,
                     (struct row_style){format_exact, format_exact});
}
