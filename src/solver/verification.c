#include "solver/verification.h"

#include <string.h>

#include "core/memory.h"
#include "parallel/phase.h"

/* An entry is trusted to this many times the largest error that was expected or found. */
static const double ERROR_MARGIN = 6;
static const double LARGEST_OF_MANY = 4; /* standard deviations */

/* Float32's errors tend to share a sign, so they cancel less than those of 16-bit rounding. */
static const double SHARED_SIGN_FACTOR = 6;

/* Errors under this share of the tolerance leave few entries in doubt once the rounds have met
 * their aim. So float32 is then worth trying, and float64's own drift is not worth removing. */
static const double SMALL_ERROR = 0.1;

/* Rounds would be wasted on a gradient whose error bound is this many times the tolerance. */
static const double LARGE_ERROR = 2;

enum {
    SAMPLE_SIZE = 48,         /* so that a sample fits one panel */
    FEWEST_IN_FLOAT32 = 1024, /* fewer save less than the sample of their errors then costs */
};

struct verification verification_make(struct active_set *all)
{
    struct verification v = {all, memset(allocate(all->count, 1), (int)all->precision, all->count),
                             .drift = allocate_zeroed(all->count, sizeof(double))};
    v.multiple[FLOAT32] = v.multiple[COARSE] = LARGEST_OF_MANY;
    v.sampled[FLOAT64] = true;
    return v;
}

void verification_free(struct verification *v)
{
    release(v->precision);
    release(v->drift);
}

/* For each unit of a row's magnitude, in a sum whose weights have this norm. */
static double margin(const struct verification *v, enum precision precision, double norm)
{
    return ERROR_MARGIN * v->multiple[precision] * v->all->dual->matrix->probe.error[precision] *
           norm;
}

double error_bound(const struct verification *v, size_t position)
{
    return (margin(v, v->precision[position], v->norm) + v->drift[position]) *
           magnitude_at(v->all, position);
}

double estimate_error(const struct verification *v, size_t position)
{
    enum precision precision = v->precision[position];
    double from_scratch = (precision == FLOAT32 ? SHARED_SIGN_FACTOR : 1) *
                          v->all->dual->matrix->probe.error[precision] * v->norm;
    double from_updates = v->drift[position] / (ERROR_MARGIN * LARGEST_OF_MANY);
    return (from_scratch + from_updates) * magnitude_at(v->all, position);
}

/* By group, the gradients that the extremes span, widened to at least `width`. */
static struct extremes band_of(struct extremes extremes, double width)
{
    struct extremes band;
    for (int g = 0; g < MAX_GROUPS; g++) {
        double span = extremes.highest[g] - extremes.lowest[g];
        double reach = greater(isfinite(span) ? (width > 0 ? span : fabs(span)) : 0, width) / 2;
        band.lowest[g] = middle_of(&extremes, g) - reach;
        band.highest[g] = middle_of(&extremes, g) + reach;
    }
    return band;
}

void flag_contenders(const struct verification *v, bool *flags)
{
    const struct active_set *all = v->all;
    struct extremes band = band_of(measure_optimality(all, 0).extremes, 0);
    for (size_t k = 0; k < all->count; k++) {
        uint8_t state = all->state[k];
        flags[k] = ((state & CAN_RISE) &&
                    all->gradient[k] - error_bound(v, k) <= band.highest[group_in(state)]) ||
                   ((state & CAN_FALL) &&
                    all->gradient[k] + error_bound(v, k) >= band.lowest[group_in(state)]);
    }
}

static bool may_violate(const struct active_set *all, size_t k, double error,
                        const struct extremes *band)
{
    uint8_t state = all->state[k];
    return ((state & CAN_RISE) && all->gradient[k] - error < band->lowest[group_in(state)]) ||
           ((state & CAN_FALL) && all->gradient[k] + error > band->highest[group_in(state)]);
}

/* Collective. Flags the entries in doubt, and a sample in each precision whose errors have not been
 * seen. Returns the precision to recompute them in, or PRECISION_COUNT if there are none. */
