#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/simd.h"
#include "solver/pairwise.h"

/* Keeps the quotients finite where two rows, or the whole block, have no curvature. */
#if REAL_BITS == 32
static const real LEAST_CURVATURE = 1e-30F;
#else
static const real LEAST_CURVATURE = 1e-290;
#endif

/* The block as the vector loops see it, padded to the stride. */
struct lanes {
    size_t stride;
    const real *kernel;
    bool *lacks_row; /* NULL if all are there */
    real *diagonal;
    /* Less its group's middle, and in units of the tolerance, so that float32 holds it well. */
    real *gradient;
    /* By group: 0 for a variable of that group that can rise, or fall; otherwise minus infinity. */
    real *rise[MAX_GROUPS], *fall[MAX_GROUPS];
};

/* The running maximum of a scan, lane by lane, with its position. */
struct best {
    vec value, position;
};

SIMD_INLINE void consider(struct best *best, vec value, vec position)
{
    best->position = if_greater(value, best->value, position, best->position);
    best->value = vector_max(value, best->value);
}

SIMD_INLINE vec first_positions(void)
{
    vec position = splat(0);
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        position[lane] = (real)lane;
    return position;
}

SIMD_INLINE size_t position_of(struct best best, real largest)
{
    return (size_t)lane_max(if_greater(splat(largest), best.value, splat(0), best.position));
}

/* Adds the last step, `amount` from j to i, to the gradient. Returns the group's variable that can
 * rise and has the lowest gradient, and that gradient, which is infinite if there is none. */
static size_t update_and_choose_riser(const struct lanes *lanes, size_t i, size_t j, real amount,
                                      int group, real *lowest)
{
    const real *row_i = lanes->kernel + i * lanes->stride;
    const real *row_j = lanes->kernel + j * lanes->stride;
    const real *rise = lanes->rise[group];
    real *gradient = lanes->gradient;
    struct best best = {splat(-INFINITY), splat(0)};
    vec position = first_positions();
    for (size_t k = 0, stride = lanes->stride; k < stride; k += LANES, position += (real)LANES) {
        vec g = load(gradient + k) + amount * (load(row_i + k) - load(row_j + k));
        store(gradient + k, g);
        consider(&best, load(rise + k) - g, position);
    }
    *lowest = -lane_max(best.value);
    return position_of(best, -*lowest);
}

/* The partner j that can fall and promises i the largest decrease, (G_j - G_i)^2 / curvature. Also
 * gives the group's violation. */
static size_t choose_faller(const struct lanes *lanes, size_t i, int group, real least_curvature,
                            real *violation)
{
    const real *row_i = lanes->kernel + i * lanes->stride;
    const real *fall = lanes->fall[group];
    real lowest = lanes->gradient[i];
    real diagonal = lanes->diagonal[i];
    struct best best = {splat(0), splat(0)};
    vec largest = splat(0);
    vec position = first_positions();
    for (size_t k = 0; k < lanes->stride; k += LANES, position += (real)LANES) {
        vec excess = vector_max(load(lanes->gradient + k) - lowest + load(fall + k), splat(0));
        vec curvature = load(lanes->diagonal + k) + diagonal - 2 * load(row_i + k);
        curvature = vector_max(curvature, splat(least_curvature));
        consider(&best, rough_quotient(excess * excess, curvature), position);
        largest = vector_max(excess, largest);
    }
    *violation = lane_max(largest);
    return position_of(best, lane_max(best.value));
}

static void set_freedom(const struct lanes *lanes, const struct member *members, size_t k)
{
    const struct member *member = &members[k];
    lanes->rise[member->group][k] = member->b < member->upper ? 0 : -INFINITY;
    lanes->fall[member->group][k] = member->b > member->lower ? 0 : -INFINITY;
}

/* Moves as much of `amount` from j to i as the bounds allow, and returns that. A variable that
 * comes within rounding of its bound lands on it. */
