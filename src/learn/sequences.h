/* Jobs, as the units that are spread over ranks and threads. */
#ifndef WIDEMARGIN_LEARN_SEQUENCES_H
#define WIDEMARGIN_LEARN_SEQUENCES_H

#include "learn/job.h"

/* Jobs that warm-start one another, and so run in order. */
struct sequence {
    const struct job *jobs;
    size_t count;
    size_t pending; /* jobs that are not done */
    size_t rows;    /* of its classes, over all ranks */
    size_t matrix;  /* sequences with the same gamma have the same number, counting up from 0 */
};

/* The sequences that have work left, in the jobs' order. The caller frees them. */
struct sequence *sequences_list(const struct trainer *trainer, const struct job *jobs,
                                size_t job_count, size_t *count);

/* Its work, in proportion to the others'. */
static inline double sequence_cost(const struct sequence *sequence)
{
    return (double)sequence->pending * (double)sequence->rows * (double)sequence->rows;
}

size_t pending_jobs(const struct sequence *sequences, size_t count);

/* The positions of the sequences, largest first; those of about the same cost keep their order. The
 * caller releases them. */
uint32_t *sequences_by_cost(const struct sequence *sequences, size_t count);
bool costs_about_the_same(const struct sequence *a, const struct sequence *b);

#endif
