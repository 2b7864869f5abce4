#include "backend/cpu/cache.h"

#include <pthread.h>
#include <stdlib.h>

#include "backend/cpu/column_sums.h"
#include "backend/cpu/tiles.h"
#include "core/call.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/numbers.h"

enum {
    /* A thread computes a multiple of this many at once, so that they are summed in the same runs
     * whatever the cache's size. */
    FEWEST_COLUMNS = 16,
    /* Slabs that are large beside the cache leave holes in the heap as large as itself. Smaller
     * ones still have enough columns to repay a pass over the rows. */
    SLAB_SHARE = 16,
    USEFUL_COLUMNS = 48,
    SUM_CHUNK = 2048, /* rows that one thread sums at a time */
};

/* Columns that were computed together, and are evicted together, oldest first. */
struct slab {
    struct slab *newer;
    const struct cache_part *part;
    size_t count;
    uint32_t *ids;
    char *columns;
    size_t readers;
};

struct slot {
    struct slab *slab;
    const void *column;
};

struct cache_part {
    uint32_t *rows;
    size_t count, stride, column_bytes;
    void *panels;
    struct slot *slots; /* by the source's id */
};

struct cache {
    const struct geometry *geometry;
    const struct coarse_table *coarse;
    size_t entry_bytes;
    const uint32_t *part_of; /* per row, or NULL */
    uint32_t *position;      /* per row, within its part */
    struct cache_part *parts;
    size_t part_count;
    size_t batch; /* sources at a time, so that all threads' columns fit together */

    pthread_mutex_t lock; /* over what follows, the slots and the slabs' readers */
    struct slab *oldest, **newest;
    size_t bytes, capacity;
};

static size_t part_index(const struct cache *cache, size_t row)
{
    return cache->part_of ? cache->part_of[row] : 0;
}

static void divide_rows(struct cache *cache, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        cache->part_count = max_size(cache->part_count, part_index(cache, row) + 1);
    cache->parts = allocate_zeroed(cache->part_count, sizeof *cache->parts);
    cache->position = allocate(rows, sizeof(uint32_t));
    for (size_t row = 0; row < rows; row++)
        cache->position[row] = (uint32_t)cache->parts[part_index(cache, row)].count++;
    for (struct cache_part *part = cache->parts; part < cache->parts + cache->part_count; part++) {
        part->rows = allocate(part->count, sizeof(uint32_t));
        part->stride = round_up(part->count, BLOCK_ALIGNMENT);
        part->column_bytes = part->stride * cache->entry_bytes;
    }
    for (size_t row = 0; row < rows; row++)
        cache->parts[part_index(cache, row)].rows[cache->position[row]] = (uint32_t)row;
}

struct cache *cache_open(const struct table_setup *setup, const struct coarse_table *coarse)
{
    struct cache *cache = allocate_zeroed(1, sizeof *cache);
    cache->geometry = setup->geometry;
    cache->coarse = coarse;
    cache->entry_bytes = coarse ? sizeof(uint16_t) : sizeof(float);
    cache->part_of = setup->part;
    cache->newest = &cache->oldest;
    pthread_mutex_init(&cache->lock, NULL);
    divide_rows(cache, setup->samples->count);

    size_t longest = 1;
    for (size_t p = 0; p < cache->part_count; p++)
        longest = max_size(longest, cache->parts[p].stride);
    size_t slot_bytes = cache->part_count * setup->total_rows * sizeof(struct slot);
    cache->capacity = setup->cache_bytes - min_size(slot_bytes, setup->cache_bytes);
    cache->batch = cache->capacity / (2 * threads_available() * longest * cache->entry_bytes);
    cache->batch = max_size(cache->batch / SLAB_SHARE, min_size(cache->batch, USEFUL_COLUMNS));
    cache->batch -= cache->batch % FEWEST_COLUMNS;
    if (cache->batch == 0) {
        cache_close(cache);
        return NULL;
    }
    for (struct cache_part *part = cache->parts; part < cache->parts + cache->part_count; part++) {
        struct rows rows = {setup->samples, part->rows, part->count};
        part->panels =
            coarse ? coarse_lay_out(coarse, rows)
                   : tiles(setup->geometry, FLOAT32)->open(setup->geometry, rows, false, true);
        part->slots = working_allocate(setup->total_rows, sizeof(struct slot));
        for (size_t id = 0; id < setup->total_rows; id++)
            part->slots[id] = (struct slot){NULL, NULL};
    }
    return cache;
}

static size_t slab_bytes(const struct cache_part *part, size_t count)
{
    return count * part->column_bytes;
}

