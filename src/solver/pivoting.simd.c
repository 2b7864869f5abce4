#include "solver/pivoting.h"

#include <stdlib.h>
#include <string.h>

#include "core/call.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/quantile.h"
#include "solver/basis.h"

#if REAL_BITS == 64

/* Updating the whole gradient costs as much as several pivots. So it names this many candidates,
 * whose own gradients are worked out as their turns come. */
enum {
    CANDIDATES = 24
};

/* A candidate is passed over once its excess has fallen to this share of what it was. */
static const double STALE_SHARE = 0.3;

struct tableau {
    struct member *members;
    size_t count, stride;
    const double *kernel;
    double shift;
    struct basis basis;
    bool *is_basic;
    size_t group_size[MAX_GROUPS]; /* within the basis */
    double *gradient;
    double *change; /* of b, since the gradient was updated */
    double *column, *direction;
    size_t pivots;
};

static double gradient_at(const struct tableau *t, size_t j)
{
    return t->gradient[j] + vector_dot(t->kernel + j * t->stride, t->change, t->count);
}

static void update_gradient(struct tableau *t)
{
    for (size_t j = 0; j < t->count; j++) {
        if (t->change[j] != 0)
            add_multiple(t->change[j], t->kernel + j * t->stride, t->gradient, t->count);
        t->change[j] = 0;
    }
    for (size_t j = 0; j < t->count; j++)
        t->members[j].gradient = t->gradient[j];
}

/* For a group that has a variable in the basis. */
static double level_of(const struct tableau *t, size_t group)
{
    const uint32_t *member = t->basis.member;
    while (t->members[*member].group != group)
        member++;
    return gradient_at(t, *member);
}

static double room_of(const struct member *member, double direction)
{
    return direction > 0 ? member->upper - member->b : member->b - member->lower;
}

/* Lands exactly on the bound if it is told that the step reaches it. */
static void move(struct tableau *t, size_t j, double step, double direction, bool reaches)
{
    struct member *member = &t->members[j];
    double b = reaches
                   ? (direction > 0 ? member->upper : member->lower)
                   : lesser(greater(member->b + step * direction, member->lower), member->upper);
    t->change[j] += b - member->b;
    member->b = b;
}

static void solve_column(struct tableau *t, size_t j)
{
    for (size_t k = 0; k < t->basis.count; k++) {
        size_t i = t->basis.member[k];
        t->column[k] = t->kernel[j * t->stride + i] +
                       (t->members[i].group == t->members[j].group ? t->shift : 0);
    }
    basis_forward(&t->basis, t->column);
}

/* What is left of M_jj beside the basis, and at least its rounding. */
static double schur_complement(const struct tableau *t, size_t j)
{
    double diagonal = fabs(t->kernel[j * t->stride + j]) + t->shift;
    return greater(diagonal - vector_dot(t->column, t->column, t->basis.count),
                   4 * DBL_EPSILON * diagonal);
}

static void join_basis(struct tableau *t, size_t j)
{
    basis_append(&t->basis, (uint32_t)j, t->members[j].group, t->column,
                 sqrt(schur_complement(t, j)));
    t->is_basic[j] = true;
    t->group_size[t->members[j].group]++;
}

/* As j rises by 1 the basis falls by R^-1 (column + U m), where U holds the indicators' solutions
 * and m keeps the sums. Returns the objective's curvature along that line. */
static double find_direction(struct tableau *t, size_t j)
{
    size_t count = t->basis.count;
    double *const *u = t->basis.indicator, rhs[MAX_GROUPS], square[MAX_GROUPS];
    for (size_t g = 0; g < MAX_GROUPS; g++) {
        rhs[g] =
            t->group_size[g] ? (g == t->members[j].group) - vector_dot(u[g], t->column, count) : 0;
        square[g] = t->group_size[g] ? vector_dot(u[g], u[g], count) : 1;
    }
    double mixed = t->group_size[0] && t->group_size[1] ? vector_dot(u[0], u[1], count) : 0;
    double determinant = square[0] * square[1] - mixed * mixed;
    double m[] = {(square[1] * rhs[0] - mixed * rhs[1]) / determinant,
                  (square[0] * rhs[1] - mixed * rhs[0]) / determinant};
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        t->direction[k] = -(t->column[k] + m[0] * u[0][k] + m[1] * u[1][k]);
    basis_backward(&t->basis, t->direction);

    /* The solves lose digits as the basis nears singularity, and the sums must not. */
    double sum[MAX_GROUPS] = {0}, size[MAX_GROUPS] = {DBL_MIN, DBL_MIN};
    sum[t->members[j].group] = 1;
    for (size_t k = 0; k < count; k++) {
        sum[t->members[t->basis.member[k]].group] += t->direction[k];
        size[t->members[t->basis.member[k]].group] += fabs(t->direction[k]);
    }
    const double excess[] = {sum[0] / size[0], sum[1] / size[1]};
    for (size_t k = 0; k < count; k++)
        t->direction[k] -= excess[t->members[t->basis.member[k]].group] * fabs(t->direction[k]);
    return schur_complement(t, j) + m[0] * rhs[0] + m[1] * rhs[1];
}

