/* The table of operations on panels, and those of them that write entries out. */
#include "backend/cpu/panel_group.h"
#include "backend/cpu/panel_sums.h"
#include "backend/cpu/terms.h"
#include "core/memory.h"

/* All the panels against some sources. */
struct tile_pass {
    const struct dense_panels *panels;
    struct sources sources;
    void *out;
    size_t stride; /* of a matrix, or of its chunks */
    bool triangle;
};

static void run_pass(struct tile_pass *pass, loop_body *body)
{
    parallel_loop(pass->panels->count, panel_threads(pass->panels, pass->sources.count), body,
                  pass);
    sources_free(&pass->sources);
}

static void write_panels(void *context, struct loop *loop)
{
    const struct tile_pass *pass = context;
    const struct dense_panels *panels = pass->panels;
    size_t padded = round_up(panels->rows.count, BLOCK_ALIGNMENT);
    struct panel_scratch scratch = panel_scratch_make(panels);
    for (size_t p; loop_next(loop, &p);) {
        struct panel panel = panel_at(panels, p, &scratch);
        struct sink sink = {.out = (real *)pass->out + panel.first,
                            .stride = pass->stride,
                            .vectors = (padded - panel.first) / LANES};
        for (size_t group = pass->triangle ? panel.first / GROUP_ROWS : 0;
             group * GROUP_ROWS < pass->sources.count; group++)
            run_group(panels->geometry, &panel, &pass->sources, group, &sink);
    }
    panel_scratch_free(&scratch);
}

static void matrix(const void *layout, struct rows rows, bool triangle, void *out, size_t stride)
{
    const struct dense_panels *panels = layout;
    run_pass(&(struct tile_pass){panels, sources_make(panels->geometry, rows, false), out, stride,
                                 .triangle = triangle},
             write_panels);
}

static void write_chunks(void *context, struct loop *loop)
{
    const struct tile_pass *pass = context;
    const struct dense_panels *panels = pass->panels;
    size_t count = pass->sources.count;
    struct panel_scratch scratch = panel_scratch_make(panels);
    struct sink sink = {.stride = PANEL_ROWS, .vectors = PANEL_VECTORS};
    sink.out = allocate_aligned(count * PANEL_ROWS, sizeof(real));
    for (size_t p; loop_next(loop, &p);) {
        struct panel panel = panel_at(panels, p, &scratch);
        for (size_t group = 0; group * GROUP_ROWS < count; group++)
            run_group(panels->geometry, &panel, &pass->sources, group, &sink);
        float *part = (float *)pass->out + panel.first / FACTOR_CHUNK * pass->stride +
                      panel.first % FACTOR_CHUNK;
        for (size_t j = 0; j < count; j++) {
#pragma omp simd
            for (size_t i = 0; i < PANEL_ROWS; i++)
                part[j * FACTOR_CHUNK + i] = (float)sink.out[j * PANEL_ROWS + i];
        }
    }
    release(sink.out);
    panel_scratch_free(&scratch);
}

static void matrix_in_chunks(const void *layout, struct rows rows, float *out, size_t chunk_stride)
{
    const struct dense_panels *panels = layout;
    run_pass(&(struct tile_pass){panels, sources_make(panels->geometry, rows, false), out,
                                 .stride = chunk_stride},
             write_chunks);
}

struct panel_block {
    struct block_rows base;
    struct dense_panels *panels;
    struct sources sources;
};

static void compute_row(const struct block_rows *base, size_t j, void *row)
{
    const struct panel_block *block = (const struct panel_block *)base;
    const struct geometry *geometry = block->panels->geometry;
    size_t padded = round_up(block->sources.count, BLOCK_ALIGNMENT);
    for (size_t p = 0; p < block->panels->count; p++) {
        struct panel panel = panel_at(block->panels, p, NULL);
        struct sink sink = {.out = (real *)row + panel.first,
                            .vectors = (padded - panel.first) / LANES};
        run_source(geometry, &panel, &block->sources, j, &sink);
    }
}

static void close_rows(struct block_rows *base)
{
    struct panel_block *block = (struct panel_block *)base;
    sources_free(&block->sources);
    panels_close(block->panels);
    release(block);
}

static struct block_rows *block_rows_open(const struct geometry *geometry, struct rows rows)
{
    if (geometry->metric != METRIC_PRODUCT)
        return NULL;
    struct panel_block block = {{compute_row, close_rows},
                                panels_open(geometry, rows, false, true),
                                sources_make(geometry, rows, false)};
    return allocate_copy(&block, 1, sizeof block);
}

const struct tile_ops SIMD_NAME(panel_tiles) = {
    .open = panels_open,
    .close = panels_close,
    .add_sums = panel_add_sums,
    .matrix = matrix,
    .matrix_in_chunks = matrix_in_chunks,
    .pack = pack_terms,
    .add_packed_sums = panel_add_packed_sums,
    .add_mutual_sums = panel_add_mutual_sums,
    .block_rows_open = block_rows_open,
};
