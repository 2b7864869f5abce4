/* Prediction in float64 from each row's kernel values against all the vectors, which are laid out
 * once. It is the way for many classes, whose pairs share those values, and for few rows. */
#ifndef WIDEMARGIN_LEARN_KERNEL_ROWS_H
#define WIDEMARGIN_LEARN_KERNEL_ROWS_H

#include "learn/decision.h"
#include "learn/support_vectors.h"

void *kernel_rows_lay_out(const struct support_vectors *vectors);
void kernel_rows_free(const struct support_vectors *vectors, void *layout); /* accepts NULL */

/* Whether those answers need coefficients_by_pair(). */
bool kernel_rows_need_pairs(const struct answers *answers);

/* Answers for rows in the vectors' columns. */
void kernel_rows_run(const struct support_vectors *vectors, const void *layout,
                     const double *by_pair, struct rows rows, const struct answers *answers);

/* For the rows, the number to a block: at most `most`, and so that the threads share them evenly.
 */
size_t rows_per_block(size_t rows, size_t most);

#endif
