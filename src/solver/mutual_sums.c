#include "solver/mutual_sums.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "parallel/exchange.h"

/* On each of several ranks. With 700 to 1,000, encoding the rows for each turn and waiting for the
 * rank with the most took all that was saved. */
static const double FEWEST_TERMS = 2000;

/* Sums at the rounds' own precision come from the cache. */
bool suits_mutual_sums(const struct kernel_matrix *matrix, struct comm *comm,
                       const struct expansion *f, struct rows targets, enum precision precision)
{
    if (!matrix->all_on_host || !matrix->cached || geometry_is_scattered(&matrix->geometry) ||
        precision == matrix->round_precision)
        return false;
    double totals[] = {(double)f->count, (double)targets.count};
    comm_allreduce(comm, totals, totals, COUNT_OF(totals), ELEMENT_FLOAT64, REDUCE_SUM);
    return 2 * totals[1] > totals[0] &&
           (comm_size(comm) == 1 || totals[0] >= FEWEST_TERMS * comm_size(comm));
}

static struct mutual_side part_of(struct mutual_side side, size_t first, size_t end)
{
    return (struct mutual_side){{side.rows.samples, side.rows.index + first, end - first},
                                side.weights + first,
                                side.sums + first};
}

/* Collective. `value_count` is that of the whole sum. Returns false if it is interrupted. */
static bool add_sides(const struct kernel_matrix *matrix, struct comm *comm,
                      enum precision precision, double value_count,
                      const struct mutual_side *targets, const struct mutual_side *sources)
{
    begin_kernel_step(matrix, comm, value_count);
    count_kernel_entries(matrix, comm,
                         matrix->ops->add_mutual_sums(matrix->table, precision, targets, sources));
    return end_interruptible_step();
}

/* Collective. Each rank lends rows to the rank that is `distance` after it, which adds the entries
 * between them and its own to both, and sends their sums back. Two ranks that lie opposite would
 * do the same entries twice, so they divide the later one's rows. */
static bool add_across(const struct kernel_matrix *matrix, struct comm *comm,
                       struct mutual_side own, enum precision precision, double value_count,
                       size_t distance)
{
    size_t ranks = (size_t)comm_size(comm), rank = (size_t)comm_rank(comm),
           half = own.rows.count / 2;
    struct mutual_side lent = own;
    if (2 * distance == ranks && rank >= distance) {
        lent = part_of(own, 0, half);
        own = part_of(own, half, own.rows.count);
    }
    size_t *counts = allocate_zeroed(2 * ranks, sizeof *counts), *returned = counts + ranks, count;
    counts[(rank + distance) % ranks] = lent.rows.count;
    void *weights;
    struct samples rows = exchange_alltoall_records(
        comm, (struct outgoing_rows){lent.rows, lent.weights, sizeof(double), false}, counts,
        &weights);
    struct mutual_side borrowed = {all_rows(&rows), weights,
                                   allocate_zeroed(rows.count, sizeof(double))};
    bool is_complete = add_sides(matrix, comm, precision, value_count, &own, &borrowed);
    returned[(rank + ranks - distance) % ranks] = rows.count;
    double *sums = comm_alltoall_list(comm, borrowed.sums, returned, sizeof *sums, &count, NULL);
    add_multiple(1, sums, lent.sums, count);
    release(sums);
    release(borrowed.sums);
    release(weights);
    samples_free(&rows);
    release(counts);
    return is_complete;
}

static void drop_zero_terms(struct expansion *f)
{
    size_t kept = 0;
    for (size_t k = 0; k < f->count; k++) {
        f->row[kept] = f->row[k];
        f->weight[kept] = f->weight[k];
        kept += f->weight[k] != 0;
    }
    f->count = kept;
}

bool add_mutual_terms(const struct kernel_matrix *matrix, struct comm *comm, struct expansion *f,
                      struct rows targets, enum precision precision, double *sums)
{
    size_t count = targets.count, shared = 0;
    uint32_t *term_of = allocate_zeroed(matrix->samples->count, sizeof(uint32_t));
    for (size_t k = 0; k < f->count; k++)
        term_of[f->row[k]] = (uint32_t)k + 1;
    /* The shared rows come first, and the other targets from the end. */
    uint32_t *slot = allocate(2 * count, sizeof(uint32_t)), *row = slot + count;
    double *weights = allocate_zeroed(2 * count, sizeof(double)), *own_sums = weights + count;
    for (size_t s = 0, last = count; s < count; s++) {
        size_t term = term_of[row_at(targets, s)], place = term ? shared++ : --last;
        slot[place] = (uint32_t)s;
        row[place] = (uint32_t)row_at(targets, s);
        if (term) {
            weights[place] = f->weight[term - 1];
            f->weight[term - 1] = 0;
        }
    }
    drop_zero_terms(f);

    struct mutual_side both = {{matrix->samples, row, shared}, weights, own_sums};
    double total_shared = (double)comm_total(comm, shared),
           value_count = total_shared * total_shared / 2;
    bool is_complete = add_sides(matrix, comm, precision, value_count, &both, &both);
    for (size_t distance = 1; is_complete && 2 * distance <= (size_t)comm_size(comm); distance++)
        is_complete = add_across(matrix, comm, both, precision, value_count, distance);
    is_complete =
        is_complete && add_expansion(matrix, comm, &(struct expansion){shared, row, weights},
                                     (struct rows){matrix->samples, row + shared, count - shared},
                                     precision, 0, own_sums + shared);
    for (size_t place = 0; place < count; place++)
        sums[slot[place]] += own_sums[place];
    release(weights);
    release(slot);
    release(term_of);
    return is_complete;
}
