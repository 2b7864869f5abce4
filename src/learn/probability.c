#include "learn/probability.h"

#include <math.h>
#include <stdlib.h>

#include "core/numbers.h"
#include "core/quantile.h"
#include "learn/decision.h"
#include "learn/training_set.h"

enum {
    NEWTON_STEPS = 100,
    HALVINGS = 34, /* of a step, to about 1e-10 */
    OUTLIER_DEVIATIONS = 5,
};

static const double GRADIENT_TOLERANCE = 1e-5;
static const double RIDGE = 1e-12;          /* keeps the Hessian positive definite */
static const double SUFFICIENT_FALL = 1e-4; /* Armijo's constant */
static const double FAINT_SLOPE = -1e-3;    /* per standard deviation of the values */

/* The fit is made to standardised values, so that its tolerances suit any scale. */
struct evidence {
    const double *values;
    const bool *positive;
    const double *weights;
    size_t count;
    double unit_weight; /* their mean */
    double target[2];   /* for negative and positive rows: 0 and 1, drawn in by a uniform prior */
    double mean, deviation;
};

struct loss {
    double value;
    double by_a, by_b;
    double by_aa, by_ab, by_bb;
};

/* The cross-entropy, sum of t z + log(1 + exp(-z)) with z = a x + b, and its derivatives. */
static struct loss loss_at(const struct evidence *evidence, struct sigmoid s)
{
    struct loss loss = {.by_aa = RIDGE, .by_bb = RIDGE};
    for (size_t i = 0; i < evidence->count; i++) {
        double x = (evidence->values[i] - evidence->mean) / evidence->deviation;
        double target = evidence->target[evidence->positive[i]];
        double z = s.a * x + s.b, p = predict_sigmoid(x, s.a, s.b);
        double weight = evidence->weights[i] / evidence->unit_weight;
        double slope = weight * (target - p), curvature = weight * p * (1 - p);
        loss.value += weight * (z >= 0 ? target * z - log1p(-p) : (target - 1) * z - log(p));
        loss.by_a += slope * x;
        loss.by_b += slope;
        loss.by_aa += curvature * x * x;
        loss.by_ab += curvature * x;
        loss.by_bb += curvature;
    }
    return loss;
}

/* One step of Newton's method with backtracking. Returns false if it cannot lower the loss. */
static bool descend(const struct evidence *evidence, struct sigmoid *s, struct loss *loss)
{
    double determinant = loss->by_aa * loss->by_bb - loss->by_ab * loss->by_ab;
    double da = (loss->by_ab * loss->by_b - loss->by_bb * loss->by_a) / determinant;
    double db = (loss->by_ab * loss->by_a - loss->by_aa * loss->by_b) / determinant;
    double slope = loss->by_a * da + loss->by_b * db;
    for (int halvings = 0; halvings < HALVINGS; halvings++) {
        double step = ldexp(1, -halvings);
        struct sigmoid trial = {s->a + step * da, s->b + step * db};
        struct loss there = loss_at(evidence, trial);
        if (there.value < loss->value + SUFFICIENT_FALL * step * slope) {
            *s = trial;
            *loss = there;
            return true;
        }
    }
    return false;
}

static void standardise(struct evidence *evidence)
{
    double count = (double)evidence->count, variance = 0;
    for (size_t i = 0; i < evidence->count; i++)
        evidence->mean += evidence->values[i] / count;
    for (size_t i = 0; i < evidence->count; i++)
        variance += pow(evidence->values[i] - evidence->mean, 2) / count;
    evidence->deviation = isnormal(variance) ? sqrt(variance) : 1;
}

struct sigmoid fit_sigmoid(const double *values, const bool *positive, const double *weights,
                           size_t count)
{
    double positives = 0, class_weight[2] = {0};
    for (size_t i = 0; i < count; i++) {
        positives += positive[i];
        class_weight[positive[i]] += weights[i];
    }
    double negatives = (double)count - positives,
           unit = (class_weight[0] + class_weight[1]) / (double)count;
    /* The targets go by the rows, which are the evidence, and the prior by their weights. */
    struct evidence evidence = {
        values, positive, weights,
        count,  unit,     .target = {1 / (negatives + 2), (positives + 1) / (positives + 2)}};
    standardise(&evidence);

    const struct sigmoid prior = {0, log((class_weight[0] + unit) / (class_weight[1] + unit))};
    struct sigmoid s = prior;
    struct loss loss = loss_at(&evidence, s);
    for (int step = 0; step < NEWTON_STEPS; step++)
        if (greater(fabs(loss.by_a), fabs(loss.by_b)) < GRADIENT_TOLERANCE ||
            !descend(&evidence, &s, &loss))
            break;

    /* Holding a row out tilts the model against its class, which can reverse the fit. If a class is
     * too small for the folds to say anything, let the margins, +1 and -1, have the two targets.
     * Otherwise the values really do say nothing, and the prior is the best estimate. */
    if (s.a >= 0 && lesser(positives, negatives) < PROBABILITY_FOLDS)
        return (struct sigmoid){-log((positives + 1) * (negatives + 1)) / 2, prior.b / 2};
    if (s.a >= 0)
        s = (struct sigmoid){FAINT_SLOPE, prior.b};
    double a = s.a / evidence.deviation;
    return (struct sigmoid){a, s.b - a * evidence.mean};
}

static double mean_size_up_to(const double *residuals, const double *weights, size_t count,
                              double limit)
{
    double sum = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(residuals[i]) <= limit) {
            sum += weights[i] * fabs(residuals[i]);
            kept += weights[i];
        }
    return kept > 0 ? sum / kept : 0;
}

double fit_laplace_scale(const double *residuals, const double *weights, size_t count)
{
    double deviation = M_SQRT2 * mean_size_up_to(residuals, weights, count, INFINITY);
    return mean_size_up_to(residuals, weights, count, OUTLIER_DEVIATIONS * deviation);
}

bool fit_density_marks(double *values, size_t count, double marks[DENSITY_MARKS])
{
    const size_t half = DENSITY_MARKS / 2;
    qsort(values, count, sizeof *values, compare_doubles);
    size_t below = 0;
    while (below < count && values[below] < 0)
        below++;
    size_t above = count - below;
    if (below < half || above < half)
        return false;
    /* The marks lie midway between each side's quintiles. */
    double quintile[DENSITY_MARKS + 1] = {0};
    for (size_t k = 0; k < half; k++) {
        quintile[k] = values[k * below / half];
        quintile[half + 1 + k] = values[below - 1 + (k + 1) * above / half];
    }
    for (size_t k = 0; k < DENSITY_MARKS; k++)
        marks[k] = (quintile[k] + quintile[k + 1]) / 2;
    return true;
}