/* Evicts slabs that nobody is reading until no more than `bytes` are held. */
static void evict(struct cache *cache, size_t bytes)
{
    for (struct slab **link = &cache->oldest; *link && cache->bytes > bytes;) {
        struct slab *slab = *link;
        if (slab->readers > 0) {
            link = &slab->newer;
            continue;
        }
        for (size_t k = 0; k < slab->count; k++)
            if (slab->part->slots[slab->ids[k]].slab == slab)
                slab->part->slots[slab->ids[k]] = (struct slot){NULL, NULL};
        *link = slab->newer;
        if (!*link)
            cache->newest = link;
        cache->bytes -= slab_bytes(slab->part, slab->count);
        release(slab->columns);
        release(slab->ids);
        release(slab);
    }
}

void cache_close(struct cache *cache)
{
    if (!cache)
        return;
    evict(cache, 0);
    for (struct cache_part *part = cache->parts; part < cache->parts + cache->part_count; part++) {
        if (part->panels && !cache->coarse)
            tiles(cache->geometry, FLOAT32)->close(part->panels);
        else
            release(part->panels);
        release(part->slots);
        release(part->rows);
    }
    pthread_mutex_destroy(&cache->lock);
    release(cache->parts);
    release(cache->position);
    release(cache);
}

static uint32_t id_at(struct rows rows, size_t k)
{
    return rows.samples->id[row_at(rows, k)];
}

/* Borrows the columns that the cache holds. */
static void borrow(struct cache *cache, const struct cache_part *part, struct rows sources,
                   struct slot *slots)
{
    lock_take(&cache->lock);
    for (size_t j = 0; j < sources.count; j++) {
        slots[j] = part->slots[id_at(sources, j)];
        if (slots[j].slab)
            slots[j].slab->readers++;
    }
    lock_give(&cache->lock);
}

static void give_back(struct cache *cache, const struct slot *slots, size_t count)
{
    lock_take(&cache->lock);
    for (size_t j = 0; j < count; j++)
        if (slots[j].slab)
            slots[j].slab->readers--;
    lock_give(&cache->lock);
}

/* Borrowed columns can pin more slabs than the cache may hold. Then they are given up, and computed
 * again. Returns with the missing sources listed, and their room reserved. */
static size_t reserve(struct cache *cache, const struct cache_part *part, struct rows sources,
                      struct slot *slots, uint32_t *missing)
{
    size_t count = 0;
    for (size_t j = 0; j < sources.count; j++)
        count += !slots[j].slab;
    lock_take(&cache->lock);
    evict(cache, cache->capacity - slab_bytes(part, count));
    for (size_t j = 0; j < sources.count; j++) {
        if (cache->bytes + slab_bytes(part, count) <= cache->capacity)
            break;
        if (slots[j].slab) {
            slots[j].slab->readers--;
            slots[j].slab = NULL;
            evict(cache, cache->capacity - slab_bytes(part, ++count));
        }
    }
    cache->bytes += slab_bytes(part, count);
    lock_give(&cache->lock);

    for (size_t j = 0, k = 0; j < sources.count; j++)
        if (!slots[j].slab)
            missing[k++] = (uint32_t)row_at(sources, j);
    return count;
}

/* Computes, stores and borrows the columns that `slots` lacks. Returns the number of entries. */
static double complete(struct cache *cache, const struct cache_part *part, struct rows sources,
                       struct slot *slots)
{
    uint32_t *missing = allocate(sources.count, sizeof(uint32_t));
    size_t count = reserve(cache, part, sources, slots, missing);
    if (count > 0) {
        struct slab *slab = allocate(1, sizeof *slab);
        *slab = (struct slab){.part = part, .count = count, .readers = count};
        slab->ids = allocate(count, sizeof(uint32_t));
        slab->columns = working_allocate(slab_bytes(part, count), 1);
        struct rows rows = {sources.samples, missing, count};
        if (cache->coarse)
            coarse_matrix(cache->coarse, part->panels, rows, true, slab->columns, part->stride);
        else
            tiles(cache->geometry, FLOAT32)
                ->matrix(part->panels, rows, false, slab->columns, part->stride);
        lock_take(&cache->lock);
        for (size_t j = 0, k = 0; j < sources.count; j++) {
            if (slots[j].slab)
                continue;
            slab->ids[k] = id_at(sources, j);
            slots[j] = (struct slot){slab, slab->columns + k * part->column_bytes};
            part->slots[slab->ids[k++]] = slots[j];
        }
        *cache->newest = slab;
        cache->newest = &slab->newer;
        lock_give(&cache->lock);
    }
    release(missing);
    return (double)count * (double)part->count;
}

struct column_sum {
    const void **columns;
    float *weights;
    size_t count;
    bool fixed;
    double scale;
    double *sums;
};

static void add_range(void *context, size_t first, size_t end)
{
    const struct column_sum *sum = context;
    for (size_t i = first; i < end; i += SUM_CHUNK)
        column_sums(FLOAT32)->add_columns(i, min_size(SUM_CHUNK, end - i), sum->columns, sum->fixed,
                                          sum->weights, sum->count, sum->scale, sum->sums + i);
}

