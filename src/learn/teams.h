/* How sequences are spread over ranks and threads. No clock has a say, so a run is repeatable. */
#ifndef WIDEMARGIN_LEARN_TEAMS_H
#define WIDEMARGIN_LEARN_TEAMS_H

#include "learn/sequences.h"

/* Collective. The teams that would finish soonest: one of all the ranks, a smaller one if the
 * problem is small, or many. */
struct teams choose_teams(const struct trainer *trainer, const struct sequence *sequences,
                          size_t count);
void teams_free(struct teams *teams);

/* On a rank that works alone: how many threads should take these sequences side by side, sharing
 * `memory` bytes; or 0 if they had better solve each together. */
size_t choose_threads(const struct trainer *trainer, const struct sequence *sequences, size_t count,
                      size_t memory);

#endif
