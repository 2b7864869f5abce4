#include "backend/cpu/sources.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/boxes.h"
#include "core/memory.h"
#include "core/numbers.h"

/* `lines` has room for the group's rows with all their columns. */
static void bound_group(const struct sources *sources, size_t width, size_t group, real *lines)
{
    size_t first = group * GROUP_ROWS, rows = min_size(GROUP_ROWS, sources->count - first);
    memset(lines, 0, rows * width * sizeof *lines);
    for (size_t j = 0; j < rows; j++) {
        size_t start = sources->start[first + j];
        for (size_t k = 0; k < sources->length[first + j]; k++)
            lines[j * width + (sources->column ? sources->column[start + k] : k)] =
                sources->value[start + k];
    }
    real *box = sources->boxes[0] + 2 * width * group;
    box_clear(box, width);
    for (size_t j = 0; j < rows; j++)
        box_include(box, width, lines + j * width, lines + j * width);
}

static void bound_runs(const struct sources *sources, size_t width)
{
    size_t count = divide_up(sources->count, GROUP_ROWS);
    for (size_t level = 1; level < BOX_LEVELS; level++, count = divide_up(count, BOX_RUN)) {
        for (size_t k = 0; k < count; k++) {
            real *run = sources->boxes[level] + 2 * width * (k / BOX_RUN);
            const real *box = sources->boxes[level - 1] + 2 * width * k;
            if (k % BOX_RUN == 0)
                box_clear(run, width);
            box_include(run, width, box, box + width);
        }
    }
}

size_t place_boxes(const struct geometry *geometry, struct sources *sources, real *block)
{
    size_t length = 0, count = divide_up(sources->count, GROUP_ROWS);
    for (size_t level = 0; level < BOX_LEVELS; level++, count = divide_up(count, BOX_RUN)) {
        sources->boxes[level] = block ? block + length : NULL;
        length += 2 * box_width(geometry) * count;
    }
    return length;
}

static void fill_source(const struct sources *sources, size_t j, const struct encoded_row *encoded)
{
    real *value = sources->value + sources->start[j];
    size_t count = encoded->count;
    sources->length[j] = (uint32_t)count;
    sources->term[j] = (real)encoded->term;
    sources->factor[j] = (real)encoded->factor;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        value[k] = (real)encoded->value[k];
    if (sources->column)
        memcpy(sources->column + sources->start[j], encoded->column, count * sizeof(uint32_t));
}

struct source_layout {
    const struct geometry *geometry;
    const struct sources *sources;
};

static void fill_groups(void *context, struct loop *loop)
{
    const struct geometry *geometry = ((struct source_layout *)context)->geometry;
    const struct sources *sources = ((struct source_layout *)context)->sources;
    struct rows rows = sources->rows;
    struct encoded_row encoded = encoded_row_make(geometry);
    real *lines = allocate(sources->boxes[0] ? GROUP_ROWS * box_width(geometry) : 0, sizeof *lines);
    for (size_t group; loop_next(loop, &group);) {
        size_t first = group * GROUP_ROWS;
        for (size_t j = first; j < min_size(first + GROUP_ROWS, rows.count); j++) {
            prefetch_row(rows, j);
            geometry_encode(geometry, SIDE_SOURCE, rows.samples, row_at(rows, j), &encoded);
            fill_source(sources, j, &encoded);
        }
        if (sources->boxes[0])
            bound_group(sources, box_width(geometry), group, lines);
    }
    release(lines);
    encoded_row_free(&encoded);
}

struct sources sources_make(const struct geometry *geometry, struct rows rows, bool local)
{
    size_t groups = divide_up(rows.count, GROUP_ROWS);
    size_t padded = groups * GROUP_ROWS;
    struct sources sources = {
        .rows = rows,
        .count = rows.count,
        .start = allocate(rows.count, sizeof(size_t)),
        .length = allocate(rows.count, sizeof(uint32_t)),
        .term = allocate_zeroed(padded, sizeof(real)),
        .factor = allocate_zeroed(padded, sizeof(real)),
    };
    size_t entries = 0;
    for (size_t j = 0; j < rows.count; j++) {
        sources.start[j] = entries;
        entries += geometry_row_size(geometry, rows.samples, row_at(rows, j));
    }
    size_t padding = geometry->dense ? (padded - rows.count) * geometry->columns : 0;
    sources.value = allocate(entries + padding, sizeof(real));
    memset(sources.value + entries, 0, padding * sizeof(real));
    if (!geometry->dense)
        sources.column = allocate(entries, sizeof(uint32_t));
    if (local)
        place_boxes(geometry, &sources,
                    allocate_aligned(place_boxes(geometry, &sources, NULL), sizeof(real)));

    parallel_loop(groups, threads_if(layout_is_worth_threads(geometry, rows.count)), fill_groups,
                  &(struct source_layout){geometry, &sources});
    if (local)
        bound_runs(&sources, box_width(geometry));
    return sources;
}

void sources_free(struct sources *sources)
{
    release(sources->start);
    release(sources->length);
    release(sources->column);
    release(sources->value);
    release(sources->term);
    release(sources->factor);
    release(sources->boxes[0]);
}

real *scaled_weights(const double *weights, size_t count, double *scale)
{
    *scale = scale_of_largest(weights, count);
    real *scaled = allocate(count, sizeof(real));
    for (size_t k = 0; k < count; k++)
        scaled[k] = (real)(weights[k] / *scale);
    return scaled;
}

void redo_exponents(const struct geometry *geometry, const struct sources *sources, size_t j,
                    struct rows targets, size_t first, size_t count, real *exponents)
{
    const real negligible = -64;
    real error = -sources->term[j] * REAL_EPSILON * (real)(4 * sources->length[j] + 8);
    for (size_t i = 0; -sources->term[j] > LARGEST_SAFE_NORM && i < count; i++)
        if (exponents[i] + error > negligible)
            exponents[i] =
                (real)geometry_exact_exponent(geometry, targets.samples, row_at(targets, first + i),
                                              sources->rows.samples, row_at(sources->rows, j));
}
