#include "backend/cuda/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Up to here, writing products out for the map costs more than cuBLAS gains on the fused
     * kernel, and zeros are cheaper to multiply than to avoid. */
    NARROW_COLUMNS = 256,
    /* A sparse multiply-add waits for memory, and takes as long as about this many dense ones. */
    SPARSE_COST = 20,
    PANEL_ALIGNMENT = 8,             /* rows: a column starts on a sector of the device's memory */
    ENTRIES_PER_SLICE = 32,          /* that one thread lays out */
    WORTH_THREADS_TO_ENCODE = 16384, /* entries */
};

static enum engine choose_engine(const struct geometry *geometry)
{
    if (geometry->columns <= NARROW_COLUMNS)
        return ENGINE_TILES;
    if (SPARSE_COST * geometry->mean_entries < (double)geometry->columns)
        return ENGINE_SPARSE;
    return geometry->metric == METRIC_PRODUCT ? ENGINE_BLAS : ENGINE_TILES;
}

static size_t stored_bytes(const struct geometry *geometry, size_t rows, size_t entries)
{
    size_t entry_bytes = sizeof(double) + (geometry->dense ? 0 : sizeof(uint32_t));
    return rows * sizeof(struct row_record) + entries * entry_bytes;
}

/* The rows first .. first + count - 1 of a list, on their way to the device. */
struct row_upload {
    const struct host *host;
    const struct geometry *geometry;
    struct rows rows;
    size_t first, count;
    struct row_record *record; /* with one more, whose start is the number of entries */
};

static struct row_upload row_upload_make(const struct gpu_table *table, struct rows rows,
                                         size_t first, size_t count)
{
    const struct host *host = table->gpu->host;
    const struct geometry *geometry = table->setup.geometry;
    struct row_record *record = host->allocate(count + 1, sizeof *record);
    record[0].start = 0;
    for (size_t k = 0; k < count; k++)
        record[k + 1].start = record[k].start + host->geometry_row_size(geometry, rows.samples,
                                                                        row_at(rows, first + k));
    return (struct row_upload){host, geometry, rows, first, count, record};
}

static void complete_record(const struct geometry *geometry, const struct encoded_row *target,
                            const struct encoded_row *source, struct row_record *record)
{
    size_t k = 0;
    while (k < target->count && target->value[k] == 0)
        k++;
    record->length = target->count;
    record->target_term = target->term;
    record->source_term = geometry->metric == METRIC_SPARSE_DISTANCE ? target->term : source->term;
    record->source_factor = source->factor;
    record->source_sign = k < target->count && source->value[k] != target->value[k] ? -1 : 1;
}

struct encoded_piece {
    const struct row_upload *upload;
    size_t begin;
    uint32_t *column;
    double *value;
};

static void encode_rows(void *context, struct loop *loop)
{
    const struct encoded_piece *piece = context;
    const struct row_upload *upload = piece->upload;
    const struct host *host = upload->host;
    const struct geometry *geometry = upload->geometry;
    struct encoded_row target = host->encoded_row_make(geometry);
    struct encoded_row source = host->encoded_row_make(geometry);
    for (size_t k; host->loop_next(loop, &k);) {
        struct row_record *record = &upload->record[piece->begin + k];
        size_t row = row_at(upload->rows, upload->first + piece->begin + k);
        size_t offset = record->start - upload->record[piece->begin].start;
        host->geometry_encode(geometry, SIDE_TARGET, upload->rows.samples, row, &target);
        host->geometry_encode(geometry, SIDE_SOURCE, upload->rows.samples, row, &source);
        complete_record(geometry, &target, &source, record);
        memcpy(piece->value + offset, target.value, target.count * sizeof(double));
        if (piece->column)
            memcpy(piece->column + offset, target.column, target.count * sizeof(uint32_t));
    }
    host->encoded_row_free(&target);
    host->encoded_row_free(&source);
}

/* Encodes the upload's rows begin .. end - 1, and sends their entries. */
static void send_piece(struct gpu_stream *stream, const struct row_upload *upload, size_t begin,
                       size_t end, uint32_t *device_column, double *device_value)
{
    const struct host *host = upload->host;
    size_t base = upload->record[begin].start;
    size_t entries = upload->record[end].start - base;
    double *value = host->allocate_zeroed(entries, sizeof(double));
    uint32_t *column = device_column ? host->allocate_zeroed(entries, sizeof(uint32_t)) : NULL;
    host->parallel_loop(end - begin, threads_if(entries > WORTH_THREADS_TO_ENCODE), encode_rows,
                        &(struct encoded_piece){upload, begin, column, value});
    gpu_copy(stream, device_value + base, value, entries * sizeof(double));
    if (column)
        gpu_copy(stream, device_column + base, column, entries * sizeof(uint32_t));
    host->release(column);
    host->release(value);
}

/* The host holds only a piece of the encoded rows at a time. */
static struct device_rows send_rows(struct gpu_stream *stream, const struct row_upload *upload)
{
    size_t count = upload->count;
    size_t entries = upload->record[count].start;
    double *value = gpu_allocate(stream, entries, sizeof(double));
    uint32_t *column =
        upload->geometry->dense ? NULL : gpu_allocate(stream, entries, sizeof(uint32_t));
    size_t step =
        items_per_piece(stream->gpu, stored_bytes(upload->geometry, 1, entries / (count + 1)));
    for (size_t begin = 0; begin < count; begin += step)
        send_piece(stream, upload, begin, min_size(begin + step, count), column, value);
    return (struct device_rows){
        gpu_upload(stream, upload->record, count, sizeof(struct row_record)), column, value, NULL,
        count};
}

static void free_rows(struct gpu *gpu, const struct device_rows *rows)
{
    gpu_free(gpu, rows->record);
    gpu_free(gpu, rows->column);
    gpu_free(gpu, rows->value);
}

