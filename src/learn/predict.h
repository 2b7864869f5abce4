/* From a model and rows to decision values, labels and probabilities, on one rank. */
#ifndef WIDEMARGIN_LEARN_PREDICT_H
#define WIDEMARGIN_LEARN_PREDICT_H

#include "backend/device.h"
#include "core/model.h"
#include "parallel/comm.h"

/* A model, made ready for many calls. Any number of threads may run it at once. */
struct predictor;

/* Borrows the model. NULL on failure. */
struct predictor *predictor_open(const struct model *model, struct error *err);
void predictor_close(struct predictor *predictor); /* accepts NULL */

/* The places for the results from this row on. */
wm_output output_from(wm_output output, const struct model *model, size_t row);

/* The rows' columns are those of the model's vectors. With `by_probability`, which the output's
 * probabilities need, the model must have them. The handle only receives the counts of work, and it
 * and the device may be NULL. */
bool predictor_run(struct predictor *predictor, struct comm *comm, struct device *device,
                   struct rows rows, bool by_probability, const wm_output *output,
                   struct error *err);

/* The same, with a predictor that lasts only while it runs. */
bool predict_once(const struct model *model, struct comm *comm, struct device *device,
                  struct rows rows, bool by_probability, const wm_output *output,
                  struct error *err);

#endif
