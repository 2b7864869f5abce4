/* A guess at which class pairs will take long, made before any is solved. */
#ifndef WIDEMARGIN_SRC_LEARN_DIFFICULTY_H
#define WIDEMARGIN_SRC_LEARN_DIFFICULTY_H

#include "learn/sequences.h"

/* Collective. Each sequence's cost, made larger where its classes overlap and smaller where they
 * lie apart; the total stays the same. NULL if the guess cannot be made cheaply. The caller
 * releases it. */
double *costs_by_overlap(const struct trainer *trainer, const struct sequence *sequences,
                         size_t count);

#endif
