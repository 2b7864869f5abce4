#include "api/settings.h"

#include <math.h>

#include "core/settings.h"

wm_settings wm_default_settings(void)
{
    return (wm_settings){.formulation = WM_C_SVC,
                         .kernel = {.type = WM_RBF, .degree = 3},
                         .cost = 1,
                         .nu = 0.5,
                         .epsilon = 0.1,
                         .tolerance = 1e-3,
                         .shrinking = true,
                         .factor_rank = WM_AUTOMATIC};
}

static bool require(bool holds, const char *name, double value, const char *range,
                    struct error *err)
{
    return holds || fail(err, "`%s` is %g, and must be %s", name, value, range);
}

static bool check_parameter(const wm_settings *settings, wm_parameter parameter, double value,
                            struct error *err)
{
    switch (parameter) {
    case WM_COST:
        if (isinf(value) && (settings->approximate || settings->formulation == WM_NU_SVR))
            return require(false, "cost", value,
                           settings->approximate ? "finite with `approximate`" : "finite in nu-SVR",
                           err);
        return require(value > 0, "cost", value, "above 0", err);
    case WM_GAMMA: /* PSVM's polynomial may have a negative scale */
        return require(isfinite(value) &&
                           (value >= 0 || settings->kernel.type == WM_NORMALIZED_POLYNOMIAL),
                       "gamma", value, "0 or more", err);
    case WM_NU:
        return require(value > 0 && value <= 1, "nu", value, "above 0 and at most 1", err);
    default:
        return require(isfinite(value) && value >= 0, "epsilon", value, "0 or more", err);
    }
}

static bool check_parameters(const wm_settings *settings, const wm_search_settings *search,
                             struct error *err)
{
    const double values[] = {settings->cost, settings->kernel.gamma, settings->nu,
                             settings->epsilon};
    for (wm_parameter parameter = 0; parameter < WM_PARAMETERS; parameter++) {
        wm_axis axis = search ? search->axes[parameter] : (wm_axis){1, &values[parameter]};
        if (axis.count > 0 && !axis.values)
            return fail(err, "an axis of the grid has a count, but no values");
        for (size_t k = 0; has_parameter(settings, parameter) && k < axis.count; k++)
            if (!check_parameter(settings, parameter, axis.values[k], err))
                return false;
    }
    const wm_kernel *kernel = &settings->kernel;
    return require(kernel->degree >= 0 || !kernel_has_degree(kernel->type), "degree",
                   kernel->degree, "0 or more", err) &&
           require(isfinite(kernel->coef0) || !kernel_has_coef0(kernel->type), "coef0",
                   kernel->coef0, "finite", err) &&
           require(isfinite(settings->tolerance) && settings->tolerance > 0, "tolerance",
                   settings->tolerance, "above 0", err) &&
           require(settings->factor_rank >= WM_AUTOMATIC, "factor_rank", settings->factor_rank,
                   "0 or more", err) &&
           require(settings->max_seconds >= 0, "max_seconds", settings->max_seconds, "0 or more",
                   err);
}

bool check_settings(const wm_settings *settings, const wm_search_settings *search,
                    struct error *err)
{
    if ((unsigned)settings->formulation >= FORMULATION_COUNT ||
        (unsigned)settings->kernel.type >= KERNEL_TYPE_COUNT ||
        (unsigned)settings->gamma_rule > WM_GAMMA_GIVEN)
        return fail(
            err, "the formulation, the kernel or the rule for gamma is not one of widemargin.h's");
    if (settings->class_weight_count > 0 && !settings->class_weights)
        return fail(err, "`class_weight_count` is %zu, but `class_weights` is NULL",
                    settings->class_weight_count);
    if (settings->balanced && settings->formulation != WM_C_SVC)
        return fail(err, "`balanced` scales the C of c_svc, and does not apply to %s",
                    formulation_name(settings->formulation));
    if (settings->approximate && !kernel_is_semidefinite(&settings->kernel))
        return fail(
            err,
            "`approximate` needs a positive semidefinite kernel, which the %s kernel%s may not be",
            kernel_name(settings->kernel.type),
            kernel_has_degree(settings->kernel.type) ? " with a negative coef0" : "");
    if (settings->approximate && settings->factor_rank == 0)
        return fail(err, "`approximate` needs a `factor_rank` of at least 1");
    return check_parameters(settings, search, err);
}
