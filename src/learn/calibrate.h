/* From the probability folds' decision values to a model's probability parameters. */
#ifndef WIDEMARGIN_LEARN_CALIBRATE_H
#define WIDEMARGIN_LEARN_CALIBRATE_H

#include "learn/fit.h"

void fit_calibrate(const struct trainer *trainer, const struct fit *fit, struct pair_batch batch,
                   struct model *model);

#endif
