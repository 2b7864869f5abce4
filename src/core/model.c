#include "core/model.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"

const char *formulation_name(wm_formulation formulation)
{
    static const char *const names[FORMULATION_COUNT] = {
        [WM_C_SVC] = "c_svc",         [WM_NU_SVC] = "nu_svc",
        [WM_ONE_CLASS] = "one_class", [WM_EPSILON_SVR] = "epsilon_svr",
        [WM_NU_SVR] = "nu_svr",
    };
    return names[formulation];
}

size_t model_kernel_width(const struct model *model)
{
    size_t width = 0;
    for (size_t v = 0; model->kernel.type == WM_PRECOMPUTED && v < model->vectors.count; v++)
        width = max_size(width, (size_t)model->vectors.value[model->vectors.start[v]]);
    return width;
}

size_t model_find_dense_width(const struct model *model)
{
    const struct samples *vectors = &model->vectors;
    size_t width = vectors->count > 0 ? row_length(vectors, 0) : 0;
    for (size_t v = 0; width > 0 && v < vectors->count; v++)
        if (row_length(vectors, v) != width || vectors->column[vectors->start[v]] != 1 ||
            vectors->column[vectors->start[v + 1] - 1] != width)
            return 0;
    return width;
}

void model_free(struct model *model)
{
    release(model->labels);
    release(model->class_sizes);
    samples_free(&model->vectors);
    release(model->coefficients);
    release(model->rho);
    release(model->probability_a);
    release(model->probability_b);
    release(model->density_marks);
    preparation_free(model->preparation);
    *model = (struct model){0};
}
