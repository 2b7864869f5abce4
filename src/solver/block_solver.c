#include "solver/block_solver.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "solver/pairwise.h"
#include "solver/pivoting.h"

/* A bound that only cycling reaches: a variable seldom enters the basis more than a few times. */
enum {
    MOST_PIVOTS_EACH = 30
};

/* The float64 kernel, and its Cholesky factor. */
size_t block_bytes(size_t count)
{
    return 2 * count * round_up(count, BLOCK_ALIGNMENT) * sizeof(double);
}

static struct block_kernel make_kernel(const struct kernel_matrix *matrix, struct comm *comm,
                                       struct rows rows, enum precision precision, bool row_by_row)
{
    struct block_kernel kernel = {
        .entries = working_allocate(rows.count * round_up(rows.count, BLOCK_ALIGNMENT),
                                    precision_bytes(precision))};
    if (row_by_row && matrix->ops->block_rows_open &&
        kernel_is_distance(matrix->geometry.kernel.type))
        kernel.rows = matrix->ops->block_rows_open(matrix->table, rows, precision);
    if (!kernel.rows)
        count_kernel_entries(
            matrix, comm,
            matrix->ops->kernel_block(matrix->table, rows, precision, kernel.entries));
    return kernel;
}

/* As many pairwise steps as cost about the same as solving the block by pivoting: a step is linear
 * in the count, and building the basis cubic in the free variables. */
static size_t step_limit(const struct member *members, size_t count)
{
    size_t free_count = 0;
    for (size_t k = 0; k < count; k++)
        free_count += members[k].lower < members[k].b && members[k].b < members[k].upper;
    return 2000 + 20 * count + free_count * free_count / 8;
}

/* Twice the objective's change. */
static double change_since(const struct member *start, const struct member *members, size_t count)
{
    struct extremes extremes = block_extremes(start, count);
    double change = 0;
    for (size_t k = 0; k < count; k++)
        change += (members[k].b - start[k].b) * (members[k].gradient + start[k].gradient -
                                                 2 * middle_of(&extremes, (int)start[k].group));
    return change;
}

static void solve_by_pivoting(const struct block *block, const struct member *start, double *kernel,
                              double tolerance, struct effort *effort)
{
    struct member *members = block->members;
    size_t count = block->rows.count, stride = round_up(count, BLOCK_ALIGNMENT);
    double *change = allocate(count, sizeof *change);
    for (size_t k = 0; k < count; k++)
        change[k] = members[k].b - start[k].b;
    for (size_t k = 0; k < count; k++)
        members[k].gradient += dot_product(kernel + k * stride, change, count);
    release(change);
    struct member *before = allocate_copy(members, count, sizeof *before);
    size_t pivots = pivoting(FLOAT64)->run(members, count, kernel, tolerance,
                                           min_size(MOST_PIVOTS_EACH * count, block->most_steps));
    /* Rounding can defeat it, and so can a kernel that is not semidefinite. */
    bool gained = change_since(before, members, count) < 0;
    if (!gained)
        memcpy(members, before, count * sizeof *members);
    size_t limit = step_limit(members, count);
    size_t steps = pairwise(FLOAT64)->run(members, count, block->groups,
                                          &(struct block_kernel){.entries = kernel}, tolerance,
                                          min_size(limit, block->most_steps));
    release(before);
    effort->steps += pivots + steps;
    effort->unsolved_blocks = steps == limit;
}

struct effort block_solve(const struct kernel_matrix *matrix, struct comm *comm,
                          const struct block *block)
{
    size_t count = block->rows.count;
    struct extremes extremes = block_extremes(block->members, count);
    double violation = violation_of(&extremes);
    if (violation <= block->tolerance) {
        release(block->kernel);
        return (struct effort){0};
    }
    double tolerance = greater(block->tolerance, block->reduction * violation);

    size_t limit = step_limit(block->members, count) / (block->hard ? 8 : 1);
    struct member *start = allocate_copy(block->members, count, sizeof *start);
    enum precision precision = block->hard ? FLOAT64 : block->precision;
    struct block_kernel kernel = {.entries = block->kernel};
    if (!kernel.entries)
        kernel =
            make_kernel(matrix, comm, block->rows, precision, block->few_steps && !block->hard);
    size_t steps = pairwise(precision)->run(block->members, count, block->groups, &kernel,
                                            tolerance, min_size(limit, block->most_steps));
    if (kernel.rows) {
        count_kernel_entries(matrix, comm, (double)(kernel.computed * count));
        kernel.rows->close(kernel.rows);
    }
    struct effort effort = {steps, steps == limit, 0};
    if (effort.hard_blocks && !block->ids_only) {
        if (precision != FLOAT64 || kernel.rows) {
            release(kernel.entries);
            kernel = make_kernel(matrix, comm, block->rows, FLOAT64, false);
        }
        solve_by_pivoting(block, start, kernel.entries, tolerance, &effort);
    }
    release(kernel.entries);
    release(start);
    return effort;
}
