#include "solver/active_set.h"

#include <float.h>
#include <stdlib.h>

#include "core/memory.h"
#include "parallel/phase.h"
#include "solver/mutual_sums.h"

/* Collective. Takes over the list of variables. */
static struct active_set make_set(struct dual_state *dual, enum precision precision,
                                  uint32_t *variable, size_t count)
{
    struct active_set set = {.dual = dual,
                             .precision = precision,
                             .count = count,
                             .total = comm_total(dual->comm, count),
                             .variable = variable,
                             .state = allocate(count, 1),
                             .gradient = allocate(count, sizeof(double)),
                             .entry_b = allocate(count, sizeof(double)),
                             .rows = list_rows(dual->problem, variable, count)};
    for (size_t k = 0; k < count; k++)
        set.entry_b[k] = dual->b[variable[k]];
    return set;
}

struct active_set active_set_of_all(struct dual_state *dual, enum precision precision)
{
    const struct problem *problem = dual->problem;
    struct active_set set = make_set(
        dual, precision, spatial_order(dual->matrix, problem->row, problem->count), problem->count);
    for (size_t k = 0; k < set.count; k++) {
        size_t i = set.variable[k];
        set.state[k] =
            state_at(dual->b[i], problem->lower[i], problem->upper[i], group_of(problem, i));
    }
    active_set_recompute(&set, &set);
    return set;
}

struct active_set active_subset(const struct active_set *set, const bool *flags, bool wanted,
                                enum precision precision)
{
    uint32_t *position = allocate(set->count + 1, sizeof(uint32_t));
    size_t count = 0;
    for (size_t k = 0; k < set->count; k++) {
        position[count] = (uint32_t)k;
        count += flags[k] == wanted;
    }
    uint32_t *variable = allocate(count, sizeof(uint32_t));
    for (size_t k = 0; k < count; k++)
        variable[k] = set->variable[position[k]];
    struct active_set subset = make_set(set->dual, precision, variable, count);
    subset.parent_position = position;
    for (size_t k = 0; k < count; k++) {
        subset.state[k] = set->state[position[k]];
        subset.gradient[k] = set->gradient[position[k]];
    }
    return subset;
}

void active_set_rest(struct active_set *set)
{
    if (set->targets)
        set->dual->matrix->ops->targets_close(set->targets);
    set->targets = NULL;
}

void active_set_free(struct active_set *set)
{
    active_set_rest(set);
    release(set->quantiles);
    row_list_free(&set->rows);
    release(set->variable);
    release(set->state);
    release(set->gradient);
    release(set->parent_position);
    release(set->entry_b);
}

static struct rows rows_of(const struct active_set *set)
{
    return (struct rows){set->dual->matrix->samples, set->rows.row, set->rows.count};
}

/* The size under which a sum may leave entries out, given the sum of its weights' sizes. Float32
 * may drop what is below its own rounding. In float64 the k-th sum may err by 6 / (pi k)^2 of the
 * allowance, which adds up to no more than the whole. */
static double negligible(const struct active_set *set, double total_weight)
{
    if (set->precision != FLOAT64)
        return FLT_EPSILON / 8;
    double k = (double)++set->dual->skips;
    return set->dual->skip_allowance * 6 / (M_PI * M_PI * k * k) / total_weight;
}

/* Collective. gradient += K change, where the change is that of another set's b: from zero, or
 * since that set was made. */
static void add_change(struct active_set *set, const struct active_set *moved, bool from_zero)
{
    struct dual_state *dual = set->dual;
    double *change = allocate(moved->count, sizeof(double));
    for (size_t k = 0; k < moved->count; k++)
        change[k] = dual->b[moved->variable[k]] - (from_zero ? 0 : moved->entry_b[k]);
    struct expansion f = expand(dual->problem, moved->variable, moved->count, change);
    double total_weight = comm_sum(dual->comm, absolute_sum(f.weight, f.count));
    if (total_weight > 0) {
        double *sums = allocate_zeroed(set->rows.count, sizeof(double));
        bool is_complete =
            !suits_mutual_sums(dual->matrix, dual->comm, &f, rows_of(set), set->precision) ||
            add_mutual_terms(dual->matrix, dual->comm, &f, rows_of(set), set->precision, sums);
        if (is_complete && add_expansion(dual->matrix, dual->comm, &f, rows_of(set), set->precision,
                                         negligible(set, total_weight), sums))
            active_set_add(set, sums, 1);
        else
            dual->is_gradient_stale = true;
        release(sums);
    }
    expansion_free(&f);
    release(change);
}

void active_set_recompute(struct active_set *set, const struct active_set *all)
{
    for (size_t k = 0; k < set->count; k++)
        set->gradient[k] = set->dual->problem->linear[set->variable[k]];
    add_change(set, all, true);
}

void active_set_store(const struct active_set *subset, struct active_set *parent)
{
    for (size_t k = 0; k < subset->count; k++) {
        parent->gradient[subset->parent_position[k]] = subset->gradient[k];
        parent->state[subset->parent_position[k]] = subset->state[k];
    }
}

void active_set_absorb(struct active_set *parent, struct active_set *subset, const bool *flags)
{
    phase_begin(parent->dual->comm, "catch_up");
    struct active_set rest = active_subset(parent, flags, false, parent->precision);
    add_change(&rest, subset, false);
    active_set_store(&rest, parent);
    active_set_store(subset, parent);
    active_set_free(&rest);
    active_set_free(subset);
    phase_end(parent->dual->comm);
}

double *active_set_sums(struct active_set *set, const struct shared_terms *terms)
{
    const struct kernel_matrix *matrix = set->dual->matrix;
    if (!set->targets)
        set->targets = matrix->ops->targets_open(matrix->table, rows_of(set), set->precision,
                                                 !set->dual->short_lived);
    double *sums = allocate_zeroed(set->rows.count, sizeof(double));
    add_shared_terms(matrix, set->dual->comm, terms, set->targets,
                     negligible(set, terms->total_size), sums);
    return sums;
}

struct gradient_step {
    struct active_set *set;
    const double *sums;
    double scale;
};

static void step_gradient(void *context, size_t first, size_t end)
{
    const struct gradient_step step = *(struct gradient_step *)context;
    for (size_t k = first; k < end; k++)
        step.set->gradient[k] += step.scale * step.sums[step.set->rows.slot[k]];
}

void active_set_add(struct active_set *set, const double *sums, double scale)
{
    parallel_for(set->count, 2 * VARIABLE_GRAIN, step_gradient,
                 &(struct gradient_step){set, sums, scale});
}
