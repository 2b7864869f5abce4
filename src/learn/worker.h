/* What one thread, or all ranks together, solve a sequence of jobs with. */
#ifndef WIDEMARGIN_LEARN_WORKER_H
#define WIDEMARGIN_LEARN_WORKER_H

#include "learn/dual.h"
#include "learn/job.h"

struct worker {
    struct trainer *trainer;
    struct comm *comm;
    const struct training_set *set;
    size_t memory;
    /* As in struct solver_settings, with this worker as the context. */
    bool (*on_progress)(void *worker, const struct solver_progress *progress);
    void *context;

    const struct job *job; /* in flight */
    const struct job *last_of_sequence;
    bool is_sampled; /* that job began after the time limit, and has only some of its rows */
    struct dual dual;
    struct solver_progress progress; /* of that job */
    struct result previous;          /* the sequence's warm start, if it has a table */
    const double *previous_point;
    double previous_growth; /* the factor by which its b would grow, if the bounds let it */
};

/* Collective over the worker's ranks. Posts the job's results. */
bool worker_run(struct worker *worker, const struct kernel_matrix *matrix, const struct job *job,
                struct error *err);
void worker_post_iterate(const struct worker *worker, const struct iterate *iterate);
void worker_end_sequence(struct worker *worker);

#endif
