#include "backend/cpu/panel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/boxes.h"
#include "core/memory.h"
#include "core/numbers.h"

/* A panel is one block: its terms, its lines, and its boxes. */
static size_t panel_size(const struct dense_panels *panels)
{
    size_t boxes = panels->local ? QUARTERS + 1 : 0;
    return (1 + panels->geometry->columns) * PANEL_ROWS + 2 * boxes * box_width(panels->geometry);
}

static struct panel panel_in(const struct dense_panels *panels, real *block)
{
    real *boxes = block + (1 + panels->geometry->columns) * PANEL_ROWS;
    return (struct panel){
        .term = block, .lines = block + PANEL_ROWS, .boxes = panels->local ? boxes : NULL};
}

static void bound_quarter(const real *lines, size_t columns, size_t rows, real *low, real *high)
{
    vec place = splat(0);
    for (size_t lane = 0; lane < LANES; lane++)
        place[lane] = (real)lane;
    for (size_t c = 0; c < columns; c++, lines += PANEL_ROWS) {
        vec most = splat(lines[0]), minus_least = -most;
        UNROLLED
        for (size_t v = 0; v < QUARTER_VECTORS; v++) {
            vec x = if_greater(splat((real)rows), place + (real)(v * LANES),
                               load(lines + v * LANES), most);
            most = vector_max(x, most);
            minus_least = vector_max(-x, minus_least);
        }
        low[c] = -lane_max(minus_least);
        high[c] = lane_max(most);
    }
}

static void bound_panel(const struct panel *panel, const struct geometry *geometry, size_t rows)
{
    size_t width = box_width(geometry);
    real *whole = panel->boxes + 2 * width * QUARTERS;
    box_clear(whole, width);
    for (size_t first = 0; first < PANEL_ROWS; first += QUARTER_ROWS) {
        real *box = panel->boxes + 2 * width * (first / QUARTER_ROWS);
        memset(box, 0, 2 * width * sizeof *box);
        if (first < rows)
            bound_quarter(panel->lines + first, geometry->columns, rows - first, box, box + width);
        else
            box_clear(box, width);
        box_include(whole, width, box, box + width);
    }
}

static size_t rows_in(const struct dense_panels *panels, size_t index)
{
    return min_size(PANEL_ROWS, panels->rows.count - index * PANEL_ROWS);
}

static void encode_row(const struct dense_panels *panels, size_t k, struct encoded_row *encoded)
{
    prefetch_row(panels->rows, k);
    geometry_encode(panels->geometry, SIDE_TARGET, panels->rows.samples, row_at(panels->rows, k),
                    encoded);
}

static void fill_panel(const struct dense_panels *panels, size_t index, const struct panel *panel,
                       struct encoded_row *encoded)
{
    size_t rows = rows_in(panels, index);
    size_t columns = panels->geometry->columns;
    if (!panels->geometry->dense || rows < PANEL_ROWS)
        memset(panel->term, 0, (1 + columns) * PANEL_ROWS * sizeof(real));
    for (size_t i = 0; i < rows; i++) {
        encode_row(panels, index * PANEL_ROWS + i, encoded);
        panel->term[i] = (real)encoded->term;
        for (size_t k = 0; k < encoded->count; k++)
            panel->lines[encoded->column[k] * PANEL_ROWS + i] = (real)encoded->value[k];
    }
    if (panel->boxes)
        bound_panel(panel, panels->geometry, rows);
}

struct panel_scratch panel_scratch_make(const struct dense_panels *panels)
{
    struct panel_scratch scratch = {.encoded = encoded_row_make(panels->geometry)};
    if (!panels->stored)
        scratch.panel = panel_in(panels, allocate_aligned(panel_size(panels), sizeof(real)));
    return scratch;
}

void panel_scratch_free(struct panel_scratch *scratch)
{
    encoded_row_free(&scratch->encoded);

    release(scratch->panel.term);
}

static struct panel lay_out(const struct dense_panels *panels, size_t index,
                            struct panel_scratch *scratch)
{
    if (panels->stored)
        return panel_in(panels, panels->stored + index * panel_size(panels));
    fill_panel(panels, index, &scratch->panel, &scratch->encoded);
    return scratch->panel;
}

struct panel panel_at(const struct dense_panels *panels, size_t index,
                      struct panel_scratch *scratch)
{
    struct panel panel = lay_out(panels, index, scratch);
    panel.rows = panels->rows;
    if (panels->stored && index + 1 < panels->count)
        panel.next = panel.term + panel_size(panels);
    panel.first = index * PANEL_ROWS;
    return panel;
}

static void store_panels(void *context, struct loop *loop)
{
    const struct dense_panels *panels = context;
    struct panel_scratch scratch = panel_scratch_make(panels);
    for (size_t p; loop_next(loop, &p);) {
        struct panel panel = panel_at(panels, p, &scratch);
        fill_panel(panels, p, &panel, &scratch.encoded);
    }
    panel_scratch_free(&scratch);
}

void *panels_open(const struct geometry *geometry, struct rows rows, bool local, bool reused)
{

    struct dense_panels *panels = allocate(1, sizeof *panels);
    *panels = (struct dense_panels){.geometry = geometry,
                                    .rows = rows,
                                    .local = local,
                                    .count = divide_up(rows.count, PANEL_ROWS)};
    if (!reused)
        return panels;

    panels->stored = allocate_aligned(panels->count * panel_size(panels), sizeof(real));
    parallel_loop(panels->count, threads_if(layout_is_worth_threads(geometry, rows.count)),
                  store_panels, panels);
    return panels;
}

void panels_close(void *layout)
{

    release(((struct dense_panels *)layout)->stored);
    release(layout);
}
