/* Which parameters a problem has. */
#ifndef WIDEMARGIN_CORE_SETTINGS_H
#define WIDEMARGIN_CORE_SETTINGS_H

#include "core/kernel.h"
#include "core/model.h"

/* Whether the formulation has this parameter. Gamma belongs to the kernel. */
static inline bool uses_parameter(wm_formulation formulation, wm_parameter parameter)
{
    return (parameter == WM_COST && (formulation == WM_C_SVC || is_regression(formulation))) ||
           (parameter == WM_NU && formulation != WM_C_SVC && formulation != WM_EPSILON_SVR) ||
           (parameter == WM_EPSILON && formulation == WM_EPSILON_SVR);
}

/* Whether the formulation or the kernel has it. */
static inline bool has_parameter(const wm_settings *settings, wm_parameter parameter)
{
    return parameter == WM_GAMMA ? kernel_has_gamma(settings->kernel.type)
                                 : uses_parameter(settings->formulation, parameter);
}

/* As tables and CSV files call it. Epsilon is the half-width of regression's tube. */
static inline const char *parameter_name(wm_parameter parameter)
{
    return (const char *[WM_PARAMETERS]){"C", "gamma", "nu", "tube"}[parameter];
}

#endif
