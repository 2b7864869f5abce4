/* A job is one binary problem on some of the rows: a class pair, in a fold, at a grid point. */
#ifndef WIDEMARGIN_LEARN_JOB_H
#define WIDEMARGIN_LEARN_JOB_H

#include "learn/trainer.h"

struct job {
    uint64_t number;     /* names its results within the activity */
    const double *point; /* by parameter */
    uint32_t classes[2];
    struct split split;
    /* It continues a sequence: it runs after the job before it, on the same thread, and starts from
     * the solution of the sequence's last job that was not a probability fold. */
    bool follows;
    bool keeps_expansion; /* in its RESULT_SOLUTION, which otherwise has no rows */
    bool keeps_values;    /* of its held-out rows or, if it holds none out, of its own */

    bool done;            /* in a resumed run: its results are in the journal */
    struct result *saved; /* or, unless this is NULL, its iterate is */
};

static inline struct result_key job_key(const struct trainer *trainer, uint64_t number,
                                        enum result_kind kind)
{
    return (struct result_key){trainer->progress.activity, number, kind};
}

/* One of the results of a job of the present activity, or NULL. */
static inline const struct result *job_result(const struct trainer *trainer, uint64_t number,
                                              enum result_kind kind)
{
    return journal_find(&trainer->journal, job_key(trainer, number, kind));
}

static inline bool holds_rows_out(const struct job *job)
{
    return job->split.folds > 0 || job->split.inner != NO_FOLD;
}

#endif
