#include "solver/low_rank.h"

#include <stdlib.h>
#include <string.h>

#include "core/blas.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/phase.h"
#include "solver/pivots.h"
#include "solver/shared_rows.h"

/* Candidates that are drawn together may be alike, so more are drawn than are taken. */
static const double CANDIDATES = 2 * MOST_PIVOTS;
/* A candidate that the block's other pivots explain this well would only add rounding. */
static const double LEAST_PIVOT_SHARE = 1e-3;
/* H is float32: a residual under this share of the row's diagonal is rounding. */
static const double LEAST_RESIDUAL = 4e-6;

/* Collective. Clears the residuals that are mere rounding, and sums the others. */
static void total_residual(struct low_rank *h)
{
    double sum = 0;
    for (size_t i = 0; i < h->rows.count; i++) {
        if (h->residual[i] < LEAST_RESIDUAL * h->matrix->diagonal[row_at(h->rows, i)])
            h->residual[i] = 0;
        sum += h->residual[i];
    }
    h->residual_trace = comm_sum(h->comm, sum);
}

bool low_rank_open(struct low_rank *h, const struct kernel_matrix *matrix, struct comm *comm,
                   struct rows rows, size_t capacity, bool of_data, struct error *err)
{
    struct factor *factor =
        of_data ? matrix->ops->factor_of_data(matrix->table, rows, err)
                : matrix->ops->factor_open(matrix->table, rows, matrix->precision, capacity, err);
    if (!comm_all_ok(comm, factor, err)) {
        if (factor)
            matrix->ops->factor_close(factor);
        return false;
    }
    *h = (struct low_rank){.matrix = matrix, .comm = comm, .rows = rows, .factor = factor};
    h->capacity = capacity;
    h->residual = allocate(rows.count, sizeof(double));
    for (size_t i = 0; i < rows.count; i++)
        h->residual[i] = matrix->diagonal[row_at(rows, i)];
    total_residual(h);
    h->trace = h->residual_trace;
    if (of_data) {
        memset(h->residual, 0, rows.count * sizeof(double));
        h->residual_trace = 0;
        h->rank = capacity;
        h->row_entries = geometry_has_sparse_factor(&matrix->geometry)
                             ? matrix->geometry.mean_entries
                             : (double)capacity;
    } else {
        h->pivot = allocate(capacity, sizeof(uint32_t));
        h->pivot_rows = working_allocate(capacity * capacity, sizeof(double));
    }
    return true;
}

void low_rank_close(struct low_rank *h)
{
    h->matrix->ops->factor_close(h->factor);
    release(h->pivot_rows);
    release(h->pivot);
    release(h->residual);
}

struct candidates {
    struct shared_rows shared;
    size_t own;
    uint32_t *place;  /* of this rank's own, in h->rows */
    double *previous; /* all candidates' rows of H */
};

struct candidate_record {
    struct row_tag tag;
    float h[]; /* its row of H */
};

static struct candidate_record *record_at(const struct low_rank *h, void *records, size_t k)
{
    return (void *)((char *)records +
                    k * (sizeof(struct candidate_record) + h->rank * sizeof(float)));
}

/* Collective. They come in order of id, which does not depend on the rank count. */
static void share_candidates(const struct low_rank *h, const uint32_t *rows,
                             struct candidates *drawn)
{
    size_t size = sizeof(struct candidate_record) + h->rank * sizeof(float);
    double *own = allocate(drawn->own * h->rank, sizeof(double));
    void *records = allocate(drawn->own, size);
    h->matrix->ops->factor_rows(h->factor, drawn->place, drawn->own, own);
    for (size_t k = 0; k < drawn->own; k++) {
        struct candidate_record *record = record_at(h, records, k);
        record->tag = (struct row_tag){h->rows.samples->id[rows[k]], (uint32_t)comm_rank(h->comm)};
        for (size_t c = 0; c < h->rank; c++)
            record->h[c] = (float)own[k * h->rank + c];
    }
    release(own);
    drawn->shared = send_rows(
        h->comm, (struct outgoing_rows){{h->rows.samples, rows, drawn->own}, records, size, false},
        NULL);
    drawn->previous = allocate(drawn->shared.rows.count * h->rank, sizeof(double));
    for (size_t k = 0; k < drawn->shared.rows.count; k++) {
        const float *row = record_at(h, drawn->shared.records, drawn->shared.origin[k])->h;
        for (size_t c = 0; c < h->rank; c++)
            drawn->previous[k * h->rank + c] = row[c];
    }
}

