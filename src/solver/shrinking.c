#include "solver/shrinking.h"

#include "core/memory.h"

enum {
    /* Every so many rounds, one block takes the worst violators of the whole set, with no regions
     * and no sampling. It levels the regions, and catches the strays. */
    GLOBAL_PERIOD = 8,
};

/* A subset pays for itself once it is down to this share of its parent. It is worked until its
 * total excess has fallen this far, and then the variables set aside get another look. Each time
 * that they turn out to have stayed settled, the next subset goes as far again. */
static const double SUBSET_SHARE = 0.6;
static const double SUBSET_REDUCTION = 0.3;

/* Collective. Flags the variables to go on with, and returns whether they are few enough. The
 * count by the last round's margin spares most rounds that pass. With no more than a block for each
 * worker, the update is already the least of a round. */
static bool worth_shrinking(const struct descent *descent, const struct active_set *set,
                            const struct optimality *optimality, bool *flags)
{
    double few = SUBSET_SHARE * (double)set->total;
    return descent->settings->shrinking && set->total > USUAL_BLOCK * descent->workers &&
           optimality->unsettled < few && (double)flag_unsettled(set, optimality, flags) < few;
}

/* Collective. Returns true once the violation is within the tolerance, or the total excess has
 * fallen by the reduction. It calls itself on ever smaller subsets. One that ends at its noise, or
 * stalls, ends those around it too: their precision is the same. */
static bool work_on(struct descent *descent, struct active_set *set, double tolerance,
                    double reduction)
{
    bool *flags = allocate(set->count, sizeof(bool));
    uint32_t *joined = allocate_zeroed(2 * set->count, sizeof(uint32_t));
    struct optimality optimality = measure_optimality(set, 0);
    double enough = reduction * optimality.total_excess;
    double subset_reduction = SUBSET_REDUCTION;
    bool done = false;
    bool gained = true;
    for (bool going = true; !descent->interrupted && !descent->stalled;) {
        double noise = noise_floor(descent, set);
        done = optimality.violation <= tolerance || optimality.total_excess < enough;
        if (done || !going || optimality.violation <= noise)
            break;
        if (worth_shrinking(descent, set, &optimality, flags)) {
            active_set_rest(set);
            struct active_set subset = active_subset(set, flags, true, set->precision);
            double hoped_for = subset_reduction * optimality.total_excess;
            going = work_on(descent, &subset, tolerance, subset_reduction);
            active_set_absorb(set, &subset, flags);
            descent->interrupted |= set->dual->is_gradient_stale;
            optimality = measure_optimality(set, optimality.typical_excess);
            bool stayed_settled = optimality.total_excess < 2 * hoped_for;
            subset_reduction = SUBSET_REDUCTION * (stayed_settled ? subset_reduction : 1);
        } else {
            /* A global round has the worst pair in it. If even that gains nothing, nothing will. */
            bool global = !gained || (descent->rounds + 1) % GLOBAL_PERIOD == 0;
            gained = descent_advance(descent, set, &optimality, greater(tolerance, noise), global,
                                     joined);
            going = gained || !global;
        }
    }
    release(joined);
    release(flags);
    return done;
}

bool descend(struct descent *descent, struct active_set *set, double tolerance)
{
    return work_on(descent, set, tolerance, 0);
}
