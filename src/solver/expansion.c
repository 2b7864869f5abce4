#include "solver/expansion.h"

#include <float.h>

#include "core/interrupt.h"
#include "core/memory.h"
#include "solver/shared_terms.h"

/* A long sum is taken in pieces. One that is sent stays in the last-level cache, with its copies.
 * Each is a pass over the targets, so it has enough rows to repay that. One rank alone takes larger
 * ones, and need not keep its targets laid out between them. */
static const double PIECE_ENTRIES = 1 << 18;
static const double PIECE_ROWS = 1024;
static const double LONE_PIECE_FACTOR = 8;
/* From each rank, in a piece: the fused kernel takes terms some dozens at a time. */
static const double FEWEST_TERMS = 48;

/* Collective. The other way round: all ranks get the targets, and each adds its own terms. */
static bool add_at_shared_targets(const struct kernel_matrix *matrix, struct comm *comm,
                                  struct rows terms, const double *weights, struct rows targets,
                                  enum precision precision, double negligible, double value_count,
                                  double *sums)
{
    struct shared_rows shared = share_rows(matrix, comm, targets.index, targets.count, BY_SPACE);
    double *all = allocate_zeroed(shared.rows.count, sizeof *all);
    struct targets *open = matrix->ops->targets_open(matrix->table, shared.rows, precision, false);
    begin_kernel_step(matrix, comm, value_count);
    count_kernel_entries(matrix, comm,
                         matrix->ops->add_sums(open, terms, weights, 1, negligible, all));
    bool is_complete = end_interruptible_step();
    matrix->ops->targets_close(open);
    comm_allreduce(comm, all, all, shared.rows.count, ELEMENT_FLOAT64, REDUCE_SUM);
    for (size_t k = 0; k < shared.rows.count; k++)
        if (shared.origin[k] - shared.first_own < targets.count)
            sums[shared.origin[k] - shared.first_own] += all[k];
    release(all);
    shared_rows_free(&shared);
    return is_complete;
}

bool add_expansion(const struct kernel_matrix *matrix, struct comm *comm, const struct expansion *f,
                   struct rows targets, enum precision precision, double negligible, double *sums)
{
    double totals[] = {(double)f->count, (double)targets.count};
    comm_allreduce(comm, totals, totals, COUNT_OF(totals), ELEMENT_FLOAT64, REDUCE_SUM);

    double length = matrix->geometry.mean_entries;
    double rows_each =
        greater(PIECE_ENTRIES / length, lesser(PIECE_ROWS, 4 * PIECE_ENTRIES / length));
    bool alone = comm_size(comm) == 1;
    rows_each =
        alone ? LONE_PIECE_FACTOR * rows_each : greater(rows_each, FEWEST_TERMS * comm_size(comm));
    size_t pieces = ids_suffice(matrix, precision) ? 1 : 1 + (size_t)(totals[0] / rows_each);
    /* The cache holds columns at a rank's own rows. */
    bool few_targets = !alone && 2 * totals[1] < totals[0] &&
                       totals[1] < LONE_PIECE_FACTOR * rows_each &&
                       !cache_may_serve(matrix, precision);
    /* A piece is one part of space, so that its neighbouring terms are as close as can be. */
    uint32_t *order = spatial_order(matrix, f->row, f->count);
    double *weights = allocate(f->count, sizeof *weights);
    for (size_t k = 0; k < f->count; k++) {
        weights[k] = f->weight[order[k]];
        order[k] = f->row[order[k]];
    }
    double value_count = totals[0] * totals[1];
    bool is_complete = true;
    if (few_targets) {
        is_complete =
            add_at_shared_targets(matrix, comm, (struct rows){matrix->samples, order, f->count},
                                  weights, targets, precision, negligible, value_count, sums);
    } else {
        struct targets *open =
            matrix->ops->targets_open(matrix->table, targets, precision, pieces > 1 && !alone);
        for (size_t piece = 0; piece < pieces && is_complete; piece++) {
            size_t first = f->count * piece / pieces, end = f->count * (piece + 1) / pieces;
            struct shared_terms terms = share_terms(
                matrix, comm, precision,
                (struct own_terms){
                    {matrix->samples, order + first, end - first}, weights + first, NULL, 0});
            begin_kernel_step(matrix, comm, value_count); /* short pieces still add up */
            add_shared_terms(matrix, comm, &terms, open, negligible, sums);
            is_complete = end_interruptible_step();
            shared_terms_free(&terms);
        }
        matrix->ops->targets_close(open);
    }
    release(weights);
    release(order);
    return is_complete;
}

bool evaluate_expansion(const struct kernel_matrix *matrix, struct comm *comm,
                        const struct expansion *f, const uint32_t *rows, size_t count,
                        double *values)
{
    uint32_t *order = spatial_order(matrix, rows, count);
    uint32_t *ordered = allocate(count, sizeof(uint32_t));
    double *sums = allocate_zeroed(count, sizeof(double));
    for (size_t k = 0; k < count; k++)
        ordered[k] = rows[order[k]];
    bool is_complete =
        add_expansion(matrix, comm, f, (struct rows){matrix->samples, ordered, count}, FLOAT64,
                      DBL_EPSILON / 2, sums);
    for (size_t k = 0; k < count; k++)
        values[order[k]] = sums[k];
    release(sums);
    release(ordered);
    release(order);
    return is_complete;
}
