#include "solver/shared_block.h"

#include <string.h>

#include "core/memory.h"

/* The lower triangle is cut into squares, which are dealt to the ranks in runs, column by column. A
 * tile of the fused kernel is this wide, so a smaller square would take as long. */
enum {
    SIDE = 64
};

static struct rows part_of(struct rows rows, size_t first, size_t end)
{
    return (struct rows){rows.samples, rows.index + first, min_size(end, rows.count) - first};
}

/* Computes squares `first` to `end`, one after another. Returns their entries. */
static size_t compute_squares(const struct kernel_matrix *matrix, struct comm *comm,
                              struct rows rows, enum precision precision, size_t first, size_t end,
                              float *out)
{
    size_t sides = divide_up(rows.count, SIDE), entries = 0;
    for (size_t column = 0, top = 0; column < sides; top += sides - column++) {
        size_t from = max_size(first, top), to = min_size(end, top + sides - column);
        if (from >= to)
            continue;
        struct rows targets = part_of(rows, column * SIDE, (column + 1) * SIDE);
        struct rows sources =
            part_of(rows, (column + from - top) * SIDE, (column + to - top) * SIDE);
        count_kernel_entries(matrix, comm,
                             matrix->ops->kernel_rectangle(matrix->table, targets, sources,
                                                           precision, out + entries));
        entries += sources.count * round_up(targets.count, BLOCK_ALIGNMENT);
    }
    return entries;
}

/* Puts a column of squares in its place, and those below the diagonal across it too. */
static const float *place_column(const float *squares, size_t first, size_t count, float *kernel)
{
    size_t stride = round_up(count, BLOCK_ALIGNMENT), width = min_size(SIDE, stride - first);
    for (size_t j = first; j < count; j++)
        memcpy(kernel + j * stride + first, squares + (j - first) * width, width * sizeof *kernel);
    for (size_t below = first + SIDE; below < stride; below += BLOCK_ALIGNMENT) {
        size_t height = min_size(BLOCK_ALIGNMENT, count - below);
        for (size_t i = 0; i < SIDE; i++) {
            float line[BLOCK_ALIGNMENT] = {0};
            for (size_t j = 0; j < height; j++)
                line[j] = squares[(below + j - first) * SIDE + i];
            memcpy(kernel + (first + i) * stride + below, line, sizeof line);
        }
    }
    return squares + (count - first) * width;
}

float *block_kernel_from_ranks(const struct kernel_matrix *matrix, struct comm *comm,
                               struct rows rows, enum precision precision)
{
    size_t sides = divide_up(rows.count, SIDE), squares = sides * (sides + 1) / 2;
    size_t rank = (size_t)comm_rank(comm), ranks = (size_t)comm_size(comm);
    size_t first = squares * rank / ranks, end = squares * (rank + 1) / ranks;
    float *own = allocate_aligned((end - first) * SIDE * SIDE, sizeof *own);
    size_t entries = compute_squares(matrix, comm, rows, precision, first, end, own);
    float *all = comm_gather_list(comm, own, entries, sizeof *own, &entries, NULL, 0);
    release(own);
    if (!all)
        return NULL;
    float *kernel =
        working_allocate(rows.count * round_up(rows.count, BLOCK_ALIGNMENT), sizeof *kernel);
    const float *next = all;
    for (size_t column = 0; column < sides; column++)
        next = place_column(next, column * SIDE, rows.count, kernel);
    release(all);
    return kernel;
}
