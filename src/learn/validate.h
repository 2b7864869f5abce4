/* Cross-validation. */
#ifndef WIDEMARGIN_LEARN_VALIDATE_H
#define WIDEMARGIN_LEARN_VALIDATE_H

#include "learn/trainer.h"

/* Collective. */
bool trainer_cross_validate(struct trainer *trainer, size_t folds, wm_metric metric,
                            wm_validation *validation, struct error *err);

#endif
