#include "solver/interior_point.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

enum {
    LOWER,
    UPPER
};

/* A step stops this share of the way to the nearest bound. */
static const double STEP_SHARE = 0.99;
/* A patient run starts with multipliers this many times larger, and gives a step that is under this
 * length up to so many more correctors. */
static const double PATIENT_START = 20;
static const int EXTRA_CORRECTORS = 2;
static const double SHORT_STEP = 0.7;

/* The dual residual could add |residual| x range to the gap for each variable, but only the few
 * near the margin can be pushed across their range. */
static const double INFEASIBILITY_WEIGHT = 0.01;

/* Raising b widens the lower slack and narrows the upper. */
static const double SIGN[2] = {[LOWER] = 1, [UPPER] = -1};

static double dot(const struct interior_point *ip, const double *x, const double *y)
{
    return dot_product(x, y, ip->problem->count);
}

static double reduced_gradient(const struct interior_point *ip, size_t i)
{
    return ip->gradient[i] - ip->level[group_of(ip->problem, i)];
}

/* Collective. Brings the sums that describe the point up to date. */
static void take_stock(struct interior_point *ip)
{
    const struct problem *problem = ip->problem;
    double sums[2 + MAX_GROUPS] = {
        dot(ip, ip->slack[LOWER], ip->multiplier[LOWER]) +
            dot(ip, ip->slack[UPPER], ip->multiplier[UPPER]),
        (dot(ip, ip->b, ip->gradient) + dot(ip, ip->b, problem->linear)) / 2};
    sum_by_group(problem, ip->b, sums + 2);
    comm_allreduce(ip->comm, sums, sums, COUNT_OF(sums), ELEMENT_FLOAT64, REDUCE_SUM);
    ip->complementarity = sums[0];
    ip->objective = sums[1];
    for (int g = 0; g < problem->groups; g++)
        ip->newton.shortfall[g] = problem->sum[g] - sums[2 + g];
}

/* Collective. Takes b, or zero, to at least `margin` of its range from either bound. */
static void place(struct interior_point *ip, const double *b, double margin)
{
    const struct problem *problem = ip->problem;
    for (size_t i = 0; i < problem->count; i++) {
        double least = margin * (problem->upper[i] - problem->lower[i]);
        ip->b[i] =
            lesser(greater(b ? b[i] : 0, problem->lower[i] + least), problem->upper[i] - least);
        ip->slack[LOWER][i] = greater(ip->b[i] - problem->lower[i], least);
        ip->slack[UPPER][i] = greater(problem->upper[i] - ip->b[i], least);
    }
    ip->hessian.multiply(ip->hessian.self, ip->b, ip->gradient);
    for (size_t i = 0; i < problem->count; i++)
        ip->gradient[i] += problem->linear[i];
}

/* Collective. */
static double mean_size(const struct interior_point *ip, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < ip->problem->count; i++)
        sum += fabs(values[i]);
    return comm_sum(ip->comm, sum) / ip->total_count;
}

/* Collective. Starts in the middle of the box, with multipliers of the size that they will end at:
 * that of c or, where c is zero, a fraction of the gradient's. That is far from feasible, but well
 * centred, and takes half the iterations of a start near zero. */
static void start_afresh(struct interior_point *ip)
{
    place(ip, NULL, 0.5);
    double size = mean_size(ip, ip->problem->linear) / 2;
    if (size == 0)
        size = greater(mean_size(ip, ip->gradient) / 10, DBL_MIN);
    for (size_t i = 0; i < ip->problem->count; i++)
        ip->multiplier[LOWER][i] = ip->multiplier[UPPER][i] =
            ip->patient ? PATIENT_START * size : size;
}

void interior_point_open(struct interior_point *ip, const struct problem *problem,
                         struct comm *comm, struct hessian hessian, const struct iterate *start,
                         bool patient)
{
    size_t count = problem->count;
    *ip = (struct interior_point){
        .problem = problem, .comm = comm, .hessian = hessian, .patient = patient};
    double **arrays[] = {&ip->b,
                         &ip->gradient,
                         &ip->barrier,
                         &ip->rhs,
                         &ip->newton.step,
                         &ip->newton.curve,
                         &ip->slack[LOWER],
                         &ip->slack[UPPER],
                         &ip->multiplier[LOWER],
                         &ip->multiplier[UPPER],
                         &ip->target[LOWER],
                         &ip->target[UPPER],
                         &ip->multiplier_step[LOWER],
                         &ip->multiplier_step[UPPER]};
    double *block = allocate_aligned(COUNT_OF(arrays) * count, sizeof(double));
    for (size_t k = 0; k < COUNT_OF(arrays); k++)
        *arrays[k] = block + k * count;
    ip->heading = memset(allocate(count, 1), -1, count);
    ip->newton.rhs = ip->rhs;
    ip->newton.b = ip->b;
    ip->total_count = (double)comm_total(comm, count);

    if (start) {
        place(ip, start->b, DBL_EPSILON);
        memcpy(ip->level, start->level, sizeof ip->level);
        for (size_t i = 0; i < count; i++) {
            ip->multiplier[LOWER][i] = greater(start->lower_multiplier[i], DBL_MIN);
            ip->multiplier[UPPER][i] = greater(start->upper_multiplier[i], DBL_MIN);
        }
    } else {
        start_afresh(ip);
    }
    double infeasibility = 0;
    for (size_t i = 0; i < count; i++)
        infeasibility +=
            fabs(reduced_gradient(ip, i) - ip->multiplier[LOWER][i] + ip->multiplier[UPPER][i]) *
            (problem->upper[i] - problem->lower[i]);
    ip->infeasibility = INFEASIBILITY_WEIGHT * comm_sum(comm, infeasibility);
    take_stock(ip);
}

