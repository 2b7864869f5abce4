#include "backend/cpu/quantized.h"

#include <math.h>
#include <string.h>

#include "core/simd.h"

#if REAL_BITS == 32

/* A tile takes three quarters of the registers; its operands take the rest. */
enum {
    TILE_SOURCES = VECTOR_REGISTERS == 32 ? 6 : 5,
    TILE_VECTORS = VECTOR_REGISTERS / 8,
    TILE_TARGETS = TILE_VECTORS * LANES,
    /* Sources whose words stay in the second-level cache while the panels pass. */
    SOURCE_BYTES = 256 << 10,
};

/* Sums wrap round harmlessly on the way, and by Cauchy and Schwarz the whole one fits 31 bits. */
static const double LARGEST_NORM = 46000;

struct quantizing {
    const struct geometry *geometry;
    struct rows rows;
    uint64_t seed;
    struct quantized_rows out;
};

/* Uniform on [0, 1), from 32-bit arithmetic that vectorises. */
SIMD_INLINE double dither(uint32_t key)
{
    key *= 0x9e3779b1U;
    key = (key ^ key >> 15) * 0x85ebca6bU;
    key = (key ^ key >> 13) * 0xc2b2ae35U;
    return (int32_t)(key >> 1) * 0x1p-31;
}

static void quantize_rows(void *context, size_t first, size_t end)
{
    const struct quantizing *q = context;
    struct encoded_row encoded = encoded_row_make(q->geometry);
    int16_t *whole = allocate(2 * q->out.pairs, sizeof *whole);
    for (size_t k = first; k < end; k++) {
        geometry_encode(q->geometry, SIDE_TARGET, q->rows.samples, row_at(q->rows, k), &encoded);
        const double *value = encoded.value;
        double largest = DBL_MIN;
#pragma omp simd reduction(max : largest)
        for (size_t c = 0; c < encoded.count; c++)
            largest = greater(fabs(value[c]), largest);
        float step = (float)greater(
            greater(largest / (INT16_MAX - 1), sqrt(-2 * encoded.term) / LARGEST_NORM), FLT_MIN);
        double inverse = 1.0 / step, spread = q->seed != 0;
        uint32_t key = (uint32_t)random_bits(q->seed, k);
        int32_t squared_norm = 0;
#pragma omp simd reduction(+ : squared_norm)
        for (size_t c = 0; c < encoded.count; c++) {
            /* Made positive, so that the conversion rounds down. */
            double shifted =
                value[c] * inverse + (0.5 - INT16_MIN) + spread * (dither(key + (uint32_t)c) - 0.5);
            int32_t rounded = (int32_t)shifted + INT16_MIN;
            whole[c] = (int16_t)rounded;
            squared_norm += rounded * rounded;
        }
        char *words = memset(q->out.words + k * q->out.pairs, 0, q->out.pairs * sizeof(uint32_t));
        if (q->geometry->dense)
            memcpy(words, whole, encoded.count * sizeof *whole);
        for (size_t c = 0; !q->geometry->dense && c < encoded.count; c++)
            memcpy(words + encoded.column[c] * sizeof *whole, &whole[c], sizeof *whole);
        q->out.scale[k] = step;
        q->out.term[k] = (float)(-0.5 * squared_norm * step * step);
    }
    release(whole);
    encoded_row_free(&encoded);
}

static struct quantized_rows make(const struct geometry *geometry, struct rows rows, uint64_t seed)
{
    size_t pairs = divide_up(geometry->columns, 2);
    float *scale = allocate(2 * rows.count, sizeof(float));
    struct quantizing q = {
        geometry,
        rows,
        seed,
        {pairs, allocate(rows.count * pairs, sizeof(uint32_t)), scale, scale + rows.count}};
    parallel_for(rows.count, BLOCK_ALIGNMENT, quantize_rows, &q);
    return q.out;
}

static size_t listed(struct quantized_list list, size_t k)
{
    return list.index ? list.index[k] : k;
}

/* A panel is a line of its targets' scales, one of their terms, and one for each pair of columns.
 */
struct quantized_panels {
    struct quantized_list targets; /* its index is borrowed only while they are laid out */
    size_t pairs;
    pair_vec lines[];
};

static void fill_panels(void *context, size_t first, size_t end)
{
    struct quantized_panels *panels = context;
    const struct quantized_rows *rows = panels->targets.rows;
    size_t pairs = panels->pairs;
    for (size_t k = first * TILE_TARGETS; k < end * TILE_TARGETS; k++) {
        size_t row = listed(panels->targets, min_size(k, panels->targets.count - 1));
        uint32_t *place =
            (uint32_t *)(panels->lines + k / TILE_TARGETS * (2 + pairs) * TILE_VECTORS) +
            k % TILE_TARGETS;
        memcpy(place, &rows->scale[row], sizeof(float));
        memcpy(place + TILE_TARGETS, &rows->term[row], sizeof(float));
        const uint32_t *words = rows->words + row * pairs;
        for (size_t c = 0; c < pairs; c++)
            place[(2 + c) * TILE_TARGETS] = words[c];
    }
}

