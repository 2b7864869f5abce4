#include "io/data_file.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/input.h"
#include "io/line_scatter.h"
#include "io/row_parser.h"
#include "parallel/exchange.h"

enum {
    /* For each rank: enough rows to repay a prediction's pass over the model. One rank alone
     * gathers them from blocks that fit its cache. */
    BATCH_BYTES = 8 << 20
};

struct data_stream {
    struct line_scatter scatter;
    struct row_parser parser;
    struct data_options options;
    const char *name;
    bool is_training;
    size_t rows;        /* held, over all ranks */
    size_t rows_before; /* in earlier batches */
    bool ended;
};

static bool check_kernel_row(const struct data_stream *stream, size_t row, struct error *cause)
{
    const struct samples *samples = &stream->parser.samples;
    size_t first = samples->start[row], count = samples->start[row + 1] - first;
    size_t needed = stream->options.kernel_width;
    if (count == 0 || samples->column[first] != 0)
        return fail(cause, "a row of a precomputed kernel starts with 0:serial");
    size_t width = count - 1;
    if (samples->column[first + width] != width)
        return fail(cause, "a row of a precomputed kernel has every index from 0 to its last, even "
                           "where the value is zero");
    if (!stream->is_training)
        return width >= needed ||
               fail(cause, "the row has %zu kernel values, but the model needs %zu", width, needed);
    if (width != needed)
        return fail(cause, "the row has %zu kernel values, but the first row has %zu", width,
                    needed);
    return is_whole_within(samples->value[first], 1, (double)width) ||
           fail(cause, "serial %g is not a whole number from 1 to %zu, the row's last index",
                samples->value[first], width);
}

/* Collective. Checks the rows from `first` on, and drops them from the first bad one. */
static bool check_kernel_rows(struct data_stream *stream, size_t first, struct error *cause)
{
    struct samples *samples = &stream->parser.samples;
    if (stream->is_training && stream->rows == 0) {
        stream->options.kernel_width = samples->count ? samples->start[1] - 1 : 0;
        comm_broadcast(stream->scatter.comm, &stream->options.kernel_width, sizeof(size_t),
                       ELEMENT_BYTE, 0);
    }
    for (size_t row = first; row < samples->count; row++) {
        if (!check_kernel_row(stream, row, cause)) {
            samples->count = row;
            return false;
        }
    }
    return true;
}

/* Collective. Parses this rank's lines of a block, and agrees on the earliest bad row, if any. */
static bool add_block(struct data_stream *stream, struct lines lines, struct error *err)
{
    struct comm *comm = stream->scatter.comm;
    const struct samples *samples = &stream->parser.samples;
    size_t before = samples->count, more = stream->scatter.bytes_to_come;
    bool ok = row_parser_add(&stream->parser, lines,
                             stream->is_training ? more : min_size(more, BATCH_BYTES), err);
    if (stream->options.precomputed)
        ok &= check_kernel_rows(stream, before, err);
    size_t parsed = samples->count - before, room = MAX_ROWS - stream->rows;
    size_t rows = comm_size(comm) == 1 ? parsed : stream->scatter.rows;
    int64_t own_bad = ok ? INT64_MAX : (int64_t)line_scatter_row(&stream->scatter, parsed), bad;
    comm_allreduce(comm, &own_bad, &bad, 1, ELEMENT_INT64, REDUCE_MIN);
    if (min_size(rows, (size_t)bad) > room) {
        fail(err, "there are more rows than the limit of %d", MAX_ROWS);
        return line_scatter_fail(&stream->scatter, room, err);
    }
    if (bad != INT64_MAX) {
        comm_all_ok(comm, own_bad != bad, err);
        return line_scatter_fail(&stream->scatter, (size_t)bad, err);
    }
    stream->rows += rows;
    return true;
}

/* Collective. Reads until the file ends, or until it has some rows and has seen `enough` bytes. */
static bool read_rows(struct data_stream *stream, size_t enough, struct error *err)
{
    size_t longest_turn = stream->is_training ? ROUND_ROBIN : stream->options.longest_turn;
    for (size_t seen = 0, bytes; !stream->ended && (seen < enough || !stream->rows);
         seen += bytes) {
        struct lines lines;
        if (!line_scatter_next(&stream->scatter, longest_turn, &lines, &bytes, err))
            return false;
        stream->ended = bytes == 0;
        if (!stream->ended && !add_block(stream, lines, err))
            return false;
    }
    return stream->rows_before + stream->rows > 0 ||
           (!stream->is_training && stream->options.labels == LABELS_OF_TEST) ||
           fail(err, "%s: the file is empty: it has no rows", stream->name);
}