void interior_point_close(struct interior_point *ip)
{
    release(ip->b);
    release(ip->heading);
}

/* What a pass over the variables needs besides the point. */
struct variable_pass {
    struct interior_point *ip;
    double mu, length;
    _Atomic double fastest; /* relative decrease of a slack or a multiplier */
};

static double for_all_variables(struct interior_point *ip, range_body *body, double mu,
                                double length)
{
    struct variable_pass pass = {ip, mu, length, 0};
    parallel_for(ip->problem->count, VARIABLE_GRAIN, body, &pass);
    return pass.fastest;
}

/* The predictor aims at slack x multiplier = 0. */
static void aim_at_optimum(void *context, size_t first, size_t end)
{
    const struct interior_point *ip = ((struct variable_pass *)context)->ip;
#pragma omp simd
    for (size_t i = first; i < end; i++) {
        ip->barrier[i] = ip->multiplier[LOWER][i] / ip->slack[LOWER][i] +
                         ip->multiplier[UPPER][i] / ip->slack[UPPER][i];
        ip->target[LOWER][i] = ip->target[UPPER][i] = 0;
        ip->rhs[i] = -reduced_gradient(ip, i);
    }
}

/* The corrector aims at mu, less the second-order term that the predictor showed. */
static void aim_at_path(void *context, size_t first, size_t end)
{
    const struct interior_point *ip = ((struct variable_pass *)context)->ip;
    double mu = ((struct variable_pass *)context)->mu;
    for (int side = LOWER; side <= UPPER; side++) {
#pragma omp simd
        for (size_t i = first; i < end; i++) {
            double target = mu - SIGN[side] * ip->newton.step[i] * ip->multiplier_step[side][i];
            ip->target[side][i] = target;
            ip->rhs[i] += SIGN[side] * target / ip->slack[side][i];
        }
    }
}

/* Gondzio's corrector. A few variables stop the step short, because their products would stray far
 * from mu. This shifts the targets by what brings those back within a factor of ten, at a longer
 * step. */
static void aim_further(void *context, size_t first, size_t end)
{
    const struct variable_pass *pass = context;
    const struct interior_point *ip = pass->ip;
    double mu = pass->mu, length = pass->length;
    for (int side = LOWER; side <= UPPER; side++) {
        for (size_t i = first; i < end; i++) {
            double product = (ip->slack[side][i] + length * SIGN[side] * ip->newton.step[i]) *
                             (ip->multiplier[side][i] + length * ip->multiplier_step[side][i]);
            double shift = greater(lesser(greater(product, mu / 10), 10 * mu) - product, -10 * mu);
            ip->target[side][i] += shift;
            ip->rhs[i] += SIGN[side] * shift / ip->slack[side][i];
        }
    }
}

static void step_multipliers(void *context, size_t first, size_t end)
{
    struct variable_pass *pass = context;
    const struct interior_point *ip = pass->ip;
    double fastest = 0;
    for (int side = LOWER; side <= UPPER; side++) {
#pragma omp simd reduction(max : fastest)
        for (size_t i = first; i < end; i++) {
            double z = ip->multiplier[side][i];
            double inverse_slack = 1 / ip->slack[side][i];
            double slack_growth = SIGN[side] * ip->newton.step[i] * inverse_slack;
            double z_step = ip->target[side][i] * inverse_slack - z * (1 + slack_growth);
            ip->multiplier_step[side][i] = z_step;
            double decrease = -lesser(slack_growth, z_step / z);
            fastest = greater(isnan(decrease) ? INFINITY : decrease, fastest);
        }
    }
    atomic_raise(&pass->fastest, fastest);
}

/* Collective. Solves for the direction, and returns the step length at which it meets a bound, or 0
 * on failure. */
