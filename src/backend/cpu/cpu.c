/* The CPU backend: picks, for each request, the fused kernel, the cache or the linear short cut. */
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/cache.h"
#include "backend/cpu/factor.h"
#include "backend/cpu/linear.h"
#include "backend/cpu/table.h"
#include "backend/cpu/tiles.h"
#include "core/memory.h"
#include "core/numbers.h"

/* Above this many multiply-adds an entry, copying it across the diagonal beats computing it. */
static const double MIRROR_COST = 64;

struct targets {
    struct table *table;
    struct rows rows;
    enum precision precision;
    bool reused;
    void *layout; /* for the fused kernel, once it is needed */
};

static struct table *table_open(void *context, const struct table_setup *setup, struct error *err)
{
    (void)context;
    (void)err;
    struct table *table = allocate(1, sizeof *table);
    *table = (struct table){*setup, .small = small_block(FLOAT64)->open(setup)};
    bool caches = setup->cached && setup->cache_bytes > 0 && !table->small.gram;
    table->coarse = coarse_open(setup->geometry, caches && setup->coarse ? setup->samples : NULL);
    if (caches)
        table->cache = cache_open(setup, setup->coarse ? &table->coarse : NULL);
    return table;
}

static void table_close(struct table *table)
{
    cache_close(table->cache);
    coarse_close(&table->coarse);
    small_blocks_close(&table->small);
    release(table);
}

static bool table_replicate(struct table *table, list_gatherer *gather, void *context)
{
    size_t lacking;
    release(gather(context, "", !table->cache, 1, &lacking));
    if (lacking == 0)
        coarse_replicate(&table->coarse, table->setup.total_rows, gather, context);
    return lacking == 0;
}

static bool cache_serves(const struct table *table, struct rows rows, enum precision precision)
{
    return table->cache && precision == (table->setup.coarse ? COARSE : FLOAT32) &&
           rows.samples == table->setup.samples;
}

static bool is_small(const struct table *table, struct rows targets, struct rows sources,
                     enum precision precision)
{
    return precision == FLOAT64 && targets.samples == table->setup.samples &&
           sources.samples == targets.samples && small_blocks_serve(&table->small, targets.count);
}

struct square_block {
    void *entries;
    size_t count, stride;
    enum precision precision;
};

/* Copies the lower triangle to these rows of the upper, and clears their padding. */
static void mirror(void *context, size_t begin, size_t end)
{
    const struct square_block block = *(struct square_block *)context;
    float *floats = block.entries;
    double *doubles = block.entries;
    for (size_t first = begin; first < end; first += BLOCK_ALIGNMENT) {
        for (size_t i = first; i < block.stride; i++) {
            for (size_t j = first; j < min_size(min_size(first + BLOCK_ALIGNMENT, end), i); j++) {
                size_t to = j * block.stride + i, from = i * block.stride + j;
                if (block.precision != FLOAT64)
                    floats[to] = i < block.count ? floats[from] : 0;
                else
                    doubles[to] = i < block.count ? doubles[from] : 0;
            }
        }
    }
}

static void compute_entries(const struct table *table, struct rows targets, struct rows sources,
                            enum precision precision, bool triangle, void *block)
{
    size_t stride = round_up(targets.count, BLOCK_ALIGNMENT);
    if (precision == COARSE) {
        coarse_block(&table->coarse, targets, sources, triangle, block, stride);
        return;
    }
    const struct tile_ops *ops = tiles(table->setup.geometry, precision);
    void *layout = ops->open(table->setup.geometry, targets, false, false);
    ops->matrix(layout, sources, triangle, block, stride);
    ops->close(layout);
}

static double kernel_rectangle(struct table *table, struct rows targets, struct rows sources,
                               enum precision precision, void *block)
{
    compute_entries(table, targets, sources, precision, false, block);
    return (double)targets.count * (double)sources.count;
}

static double compute_block(const struct table *table, struct rows rows, enum precision precision,
                            void *block)
{
    const struct geometry *geometry = table->setup.geometry;
    size_t stride = round_up(rows.count, BLOCK_ALIGNMENT);
    bool triangle = precision == COARSE ||
                    (geometry->mean_entries > MIRROR_COST && geometry_is_symmetric(geometry) &&
                     !geometry_is_scattered(geometry));
    compute_entries(table, rows, rows, precision, triangle, block);
    if (triangle)
        parallel_for(rows.count, BLOCK_ALIGNMENT, mirror,
                     &(struct square_block){block, rows.count, stride, precision});
    return (double)rows.count * (double)rows.count / (triangle ? 2 : 1);
}

/* Rows that the cache holds give their columns too, by symmetry. What is left is the block of the
 * other rows among themselves. */
static double cached_block(struct table *table, struct rows rows, float *block)
{
    size_t stride = round_up(rows.count, BLOCK_ALIGNMENT);
    uint32_t *missing = allocate(2 * rows.count, sizeof(uint32_t));
    uint32_t *index = missing + rows.count;
    size_t count = cache_fill_block(table->cache, rows, block, stride, missing);
    if (count == rows.count) {
        release(missing);
        return compute_block(table, rows, FLOAT32, block);
    }
    for (size_t k = 0; k < count; k++)
        index[k] = (uint32_t)row_at(rows, missing[k]);

    size_t rest_stride = round_up(count, BLOCK_ALIGNMENT);
    float *rest = working_allocate(count * rest_stride, sizeof(float));
    double entries = compute_block(table, (struct rows){rows.samples, index, count}, FLOAT32, rest);
    for (size_t k = 0; k < count; k++) {
        float *row = block + missing[k] * stride;
        for (size_t i = 0, next = 0; i < rows.count; i++)
            row[i] = next < count && missing[next] == i ? rest[k * rest_stride + next++]
                                                        : block[i * stride + missing[k]];
    }
    for (size_t j = 0; j < rows.count; j++)
        memset(block + j * stride + rows.count, 0, (stride - rows.count) * sizeof(float));
    release(rest);
    release(missing);
    return entries;
}

