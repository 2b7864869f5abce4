/* From one row's decision values to its prediction and probabilities. */
#ifndef WIDEMARGIN_LEARN_DECISION_H
#define WIDEMARGIN_LEARN_DECISION_H

#include "core/model.h"
#include "learn/vote.h"

/* The class with the most votes from one row's decision values, one per pair. A positive value
 * votes for the pair's first class, and a tie goes to the earliest class. */
size_t predict_vote(size_t classes, const double *values);

/* Platt's 1 / (1 + exp(a value + b)), without overflow. */
double predict_sigmoid(double value, double a, double b);

/* One row's class probabilities from its decision values and each pair's sigmoid. Returns the most
 * probable class. */
size_t predict_probabilities(size_t classes, const double *values, const double *a, const double *b,
                             double *probabilities);

/* What is asked about some rows, and where it goes. */
struct answers {
    const struct model *model;
    bool by_probability; /* the prediction is the most probable class */
    wm_output output;
};

/* Whether only the winner of the vote is asked for, which the signs of some values settle. */
static inline bool vote_suffices(const struct answers *answers)
{
    return !answers->by_probability && !answers->output.decision_values &&
           answers->output.predictions && !is_regression(answers->model->formulation);
}

/* Gives all that is asked about a row. Unless its values are finite, the rest is NaN. */
void answer_from_values(const struct answers *answers, size_t row, const double *values);

/* Where the vote suffices. The prediction is NaN if that is undecided. */
void answer_from_vote(const struct answers *answers, size_t row, pair_value *value, void *context);

#endif