static double find_direction(struct interior_point *ip)
{
    if (!ip->hessian.solve(ip->hessian.self, &ip->newton))
        return 0;
    ip->newton.barrier = NULL;
    return 1 / comm_max(ip->comm, for_all_variables(ip, step_multipliers, 0, 0));
}

/* Collective. The complementarity after a predictor step: as slack z' + z slack' = -slack z, only
 * the second-order term needs summing. */
static double predicted_complementarity(const struct interior_point *ip, double length)
{
    double second_order = dot(ip, ip->newton.step, ip->multiplier_step[LOWER]) -
                          dot(ip, ip->newton.step, ip->multiplier_step[UPPER]);
    return (1 - length) * ip->complementarity + length * length * comm_sum(ip->comm, second_order);
}

/* A variable is bound for a side where its slack shrinks faster than its multiplier (Tapia's
 * indicator). The test needs no scale, so it serves coefficients of 1e-10 and of 1e6 alike. */
static void step_variables(void *context, size_t first, size_t end)
{
    const struct interior_point *ip = ((struct variable_pass *)context)->ip;
    double length = ((struct variable_pass *)context)->length;
    for (size_t i = first; i < end; i++) {
        double step = length * ip->newton.step[i];
        int nearer = ip->slack[LOWER][i] + step < ip->slack[UPPER][i] - step ? LOWER : UPPER;
        double old_slack = ip->slack[nearer][i];
        double old_multiplier = ip->multiplier[nearer][i];
        ip->b[i] += step;
        ip->gradient[i] += length * ip->newton.curve[i];
        for (int side = LOWER; side <= UPPER; side++) {
            ip->slack[side][i] += SIGN[side] * step;
            ip->multiplier[side][i] += length * ip->multiplier_step[side][i];
        }
        bool decided =
            ip->slack[nearer][i] * old_multiplier < ip->multiplier[nearer][i] * old_slack;
        ip->heading[i] = (int8_t)(decided ? nearer : -1);
    }
}

static void advance(struct interior_point *ip, double length)
{
    for_all_variables(ip, step_variables, 0, length);
    for (int g = 0; g < ip->problem->groups; g++)
        ip->level[g] += length * ip->newton.level_step[g];
    ip->infeasibility *= 1 - length;
    if (ip->hessian.moved)
        ip->hessian.moved(ip->hessian.self, length);
}

/* Collective. Returns the new reach. A corrector that shortens the step is taken back. */
static double lengthen(struct interior_point *ip, double mu, double reach)
{
    double *aims[] = {ip->rhs, ip->target[LOWER], ip->target[UPPER]};
    size_t bytes = ip->problem->count * sizeof(double);
    char *saved = allocate(COUNT_OF(aims), bytes);
    for (int k = 0; k < EXTRA_CORRECTORS && reach > 0 && reach < SHORT_STEP; k++) {
        for (size_t a = 0; a < COUNT_OF(aims); a++)
            memcpy(saved + a * bytes, aims[a], bytes);
        double before = reach;
        for_all_variables(ip, aim_further, mu, lesser(1.5 * reach + 0.1, 1));
        reach = find_direction(ip);
        if (reach < before) {
            for (size_t a = 0; a < COUNT_OF(aims); a++)
                memcpy(aims[a], saved + a * bytes, bytes);
            reach = find_direction(ip);
            break;
        }
    }
    release(saved);
    return reach;
}

bool interior_point_step(struct interior_point *ip)
{
    for_all_variables(ip, aim_at_optimum, 0, 0);
    ip->newton.barrier = ip->barrier;
    double reach = find_direction(ip);
    if (reach == 0)
        return false;
    double progress = predicted_complementarity(ip, lesser(reach, 1)) / ip->complementarity;
    double centring = pow(lesser(greater(progress, 0), 1), 3);
    double mu = centring * ip->complementarity / (2 * ip->total_count);
    for_all_variables(ip, aim_at_path, mu, 0);
    reach = find_direction(ip);
    if (ip->patient)
        reach = lengthen(ip, mu, reach);
    if (reach == 0)
        return false;
    advance(ip, lesser(STEP_SHARE * reach, 1));
    take_stock(ip);
    return true;
}

double interior_point_gap(const struct interior_point *ip)
{
    return ip->complementarity + ip->infeasibility;
}

void interior_point_snap(const struct interior_point *ip, double *b)
{
    const struct problem *problem = ip->problem;
    for (size_t i = 0; i < problem->count; i++)
        b[i] = ip->heading[i] == LOWER   ? problem->lower[i]
               : ip->heading[i] == UPPER ? problem->upper[i]
                                         : ip->b[i];
    make_feasible(problem, ip->comm, b);
}
