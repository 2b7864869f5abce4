/* A model from the caller's arrays, which are checked as closely as a file's would be. */
#include <math.h>
#include <string.h>

#include "api/context.h"
#include "api/matrix.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "io/text.h"

struct model_request {
    const wm_model_info *info;
    const wm_column *columns;
    size_t column_count;
    wm_model *model;
};

static bool check_kind(const wm_model_info *info, struct error *err)
{
    const wm_kernel *kernel = &info->kernel;
    if ((unsigned)info->formulation >= FORMULATION_COUNT ||
        (unsigned)kernel->type >= KERNEL_TYPE_COUNT)
        return fail(err, "the formulation or the kernel is not one of widemargin.h's");
    if (!isfinite(kernel->gamma) || !isfinite(kernel->coef0) ||
        (kernel->gamma < 0 && kernel_is_distance(kernel->type)) ||
        (kernel->degree < 0 && kernel_has_degree(kernel->type)))
        return fail(err, "the kernel's gamma, coef0 or degree is out of range");
    size_t most = is_classification(info->formulation) ? MAX_CLASSES : 2;
    return (info->classes >= 2 && info->classes <= most) ||
           fail(err, "the model has %zu classes, and must have from 2 to %zu", info->classes, most);
}

static bool check_classes(const wm_model_info *info, struct error *err)
{
    if (!info->labels || !info->class_sizes)
        return fail(err, "the classes' labels or sizes are missing");
    size_t left = info->vectors.count;
    for (size_t k = 0; k < info->classes; left -= info->class_sizes[k++]) {
        if (info->class_sizes[k] > left || (k + 1 == info->classes && info->class_sizes[k] < left))
            return fail(err, "the classes' sizes do not add up to the number of vectors");
        for (size_t earlier = 0; earlier < k; earlier++)
            if (info->labels[earlier] == info->labels[k])
                return fail(err, "two classes have the label %d", info->labels[k]);
    }
    return true;
}

static bool check_serials(const struct samples *vectors, struct error *err)
{
    for (size_t v = 0; v < vectors->count; v++)
        if (vectors->start[v + 1] != v + 1 || vectors->column[v] != 0 ||
            !is_whole_within(vectors->value[v], 1, MAX_FEATURE_INDEX))
            return fail(err, "vector %zu: with a precomputed kernel it is just 0:serial", v);
    return true;
}

static bool copy_numbers(const char *name, const double *numbers, size_t count, double **copy,
                         struct error *err)
{
    for (size_t k = 0; k < count; k++)
        if (!numbers || !isfinite(numbers[k]))
            return fail(err, "the model's %s: a value is missing, or is not finite", name);
    *copy = allocate_copy(numbers, count, sizeof *numbers);
    return true;
}

static bool copy_probabilities(const wm_model_info *info, struct model *model, struct error *err)
{
    size_t pairs = pair_count(model->classes);
    if (!info->probability_a || model->formulation == WM_ONE_CLASS)
        return true;
    return copy_numbers("probability_a", info->probability_a, pairs, &model->probability_a, err) &&
           (!is_classification(model->formulation) ||
            copy_numbers("probability_b", info->probability_b, pairs, &model->probability_b, err));
}

static bool copy_model(const wm_model_info *info, struct model *model, struct error *err)
{
    size_t count = info->vectors.count, classes = info->classes;
    if (!check_kind(info, err) || !matrix_check(&info->vectors, err))
        return false;
    *model = (struct model){info->formulation, info->kernel, .classes = classes};
    if (is_classification(model->formulation)) {
        if (!check_classes(info, err))
            return false;
        model->labels = allocate_copy(info->labels, classes, sizeof *model->labels);
        model->class_sizes = allocate_copy(info->class_sizes, classes, sizeof *model->class_sizes);
        if (info->class_names && !(model->preparation = preparation_of_classes(
                                       info->class_names, info->labels, classes, err)))
            return false;
    }
    if (!matrix_copy(&info->vectors, 0, count, 0, &model->vectors, err))
        return false;
    if (info->vector_rows)
        model->vectors.id = allocate_copy(info->vector_rows, count, sizeof *model->vectors.id);
    return (model->kernel.type != WM_PRECOMPUTED || check_serials(&model->vectors, err)) &&
           copy_numbers("coefficients", info->coefficients, count * (classes - 1),
                        &model->coefficients, err) &&
           copy_numbers("rho", info->rho, pair_count(classes), &model->rho, err) &&
           copy_probabilities(info, model, err);
}

static bool check_column(const wm_column *column, const char *name, size_t index, struct error *err)
{
    if (!is_valid_name(name))
        return fail(
            err, "column %zu: its name must be from 1 to %d bytes of UTF-8, with no control codes",
            index, LONGEST_NAME);
    return (!column->is_text && isfinite(column->centre) && isfinite(column->scale) &&
            isfinite(column->fill)) ||
           fail(err, "column %s: it must be numeric, with a finite centre, scale and fill",
                show_name(name).text);
}

static bool copy_columns(const wm_column *columns, size_t column_count, struct model *model,
                         struct error *err)
{
    if (!columns || column_count > MAX_COLUMNS || model->kernel.type == WM_PRECOMPUTED)
        return fail(err,
                    "a model may have at most %d named columns, and none with a precomputed kernel",
                    MAX_COLUMNS);
    if (samples_span(&model->vectors) > column_count + 1)
        return fail(err, "a support vector has a feature past the %zu columns", column_count);
    struct preparation *preparation = model->preparation =
        model->preparation ? model->preparation : preparation_new(0);
    preparation->maps_rows = true;
    preparation->count = preparation->width = column_count;
    preparation->columns =
        reallocate(preparation->columns, column_count, sizeof *preparation->columns);
    char **names = allocate(column_count, sizeof *names);
    bool ok = true;
    for (size_t c = 0; c < column_count; c++) {
        const char *name = columns[c].name ? columns[c].name : "";
        names[c] = normalize_name(name, strlen(name));
        preparation->columns[c] = (struct column){.index = (uint32_t)c + 1,
                                                  .centre = columns[c].centre,
                                                  .scale = columns[c].scale,
                                                  .fill = columns[c].fill};
        ok = ok && check_column(&columns[c], names[c], c, err);
    }
    preparation->names = vocabulary_of((const char *const *)names, column_count);
    for (size_t c = 0; c < column_count; c++)
        release(names[c]);
    release(names);
    preparation_finish(preparation);
    const char *repeat = vocabulary_repeat(&preparation->names);
    return ok && (!repeat || fail(err, "two columns have the name %s", show_name(repeat).text));
}

static bool create(void *argument, struct error *err)
{
    struct model_request *request = argument;
    wm_model *model = request->model = allocate_zeroed(1, sizeof *model);
    bool ok = copy_model(request->info, &model->model, err) &&
              (request->column_count == 0 ||
               copy_columns(request->columns, request->column_count, &model->model, err));
    if (!ok)
        wm_model_free(model);
    return ok;
}

wm_status wm_model_create_with_columns(const wm_model_info *info, const wm_column *columns,
                                       size_t column_count, wm_model **model, wm_error *error)
{
    struct model_request request = {info, columns, column_count, nullptr};
    wm_status status = info ? run_locally(NULL, create, &request, error)
                            : refuse_call("the info is missing", error);
    *model = status == WM_OK ? request.model : NULL;
    return status;
}

wm_status wm_model_create(const wm_model_info *info, wm_model **model, wm_error *error)
{
    return wm_model_create_with_columns(info, nullptr, 0, model, error);
}
