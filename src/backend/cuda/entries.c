#include "backend/cuda/entries.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Blocks enough for several waves on the largest cards. */
enum {
    BUSY_BLOCKS = 1024
};

struct gpu_targets {
    struct gpu_table *table;
    struct rows rows;
    enum precision precision;
    size_t piece_rows;
    struct gpu_panel *kept; /* per piece; NULL if each is laid out as it is needed */
};

static struct gpu_targets targets_make(struct gpu_table *table, struct rows rows,
                                       enum precision precision)
{
    /* A row's sum counts too. */
    size_t row_bytes = panel_row_bytes(table, rows, SIDE_TARGET, precision) + sizeof(double);
    return (struct gpu_targets){table, rows, precision, items_per_piece(table->gpu, row_bytes),
                                NULL};
}

static size_t piece_count(const struct gpu_targets *targets)
{
    return divide_up(targets->rows.count, targets->piece_rows);
}

static struct gpu_panel lay_out_piece(struct gpu_stream *stream, const struct gpu_targets *targets,
                                      size_t piece)
{
    size_t first = piece * targets->piece_rows;
    return panel_make(stream, targets->table, targets->rows, first,
                      min_size(targets->piece_rows, targets->rows.count - first), SIDE_TARGET,
                      targets->precision);
}

/* The pieces are the same whether or not there is room to keep them, and so are the results. */
struct targets *targets_open(struct table *handle, struct rows rows, enum precision precision,
                             bool reused)
{
    (void)reused;
    struct gpu_table *table = (struct gpu_table *)handle;
    struct gpu *gpu = table->gpu;
    struct gpu_targets *targets = gpu->host->allocate(1, sizeof *targets);
    *targets = targets_make(table, rows, precision);
    size_t bytes = rows.count * panel_row_bytes(table, rows, SIDE_TARGET, precision);
    if (gpu_has_room(gpu, bytes, NULL, NULL, NULL)) {
        targets->kept = gpu->host->allocate(piece_count(targets), sizeof(struct gpu_panel));
        struct gpu_stream *stream = stream_take(gpu);
        for (size_t piece = 0; piece < piece_count(targets); piece++)
            targets->kept[piece] = lay_out_piece(stream, targets, piece);
        stream_give_back(stream);
    }
    return (struct targets *)targets;
}

void targets_close(struct targets *handle)
{
    struct gpu_targets *targets = (struct gpu_targets *)handle;
    struct gpu *gpu = targets->table->gpu;
    for (size_t piece = 0; targets->kept && piece < piece_count(targets); piece++)
        panel_free(gpu, &targets->kept[piece]);
    gpu->host->release(targets->kept);
    gpu->host->release(targets);
}

/* One piece of the targets with one piece of the sources. Start with the first four set. */
struct piece_pair {
    struct gpu_stream *stream;
    const struct gpu_targets *targets;
    struct rows sources;
    size_t width; /* weights to a source, which count towards a piece */
    struct pairs pairs;
    size_t first_target, first_source;
    size_t number; /* of the next */
};

/* Moves on to the next pair of pieces. Returns false, with nothing left to free, after the last. */
static bool next_pair(struct piece_pair *pair)
{
    const struct gpu_targets *targets = pair->targets;
    const struct geometry *geometry = targets->table->setup.geometry;
    struct pairs *pairs = &pair->pairs;
    size_t pieces = piece_count(targets);
    if (pieces == 0)
        return false;
    size_t piece = pair->number++ % pieces;
    if (!targets->kept)
        panel_free(pair->stream->gpu, &pairs->targets);
    if (piece == 0) {
        pair->first_source += pairs->sources.rows.count;
        panel_free(pair->stream->gpu, &pairs->sources);
        size_t left = pair->sources.count - pair->first_source;
        if (left == 0)
            return false;
        size_t most =
            items_per_piece(pair->stream->gpu, panel_row_bytes(targets->table, pair->sources,
                                                               SIDE_SOURCE, targets->precision) +
                                                   pair->width * sizeof(double));
        pairs->sources = panel_make(pair->stream, targets->table, pair->sources, pair->first_source,
                                    min_size(most, left), SIDE_SOURCE, targets->precision);
    }
    pairs->metric = geometry->metric;
    pairs->map = geometry->map;
    pairs->degree = geometry->map == MAP_POWER ? (size_t)geometry->kernel.degree : 0;
    pairs->targets =
        targets->kept ? targets->kept[piece] : lay_out_piece(pair->stream, targets, piece);
    pair->first_target = piece * targets->piece_rows;
    return true;
}

