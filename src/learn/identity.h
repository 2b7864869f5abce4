/* What ties a checkpoint to one job. Limits on time and memory do not, so that they may change. */
#ifndef WIDEMARGIN_LEARN_IDENTITY_H
#define WIDEMARGIN_LEARN_IDENTITY_H

#include "learn/data.h"
#include "learn/journal.h"

struct job_identity {
    const struct training_data *data;
    size_t rows; /* over all ranks */
    const wm_settings *settings;
    wm_activity activity;
    const wm_search_settings *plan; /* NULL for plain training */
};

/* Collective. Puts the identity in the journal or, if that has one already, checks that they are
 * the same. */
bool identity_establish(struct journal *journal, struct comm *comm, const struct job_identity *job,
                        struct error *err);

#endif
