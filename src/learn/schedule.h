/* Runs jobs over the ranks and threads. */
#ifndef WIDEMARGIN_LEARN_SCHEDULE_H
#define WIDEMARGIN_LEARN_SCHEDULE_H

#include "learn/job.h"

/* Collective. Runs the jobs, and shares their results in the journal. Those with the same gamma
 * should be adjacent. A job leaves no results if it fails in a grid search, which goes on, or if
 * time runs out and the activity is not training. */
bool run_jobs(struct trainer *trainer, struct job *jobs, size_t count, struct error *err);

#endif
