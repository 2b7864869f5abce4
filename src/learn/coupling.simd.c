/* With r_ij the probability of class i within the pair (i, j), this minimises
 * p'Qp = sum_{i<j} (r_ji p_i - r_ij p_j)^2 with sum p = 1. */
#include "learn/coupling.h"

#include <string.h>

#include "core/memory.h"
#include "core/model.h"
#include "core/numbers.h"
#include "core/simd.h"

#if REAL_BITS == 64

/* Both are LIBSVM's. */
enum {
    COUPLING_SWEEPS = 100, /* or one for each class, if that is more */
};
static const double COUPLING_TOLERANCE = 0.005; /* divided by the number of classes */

struct coupling_matrix {
    size_t classes;
    double *diagonal;
    double *upper; /* an entry for each pair, in their order */
};

/* predict_sigmoid(), kept off 0 and 1. */
SIMD_INLINE vec pair_probabilities(vec exponent)
{
    vec small = vector_exp2(vector_abs(exponent) * -M_LOG2E);
    vec r = if_greater(exponent, splat(0), small, splat(1)) / (1 + small);
    return -vector_max(-vector_max(r, splat(PAIR_PROBABILITY_FLOOR)),
                       splat(PAIR_PROBABILITY_FLOOR - 1));
}

static void fill_matrix(const struct coupling_matrix *q, const double *values, const double *a,
                        const double *b)
{
    size_t k = q->classes, pairs = pair_count(k), p = 0;
    for (; p + LANES <= pairs; p += LANES)
        store(q->upper + p, pair_probabilities(load(a + p) * load(values + p) + load(b + p)));
    vec last = splat(0);
    for (size_t lane = 0; p + lane < pairs; lane++)
        last[lane] = a[p + lane] * values[p + lane] + b[p + lane];
    store(q->upper + p, pair_probabilities(last));

    memset(q->diagonal, 0, k * sizeof(double));
    double *row = q->upper;
    for (size_t i = 0; i < k; row += k - ++i) {
        double own = 0, *later = q->diagonal + i + 1;
#pragma omp simd reduction(+ : own)
        for (size_t j = 0; j < k - i - 1; j++) {
            double r = row[j];
            own += (1 - r) * (1 - r);
            later[j] += r * r;
            row[j] = -r * (1 - r);
        }
        q->diagonal[i] += own;
    }
}

/* y += the upper triangle, with the diagonal, times x. */
static void add_upper_product(const struct coupling_matrix *q, const double *x, double *y)
{
    const double *row = q->upper;
    for (size_t i = 0, k = q->classes; i < k; row += k - ++i)
        y[i] += q->diagonal[i] * x[i] + vector_dot(row, x + i + 1, k - i - 1);
}

/* At the minimum, every (Qp)_i equals p'Qp. */
static bool is_coupled(size_t k, const double *p, const double *qp)
{
    double level = vector_dot(p, qp, k), worst = 0;
    for (size_t i = 0; i < k; i++)
        worst = greater(worst, fabs(qp[i] - level));
    return worst < COUPLING_TOLERANCE / (double)k;
}

/* Brings each (Qp)_i in turn to p'Qp / sum p, keeping qp = Qp, and then restores the sum. A step
 * reaches the later classes at once, and the earlier ones, which no longer need it, at the end. */
static void sweep(const struct coupling_matrix *q, double *p, double *qp, double *steps)
{
    size_t k = q->classes;
    double level = vector_dot(p, qp, k), sum = 1;
    const double *row = q->upper;
    for (size_t i = 0; i < k; row += k - ++i) {
        double step = steps[i] = (level / sum - qp[i]) / q->diagonal[i];
        level += step * (2 * qp[i] + step * q->diagonal[i]);
        sum += step;
        add_multiple(step, row, qp + i + 1, k - i - 1);
    }
    add_upper_product(q, steps, qp);
    for (size_t i = 0; i < k; i++) {
        p[i] = (p[i] + steps[i]) / sum;
        qp[i] /= sum;
    }
}

static void couple(size_t k, const double *values, const double *a, const double *b, double *p)
{
    double *qp = allocate(3 * k + pair_count(k) + LANES, sizeof(double)), *steps = qp + k;
    struct coupling_matrix q = {k, qp + 2 * k, qp + 3 * k};
    fill_matrix(&q, values, a, b);
    for (size_t i = 0; i < k; i++) {
        p[i] = 1 / (double)k;
        qp[i] = 0;
    }
    add_upper_product(&q, p, qp);
    for (size_t i = 0; i + 1 < k; i++)
        add_multiple(p[i], q.upper + pair_index(k, i, i + 1), qp + i + 1, k - i - 1);
    for (size_t done = 0; done < max_size(COUPLING_SWEEPS, k) && !is_coupled(k, p, qp); done++)
        sweep(&q, p, qp, steps);
    release(qp);
}

const struct coupling_ops SIMD_NAME(coupling) = {couple};

#else
const struct coupling_ops SIMD_NAME(coupling) = {0};
#endif
