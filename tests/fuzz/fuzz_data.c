/* Data and weights. The first byte chooses the options. A file must load whole and as a stream with
 * the same rows, or fail with the same message. */
#include <string.h>

#include "core/memory.h"
#include "fuzz_samples.h"
#include "io/data_file.h"

enum {
    REAL_LABELS = 1,
    PRECOMPUTED = 2,
    ROW_LIMIT = 4,
    WEIGHTS = 8,
    FEW_ROWS = 3,
};

static void require_same(const struct samples *whole, const struct samples *batch)
{
    REQUIRE(whole->count == batch->count);
    for (size_t row = 0; row < whole->count; row++)
        REQUIRE(whole->label[row] == batch->label[row] &&
                whole->start[row + 1] == batch->start[row + 1]);
    for (size_t e = 0; e < samples_entries(whole); e++)
        REQUIRE(whole->value[e] == batch->value[e] &&
                whole->feature[whole->column[e]] == batch->column[e]);
}

static void read_both_ways(const char *path, const struct data_options *options, struct comm *comm)
{
    struct error load_err, stream_err;
    struct data_set data;
    struct data_batch batch;
    bool loaded = data_file_load(&data, path, options, comm, &load_err);
    struct data_stream *stream = data_stream_open(path, options, comm, &stream_err);
    bool streamed = stream && data_stream_next(stream, &batch, &stream_err);
    require_sound(&data.samples);
    if (streamed)
        require_sound(&batch.samples);
    if (!options->precomputed && loaded && streamed)
        require_same(&data.samples, &batch.samples);
    else if (!options->precomputed)
        REQUIRE(!loaded && !streamed && strcmp(load_err.message, stream_err.message) == 0);
    data_stream_close(stream);
    samples_free(&data.samples);
}

static void fuzz(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return;
    const char *path = fuzz_file(bytes + 1, size - 1);
    struct comm *comm = comm_alone(NULL);
    struct data_options options = {.labels = bytes[0] & REAL_LABELS ? LABELS_REALS : LABELS_CLASSES,
                                   .row_limit = bytes[0] & ROW_LIMIT ? FEW_ROWS : 0,
                                   .precomputed = bytes[0] & PRECOMPUTED,
                                   .kernel_width = 2};
    if (bytes[0] & WEIGHTS) {
        struct error err;
        double *weights = data_file_load_weights(path, FEW_ROWS, options.row_limit, comm, &err);
        for (size_t row = 0; weights && row < FEW_ROWS; row++)
            REQUIRE(isfinite(weights[row]) && weights[row] >= 0);
        release(weights);
    } else {
        read_both_ways(path, &options, comm);
    }
    comm_free(comm);
}