static double transfer(struct member *i, struct member *j, double amount)
{
    double room_i = i->upper - i->b;
    double room_j = j->b - j->lower;
    amount = lesser(amount, lesser(room_i, room_j));
    double reach = amount * (1 + 64 * DBL_EPSILON);
    i->b = reach >= room_i ? i->upper : i->b + amount;
    j->b = reach >= room_j ? j->lower : j->b - amount;
    return amount;
}

static void fetch_row(const struct lanes *lanes, struct block_kernel *kernel, size_t k)
{
    if (!lanes->lacks_row || !lanes->lacks_row[k])
        return;
    real *row = (real *)kernel->entries + k * lanes->stride;
    kernel->rows->compute(kernel->rows, k, row);
    row[k] = lanes->diagonal[k];
    lanes->lacks_row[k] = false;
    kernel->computed++;
}

static struct lanes make_lanes(const struct member *members, size_t count,
                               const struct block_kernel *kernel, double unit)
{
    size_t stride = round_up(count, BLOCK_ALIGNMENT);
    real *arrays = allocate_aligned((2 + 2 * MAX_GROUPS) * stride, sizeof(real));
    struct lanes lanes = {.stride = stride, .kernel = kernel->entries, .diagonal = arrays};
    if (kernel->rows)
        lanes.lacks_row = memset(allocate(count, sizeof(bool)), true, count);
    lanes.gradient = arrays + stride;
    for (size_t k = 0; k < (2 + 2 * MAX_GROUPS) * stride; k++)
        arrays[k] = k < 2 * stride ? 0 : -INFINITY;
    for (size_t g = 0; g < MAX_GROUPS; g++) {
        lanes.rise[g] = arrays + (2 + 2 * g) * stride;
        lanes.fall[g] = lanes.rise[g] + stride;
    }
    struct extremes extremes = block_extremes(members, count);
    for (size_t k = 0; k < count; k++) {
        lanes.diagonal[k] = kernel->rows ? 1 : lanes.kernel[k * stride + k];
        lanes.gradient[k] =
            (real)((members[k].gradient - middle_of(&extremes, members[k].group)) / unit);
        set_freedom(&lanes, members, k);
    }
    return lanes;
}

static size_t run(struct member *members, size_t count, int groups, struct block_kernel *kernel,
                  double tolerance, size_t most)
{
    struct lanes lanes = make_lanes(members, count, kernel, tolerance);
    size_t steps = 0;
    size_t i = 0;
    size_t j = 0;
    double amount = 0;
    fetch_row(&lanes, kernel, 0);
    /* The groups take turns, until each in turn has had nothing to do. */
    for (int group = 0, idle = 0; idle < groups && steps < most; group = groups - 1 - group) {
        real lowest;
        real violation = 0;
        i = update_and_choose_riser(&lanes, i, j, (real)(amount / tolerance), group, &lowest);
        fetch_row(&lanes, kernel, i);
        real least_curvature = REAL_EPSILON * (real)fabs(lanes.diagonal[i]) + LEAST_CURVATURE;
        if (lowest < INFINITY)
            j = choose_faller(&lanes, i, group, least_curvature, &violation);
        amount = 0;
        idle = violation > 1 ? 0 : idle + 1;
        if (idle) {
            j = i; /* whose row is there */
            continue;
        }
        double curvature = (double)lanes.diagonal[i] + lanes.diagonal[j] -
                           2.0 * lanes.kernel[i * lanes.stride + j];
        double excess = tolerance * (lanes.gradient[j] - lowest);
        amount = transfer(&members[i], &members[j], excess / greater(curvature, least_curvature));
        fetch_row(&lanes, kernel, j);
        set_freedom(&lanes, members, i);
        set_freedom(&lanes, members, j);
        steps++;
    }
    release(lanes.lacks_row);
    release(lanes.diagonal);
    return steps;
}

const struct pairwise_ops SIMD_NAME(pairwise) = {run};
