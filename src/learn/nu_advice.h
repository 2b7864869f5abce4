/* The remedy for a nu-SVC that has failed because a class pair has no margin. */
#ifndef WIDEMARGIN_LEARN_NU_ADVICE_H
#define WIDEMARGIN_LEARN_NU_ADVICE_H

#include "learn/trainer.h"

/* Collective. Does nothing unless that is why `trainer` failed. It then repeats the training or,
 * with `validation`, the cross-validation at larger values of nu until every pair has a margin, and
 * appends the result to `err`. */
void append_nu_advice(struct trainer *trainer, const wm_validation *validation, struct error *err);

#endif
