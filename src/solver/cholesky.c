#include "solver/cholesky.h"

#include <string.h>

#include "core/blas.h"
#include "core/interrupt.h"
#include "core/numbers.h"
#include "core/threads.h"

/* Products of tiles this wide run near BLAS's peak, and a matrix of a thousand still has enough of
 * them for several threads. */
enum {
    TILE = 128
};

/* The columns from `first` to `rest` are the panel, whose square on the diagonal is factored. */
struct elimination {
    double *matrix;
    size_t order, first, rest;
};

static void solve_panel(void *context, size_t first, size_t end)
{
    const struct elimination *e = context;
    for (size_t row = e->rest + first; row < e->rest + end; row += TILE)
        blas_solve_lower_right(min_size(TILE, e->order - row), e->rest - e->first,
                               e->matrix + e->first * (e->order + 1), e->order,
                               e->matrix + row * e->order + e->first, e->order);
}

/* A step is a band of rows, the longest first. */
static void update_bands(void *context, struct loop *loop)
{
    const struct elimination *e = context;
    size_t order = e->order, width = e->rest - e->first;
    for (size_t step; loop_next(loop, &step);) {
        size_t row = e->rest + (divide_up(order - e->rest, TILE) - 1 - step) * TILE;
        size_t rows = min_size(TILE, order - row);
        double *band = e->matrix + row * order;
        if (row > e->rest)
            blas_subtract_outer(rows, row - e->rest, width, band + e->first, order,
                                e->matrix + e->rest * order + e->first, order, band + e->rest,
                                order);
        blas_add_gram(rows, width, -1, band + e->first, order, band + row, order);
    }
}

bool cholesky(double *matrix, size_t order)
{
    for (size_t first = 0; first < order; first += TILE) {
        struct elimination e = {matrix, order, first, min_size(first + TILE, order)};
        if (is_step_interrupted() ||
            !blas_cholesky(e.rest - first, matrix + first * (order + 1), order))
            return false;
        parallel_for(order - e.rest, TILE, solve_panel, &e);
        parallel_queue(divide_up(order - e.rest, TILE), threads_available(), update_bands, &e);
    }
    return true;
}

void cholesky_solve(const double *lower, size_t order, double *x)
{
    blas_solve_vector(order, lower, order, false, x);
    blas_solve_vector(order, lower, order, true, x);
}

void pack_bordered(size_t columns, size_t groups, const double *gram, const double *borders,
                   const double *corner, double *triangle)
{
    for (size_t r = 0; r < columns; triangle += ++r)
        memcpy(triangle, gram + r * columns, (r + 1) * sizeof(double));
    for (size_t g = 0; g < groups; g++) {
        memcpy(triangle, borders + g * columns, columns * sizeof(double));
        triangle += columns;
        for (size_t c = 0; c <= g; c++)
            *triangle++ = c == g ? corner[g] : 0;
    }
}
