/* Everything that a run has worked out so far. Jobs post their results here, models and scores are
 * built from it, and a checkpoint is a copy of it. */
#ifndef WIDEMARGIN_LEARN_JOURNAL_H
#define WIDEMARGIN_LEARN_JOURNAL_H

#include "core/results.h"
#include "parallel/comm.h"

/* A zeroed struct is empty. */
struct journal {
    struct results shared;   /* in key order; the same on every rank, but for the iterates */
    struct results posted;   /* this rank's results since the last sharing */
    struct results iterates; /* and the latest iterate of each of its jobs in flight */
    pthread_mutex_t lock;    /* over those two */
};

/* Takes over the table of some results, which are then shared together or not at all. Ranks that
 * solve a job together each post their own rows under the same key. Safe from any thread. */
void journal_post(struct journal *journal, const struct result *results, size_t count);

/* Collective. Gives every rank what was posted, and rank 0 the iterates, which replace older ones.
 * Other threads may post meanwhile. */
void journal_share(struct journal *journal, struct comm *comm);

/* Collective. Starts an empty journal from the results of rank 0. */
void journal_restore(struct journal *journal, struct comm *comm, const struct results *results);

/* A shared result, or NULL. Sharing moves the struct, but not its table. */
const struct result *journal_find(const struct journal *journal, struct result_key key);

/* Drops what has served its purpose: the shared results of the jobs in each scored fold. A fold's
 * jobs are the `span` numbers from its card's. */
void journal_prune(struct journal *journal, uint64_t span);

void journal_free(struct journal *journal);

#endif
