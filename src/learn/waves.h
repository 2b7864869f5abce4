/* One team's work. It runs in waves: either one gamma's sequences, one after another over all the
 * team's ranks and threads, or several gammas' sequences side by side, each on one thread. */
#ifndef WIDEMARGIN_LEARN_WAVES_H
#define WIDEMARGIN_LEARN_WAVES_H

#include "learn/job_counts.h"

struct rank_team {
    struct trainer *trainer;
    struct comm *comm;
    const struct training_set *set;
    bool apart;               /* from other teams, which it meets only at the monitor's polls */
    struct job_counts counts; /* of the whole activity */
    size_t all_jobs;          /* pending in all teams */
};

/* Collective over the team and, if the monitor is active, over all ranks. A grid search goes on
 * after a job has failed, and other work stops. */
bool run_waves(const struct rank_team *team, const struct sequence *sequences, size_t count,
               struct error *err);

#endif