static double kernel_block(struct table *table, struct rows rows, enum precision precision,
                           void *block)
{
    if (is_small(table, rows, rows, precision)) {
        small_block(FLOAT64)->matrix(&table->small, rows, rows, block,
                                     round_up(rows.count, BLOCK_ALIGNMENT));
        return (double)rows.count * (double)rows.count;
    }
    /* COARSE entries are computed sooner than they are gathered. */
    if (precision == FLOAT32 && cache_serves(table, rows, precision))
        return cached_block(table, rows, block);
    return compute_block(table, rows, precision, block);
}

static struct block_rows *block_rows_open(struct table *table, struct rows rows,
                                          enum precision precision)
{
    const struct tile_ops *ops = tiles(table->setup.geometry, precision);
    return ops->block_rows_open && !table->setup.cached
               ? ops->block_rows_open(table->setup.geometry, rows)
               : NULL;
}

/* Without the cache, a COARSE sum is a float32 one. */
static const struct tile_ops *tiles_of(const struct targets *targets)
{
    return tiles(targets->table->setup.geometry, targets->precision);
}

static struct targets *targets_open(struct table *table, struct rows rows, enum precision precision,
                                    bool reused)
{
    return allocate_copy(&(struct targets){table, rows, precision, reused, NULL}, 1,
                         sizeof(struct targets));
}

static void targets_close(struct targets *targets)
{
    if (targets->layout)
        tiles_of(targets)->close(targets->layout);
    release(targets);
}

static const void *layout_of(struct targets *targets)
{
    const struct table_setup *setup = &targets->table->setup;
    if (!targets->layout)
        targets->layout =
            tiles_of(targets)->open(setup->geometry, targets->rows, setup->local, targets->reused);
    return targets->layout;
}

static void add_small_sums(const struct targets *targets, struct rows sources,
                           const double *weights, double *sums)
{
    size_t stride = round_up(targets->rows.count, BLOCK_ALIGNMENT);
    double *entries = allocate(sources.count * stride, sizeof *entries);
    small_block(FLOAT64)->matrix(&targets->table->small, targets->rows, sources, entries, stride);
    for (size_t j = 0; j < sources.count; j++)
        add_multiple(weights[j], entries + j * stride, sums, targets->rows.count);
    release(entries);
}

static double add_sums(struct targets *targets, struct rows sources, const double *weights,
                       size_t width, double negligible, double *sums)
{
    const struct table *table = targets->table;
    const struct geometry *geometry = table->setup.geometry;
    if (targets->rows.count == 0 || sources.count == 0)
        return 0;
    if (width == 1 && sources.count <= MOST_GATHERED_TARGETS &&
        is_small(table, targets->rows, sources, targets->precision)) {
        add_small_sums(targets, sources, weights, sums);
        return (double)targets->rows.count * (double)sources.count;
    }
    if (cache_serves(table, targets->rows, targets->precision) &&
        (geometry->map != MAP_IDENTITY || targets->reused))
        return cache_add_sums(table->cache, targets->rows, sources, weights, sums);
    if (geometry->map == MAP_IDENTITY) {
        linear_add_sums(geometry, targets->rows, sources, weights, width, sums);
        return (double)(targets->rows.count + sources.count);
    }

    return tiles_of(targets)->add_sums(layout_of(targets), sources, weights, width, negligible,
                                       sums);
}

static void *pack_terms(struct table *table, struct rows sources, const double *weights,
                        enum precision precision, size_t *bytes)
{
    const struct geometry *geometry = table->setup.geometry;
    return tiles(geometry, precision)->pack(geometry, sources, weights, table->setup.local, bytes);
}

static double add_packed_sums(struct targets *targets, const void *const *packets, size_t count,
                              double negligible, double *sums)
{
    return tiles_of(targets)->add_packed_sums(layout_of(targets), packets, count, negligible, sums);
}

static double add_mutual_sums(struct table *table, enum precision precision,
                              const struct mutual_side *targets, const struct mutual_side *sources)
{
    if (targets->rows.count == 0 || sources->rows.count == 0)
        return 0;
    const struct tile_ops *ops = tiles(table->setup.geometry, precision);
    void *layout = ops->open(table->setup.geometry, targets->rows, false, false);
    double entries = ops->add_mutual_sums(layout, targets, sources);
    ops->close(layout);
    return entries;
}

const struct backend_ops cpu_backend = {
    .table_open = table_open,
    .table_close = table_close,
    .table_replicate = table_replicate,
    .kernel_block = kernel_block,
    .block_rows_open = block_rows_open,
    .kernel_rectangle = kernel_rectangle,
    .targets_open = targets_open,
    .targets_close = targets_close,
    .add_sums = add_sums,
    .pack_terms = pack_terms,
    .add_packed_sums = add_packed_sums,
    .add_mutual_sums = add_mutual_sums,
    .factor_open = cpu_factor_open,
    .factor_of_data = cpu_factor_of_data,
    .factor_close = cpu_factor_close,
    .factor_extend = cpu_factor_extend,
    .factor_rows = cpu_factor_rows,
    .factor_select = cpu_factor_select,
    .factor_reduce = cpu_factor_reduce,
    .factor_apply = cpu_factor_apply,
};
