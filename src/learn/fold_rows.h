/* Points a trainer at its rows as one fold prepares them. */
#ifndef WIDEMARGIN_LEARN_FOLD_ROWS_H
#define WIDEMARGIN_LEARN_FOLD_ROWS_H

#include "learn/trainer.h"

/* Collective. For a trainer whose data is prepared: fits the preparation to the split's training
 * rows, and gives the gamma that the settings' rule takes from them. The samples keep their
 * address, rows and labels, but their features change. A split with no folds takes all the rows
 * again. */
bool trainer_prepare_fold(struct trainer *trainer, struct split split, double *gamma,
                          struct error *err);

/* Whether a search's only gamma is the one that the rule gives, so that each fold finds its own. */
bool gamma_follows_folds(const struct trainer *trainer, wm_axis gammas);

#endif