static enum precision flag_suspects(struct verification *v, double tolerance, bool *flags)
{
    const struct active_set *all = v->all;
    const struct kernel_matrix *matrix = all->dual->matrix;
    struct optimality optimality = measure_optimality(all, 0);
    struct extremes band = band_of(optimality.extremes, tolerance), levels;
    memcpy(levels.lowest, optimality.level, sizeof levels.lowest);
    memcpy(levels.highest, optimality.level, sizeof levels.highest);
    double counts[2][PRECISION_COUNT] = {{0}}, *flagged = counts[0], *others = counts[1];
    for (size_t k = 0; k < all->count; k++) {
        double error = error_bound(v, k);
        /* A large violation widens the band until almost nothing is in doubt. The
         * rounds that follow would then fit the noise of the other entries, and have to be done
         * again. */
        bool noisy = error > LARGE_ERROR * tolerance;
        flags[k] = (v->precision[k] != FLOAT64 || error > SMALL_ERROR * tolerance) &&
                   may_violate(all, k, error, noisy ? &levels : &band);
        counts[!flags[k]][v->precision[k]]++;
    }
    comm_allreduce(all->dual->comm, counts, counts, 2 * (size_t)PRECISION_COUNT, ELEMENT_FLOAT64,
                   REDUCE_SUM);

    double chance[PRECISION_COUNT] = {0};
    for (enum precision p = 0; p < PRECISION_COUNT; p++) {
        if (!v->sampled[p] && flagged[p] < SAMPLE_SIZE && others[p] > 0) {
            chance[p] = SAMPLE_SIZE / others[p];
            flagged[p]++;
        }
        v->sampled[p] |= flagged[p] > 0;
    }
    for (size_t k = 0; chance[FLOAT32] + chance[COARSE] > 0 && k < all->count; k++)
        flags[k] |= random_uniform(1, matrix->samples->id[all->rows.row[all->rows.slot[k]]]) <
                    chance[v->precision[k]];
    if (flagged[FLOAT32] + flagged[FLOAT64] > 0)
        return FLOAT64;
    if (flagged[COARSE] < FEWEST_IN_FLOAT32)
        return flagged[COARSE] > 0 ? FLOAT64 : PRECISION_COUNT;
    return margin(v, FLOAT32, v->norm) * matrix->typical_magnitude < 2 * SMALL_ERROR * tolerance
               ? FLOAT32
               : FLOAT64;
}

/* Collective. Each batch shows how large the errors really are, which may widen the bounds. */
static void recompute(struct verification *v, const bool *flags, enum precision precision)
{
    struct active_set *all = v->all;
    struct active_set batch = active_subset(all, flags, true, precision);
    active_set_recompute(&batch, all);
    for (size_t k = 0; k < batch.count; k++) {
        size_t position = batch.parent_position[k];
        enum precision old = v->precision[position];
        double expected =
            all->dual->matrix->probe.error[old] * v->norm * magnitude_at(all, position);
        double found = fabs(batch.gradient[k] - all->gradient[position]) -
                       v->drift[position] * magnitude_at(all, position);
        if (old != FLOAT64 && expected > 0)
            v->multiple[old] = greater(found / expected, v->multiple[old]);
        v->precision[position] = (uint8_t)precision;
        v->drift[position] = 0;
    }
    comm_allreduce(all->dual->comm, v->multiple, v->multiple, PRECISION_COUNT, ELEMENT_FLOAT64,
                   REDUCE_MAX);
    active_set_store(&batch, all);
    active_set_free(&batch);
}

void verify(struct verification *v, double norm, double tolerance)
{
    struct active_set *all = v->all;
    bool *flags = allocate(all->count, sizeof(bool));
    phase_begin(all->dual->comm, "float64_check");
    v->norm = greater(norm, v->norm);
    for (enum precision precision;
         !all->dual->is_gradient_stale &&
         (precision = flag_suspects(v, tolerance, flags)) != PRECISION_COUNT;)
        recompute(v, flags, precision);
    phase_end(all->dual->comm);
    release(flags);
}

/* Rounding in float64's updates tells where coefficients and entries are both huge. */
void add_drift(struct verification *v, const bool *flags, enum precision precision, double net,
               double path)
{
    double in_float64 = ERROR_MARGIN * DBL_EPSILON * path;
    double added[] = {margin(v, v->all->precision, net) + in_float64,
                      margin(v, precision, net) + in_float64};
    for (size_t k = 0; k < v->all->count; k++)
        v->drift[k] += added[!flags || flags[k]];
}