struct data_stream *data_stream_open(const char *path, const struct data_options *options,
                                     struct comm *comm, struct error *err)
{
    static const enum row_kind kinds[] = {
        [LABELS_CLASSES] = ROW_CLASS, [LABELS_REALS] = ROW_TARGET, [LABELS_OF_TEST] = ROW_TEST};
    struct data_stream *stream = allocate(1, sizeof *stream);
    *stream = (struct data_stream){
        .parser = {.kind = kinds[options->labels], .leading = 1},
        .options = *options,
        .name = input_name(path),
    };
    if (options->longest_turn == 0)
        stream->options.longest_turn = MAX_ROWS;
    if (line_scatter_open(&stream->scatter, path, options->row_limit, options->eager, comm, err))
        return stream;
    data_stream_close(stream);
    return NULL;
}

bool data_stream_next(struct data_stream *stream, struct data_batch *batch, struct error *err)
{
    size_t ranks = (size_t)comm_size(stream->scatter.comm);
    line_scatter_set_part(&stream->scatter, BATCH_BYTES);
    stream->rows_before += stream->rows;
    stream->rows = stream->parser.samples.count = 0;
    if (!read_rows(stream, ranks == 1 && !stream->scatter.is_eager ? BATCH_BYTES : 0, err))
        return false;
    size_t turn_rows = ranks == 1 ? stream->options.longest_turn : stream->scatter.turn_rows;
    *batch = (struct data_batch){stream->parser.samples, stream->rows,
                                 stream->rows ? divide_up(stream->rows, turn_rows * ranks) : 0,
                                 turn_rows};
    batch->samples.columns = samples_span(&batch->samples);
    return true;
}

void data_stream_close(struct data_stream *stream)
{
    if (!stream)
        return;
    line_scatter_close(&stream->scatter);
    samples_free(&stream->parser.samples);
    release(stream);
}

size_t data_stream_row(const struct data_stream *stream, size_t own_row)
{
    return stream->rows_before + line_scatter_row(&stream->scatter, own_row);
}

/* Collective. Reads all of a stream that may have failed to open, and closes it. */
static bool load_stream(struct data_set *data, struct data_stream *stream, struct error *err)
{
    *data = (struct data_set){0};
    if (!stream)
        return false;
    stream->is_training = true;
    bool ok = read_rows(stream, SIZE_MAX, err);
    if (ok)
        *data = (struct data_set){row_parser_finish(&stream->parser), stream->rows, 0};
    data_stream_close(stream);
    return ok;
}

bool data_file_load(struct data_set *data, const char *path, const struct data_options *options,
                    struct comm *comm, struct error *err)
{
    if (!load_stream(data, data_stream_open(path, options, comm, err), err))
        return false;
    struct samples *samples = &data->samples;
    samples->id = allocate(samples->count, sizeof *samples->id);
    for (size_t row = 0; row < samples->count; row++)
        samples->id[row] = (uint32_t)comm_to_global(comm, row);
    if (options->precomputed) {
        samples->columns = (size_t)comm_max(comm, (double)samples_span(samples));
        data->largest_index = (uint32_t)(samples->columns - 1);
    } else {
        data->largest_index = exchange_compact(comm, samples);
    }
    return true;
}

double *data_file_load_weights(const char *path, size_t total_rows, bool row_limited,
                               struct comm *comm, struct error *err)
{
    struct data_options options = {.row_limit = row_limited ? total_rows : 0};
    struct data_stream *stream = data_stream_open(path, &options, comm, err);
    if (stream)
        stream->parser.kind = ROW_WEIGHT;
    struct data_set data;
    if (!load_stream(&data, stream, err))
        return NULL;
    double *weights = NULL;
    if (data.total_rows == total_rows)
        weights = allocate_copy(data.samples.label, data.samples.count, sizeof *weights);
    else
        fail(err, "%s: there are %zu weights, but the data has %zu rows", input_name(path),
             data.total_rows, total_rows);
    samples_free(&data.samples);
    return weights;
}