/* The pair's targets whose entries, or sums, make a piece. */
static size_t band_rows(const struct piece_pair *pair)
{
    return items_per_piece(pair->stream->gpu,
                           max_size(pair->pairs.sources.rows.count, pair->width) * sizeof(double));
}

static void multiply_band(const struct piece_pair *pair, const struct matrix_job *job)
{
    enum precision precision = pair->targets->precision;
    const struct gpu_panel *x = &job->pairs.targets;
    const struct gpu_panel *z = &job->pairs.sources;
    size_t sources = z->rows.count;
    switch (pair->targets->table->engine) {
    case ENGINE_TILES:
        LAUNCH_BLOCKS(pair->stream, IN_PRECISION(precision, multiply_tiles),
                      divide_up(job->count, TILE_TARGETS) * divide_up(sources, TILE_SOURCES), job);
        break;
    case ENGINE_SPARSE:
        LAUNCH_THREADS(pair->stream, IN_PRECISION(precision, multiply_sparse), job->count * sources,
                       job);
        break;
    case ENGINE_BLAS: {
        char *band = (char *)x->value + job->first * precision_bytes(precision);
        blas_multiply(
            pair->stream, precision, 1,
            transpose((struct gpu_matrix){band, x->columns, job->count, x->stride, false}),
            (struct gpu_matrix){z->value, z->columns, sources, z->stride, false}, 0,
            packed(job->products, job->count, sources));
    }
    }
}

/* Writes the entries of out.rows of the pair's targets, from `first`. */
static void write_band(const struct piece_pair *pair, size_t first, struct gpu_matrix out,
                       enum precision out_precision)
{
    enum precision precision = pair->targets->precision;
    size_t entries = out.rows * out.columns;
    struct matrix_job job = {.pairs = pair->pairs,
                             .first = first,
                             .count = out.rows,
                             .products =
                                 gpu_allocate(pair->stream, entries, precision_bytes(precision)),
                             .out32 = out_precision == FLOAT32 ? out.values : NULL,
                             .out64 = out_precision == FLOAT64 ? out.values : NULL,
                             .stride = out.stride};
    multiply_band(pair, &job);
    LAUNCH_THREADS(pair->stream, IN_PRECISION(precision, map_products), entries, &job);
    gpu_free(pair->stream->gpu, job.products);
}

static void write_matrix(struct gpu_stream *stream, const struct gpu_targets *targets,
                         struct rows sources, struct gpu_matrix out, enum precision precision)
{
    struct piece_pair pair = {.stream = stream, .targets = targets, .sources = sources};
    while (next_pair(&pair)) {
        size_t count = pair.pairs.targets.rows.count;
        for (size_t first = 0, step = band_rows(&pair); first < count; first += step) {
            size_t corner = (pair.first_target + first) * out.stride + pair.first_source;
            struct gpu_matrix band = {(char *)out.values + corner * precision_bytes(precision),
                                      min_size(step, count - first), pair.pairs.sources.rows.count,
                                      out.stride, false};
            write_band(&pair, first, band, precision);
        }
    }
}

void write_entries(struct gpu_stream *stream, const struct targets *handle, struct rows sources,
                   struct gpu_matrix out)
{
    write_matrix(stream, (const struct gpu_targets *)handle, sources, out, FLOAT32);
}

/* Every kernel that gets here is symmetric, so the block's rows may as well be the targets. */
double kernel_block(struct table *handle, struct rows rows, enum precision precision, void *block)
{
    struct gpu_table *table = (struct gpu_table *)handle;
    struct gpu *gpu = table->gpu;
    size_t stride = round_up(rows.count, BLOCK_ALIGNMENT);
    size_t row_bytes = stride * precision_bytes(precision);
    size_t step = items_per_piece(gpu, row_bytes);
    uint32_t *index = gpu->host->allocate(min_size(step, rows.count), sizeof(uint32_t));
    struct gpu_stream *stream = stream_take(gpu);
    for (size_t first = 0; first < rows.count; first += step) {
        size_t count = min_size(step, rows.count - first);
        for (size_t k = 0; k < count; k++)
            index[k] = (uint32_t)row_at(rows, first + k);
        struct gpu_targets band =
            targets_make(table, (struct rows){rows.samples, index, count}, precision);
        void *entries = gpu_allocate_zeroed(stream, count, row_bytes);
        write_matrix(stream, &band, rows, packed(entries, count, stride), precision);
        gpu_copy(stream, (char *)block + first * row_bytes, entries, count * row_bytes);
        gpu_free(stream->gpu, entries);
    }
    stream_give_back(stream);
    gpu->host->release(index);
    return (double)rows.count * (double)rows.count;
}

