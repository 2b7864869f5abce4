/* Prediction by a backend's sums of kernels, class by class: the way of a GPU, and of the CPU for
 * many rows and few classes. */
#ifndef WIDEMARGIN_LEARN_EVALUATOR_H
#define WIDEMARGIN_LEARN_EVALUATOR_H

#include "learn/decision.h"
#include "learn/support_vectors.h"

struct evaluator;

/* Borrows the vectors. */
struct evaluator *evaluator_open(const struct support_vectors *vectors);
void evaluator_close(struct evaluator *evaluator); /* accepts NULL */

/* Answers for rows in the vectors' columns, with a table of the vectors. FLOAT32 is only for where
 * the vote suffices, and predicts NaN if its error might change the winner. Returns the number of
 * entries computed. */
double evaluator_run(const struct evaluator *evaluator, const struct backend_ops *ops,
                     struct table *table, struct rows rows, enum precision precision,
                     const struct answers *answers);

#endif