static bool store_rows(struct gpu_table *table, struct error *err)
{
    const struct geometry *geometry = table->setup.geometry;
    size_t count = table->setup.samples->count;
    struct row_upload upload = row_upload_make(table, all_rows(table->setup.samples), 0, count);
    bool fits = gpu_has_room(table->gpu, stored_bytes(geometry, count, upload.record[count].start),
                             "this rank's rows", "spread the job over more GPUs", err);
    if (fits) {
        struct gpu_stream *stream = stream_take(table->gpu);
        table->stored = send_rows(stream, &upload);
        stream_give_back(stream);
    }
    table->gpu->host->release(upload.record);
    return fits;
}

void forget_kept_rows(struct gpu *gpu)
{
    free_rows(gpu, &gpu->kept_rows);
    gpu->kept_rows = (struct device_rows){0};
    gpu->kept_key = 0;
}

/* Nothing can unwind once the gpu has the rows. */
static bool keep_rows(struct gpu_table *table, struct error *err)
{
    struct gpu *gpu = table->gpu;
    if (gpu->kept_key != table->setup.key) {
        forget_kept_rows(gpu);
        if (!store_rows(table, err))
            return false;
        gpu->kept_rows = table->stored;
        gpu->kept_key = table->setup.key;
    }
    table->stored = gpu->kept_rows;
    return true;
}

struct table *table_open(void *gpu, const struct table_setup *setup, struct error *err)
{
    const struct host *host = ((struct gpu *)gpu)->host;
    struct gpu_table *table = host->allocate(1, sizeof *table);
    *table = (struct gpu_table){gpu, *setup, .engine = choose_engine(setup->geometry)};
    if (setup->geometry->map == MAP_IDENTITY || (setup->key ? keep_rows : store_rows)(table, err))
        return (struct table *)table;
    host->release(table);
    return NULL;
}

void table_close(struct table *handle)
{
    struct gpu_table *table = (struct gpu_table *)handle;
    if (!table->setup.key)
        free_rows(table->gpu, &table->stored);
    table->gpu->host->release(table);
}

static bool is_stored(const struct gpu_table *table, struct rows rows)
{
    return table->stored.record && rows.samples == table->setup.samples;
}

static bool is_spread(const struct gpu_table *table, enum side side)
{
    return side == SIDE_SOURCE || table->engine != ENGINE_SPARSE;
}

size_t panel_row_bytes(const struct gpu_table *table, struct rows rows, enum side side,
                       enum precision precision)
{
    const struct geometry *geometry = table->setup.geometry;
    size_t reals = 2 + (is_spread(table, side) ? geometry->columns : 0);
    size_t row_bytes = sizeof(uint32_t);
    if (!is_stored(table, rows)) {
        size_t entries = samples_entries(rows.samples) / max_size(rows.samples->count, 1);
        row_bytes =
            stored_bytes(geometry, 1, min_size(geometry->centred + entries, geometry->columns));
    }
    return row_bytes + reals * precision_bytes(precision);
}

static struct device_rows reach_rows(struct gpu_stream *stream, const struct gpu_table *table,
                                     struct rows rows, size_t first, size_t count)
{
    struct device_rows reached = table->stored;
    if (is_stored(table, rows)) {
        uint32_t *index = table->gpu->host->allocate(count, sizeof(uint32_t));
        for (size_t k = 0; k < count; k++)
            index[k] = (uint32_t)row_at(rows, first + k);
        reached.index = gpu_upload(stream, index, count, sizeof(uint32_t));
        reached.count = count;
        table->gpu->host->release(index);
    } else {
        struct row_upload upload = row_upload_make(table, rows, first, count);
        reached = send_rows(stream, &upload);
        table->gpu->host->release(upload.record);
    }
    return reached;
}

struct gpu_panel panel_make(struct gpu_stream *stream, const struct gpu_table *table,
                            struct rows rows, size_t first, size_t count, enum side side,
                            enum precision precision)
{
    const struct geometry *geometry = table->setup.geometry;
    size_t size = precision_bytes(precision);
    struct gpu_panel panel = {.rows = reach_rows(stream, table, rows, first, count),
                              .columns = geometry->columns,
                              .stride = count < PANEL_ALIGNMENT ? count
                                                                : round_up(count, PANEL_ALIGNMENT),
                              .term = gpu_allocate(stream, count, size)};
    size_t slices = 1;
    if (is_spread(table, side)) {
        panel.value = gpu_allocate_zeroed(stream, panel.columns * panel.stride, size);
        slices += (size_t)geometry->mean_entries / ENTRIES_PER_SLICE;
    }
    if (side == SIDE_SOURCE)
        panel.factor = gpu_allocate(stream, count, size);
    size_t bounds = divide_up(count, TILE_TARGETS) * panel.columns;
    if (side == SIDE_TARGET && table->setup.local && table->engine == ENGINE_TILES)
        panel.box = gpu_allocate(stream, 2 * bounds, size);

    struct layout_job job = {panel, slices};
    LAUNCH_THREADS(stream, IN_PRECISION(precision, fill_panel), count * slices, &job);
    if (panel.box)
        LAUNCH_THREADS(stream, IN_PRECISION(precision, bound_tiles), bounds, &job);
    return panel;
}

void panel_free(struct gpu *gpu, const struct gpu_panel *panel)
{
    /* Rows without an index were sent for this panel alone. */
    if (!panel->rows.index)
        free_rows(gpu, &panel->rows);
    gpu_free(gpu, panel->rows.index);
    gpu_free(gpu, panel->value);
    gpu_free(gpu, panel->term);
    gpu_free(gpu, panel->factor);
    gpu_free(gpu, panel->box);
}
