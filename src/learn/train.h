/* Training one model. */
#ifndef WIDEMARGIN_LEARN_TRAIN_H
#define WIDEMARGIN_LEARN_TRAIN_H

#include "learn/trainer.h"

struct training {
    struct model model;
    wm_summary *summaries; /* per pair */
    unsigned warnings;
};

/* Collective. Trains with the settings or, after a grid search, at its best point. Every rank gets
 * the result, whose vectors may be divided among them: see struct model. On failure it is left
 * zeroed. */
bool trainer_train(struct trainer *trainer, bool divided, struct training *training,
                   struct error *err);

#endif
