#include "learn/decision.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "learn/coupling.h"

/* LIBSVM's, so that its models give the probabilities that they gave there. */
static const double DENSITY_FLOOR = 0.001;

size_t predict_vote(size_t classes, const double *values)
{
    uint32_t votes[MAX_CLASSES];
    memset(votes, 0, classes * sizeof *votes);
    size_t winner = 0;
    for (size_t first = 0; first < classes; first++) {
        uint32_t won = 0;
        for (size_t second = first + 1; second < classes; second++, values++) {
            won += *values > 0;
            votes[second] += !(*values > 0);
        }
        votes[first] += won;
        if (votes[first] > votes[winner])
            winner = first;
    }
    return winner;
}

double predict_sigmoid(double value, double a, double b)
{
    double exponent = a * value + b, small = exp(-fabs(exponent));
    return (exponent >= 0 ? small : 1) / (1 + small);
}

static double pair_probability(double value, double a, double b)
{
    double probability = predict_sigmoid(value, a, b);
    return lesser(greater(probability, PAIR_PROBABILITY_FLOOR), 1 - PAIR_PROBABILITY_FLOOR);
}

size_t predict_probabilities(size_t classes, const double *values, const double *a, const double *b,
                             double *probabilities)
{
    if (classes == 2) {
        probabilities[0] = pair_probability(values[0], a[0], b[0]);
        probabilities[1] = 1 - probabilities[0];
    } else {
        coupling(FLOAT64)->couple(classes, values, a, b, probabilities);
    }
    size_t best = 0;
    for (size_t i = 1; i < classes; i++)
        if (probabilities[i] > probabilities[best])
            best = i;
    return best;
}

/* One-class: the share of the marks that the value has passed. */
static double density(const double *marks, double value)
{
    size_t passed = 0;
    while (passed < DENSITY_MARKS && value >= marks[passed])
        passed++;
    return lesser(greater((double)passed / DENSITY_MARKS, DENSITY_FLOOR), 1 - DENSITY_FLOOR);
}

/* A class's label, +1 or -1 for one class, or the regression value. With room for `probabilities`,
 * it fills that, and the class is the most probable one. */
static double predict_row(const struct model *model, const double *values, double *probabilities)
{
    if (is_regression(model->formulation))
        return values[0];
    if (model->formulation == WM_ONE_CLASS) {
        if (probabilities) {
            probabilities[0] = density(model->density_marks, values[0]);
            probabilities[1] = 1 - probabilities[0];
        }
        return values[0] > 0 ? 1 : -1;
    }
    if (!probabilities)
        return model->labels[predict_vote(model->classes, values)];
    return model->labels[predict_probabilities(model->classes, values, model->probability_a,
                                               model->probability_b, probabilities)];
}

static bool all_finite(const double *values, size_t count)
{
    double poison = 0;
#pragma omp simd reduction(+ : poison)
    for (size_t i = 0; i < count; i++)
        poison += values[i] * 0;
    return poison == 0;
}

void answer_from_values(const struct answers *answers, size_t row, const double *values)
{
    const struct model *model = answers->model;
    const wm_output *output = &answers->output;
    size_t classes = model->classes, pairs = pair_count(classes);
    if (output->decision_values)
        memcpy(output->decision_values + row * pairs, values, pairs * sizeof *values);
    double *probabilities = output->probabilities ? output->probabilities + row * classes : NULL;
    double *scratch =
        answers->by_probability && !probabilities ? allocate(classes, sizeof(double)) : NULL;
    bool finite = all_finite(values, pairs);
    double prediction =
        finite ? predict_row(model, values, scratch ? scratch : probabilities) : NAN;
    if (output->predictions)
        output->predictions[row] = prediction;
    for (size_t k = 0; !finite && probabilities && k < classes; k++)
        probabilities[k] = NAN;
    release(scratch);
}

void answer_from_vote(const struct answers *answers, size_t row, pair_value *value, void *context)
{
    const struct model *model = answers->model;
    size_t winner = vote_winner(model->classes, value, context);
    if (winner == UNDECIDED)
        answers->output.predictions[row] = NAN;
    else
        answers->output.predictions[row] = model->labels ? model->labels[winner] : winner ? -1 : 1;
}