/* Collective. Each row is drawn with a chance in proportion to its residual. */
static struct candidates draw_candidates(const struct low_rank *h, uint64_t seed)
{
    struct candidates drawn = {.place = allocate(h->rows.count, sizeof(uint32_t))};
    uint32_t *rows = allocate(h->rows.count, sizeof(uint32_t));
    for (size_t i = 0; i < h->rows.count; i++) {
        size_t row = row_at(h->rows, i);
        double draw = random_uniform(random_bits(seed, h->rank), h->rows.samples->id[row]);
        if (draw * h->residual_trace < CANDIDATES * h->residual[i]) {
            drawn.place[drawn.own] = (uint32_t)i;
            rows[drawn.own++] = (uint32_t)row;
        }
    }
    share_candidates(h, rows, &drawn);
    release(rows);
    return drawn;
}

/* Greedy Cholesky of the candidates' own block of K - HH'. */
static void choose_pivots(const struct low_rank *h, const struct candidates *drawn, size_t most,
                          struct pivots *pivots)
{
    size_t count = drawn->shared.rows.count;
    size_t stride = round_up(count, BLOCK_ALIGNMENT);
    double *block = allocate_aligned(count * stride, sizeof(double));
    double *least = allocate(2 * count, sizeof(double));
    double *stands_for = least + count;
    h->matrix->ops->kernel_block(h->matrix->table, drawn->shared.rows, FLOAT64, block);
    for (size_t k = 0; k < count; k++)
        least[k] = LEAST_RESIDUAL / 2 * block[k * stride + k];
    if (h->rank > 0)
        blas_subtract_outer(count, count, h->rank, drawn->previous, h->rank, drawn->previous,
                            h->rank, block, stride);
    for (size_t k = 0; k < count; k++) {
        double residual = greater(block[k * stride + k], least[k]);
        stands_for[k] = greater(h->residual_trace / (CANDIDATES * residual), 1);
        least[k] = greater(LEAST_PIVOT_SHARE * residual, least[k]);
    }
    pick_pivots(block, count, stride, stands_for, least, most, pivots);
    release(least);
    release(block);
}

/* Appends the pivots' columns to H. */
static void extend(struct low_rank *h, const struct candidates *drawn, const struct pivots *chosen)
{
    size_t added = chosen->count;
    uint32_t *index = allocate(added, sizeof(uint32_t));
    double *previous = allocate(added * h->rank, sizeof(double));
    double *inverse = allocate_zeroed(added * added, sizeof(double));
    for (size_t k = 0; k < added; k++) {
        size_t candidate = chosen->candidate[k];
        size_t own = drawn->shared.origin[candidate] - drawn->shared.first_own;
        double *pivot_row = h->pivot_rows + (h->rank + k) * h->capacity;
        for (size_t c = 0; c < h->rank; c++)
            pivot_row[c] = previous[k * h->rank + c] = drawn->previous[candidate * h->rank + c];
        memcpy(pivot_row + h->rank, chosen->cholesky[k], (k + 1) * sizeof(double));
        index[k] = drawn->shared.index[candidate];
        inverse[k * added + k] = 1;
        h->pivot[h->rank + k] = own < drawn->own ? drawn->place[own] : UINT32_MAX;
        if (own < drawn->own)
            h->residual[drawn->place[own]] = 0;
    }
    blas_solve_lower(added, added, chosen->cholesky[0], MOST_PIVOTS, inverse, added);
    struct pivot_block pivots = {{drawn->shared.rows.samples, index, added}, previous, inverse};
    /* The step lets the handler run, but always completes: the factor has no valid state midway. */
    begin_interruptible_step((double)h->matrix->total_rows / comm_size(h->comm) * (double)added *
                             ((double)h->rank + geometry_entry_cost(&h->matrix->geometry)));
    h->matrix->ops->factor_extend(h->factor, &pivots, h->residual);
    end_interruptible_step();

    double entries = (double)h->rows.count * (double)added;
    count_kernel_entries(h->matrix, h->comm, entries);
    phase_count(h->comm, COUNT_FLOPS, entries * (double)(2 * h->rank + added));
    h->rank += added;
    h->row_entries = (double)h->rank;
    release(inverse);
    release(previous);
    release(index);
}