/* Moves j downhill until it is level, or at a bound. `excess` is how far its gradient is from
 * level. */
static void enter(struct tableau *t, size_t j, double sign, double excess)
{
    struct basis *basis = &t->basis;
    solve_column(t, j);
    while (t->group_size[t->members[j].group] > 0) {
        t->pivots++;
        double curvature = find_direction(t, j), room = room_of(&t->members[j], sign);
        double step = lesser(excess / curvature, room);
        if (!(step >= 0))
            return;
        size_t blocking = basis->count;
        for (size_t k = 0; k < basis->count; k++) {
            double rate = sign * t->direction[k],
                   own_room = room_of(&t->members[basis->member[k]], rate);
            if (own_room < step * fabs(rate)) {
                step = own_room / fabs(rate);
                blocking = k;
            }
        }
        for (size_t k = 0; k < basis->count; k++)
            move(t, basis->member[k], step, sign * t->direction[k], k == blocking);
        move(t, j, step, sign, step == room);
        if (blocking == basis->count) {
            if (step == room)
                return;
            break;
        }
        excess = greater(excess - step * curvature, 0);
        t->is_basic[basis->member[blocking]] = false;
        t->group_size[t->members[basis->member[blocking]].group]--;
        basis_remove(basis, blocking, t->column);
    }
    join_basis(t, j);
}

struct entrant {
    double priority; /* first, for compare_doubles() */
    double excess, sign;
    size_t member;
};

/* Lists the variables that are over `least` from level, the most pressing first. Those inside their
 * bounds come before all others: a start that is nearly optimal has them in its basis. */
static size_t list_entrants(const struct tableau *t, double least, struct entrant *list)
{
    double level[MAX_GROUPS];
    for (size_t g = 0; g < MAX_GROUPS; g++)
        level[g] = t->group_size[g] ? level_of(t, g) : 0;
    size_t count = 0, free_count = 0;
    for (size_t j = 0; j < t->count; j++) {
        const struct member *member = &t->members[j];
        double excess = level[member->group] - member->gradient, sign = copysign(1, excess);
        bool is_free = member->lower < member->b && member->b < member->upper;
        if (!t->is_basic[j] && room_of(member, sign) > 0 && fabs(excess) > least) {
            list[count++] =
                (struct entrant){is_free ? -INFINITY : -fabs(excess), fabs(excess), sign, j};
            free_count += is_free;
        }
    }
    qsort(list, count, sizeof *list, compare_doubles);
    return min_size(count, free_count + CANDIDATES);
}

/* Each group's level is set by a variable in the basis: a free one if there is any. */
static void start_basis(struct tableau *t)
{
    t->basis.count = t->group_size[0] = t->group_size[1] = 0;
    memset(t->is_basic, false, t->count);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t j = 0; j < t->count; j++) {
            const struct member *member = &t->members[j];
            if (!t->group_size[member->group] &&
                (pass || (member->lower < member->b && member->b < member->upper)))
                enter(t, j, 1, 0);
        }
    }
}

static size_t run(struct member *members, size_t count, const double *kernel, double tolerance,
                  size_t most)
{
    size_t stride = round_up(count, BLOCK_ALIGNMENT);
    double *vectors =
        memset(allocate_aligned(4 * stride, sizeof(double)), 0, 4 * stride * sizeof(double));
    struct tableau t = {members,
                        count,
                        stride,
                        kernel,
                        DBL_MIN,
                        basis_make(count),
                        allocate(count, sizeof(bool)),
                        .gradient = vectors,
                        .change = vectors + stride,
                        .column = vectors + 2 * stride,
                        .direction = vectors + 3 * stride};
    /* Any shift will do, and one of the entries' own size loses the fewest digits. */
    double log_sum = 0;
    for (size_t j = 0; j < count; j++) {
        t.gradient[j] = members[j].gradient;
        log_sum += kernel[j * stride + j] != 0 ? log(fabs(kernel[j * stride + j])) : 0;
    }
    t.shift = exp(log_sum / (double)count);
    struct entrant *list = allocate(count, sizeof *list);
    start_basis(&t);
    for (size_t before = SIZE_MAX; t.pivots < most && t.pivots != before; update_gradient(&t)) {
        struct extremes extremes = block_extremes(members, count);
        if (violation_of(&extremes) <= tolerance || is_step_interrupted())
            break;
        before = t.pivots;
        size_t entrants = list_entrants(&t, tolerance / 4, list);
        for (const struct entrant *next = list; next < list + entrants && !is_step_interrupted();
             next++) {
            const struct member *member = &members[next->member];
            double excess = level_of(&t, member->group) - gradient_at(&t, next->member);
            if (isinf(next->priority) || next->sign * excess > STALE_SHARE * next->excess)
                enter(&t, next->member, copysign(1, excess), fabs(excess));
        }
    }
    release(list);
    release(t.is_basic);
    basis_free(&t.basis);
    release(vectors);
    return t.pivots;
}

const struct pivoting_ops SIMD_NAME(pivoting) = {run};

#else
const struct pivoting_ops SIMD_NAME(pivoting) = {NULL};
#endif
