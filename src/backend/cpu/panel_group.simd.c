#include "backend/cpu/panel_group.h"

#include "backend/entry.h"

/* A dense tile takes three quarters of the registers; its operands take the rest. */
#define TILE_SOURCES 6
#define TILE_VECTORS (VECTOR_REGISTERS / 8)

enum {
    NARROW_COLUMNS = 32, /* whose panel stays in the first-level cache, and so needs no tiles */
    WIDE_COLUMNS = 64,   /* from which one more addition for each entry costs about 1% */
};

/* Turns source j's sums over the columns into kernel entries, and hands them on. */
SIMD_INLINE void emit(const struct geometry *geometry, const struct sink *sink, size_t j,
                      vec entries[PANEL_VECTORS])
{
    if (geometry->map == MAP_EXP2) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            entries[v] = apply_map(MAP_EXP2, 0, entries[v]);
    } else if (geometry->map == MAP_POWER) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            entries[v] = apply_map(MAP_POWER, geometry->kernel.degree, entries[v]);
    } else if (geometry->map == MAP_TANH) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            entries[v] = apply_map(MAP_TANH, 0, entries[v]);
    }

    if (!sink->weights) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            if (v < sink->vectors)
                store(sink->out + j * sink->stride + v * LANES, entries[v]);
        return;
    }
    if (j < sink->mirrored) {
        vec sum = splat(0);
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sum += load(sink->target_weights + v * LANES) * entries[v];
        sink->source_sums[j] += lane_sum(sum);
    }
    for (size_t w = 0; w < sink->width; w++) {
        vec *sums = (vec *)(sink->out + w * PANEL_ROWS);
        real weight = sink->weights[j * sink->width + w];
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums[v] += weight * entries[v];
    }
}

SIMD_INLINE vec initial_sum(const struct panel *panel, size_t v, const struct sources *sources,
                            size_t j)
{
    return load(panel->term + v * LANES) * sources->factor[j] + sources->term[j];
}

/* Source j's sums over the columns, against some of the panel's vectors. */
SIMD_INLINE void sum_columns(enum metric metric, bool dense, const struct panel *panel,
                             size_t offset, size_t vectors, const struct sources *sources, size_t j,
                             vec sums[PANEL_VECTORS])
{
    UNROLLED
    for (size_t v = 0; v < vectors; v++)
        sums[v] = initial_sum(panel, offset + v, sources, j);
    const uint32_t *column = dense ? NULL : sources->column + sources->start[j];
    const real *value = sources->value + sources->start[j];
    const real *lines = panel->lines + offset * LANES;
    for (size_t k = 0; k < sources->length[j]; k++) {
        const real *x = lines + (dense ? k : column[k]) * PANEL_ROWS;
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            sums[v] = add_metric(metric, sums[v], load(x + v * LANES), splat(value[k]));
    }
}

/* A source at a time, which suits sparse ones. */
SIMD_INLINE void one_by_one(enum metric metric, bool dense, const struct geometry *geometry,
                            const struct panel *panel, const struct sources *sources, size_t first,
                            size_t last, const struct sink *sink)
{
    for (size_t j = first; j < last; j++) {
        vec entries[PANEL_VECTORS];
        sum_columns(metric, dense, panel, 0, PANEL_VECTORS, sources, j, entries);
        if (metric == METRIC_CHECKED_PRODUCT)
            redo_exponents(geometry, sources, j, panel->rows, panel->first,
                           min_size(PANEL_ROWS, panel->rows.count - panel->first), (real *)entries);
        emit(geometry, sink, j, entries);
    }
}

/* Sums over the columns for TILE_SOURCES sources and TILE_VECTORS of the panel's vectors. Each
 * step rounds in proportion to the running sum, so on wide rows the terms, which are large, come
 * last. */
SIMD_INLINE void dense_tile(enum metric metric, bool wide, size_t columns,
                            const struct panel *panel, size_t offset, const struct sources *sources,
                            size_t first, vec out[TILE_SOURCES][PANEL_VECTORS])
{
    vec tile[TILE_SOURCES][TILE_VECTORS];
    UNROLLED
    for (size_t s = 0; s < TILE_SOURCES; s++) {
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++)
            tile[s][v] = wide ? splat(0) : initial_sum(panel, offset + v, sources, first + s);
    }
    const real *z = sources->value + first * columns;
    for (size_t c = 0; c < columns; c++) {
        const vec *x = (const vec *)(panel->lines + c * PANEL_ROWS) + offset;
        UNROLLED
        for (size_t s = 0; s < TILE_SOURCES; s++) {
            UNROLLED
            for (size_t v = 0; v < TILE_VECTORS; v++)
                tile[s][v] = add_metric(metric, tile[s][v], x[v], splat(z[s * columns + c]));
        }
    }
    UNROLLED
    for (size_t s = 0; s < TILE_SOURCES; s++) {
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++)
            out[s][offset + v] =
                wide ? tile[s][v] + initial_sum(panel, offset + v, sources, first + s) : tile[s][v];
    }
}

