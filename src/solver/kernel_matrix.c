#include "solver/kernel_matrix.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "parallel/phase.h"

void count_kernel_entries(const struct kernel_matrix *matrix, struct comm *comm, double entries)
{
    phase_count(comm, COUNT_KERNEL_ENTRIES, entries);
    phase_count(comm, COUNT_FLOPS, entries * geometry_entry_flops(&matrix->geometry));
}

void begin_kernel_step(const struct kernel_matrix *matrix, const struct comm *comm,
                       double value_count)
{
    /* A linear kernel's sums are products with the weight vector, and need no kernel values. */
    if (matrix->geometry.map != MAP_IDENTITY || matrix->cached)
        begin_interruptible_step(value_count * geometry_entry_cost(&matrix->geometry) /
                                 comm_size(comm));
}

uint32_t *spatial_order(const struct kernel_matrix *matrix, const uint32_t *rows, size_t count)
{
    uint32_t *leaf = allocate(matrix->tree ? count : 0, sizeof(uint32_t));
    for (size_t k = 0; matrix->tree && k < count; k++)
        leaf[k] = matrix->leaf[rows[k]];
    uint32_t *order = tree_order(matrix->tree, leaf, count);
    release(leaf);
    return order;
}

void expansion_free(struct expansion *f)
{
    release(f->row);
    release(f->weight);
    *f = (struct expansion){0};
}
