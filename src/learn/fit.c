#include "learn/fit.h"

#include <stdlib.h>

#include "core/memory.h"
#include "learn/schedule.h"

enum {
    JOBS_PER_PAIR = 1 + PROBABILITY_FOLDS
};

uint64_t fit_span(const struct trainer *trainer)
{
    return trainer_pairs(trainer) * JOBS_PER_PAIR;
}

uint64_t fit_job_number(const struct trainer *trainer, const struct fit *fit, size_t pair,
                        int inner)
{
    return fit->number * fit_span(trainer) + pair * JOBS_PER_PAIR + (uint64_t)(inner - NO_FOLD);
}

const struct result *fit_result(const struct trainer *trainer, const struct fit *fit, size_t pair,
                                int inner, enum result_kind kind)
{
    return job_result(trainer, fit_job_number(trainer, fit, pair, inner), kind);
}

/* One-class probabilities come from the training rows' own values. */
static int inner_folds(const struct trainer *trainer, const struct fit *fit)
{
    return fit->probability && trainer->settings.formulation != WM_ONE_CLASS ? PROBABILITY_FOLDS
                                                                             : 0;
}

size_t fit_job_count(const struct trainer *trainer, const struct fit *fit)
{
    return trainer_pairs(trainer) * (size_t)(1 + inner_folds(trainer, fit));
}

/* If the problem is not convex, its solution would remember the start, and so the held-out rows. */
static bool takes_warm_starts(const wm_settings *settings)
{
    return !settings->approximate && kernel_is_semidefinite(&settings->kernel);
}

/* Lists one sequence: a class pair's jobs in each of the fits. Returns the end of the list. */
static struct job *list_sequence(const struct trainer *trainer, const struct fit *fits,
                                 size_t count, uint32_t first, uint32_t second, struct job *next)
{
    size_t pair = pair_index(trainer->facts.classes, first, second);
    bool classifies = is_classification(trainer->settings.formulation);
    for (const struct fit *fit = fits; fit < fits + count; fit++)
        for (int inner = NO_FOLD; inner < inner_folds(trainer, fit); inner++) {
            bool whole = inner == NO_FOLD;
            bool for_marks = fit->probability && inner_folds(trainer, fit) == 0;
            *next++ = (struct job){
                .number = fit_job_number(trainer, fit, pair, inner),
                .point = fit->point,
                .classes = {first, classifies ? second : first},
                .split = {fit->folds, fit->fold, inner},
                .follows = (fit > fits || !whole) && takes_warm_starts(&trainer->settings),
                .keeps_expansion = whole && fit->keeps_model,
                .keeps_values = !whole || !fit->keeps_model || for_marks,
            };
        }
    return next;
}

static bool run_batch(struct trainer *trainer, const struct fit *fits, size_t count,
                      struct pair_batch batch, struct error *err)
{
    size_t classes = trainer->facts.classes, job_count = 0;
    size_t pairs = pair_count(classes - batch.first) - pair_count(classes - batch.end);
    for (size_t f = 0; f < count; f++) {
        job_count += pairs * (size_t)(1 + inner_folds(trainer, &fits[f]));
        if (!trainer->shuffled && (fits[f].folds > 0 || inner_folds(trainer, &fits[f]) > 0)) {
            training_set_shuffle(&trainer->set, trainer->comm, trainer->classes.count,
                                 trainer->settings.seed);

            trainer->shuffled = true;
        }
    }
    struct job *jobs = allocate(job_count, sizeof *jobs), *next = jobs;
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && fits[end].follows;)
            end++;
        for (uint32_t first = (uint32_t)batch.first; first < batch.end; first++)
            for (uint32_t second = first + 1; second < classes; second++)
                next = list_sequence(trainer, fits + start, end - start, first, second, next);
    }
    bool ok = run_jobs(trainer, jobs, job_count, err);
    release(jobs);
    return ok;
}

bool run_fits(struct trainer *trainer, const struct fit *fits, size_t count, struct error *err)
{
    return run_batch(trainer, fits, count, all_pairs(trainer), err);
}

bool run_fit_batch(struct trainer *trainer, const struct fit *fit, struct pair_batch batch,
                   struct error *err)
{
    return run_batch(trainer, fit, 1, batch, err);
}

bool fit_is_complete(const struct trainer *trainer, const struct fit *fit)
{
    for (size_t pair = 0; pair < trainer_pairs(trainer); pair++)
        for (int inner = NO_FOLD; inner < inner_folds(trainer, fit); inner++)
            if (!fit_result(trainer, fit, pair, inner, RESULT_SOLUTION))
                return false;
    return true;
}

static const wm_summary *summary_of(const struct trainer *trainer, const struct fit *fit,
                                    const wm_summary *summaries, size_t pair)
{
    return summaries ? &summaries[pair]
                     : &fit_result(trainer, fit, pair, NO_FOLD, RESULT_SOLUTION)->summary;
}

/* Low similarity in a sample is not enough: on large data a narrow kernel may be just right. So the
 * solution must also need nearly every row, or its factor capture little but the pivots. */
static bool fit_only_recalls(const struct trainer *trainer, const struct fit *fit,
                             const wm_summary *summaries)
{
    static const double LOW_SIMILARITY = 0.005, NEARLY_ALL = 0.9;
    static const size_t FEWEST_ROWS = 20; /* fewer say nothing about the scaling */
    if (!kernel_is_distance(trainer->settings.kernel.type) ||
        trainer->similarity > LOW_SIMILARITY || trainer->facts.rows < FEWEST_ROWS)
        return false;
    double pairs = (double)trainer_pairs(trainer), vectors = 0, captured = 0;
    for (size_t pair = 0; pair < trainer_pairs(trainer); pair++) {
        wm_summary summary = *summary_of(trainer, fit, summaries, pair);
        vectors += (double)summary.vectors;
        captured += summary.captured / pairs;
    }
    double rows = (double)trainer->facts.rows * (double)(trainer->facts.classes - 1);
    if (fit->folds > 0)
        rows -= rows / (double)fit->folds;
    return vectors >= NEARLY_ALL * rows * (trainer->settings.approximate ? captured : 1);
}

unsigned fit_warnings(const struct trainer *trainer, const struct fit *fit,
                      const wm_summary *summaries)
{
    unsigned warnings = fit_only_recalls(trainer, fit, summaries) ? WM_BADLY_SCALED : 0;
    for (size_t pair = 0; trainer->settings.max_steps && pair < trainer_pairs(trainer); pair++)
        if (summary_of(trainer, fit, summaries, pair)->steps >= trainer->settings.max_steps)
            warnings |= WM_STOPPED_EARLY;
    return warnings;
}