bool low_rank_grow(struct low_rank *h, size_t most, uint64_t seed)
{
    struct candidates drawn = draw_candidates(h, seed);
    struct pivots *pivots = allocate_zeroed(1, sizeof *pivots);
    /* Hosts may round differently, and all must take the same pivots, so one chooses. */
    repeated_begin(h->comm);
    if (comm_rank(h->comm) == 0 && drawn.shared.rows.count > 0)
        choose_pivots(h, &drawn, min_size(most, h->capacity - h->rank), pivots);
    repeated_end(h->comm);
    comm_broadcast(h->comm, pivots, sizeof *pivots, ELEMENT_BYTE, 0);
    size_t added = pivots->count;
    if (added > 0) {
        extend(h, &drawn, pivots);
        total_residual(h);
    }
    release(pivots);
    release(drawn.previous);
    release(drawn.place);
    shared_rows_free(&drawn.shared);
    return added > 0 && h->residual_trace > 0;
}

void low_rank_count(const struct low_rank *h, size_t rows, double per_entry)
{
    phase_count(h->comm, COUNT_FLOPS, 2 * per_entry * h->row_entries * (double)rows);
}

void low_rank_begin_newton_step(const struct low_rank *h, double row_count)
{
    double rank = (double)h->rank;
    begin_interruptible_step(row_count / comm_size(h->comm) * h->row_entries * h->row_entries / 2 +
                             rank * rank * rank / 6);
}

void low_rank_project(const struct low_rank *h, const double *x, size_t rows, double *w)
{
    h->matrix->ops->factor_reduce(h->factor, x, 1, w, NULL, NULL, 0);
    low_rank_count(h, rows, 1);
    comm_allreduce(h->comm, w, w, h->rank, ELEMENT_FLOAT64, REDUCE_SUM);
}

void low_rank_apply(const struct low_rank *h, const double *w, size_t rows, double *out)
{
    h->matrix->ops->factor_apply(h->factor, w, out);
    low_rank_count(h, rows, 1);
}

/* With L the pivots' rows of H, h(x) = L^-1 K(pivots, x), so the pivots' weights are L^-T w. */
struct expansion low_rank_expansion(const struct low_rank *h, double *w)
{
    if (h->rank > 0)
        blas_solve_vector(h->rank, h->pivot_rows, h->capacity, true, w);
    double *by_row = allocate_zeroed(h->rows.count, sizeof(double));
    for (size_t c = 0; c < h->rank; c++)
        if (h->pivot[c] != UINT32_MAX)
            by_row[h->pivot[c]] += w[c];
    struct expansion f = {0, allocate(h->rank, sizeof(uint32_t)),
                          allocate(h->rank, sizeof(double))};
    for (size_t i = 0; i < h->rows.count; i++) {
        if (by_row[i] != 0) {
            f.row[f.count] = (uint32_t)row_at(h->rows, i);
            f.weight[f.count++] = by_row[i];
        }
    }
    release(by_row);
    return f;
}
