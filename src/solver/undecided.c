#include "solver/undecided.h"

#include "core/memory.h"
#include "core/numbers.h"

/* A sum within this share of the most or least that the bounds allow has no interior to speak of.
 */
static const double LEAST_ROOM = 1e-6;

enum {
    HELD_COUNT,
    HELD_LINEAR,
    HELD_SUM,
    LOWER_SUM = HELD_SUM + MAX_GROUPS,
    UPPER_SUM = LOWER_SUM + MAX_GROUPS,
    TOTALS = UPPER_SUM + MAX_GROUPS
};

static double *gather(const struct undecided *u, const double *values)
{
    double *taken = allocate(u->problem.count, sizeof(double));
    for (size_t k = 0; k < u->problem.count; k++)
        taken[k] = values[u->variable[k]];
    return taken;
}

/* Collective. Lists the flagged variables, and sums up the others. */
static void divide(struct undecided *u, const struct problem *whole, const struct row_list *rows,
                   const bool *flags, const double *b, double totals[TOTALS])
{
    double *by_row = allocate_zeroed(rows->count, sizeof(double));
    for (size_t i = 0; i < whole->count; i++) {
        if (flags[i]) {
            u->variable[u->problem.count++] = (uint32_t)i;
            totals[LOWER_SUM + group_of(whole, i)] += whole->lower[i];
            totals[UPPER_SUM + group_of(whole, i)] += whole->upper[i];
        } else {
            by_row[rows->slot[i]] += b[i];
            totals[HELD_COUNT]++;
            totals[HELD_LINEAR] += whole->linear[i] * b[i];
            totals[HELD_SUM + group_of(whole, i)] += b[i];
        }
    }
    comm_allreduce(u->h->comm, totals, totals, TOTALS, ELEMENT_FLOAT64, REDUCE_SUM);
    u->is_whole = totals[HELD_COUNT] == 0;
    if (!u->is_whole)
        low_rank_project(u->h, by_row, rows->count, u->held_w);
    release(by_row);
}

static void select_rows(const struct undecided *u)
{
    u->h->matrix->ops->factor_select(u->h->factor, u->is_whole ? NULL : u->rows.row, u->rows.count);
}

static void add_held_gradient(const struct undecided *u, double *linear)
{
    double *by_row = allocate(u->rows.count, sizeof(double));
    low_rank_apply(u->h, u->held_w, u->rows.count, by_row);
    for (size_t k = 0; k < u->problem.count; k++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): list_rows() allocates `slot`. */
        linear[k] += by_row[u->rows.slot[k]];
    release(by_row);
}

void undecided_open(struct undecided *u, const struct problem *whole, const struct row_list *rows,
                    const struct low_rank *h, const bool *flags, const double *b)
{
    *u = (struct undecided){.h = h,
                            .variable = allocate(whole->count, sizeof(uint32_t)),
                            .has_interior = true,
                            .held_w = allocate_zeroed(h->rank, sizeof(double))};
    double totals[TOTALS] = {0};
    divide(u, whole, rows, flags, b, totals);
    size_t count = u->problem.count;
    uint32_t *row = allocate(count, sizeof *row);
    uint8_t *group = whole->group ? allocate(count, sizeof *group) : NULL;
    for (size_t k = 0; k < count; k++) {
        row[k] = rows->slot[u->variable[k]];
        if (group)
            group[k] = whole->group[u->variable[k]];
    }
    double *linear = gather(u, whole->linear);
    u->problem = (struct problem){count,
                                  row,
                                  linear,
                                  gather(u, whole->lower),
                                  gather(u, whole->upper),
                                  group,
                                  .groups = whole->groups};
    for (int g = 0; g < whole->groups; g++) {
        double sum = u->problem.sum[g] = whole->sum[g] - totals[HELD_SUM + g];
        double least = totals[LOWER_SUM + g], most = totals[UPPER_SUM + g];
        u->has_interior &= lesser(sum - least, most - sum) > LEAST_ROOM * (most - least);
    }
    u->rows = list_rows(&u->problem, NULL, count);
    u->held_objective = totals[HELD_LINEAR] + dot_product(u->held_w, u->held_w, h->rank) / 2;
    select_rows(u);
    if (!u->is_whole)
        add_held_gradient(u, linear);
}

void undecided_close(struct undecided *u)
{
    u->h->matrix->ops->factor_select(u->h->factor, NULL, 0);
    const void *blocks[] = {u->problem.row,   u->problem.linear, u->problem.lower, u->problem.upper,
                            u->problem.group, u->variable,       u->held_w};
    for (size_t k = 0; k < COUNT_OF(blocks); k++)
        release(blocks[k]);
    row_list_free(&u->rows);
}

void undecided_apply_to_all(const struct undecided *u, const double *w, double *out)
{
    u->h->matrix->ops->factor_select(u->h->factor, NULL, 0);
    low_rank_apply(u->h, w, u->h->rows.count, out);
    select_rows(u);
}
