#include <stdlib.h>

#include "core/memory.h"
#include "learn/scorecard.h"
#include "learn/validate.h"

enum {
    WARM_STARTED_ROWS = 10000,
    WARM_STARTED_FOLDS = 5,
};

/* Starting a fold from the one before saves up to half its work, but they cannot then run side by
 * side. That pays when one fold is large enough to keep the threads busy, and there are too few
 * ranks for each to have its own. On 16 ranks, five folds side by side were 1.2 to 2.3 times as
 * fast. */
static bool folds_follow(const struct trainer *trainer, size_t folds)
{
    return trainer->facts.rows >= WARM_STARTED_ROWS &&
           (size_t)comm_size(trainer->comm) < folds * trainer_pairs(trainer);
}

static bool summarise(const struct trainer *trainer, const struct scorecard *cards, size_t folds,
                      wm_validation *validation, struct error *err)
{
    struct scorecard all = scorecard_pool(cards, folds);
    for (size_t fold = 0; fold < folds; fold++)
        validation->folds += cards[fold].complete;
    validation->score = scorecard_score(trainer, validation->metric, cards, folds);
    validation->squared_correlation = squared_correlation(&all.sums);
    validation->warnings = trainer->warnings | (all.complete ? 0 : WM_STOPPED_EARLY);
    return (validation->folds > 0 ||
            fail_as(WM_NOT_SOLVED, err, "time ran out before any fold was finished")) &&
           check_scored(trainer, validation->metric, &all, err);
}

bool trainer_cross_validate(struct trainer *trainer, size_t folds, wm_metric metric,
                            wm_validation *validation, struct error *err)
{
    *validation = (wm_validation){.metric = metric};
    if (!settle_folds(trainer, &folds, err) ||
        !settle_metric(trainer, WM_CROSS_VALIDATION, &validation->metric, err) ||
        !trainer_admits(trainer, trainer->point, err) ||
        !trainer_begin(trainer, WM_CROSS_VALIDATION,
                       &(wm_search_settings){.folds = folds, .metric = metric}, err))
        return false;
    metric = validation->metric;
    struct fit *fits = allocate(folds, sizeof *fits);
    for (size_t fold = 0; fold < folds; fold++) {
        fits[fold] = fold_fit(trainer, metric, trainer->settings.probability);
        fits[fold].number = fits[fold].fold = fold;
        fits[fold].folds = folds;
        fits[fold].follows = folds_follow(trainer, folds) && fold % WARM_STARTED_FOLDS > 0;
        fits[fold].point = trainer->point;
    }
    trainer->progress.total = folds * fit_job_count(trainer, fits);
    struct scorecard *cards = allocate(folds, sizeof *cards);
    bool ok = score_fits(trainer, fits, folds, metric, true, cards, err) &&
              summarise(trainer, cards, folds, validation, err);
    release(cards);
    release(fits);
    return ok;
}
