/* Scores folds on their held-out rows. */
#ifndef WIDEMARGIN_LEARN_SCORECARD_H
#define WIDEMARGIN_LEARN_SCORECARD_H

#include "learn/fit.h"

struct scorecard {
    bool complete; /* false if a job failed or time ran out; the sums are then 0 */
    struct score_sums sums;
    const struct tally_row *tallies; /* the journal's, per class, if the metric needs them */
};

/* The sum of the complete ones, which is itself complete if they all are. It has no tallies. */
struct scorecard scorecard_pool(const struct scorecard *cards, size_t count);

/* The score of all the complete cards' rows together, or NAN. */
double scorecard_score(const struct trainer *trainer, wm_metric metric,
                       const struct scorecard *cards, size_t count);

/* A fold to be scored by this metric, with probabilities or by votes. */
struct fit fold_fit(const struct trainer *trainer, wm_metric metric, bool probability);

/* Collective. Runs the fits, unless a checkpoint has their scores, and fills cards[fit number].
 * With `own_gamma`, a fold of prepared data replaces its point's gamma by what the rule gives for
 * it. Such data is left as the last fold prepared it. */
bool score_fits(struct trainer *trainer, const struct fit *fits, size_t count, wm_metric metric,
                bool own_gamma, struct scorecard *cards, struct error *err);

/* Collective. The mean of (label - centre)^power. */
double label_moment(const struct trainer *trainer, double centre, int power);

/* Collective. Counts the folds if the rows have theirs, and otherwise caps them at the rows. Fails
 * if a fold would have no rows to train on. */
bool settle_folds(const struct trainer *trainer, size_t *folds, struct error *err);

/* Collective. Chooses the automatic metric, and fails if the metric does not suit the problem. */
bool settle_metric(const struct trainer *trainer, wm_activity activity, wm_metric *metric,
                   struct error *err);

/* Fails if the folds were scored, and yet gave the metric nothing to judge by. */
bool check_scored(const struct trainer *trainer, wm_metric metric, const struct scorecard *all,
                  struct error *err);

#endif
