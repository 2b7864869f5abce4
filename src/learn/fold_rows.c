#include "learn/fold_rows.h"

#include "core/memory.h"
#include "learn/gamma.h"
#include "learn/prepared_rows.h"
#include "parallel/phase.h"

static bool gamma_is_fitted(const struct trainer *trainer)
{
    return trainer->data.prepared && trainer->settings.gamma_rule == WM_GAMMA_SCALE &&
           kernel_has_gamma(trainer->settings.kernel.type);
}

bool gamma_follows_folds(const struct trainer *trainer, wm_axis gammas)
{
    return gamma_is_fitted(trainer) && gammas.count == 1 &&
           gammas.values[0] == trainer->facts.gamma;
}

bool trainer_prepare_fold(struct trainer *trainer, struct split split, double *gamma,
                          struct error *err)
{
    struct training_data *data = &trainer->data;
    phase_begin(trainer->comm, "prepare");

    if (!trainer->shuffled && split.folds > 0)
        training_set_shuffle(&trainer->set, trainer->comm, trainer->classes.count,
                             trainer->settings.seed);
    trainer->shuffled |= split.folds > 0;
    double *weights = allocate(data->samples->count, sizeof *weights);
    for (size_t i = 0; i < data->samples->count; i++)
        weights[i] = role_in(split, &trainer->set.members[i]) == ROLE_TRAINING;
    bool ok = prepared_rows_fit(data->prepared, trainer->comm, weights, err);
    data->features = data->prepared->features;
    struct training_data fold = *data;
    fold.weights = weights;
    *gamma = ok && gamma_is_fitted(trainer) ? gamma_from_data(trainer->comm, &fold, WM_GAMMA_SCALE)
                                            : trainer->facts.gamma;
    release(weights);
    phase_end(trainer->comm);
    return ok;
}
