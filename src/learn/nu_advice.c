#include "learn/nu_advice.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "learn/train.h"
#include "learn/validate.h"

/* Collective. Returns `nu` if every pair has a margin there, and otherwise the trial's
 * `required_nu`, which is 0 if it fails for another reason or runs out of time. */
static double try_nu(const struct trainer *original, const wm_validation *validation, double nu)
{
    wm_settings settings = original->settings;
    settings.nu = nu;
    settings.kernel.gamma = original->point[WM_GAMMA]; /* after a search, the best point's */
    if (settings.kernel.gamma != original->facts.gamma)
        settings.gamma_rule = WM_GAMMA_GIVEN;
    settings.probability = false;
    struct train_hooks hooks = original->monitor.hooks;
    hooks.save_checkpoint = nullptr;
    struct error ignored;
    struct trainer *trainer = trainer_open(original->comm, original->device, &original->data,
                                           &settings, nullptr, &hooks, &ignored);
    if (!trainer)
        return 0;
    struct training training = {};
    bool ok = validation ? trainer_cross_validate(trainer, validation->folds, validation->metric,
                                                  &(wm_validation){}, &ignored)
                         : trainer_train(trainer, true, &training, &ignored);
    if (ok && !validation) {
        model_free(&training.model);
        release(training.summaries);
    }
    double required_nu = comm_max(trainer->comm, trainer->required_nu);
    double result = trainer->monitor.expired ? 0 : ok ? nu : required_nu;
    trainer_close(trainer);
    return result;
}

/* A margin at one nu implies a margin at every larger nu, so the trials ascend. */
void append_nu_advice(struct trainer *trainer, const wm_validation *validation, struct error *err)
{
    if (trainer->settings.formulation != WM_NU_SVC)
        return;
    double nu = comm_max(trainer->comm, trainer->required_nu);
    if (nu == 0 || err->status != WM_NOT_SOLVED)
        return;
    bool has_other_problems = validation || trainer_pairs(trainer) > 1;
    for (double tried_nu = 0; has_other_problems && nu > tried_nu && isfinite(nu);) {
        tried_nu = nu;
        nu = try_nu(trainer, validation, nu);
    }
    size_t length = strlen(err->message), capacity = sizeof err->message - length;
    if (isinf(nu))
        snprintf(err->message + length, capacity,
                 "; no larger nu %s, so choose another kernel, or C-SVC",
                 trainer_pairs(trainer) > 1 ? "works for every pair of classes" : "has one either");
    else if (nu > 0 && !trainer->monitor.expired)
        snprintf(err->message + length, capacity, "; raise `nu` to about %g or more", nu);
    else
        snprintf(err->message + length, capacity, "; raise `nu`");
}
