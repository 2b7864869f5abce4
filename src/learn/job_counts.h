/* The size of an activity, by which an automatic device is chosen. */
#ifndef WIDEMARGIN_LEARN_JOB_COUNTS_H
#define WIDEMARGIN_LEARN_JOB_COUNTS_H

#include "backend/workload.h"
#include "learn/sequences.h"
#include "solver/prepare.h"

/* The sequences may be only a part of the activity, whose other jobs are taken to be like them. */
struct job_counts count_jobs(const struct trainer *trainer, const struct sequence *sequences,
                             size_t count);

/* The entries that small problems will ask for, under one gamma and on one rank; 0 unless they are
 * many and all the problems are small. */
struct small_jobs count_small_jobs(const struct trainer *trainer, const struct sequence *sequences,
                                   size_t count);

#endif
