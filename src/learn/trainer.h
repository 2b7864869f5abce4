/* One run of training, cross-validation or grid search: what its parts share. */
#ifndef WIDEMARGIN_LEARN_TRAINER_H
#define WIDEMARGIN_LEARN_TRAINER_H

#include "backend/device.h"
#include "core/settings.h"
#include "learn/monitor.h"
#include "learn/training_set.h"

struct trainer {
    struct comm *comm;
    struct device *device;
    struct training_data data;
    wm_settings settings;        /* with gamma, the factor's rank and the memory worked out */
    double point[WM_PARAMETERS]; /* the parameters to train with */
    wm_facts facts;

    struct classes classes;
    struct training_set set; /* this rank's rows */
    bool shuffled;
    double least_weight, greatest_weight; /* of any row */
    double *weight_by_id;      /* the rows' own, over all ranks, if probabilities need them */
    const struct model *start; /* a warm start, or NULL */
    size_t data_bytes;         /* over all ranks */
    size_t dealt_bytes;        /* the most that a rank may hold of rows that are dealt again */

    struct journal journal;
    struct monitor monitor;
    bool identified; /* see trainer_begin() */
    wm_progress progress;
    struct error skipped; /* why a job of a grid search failed; empty if none did */
    /* The largest nu that one of this rank's jobs has needed for a margin, or INFINITY if no
     * feasible nu gave it one; 0 while every job has had a margin. */
    _Atomic double required_nu;
    double similarity; /* in the latest wave's first matrix; 1 before any */
    unsigned warnings; /* from the folds that have been scored */
};

/* Collective. Borrows its arguments, of which `start` and `hooks` may be NULL. The settings' own
 * ranges have been checked. Fails on data that they cannot be applied to, such as a single class.
 */
struct trainer *trainer_open(struct comm *comm, struct device *device,
                             const struct training_data *data, const wm_settings *settings,
                             const struct model *start, const struct train_hooks *hooks,
                             struct error *err);
void trainer_close(struct trainer *trainer); /* accepts NULL */

static inline size_t trainer_pairs(const struct trainer *trainer)
{
    return pair_count(trainer->facts.classes);
}

/* The largest nu of nu-SVC that is feasible for every pair of classes. */
double trainer_find_max_nu(const struct trainer *trainer);

/* Whether the problems can be posed with these parameters. */
bool trainer_admits(const struct trainer *trainer, const double point[WM_PARAMETERS],
                    struct error *err);

/* Collective. Starts an activity; `plan` is NULL for plain training. The first activity completes
 * the run's identity, and fails if a resumed checkpoint has another. */
bool trainer_begin(struct trainer *trainer, wm_activity activity, const wm_search_settings *plan,
                   struct error *err);

#endif