SIMD_INLINE void dense_group(enum metric metric, bool wide, const struct geometry *geometry,
                             const struct panel *panel, const struct sources *sources, size_t first,
                             size_t last, const struct sink *sink)
{
    for (; first < last; first += TILE_SOURCES) {
        vec sums[TILE_SOURCES][PANEL_VECTORS];
        for (size_t offset = 0; offset < PANEL_VECTORS; offset += TILE_VECTORS)
            dense_tile(metric, wide, geometry->columns, panel, offset, sources, first, sums);
        for (size_t j = first; j < min_size(first + TILE_SOURCES, last); j++) {
            vec entries[PANEL_VECTORS];
            UNROLLED
            for (size_t v = 0; v < PANEL_VECTORS; v++)
                entries[v] = sums[j - first][v];
            emit(geometry, sink, j, entries);
        }
    }
}

/* Each call is compiled for its own metric and layout. */
void run_group(const struct geometry *geometry, const struct panel *panel,
               const struct sources *sources, size_t group, const struct sink *sink)
{
    size_t first = group * GROUP_ROWS;
    size_t last = min_size(first + GROUP_ROWS, sources->count);
    if (geometry->metric == METRIC_SPARSE_DISTANCE)
        one_by_one(METRIC_SPARSE_DISTANCE, false, geometry, panel, sources, first, last, sink);
    else if (geometry->metric == METRIC_CHECKED_PRODUCT)
        one_by_one(METRIC_CHECKED_PRODUCT, false, geometry, panel, sources, first, last, sink);
    else if (geometry->metric == METRIC_DISTANCE)
        dense_group(METRIC_DISTANCE, false, geometry, panel, sources, first, last, sink);
    else if (geometry->metric == METRIC_SQUARED_DIFFERENCE)
        dense_group(METRIC_SQUARED_DIFFERENCE, false, geometry, panel, sources, first, last, sink);
    else if (geometry->dense && geometry->columns >= WIDE_COLUMNS)
        dense_group(METRIC_PRODUCT, true, geometry, panel, sources, first, last, sink);
    else if (geometry->dense)
        dense_group(METRIC_PRODUCT, false, geometry, panel, sources, first, last, sink);
    else
        one_by_one(METRIC_PRODUCT, false, geometry, panel, sources, first, last, sink);
}

void run_source(const struct geometry *geometry, const struct panel *panel,
                const struct sources *sources, size_t j, const struct sink *sink)
{
    if (geometry->dense)
        one_by_one(METRIC_PRODUCT, true, geometry, panel, sources, j, j + 1, sink);
    else
        one_by_one(METRIC_PRODUCT, false, geometry, panel, sources, j, j + 1, sink);
}

/* Rounding goes with the running sum, so each group begins its own. */
static void end_group(const struct sink *sink)
{
    size_t count = sink->width * PANEL_VECTORS;
    vec *sums = (vec *)sink->out;
    for (size_t v = 0; v < count; v++) {
        sums[count + v] += sums[v];
        sums[v] = splat(0);
    }
}

/* The commonest case of run_group() and end_group(), with the group's sums kept in registers: one
 * sum of RBF entries, at some of the panel's vectors. */
SIMD_INLINE void add_rbf_vectors(bool dense, const struct panel *panel, size_t offset,
                                 size_t vectors, const struct sources *sources, size_t group,
                                 const struct sink *sink)
{
    vec sums[PANEL_VECTORS] = {0};
    for (size_t j = group * GROUP_ROWS; j < min_size((group + 1) * GROUP_ROWS, sources->count);
         j++) {
        vec exponents[PANEL_VECTORS];
        sum_columns(METRIC_PRODUCT, dense, panel, offset, vectors, sources, j, exponents);
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            sums[v] += sink->weights[j] * apply_map(MAP_EXP2, 0, exponents[v]);
    }
    UNROLLED
    for (size_t v = 0; v < vectors; v++)
        ((vec *)sink->out)[PANEL_VECTORS + offset + v] += sums[v];
}

/* The more vectors at once, the less of the time goes on reading the sources. */
SIMD_INLINE void add_rbf_quarters(bool dense, const struct panel *panel, unsigned quarters,
                                  const struct sources *sources, size_t group,
                                  const struct sink *sink)
{
    if (quarters == WHOLE_PANEL) {
        add_rbf_vectors(dense, panel, 0, PANEL_VECTORS, sources, group, sink);
        return;
    }
    while (quarters) {
        size_t first = (size_t)__builtin_ctz(quarters), offset = first * QUARTER_VECTORS;
        if (quarters >> first & 2)
            add_rbf_vectors(dense, panel, offset, 2 * (size_t)QUARTER_VECTORS, sources, group,
                            sink);
        else
            add_rbf_vectors(dense, panel, offset, QUARTER_VECTORS, sources, group, sink);
        quarters &= ~(3U << first);
    }
}

unsigned add_group(const struct geometry *geometry, const struct panel *panel,
                   const struct sources *sources, size_t group, unsigned quarters,
                   const struct sink *sink)
{
    bool plain = geometry->metric == METRIC_PRODUCT && geometry->map == MAP_EXP2 &&
                 sink->width == 1 && sink->mirrored == 0;
    if (plain && !geometry->dense) {
        add_rbf_quarters(false, panel, quarters, sources, group, sink);
    } else if (plain && geometry->columns <= NARROW_COLUMNS) {
        add_rbf_quarters(true, panel, quarters, sources, group, sink);
    } else {
        run_group(geometry, panel, sources, group, sink);
        end_group(sink);
        return WHOLE_PANEL;
    }
    return quarters;
}
