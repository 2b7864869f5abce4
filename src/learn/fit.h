/* A fit is one model's worth of jobs: every class pair, and each pair's probability folds. */
#ifndef WIDEMARGIN_LEARN_FIT_H
#define WIDEMARGIN_LEARN_FIT_H

#include "learn/job.h"

struct fit {
    uint64_t number;     /* within the activity */
    const double *point; /* by parameter */
    size_t folds, fold;  /* as in struct split */
    bool follows;        /* it starts from the fit before, which has another C or fold */
    bool keeps_model;    /* or else only the values of each pair on its own held-out rows */
    bool probability;
};

/* Each fit has this many job numbers, whether or not it uses them all. */
uint64_t fit_span(const struct trainer *trainer);
uint64_t fit_job_number(const struct trainer *trainer, const struct fit *fit, size_t pair,
                        int inner);
const struct result *fit_result(const struct trainer *trainer, const struct fit *fit, size_t pair,
                                int inner, enum result_kind kind); /* or NULL */
size_t fit_job_count(const struct trainer *trainer, const struct fit *fit);

/* The pairs whose first class is from `first` up to `end`. They are consecutive. */
struct pair_batch {
    size_t first, end;
};

static inline struct pair_batch all_pairs(const struct trainer *trainer)
{
    return (struct pair_batch){0, trainer->facts.classes - 1};
}

/* Collective. See run_jobs(). */
bool run_fit_batch(struct trainer *trainer, const struct fit *fit, struct pair_batch batch,
                   struct error *err);
bool run_fits(struct trainer *trainer, const struct fit *fits, size_t count, struct error *err);
bool fit_is_complete(const struct trainer *trainer, const struct fit *fit);

/* What the user should hear of a complete fit: bits such as WM_BADLY_SCALED. The pairs' summaries
 * are the journal's, if none are given. */
unsigned fit_warnings(const struct trainer *trainer, const struct fit *fit,
                      const wm_summary *summaries);

#endif