static void add_columns(const struct cache *cache, const struct cache_part *part,
                        const struct slot *slots, const double *weights, size_t count, double *sums)
{
    double scale = scale_of_largest(weights, count);
    struct column_sum sum = {allocate(count, sizeof(void *)),
                             allocate(count, sizeof(float)),
                             count,
                             cache->coarse,
                             cache->coarse ? scale / FIXED_ONE : scale,
                             sums};
    for (size_t j = 0; j < count; j++) {
        sum.columns[j] = slots[j].column;
        sum.weights[j] = (float)(weights[j] / scale);
    }
    parallel_for(part->count, SUM_CHUNK, add_range, &sum);
    release(sum.weights);
    release(sum.columns);
}

/* sums[i] += sum_j K(the part's row i, source j) weights[j], in the order of the sources. */
static double sum_part(struct cache *cache, const struct cache_part *part, struct rows sources,
                       const double *weights, double *sums)
{
    double entries = 0;
    size_t most = min_size(cache->batch, sources.count);
    uint32_t *index = allocate(most, sizeof(uint32_t));
    struct slot *slots = allocate(most, sizeof *slots);
    for (size_t first = 0; first < sources.count && !is_step_interrupted(); first += most) {
        struct rows batch = {sources.samples, index, min_size(most, sources.count - first)};
        for (size_t j = 0; j < batch.count; j++)
            index[j] = (uint32_t)row_at(sources, first + j);
        borrow(cache, part, batch, slots);
        entries += complete(cache, part, batch, slots);
        add_columns(cache, part, slots, weights + first, batch.count, sums);
        give_back(cache, slots, batch.count);
    }
    release(slots);
    release(index);
    return entries;
}

/* Per part, whether any of the rows is in it. */
static bool *parts_used(const struct cache *cache, struct rows rows)
{
    bool *used = allocate_zeroed(cache->part_count, sizeof(bool));
    for (size_t i = 0; i < rows.count; i++)
        used[part_index(cache, row_at(rows, i))] = true;
    return used;
}

double cache_add_sums(struct cache *cache, struct rows targets, struct rows sources,
                      const double *weights, double *sums)
{
    double entries = 0;
    bool *used = parts_used(cache, targets);
    for (size_t p = 0; p < cache->part_count; p++) {
        if (!used[p])
            continue;
        double *part_sums = allocate_zeroed(cache->parts[p].count, sizeof(double));
        entries += sum_part(cache, &cache->parts[p], sources, weights, part_sums);
        for (size_t i = 0; i < targets.count; i++)
            if (part_index(cache, row_at(targets, i)) == p)
                sums[i] += part_sums[cache->position[row_at(targets, i)]];
        release(part_sums);
    }
    release(used);
    return entries;
}

/* One part's share of a block: its `count` rows have these places there, and positions in columns.
 */
struct block_fill {
    const struct slot *slots;
    const uint32_t *place, *position;
    size_t count, stride;
    float *block;
    bool *lacking;
};

static void fill_rows(void *context, size_t first, size_t end)
{
    const struct block_fill fill = *(struct block_fill *)context;
    for (size_t j = first; j < end; j++) {
        fill.lacking[j] = fill.lacking[j] || !fill.slots[j].slab;
        for (size_t k = 0; k < fill.count && !fill.lacking[j]; k++)
            fill.block[j * fill.stride + fill.place[k]] =
                ((const float *)fill.slots[j].column)[fill.position[k]];
    }
}

size_t cache_fill_block(struct cache *cache, struct rows rows, float *block, size_t stride,
                        uint32_t *missing)
{
    bool *used = parts_used(cache, rows);
    bool *lacking = allocate_zeroed(rows.count, sizeof(bool));
    struct slot *slots = allocate(rows.count, sizeof *slots);
    uint32_t *place = allocate(2 * rows.count, sizeof(uint32_t));
    uint32_t *position = place + rows.count;
    for (size_t p = 0; p < cache->part_count; p++) {
        if (!used[p])
            continue;
        size_t count = 0;
        for (size_t i = 0; i < rows.count; i++) {
            if (part_index(cache, row_at(rows, i)) == p) {
                place[count] = (uint32_t)i;
                position[count++] = cache->position[row_at(rows, i)];
            }
        }
        borrow(cache, &cache->parts[p], rows, slots);
        parallel_for(rows.count, BLOCK_ALIGNMENT, fill_rows,
                     &(struct block_fill){slots, place, position, count, stride, block, lacking});
        give_back(cache, slots, rows.count);
    }
    size_t count = 0;
    for (size_t j = 0; j < rows.count; j++)
        if (lacking[j])
            missing[count++] = (uint32_t)j;
    release(place);
    release(slots);
    release(lacking);
    release(used);
    return count;
}
