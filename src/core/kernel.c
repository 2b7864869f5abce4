#include "core/kernel.h"

#include <string.h>

static const struct {
    const char *name;
    bool gamma, degree, coef0;
} kernels[KERNEL_TYPE_COUNT] = {
    [WM_LINEAR] = {.name = "linear"},
    [WM_POLYNOMIAL] = {.name = "polynomial", .gamma = true, .degree = true, .coef0 = true},
    [WM_RBF] = {.name = "rbf", .gamma = true},
    [WM_SIGMOID] = {.name = "sigmoid", .gamma = true, .coef0 = true},
    [WM_PRECOMPUTED] = {.name = "precomputed"},
    [WM_COSINE] = {.name = "cosine"},
    [WM_NORMALIZED_POLYNOMIAL] = {.name = "normalized_polynomial",
                                  .gamma = true,
                                  .degree = true,
                                  .coef0 = true},
    [WM_LAPLACIAN] = {.name = "laplacian", .gamma = true},
};

const char *kernel_name(wm_kernel_type type)
{
    return kernels[type].name;
}

bool kernel_from_name(const char *name, wm_kernel_type *type)
{
    for (*type = 0; *type < KERNEL_TYPE_COUNT; ++*type)
        if (strcmp(name, kernels[*type].name) == 0)
            return true;
    return false;
}

bool kernel_has_gamma(wm_kernel_type type)
{
    return kernels[type].gamma;
}

bool kernel_has_degree(wm_kernel_type type)
{
    return kernels[type].degree;
}

bool kernel_has_coef0(wm_kernel_type type)
{
    return kernels[type].coef0;
}

bool kernel_is_distance(wm_kernel_type type)
{
    return type == WM_RBF || type == WM_LAPLACIAN;
}

bool kernel_is_semidefinite(const wm_kernel *kernel)
{
    if (kernel_has_degree(kernel->type))
        return kernel->gamma >= 0 && kernel->coef0 >= 0;
    return kernel->type != WM_SIGMOID && kernel->type != WM_PRECOMPUTED;
}
