/* A problem's starting point: from a checkpoint, from the job before it, or from a model. */
#ifndef WIDEMARGIN_LEARN_WARM_START_H
#define WIDEMARGIN_LEARN_WARM_START_H

#include "core/results.h"
#include "learn/dual.h"

/* A point of the problem, by the ids of its rows. */
struct result save_iterate(struct result_key key, const struct dual *dual,
                           const struct samples *samples, const struct iterate *iterate);

/* The saved point, times `scale`, on this problem's variables; 0 for rows that it lacks. The arrays
 * are one block, which the caller releases as b. */
struct iterate restore_iterate(const struct result *saved, const struct dual *dual,
                               const struct samples *samples, double scale);

/* Sets each row's start_vector, to a vector of the model with the same values and class. */
void match_start_vectors(struct training_set *set, const struct model *model);

/* Collective. The model's coefficients for the pair with these labels, likewise. */
struct iterate iterate_from_model(const struct model *model, const int labels[2],
                                  const struct dual *dual, const struct training_set *set,
                                  struct comm *comm);

#endif
