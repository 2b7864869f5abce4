#include "backend/cpu/linear.h"

#include <stdlib.h>

#include "backend/cpu/tiles.h"
#include "core/memory.h"

/* A scalar multiply-add from memory costs as much as this many in a tile. */
static const double ENTRY_COST = 30;

/* sum_j w_j z_j. Only the columns in use are ever touched, as there may be millions. */
struct combination {
    double *sum, *lost; /* per column */
    bool *in_use;
    uint32_t *columns; /* those in use */
    size_t count;
};

/* The terms can be far larger than their sum, so it is compensated (Knuth's two-sum). */
static void add_term(struct combination *z, uint32_t c, double term)
{
    double sum = z->sum[c] + term;
    double taken = sum - z->sum[c];
    z->lost[c] += (z->sum[c] - (sum - taken)) + (term - taken);
    z->sum[c] = sum;
    z->columns[z->count] = c;
    z->count += !z->in_use[c];
    z->in_use[c] = true;
}

static void combine(const struct geometry *geometry, struct rows sources, const double *weights,
                    size_t width, struct encoded_row *encoded, struct combination *z)
{
    for (const uint32_t *c = z->columns; c < z->columns + z->count; c++)
        z->sum[*c] = z->lost[*c] = 0;
    for (size_t j = 0; j < sources.count; j++) {
        if (weights[j * width] == 0)
            continue;
        geometry_encode(geometry, SIDE_SOURCE, sources.samples, row_at(sources, j), encoded);
        for (size_t k = 0; k < encoded->count; k++)
            add_term(z, encoded->column[k], weights[j * width] * encoded->value[k]);
    }
    for (const uint32_t *c = z->columns; c < z->columns + z->count; c++)
        z->sum[*c] += z->lost[*c];
}

/* A row that has every column, as a precomputed kernel's does, need only be read where z is. */
static double product(const struct samples *samples, size_t row, size_t columns,
                      const struct combination *z)
{
    if (samples->start[row + 1] - samples->start[row] < columns || 2 * z->count > columns)
        return row_product(samples, row, z->sum);
    const double *x = samples->value + samples->start[row];
    double sum = 0;
    for (const uint32_t *c = z->columns; c < z->columns + z->count; c++)
        sum += x[*c] * z->sum[*c];
    return sum;
}

struct linear_sums {
    const struct geometry *geometry;
    struct rows targets;
    const struct combination *z;
    size_t width;
    double *sums;
};

static void add_products(void *context, size_t first, size_t end)
{
    const struct linear_sums *s = context;
    for (size_t i = first; i < end; i++) {
        size_t row = row_at(s->targets, i);
        s->sums[i * s->width] += product(s->targets.samples, row, s->geometry->columns, s->z) *
                                 geometry_linear_scale(s->geometry, s->targets.samples, row);
    }
}

void linear_add_sums(const struct geometry *geometry, struct rows targets, struct rows sources,
                     const double *weights, size_t width, double *sums)
{
    size_t columns = geometry->columns;
    struct combination z = {
        allocate_zeroed(columns, sizeof(double)), allocate_zeroed(columns, sizeof(double)),
        allocate_zeroed(columns, sizeof(bool)), allocate(columns + 1, sizeof(uint32_t)), 0};
    struct encoded_row encoded = encoded_row_make(geometry);
    size_t grain = 1 + (size_t)(WORTH_THREADS / (ENTRY_COST * (1 + geometry->mean_entries)));
    for (size_t w = 0; w < width; w++) {
        combine(geometry, sources, weights + w, width, &encoded, &z);
        parallel_for(targets.count, grain, add_products,
                     &(struct linear_sums){geometry, targets, &z, width, sums + w});
    }
    encoded_row_free(&encoded);
    release(z.sum);
    release(z.lost);
    release(z.in_use);
    release(z.columns);
}