static void *lay_out(struct quantized_list targets)
{
    size_t count = divide_up(targets.count, TILE_TARGETS), pairs = targets.rows->pairs;
    struct quantized_panels *panels =
        allocate_aligned(sizeof *panels + count * (2 + pairs) * TILE_VECTORS * sizeof(pair_vec), 1);
    *panels = (struct quantized_panels){targets, pairs};
    parallel_for(count, 1, fill_panels, panels);
    return panels;
}

struct quantized_pass {
    const struct quantized_panels *panels;
    struct quantized_list sources;
    bool triangle, fixed;
    void *out;
    size_t stride;
    size_t panel_count, batch;
};

SIMD_INLINE void multiply_tile(bool fused, const pair_vec *lines, size_t pairs,
                               const uint32_t *const z[TILE_SOURCES],
                               pair_vec out[TILE_SOURCES][TILE_VECTORS])
{
    pair_vec tile[TILE_SOURCES][TILE_VECTORS] = {0};
    for (size_t c = 0; c < pairs; c++, lines += TILE_VECTORS) {
        UNROLLED
        for (size_t s = 0; s < TILE_SOURCES; s++) {
            UNROLLED
            for (size_t v = 0; v < TILE_VECTORS; v++)
                tile[s][v] =
                    add_pair_products(fused, tile[s][v], lines[v], z[s][c] - (pair_vec){0});
        }
    }
    UNROLLED
    for (size_t s = 0; s < TILE_SOURCES; s++) {
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++)
            out[s][v] = tile[s][v];
    }
}

static void write_entries(const struct quantized_pass *pass, const pair_vec *panel, size_t first,
                          size_t j, const pair_vec products[TILE_VECTORS])
{
    typedef int32_t signed_vec __attribute__((vector_size(VECTOR_BYTES)));
    typedef uint16_t fixed_vec
        __attribute__((vector_size(VECTOR_BYTES / 2), aligned(1), may_alias));
    size_t row = listed(pass->sources, j),
           padded = round_up(pass->panels->targets.count, BLOCK_ALIGNMENT);
    float scale = pass->sources.rows->scale[row], term = pass->sources.rows->term[row];
    for (size_t v = 0, i = first; v < TILE_VECTORS && i < padded; v++, i += LANES) {
        vec exponent =
            __builtin_convertvector((signed_vec)products[v], vec) * ((vec)panel[v] * scale) +
            ((vec)panel[TILE_VECTORS + v] + term);
        vec entries = vector_exp2(-vector_max(-exponent, splat(0)));
        if (pass->fixed)
            *(fixed_vec *)((uint16_t *)pass->out + j * pass->stride + i) = __builtin_convertvector(
                __builtin_convertvector(entries * (float)FIXED_ONE + 0.5F, signed_vec), fixed_vec);
        else
            store((float *)pass->out + j * pass->stride + i, entries);
    }
}

/* A step is one panel against one batch of sources. */
static void take_tiles(void *context, struct loop *loop)
{
    const struct quantized_pass *pass = context;
    size_t pairs = pass->panels->pairs;
    bool fused = isa_in_use() == ISA_AVX512_VNNI;
    for (size_t step; loop_next(loop, &step);) {
        size_t p = step % pass->panel_count, first = step / pass->panel_count * pass->batch;
        size_t end = min_size(first + pass->batch, pass->sources.count);
        const pair_vec *panel = pass->panels->lines + p * (2 + pairs) * TILE_VECTORS;
        for (size_t j = max_size(first, pass->triangle ? p * TILE_TARGETS : 0); j < end;
             j += TILE_SOURCES) {
            const uint32_t *z[TILE_SOURCES];
            for (size_t s = 0; s < TILE_SOURCES; s++)
                z[s] = pass->sources.rows->words +
                       listed(pass->sources, min_size(j + s, end - 1)) * pairs;
            pair_vec products[TILE_SOURCES][TILE_VECTORS];
            if (fused)
                multiply_tile(true, panel + 2 * (size_t)TILE_VECTORS, pairs, z, products);
            else
                multiply_tile(false, panel + 2 * (size_t)TILE_VECTORS, pairs, z, products);
            for (size_t s = 0; s < min_size(TILE_SOURCES, end - j); s++)
                write_entries(pass, panel, p * TILE_TARGETS, j + s, products[s]);
        }
    }
}

static void matrix(const void *layout, struct quantized_list sources, bool triangle, bool fixed,
                   void *out, size_t stride)
{
    const struct quantized_panels *panels = layout;
    size_t batches = divide_up(sources.count * panels->pairs * sizeof(uint32_t), SOURCE_BYTES);
    if (batches == 0)
        return;
    struct quantized_pass pass = {panels,
                                  sources,
                                  triangle,
                                  fixed,
                                  out,
                                  stride,
                                  divide_up(panels->targets.count, TILE_TARGETS),
                                  round_up(divide_up(sources.count, batches), TILE_SOURCES)};
    parallel_loop(pass.panel_count * divide_up(sources.count, pass.batch), threads_available(),
                  take_tiles, &pass);
}

const struct quantized_ops SIMD_NAME(quantized) = {make, lay_out, matrix};

#else
const struct quantized_ops SIMD_NAME(quantized) = {0};
#endif