/* The entries are written out in float64, and cuBLAS weighs them. */
static double sum_in_bands(const struct piece_pair *pair, double *weights, double *sums)
{
    struct gpu_stream *stream = pair->stream;
    size_t targets = pair->pairs.targets.rows.count;
    size_t sources = pair->pairs.sources.rows.count;
    size_t width = pair->width;
    size_t step = min_size(band_rows(pair), targets);
    double *entries = gpu_allocate(stream, step * sources, sizeof(double));
    double *results = gpu_allocate(stream, step * width, sizeof(double));
    for (size_t first = 0; first < targets; first += step) {
        struct gpu_matrix band = packed(entries, min_size(step, targets - first), sources);
        write_band(pair, first, band, FLOAT64);
        blas_multiply(stream, FLOAT64, 1, band, packed(weights, sources, width), 0,
                      packed(results, band.rows, width));
        gpu_add_to_host(stream, sums + first * width, results, band.rows * width);
    }
    gpu_free(stream->gpu, results);
    gpu_free(stream->gpu, entries);
    return (double)targets * (double)sources;
}

/* The entries never leave the registers. Few targets are made up for by slicing the sources. */
static double sum_fused(const struct piece_pair *pair, const double *weights, double scale,
                        double negligible, double *sums)
{
    struct gpu_stream *stream = pair->stream;
    size_t targets = pair->pairs.targets.rows.count;
    size_t tiles = divide_up(targets, TILE_TARGETS);
    size_t slices = min_size(divide_up(BUSY_BLOCKS, tiles),
                             divide_up(pair->pairs.sources.rows.count, 2 * BLOCK_THREADS));
    struct sum_job job = {.pairs = pair->pairs,
                          .weights = weights,
                          .scale = scale,
                          .least_exponent = negligible > 0 ? log2(negligible) : -INFINITY,
                          .slices = slices,
                          .sums = gpu_allocate(stream, slices * targets, sizeof(double)),
                          .entries = gpu_allocate_zeroed(stream, 1, sizeof *job.entries)};
    LAUNCH_BLOCKS(stream, IN_PRECISION(pair->targets->precision, sum_tiles), tiles * slices, &job);
    struct slices_job total = {job.sums, slices, targets};
    if (slices > 1)
        LAUNCH_THREADS(stream, add_slices, targets, &total);
    gpu_add_to_host(stream, sums, job.sums, targets);
    unsigned long long entries;
    gpu_copy(stream, &entries, job.entries, sizeof entries);
    gpu_free(stream->gpu, job.entries);
    gpu_free(stream->gpu, job.sums);
    return (double)entries;
}

static double scale_of(const double *weights, size_t count)
{
    double largest = DBL_MIN;
    for (size_t k = 0; k < count; k++)
        largest = greater(fabs(weights[k]), largest);
    return ldexp(1, ilogb(largest));
}

double add_sums(struct targets *handle, struct rows sources, const double *weights, size_t width,
                double negligible, double *sums)
{
    const struct gpu_targets *targets = (struct gpu_targets *)handle;
    if (width == 0)
        return 0;
    struct gpu_stream *stream = stream_take(targets->table->gpu);
    struct piece_pair pair = {
        .stream = stream, .targets = targets, .sources = sources, .width = width};
    double entries = 0;
    while (next_pair(&pair)) {
        size_t count = pair.pairs.sources.rows.count * width;
        const double *own_weights = weights + pair.first_source * width;
        double *own_sums = sums + pair.first_target * width;
        double *sent = gpu_upload(stream, own_weights, count, sizeof(double));
        entries += width == 1 && targets->table->engine == ENGINE_TILES
                       ? sum_fused(&pair, sent, scale_of(own_weights, count), negligible, own_sums)
                       : sum_in_bands(&pair, sent, own_sums);
        gpu_free(stream->gpu, sent);
    }
    stream_give_back(stream);
    return entries;
}
