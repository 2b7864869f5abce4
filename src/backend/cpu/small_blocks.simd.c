#include "backend/cpu/small_blocks.h"

#include <string.h>

#include "backend/cpu/tiles.h"
#include "core/simd.h"

#include "backend/entry.h"
#include "core/call.h"

#if REAL_BITS == 64

enum {

    ENCODED_EXTRAS = 2,
    GRAM_STRIPES = 8, /* of rows, each as wide as its end: an eighth more than the triangle */
};

static void compute_gram(struct small_blocks *blocks, const struct table_setup *setup)
{
    size_t count = setup->samples->count, parts = 1;
    for (size_t row = 0; setup->part && row < count; row++)
        parts = max_size(parts, setup->part[row] + 1);
    size_t *next = allocate_zeroed(parts + 1, sizeof *next);
    for (size_t row = 0; setup->part && row < count; row++)
        next[setup->part[row] + 1]++;
    for (size_t part = 1; part < parts; part++)
        next[part] += next[part - 1];
    uint32_t *order = allocate(count, sizeof *order);
    blocks->place = allocate(count, sizeof *blocks->place);
    for (size_t row = 0; row < count; row++) {
        blocks->place[row] = (uint32_t)next[setup->part ? setup->part[row] : 0]++;
        order[blocks->place[row]] = (uint32_t)row;
    }
    size_t height = round_up(divide_up(count, GRAM_STRIPES), BLOCK_ALIGNMENT), entries = 0;
    blocks->start = allocate(count, sizeof *blocks->start);
    for (size_t place = 0; place < count; place++) {
        blocks->start[place] = entries;
        entries += round_up(place + 1, height);
    }
    blocks->gram = working_allocate(entries, sizeof(double));
    const struct tile_ops *ops = tiles(setup->geometry, FLOAT64);
    for (size_t first = 0; first < count; first += height) {
        unwind_if_asked();
        size_t end = min_size(first + height, count);
        void *layout =
            ops->open(setup->geometry, (struct rows){setup->samples, order, end}, false, false);
        ops->matrix(layout, (struct rows){setup->samples, order + first, end - first}, false,
                    blocks->gram + blocks->start[first], first + height);
        ops->close(layout);
    }
    release(order);
    release(next);
}

static void encode_rows(struct small_blocks *blocks, const struct samples *samples)
{
    size_t columns = blocks->geometry->columns;
    blocks->stride = columns + ENCODED_EXTRAS;
    blocks->encoded[SIDE_TARGET] =
        allocate_zeroed(2 * samples->count * blocks->stride, sizeof(double));
    blocks->encoded[SIDE_SOURCE] = blocks->encoded[SIDE_TARGET] + samples->count * blocks->stride;
    struct encoded_row encoded = encoded_row_make(blocks->geometry);
    for (enum side side = SIDE_TARGET; side <= SIDE_SOURCE; side++) {
        for (size_t row = 0; row < samples->count; row++) {
            double *out = blocks->encoded[side] + row * blocks->stride;
            geometry_encode(blocks->geometry, side, samples, row, &encoded);
            for (size_t k = 0; k < encoded.count; k++)
                out[encoded.column[k]] = encoded.value[k];
            out[columns] = encoded.term;
            out[columns + 1] = encoded.factor;
        }
    }
    encoded_row_free(&encoded);
}

static struct small_blocks open_blocks(const struct table_setup *setup)
{
    const struct geometry *geometry = setup->geometry;
    struct small_blocks blocks = {.geometry = geometry};

    bool narrow = geometry->columns <= MOST_ENCODED_COLUMNS && geometry->metric == METRIC_PRODUCT &&
                  geometry->kernel.type != WM_PRECOMPUTED;

    if (narrow && setup->small_block_entries > 0)
        encode_rows(&blocks, setup->samples);
    else if (gram_is_worthwhile(setup))
        compute_gram(&blocks, setup);
    return blocks;
}

static void gather(const struct small_blocks *blocks, struct rows targets, struct rows sources,
                   double *out, size_t stride)
{
    size_t place[MOST_GATHERED_TARGETS];
    for (size_t i = 0; i < targets.count; i++)
        place[i] = blocks->place[row_at(targets, i)];
    for (size_t j = 0; j < sources.count; j++, out += stride) {
        size_t own = blocks->place[row_at(sources, j)];
        for (size_t i = 0; i < targets.count; i++)
            out[i] = blocks->gram[blocks->start[max_size(own, place[i])] + min_size(own, place[i])];
        memset(out + targets.count, 0,
               (round_up(targets.count, BLOCK_ALIGNMENT) - targets.count) * sizeof *out);
    }
}

static void compute(const struct small_blocks *blocks, struct rows targets, struct rows sources,
                    double *out, size_t stride)
{
    enum {
        VECTORS = BLOCK_ALIGNMENT / LANES
    };
    const struct geometry *geometry = blocks->geometry;
    size_t columns = geometry->columns;
    _Alignas(VECTOR_BYTES) double lines[MOST_ENCODED_COLUMNS + 1][BLOCK_ALIGNMENT];
    for (size_t first = 0; first < targets.count; first += BLOCK_ALIGNMENT) {
        memset(lines, 0, (columns + 1) * sizeof *lines);
        for (size_t i = 0; i < min_size(BLOCK_ALIGNMENT, targets.count - first); i++) {
            const double *x =
                blocks->encoded[SIDE_TARGET] + row_at(targets, first + i) * blocks->stride;
            for (size_t c = 0; c <= columns; c++)
                lines[c][i] = x[c];
        }
        for (size_t j = 0; j < sources.count; j++) {
            const double *z = blocks->encoded[SIDE_SOURCE] + row_at(sources, j) * blocks->stride;
            vec sums[VECTORS];
            UNROLLED
            for (size_t v = 0; v < VECTORS; v++)
                sums[v] = load(lines[columns] + v * LANES) * z[columns + 1] + z[columns];
            for (size_t c = 0; c < columns; c++) {
                UNROLLED
                for (size_t v = 0; v < VECTORS; v++)
                    sums[v] = add_metric(METRIC_PRODUCT, sums[v], load(lines[c] + v * LANES),
                                         splat(z[c]));
            }
            UNROLLED
            for (size_t v = 0; v < VECTORS; v++)
                store(out + j * stride + first + v * LANES,
                      apply_map(geometry->map, geometry->kernel.degree, sums[v]));
        }
    }
}

static void matrix(const struct small_blocks *blocks, struct rows targets, struct rows sources,
                   double *out, size_t stride)
{
    (blocks->gram ? gather : compute)(blocks, targets, sources, out, stride);
}

const struct small_block_ops SIMD_NAME(small_block) = {open_blocks, matrix};

#else
const struct small_block_ops SIMD_NAME(small_block) = {0};
#endif
