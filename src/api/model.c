/* What a model holds, and its files. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "api/agreement.h"
#include "api/context.h"
#include "core/memory.h"
#include "io/libsvm_model.h"
#include "io/memory_stream.h"
#include "io/model_file.h"
#include "io/output.h"
#include "io/psvm_model.h"
#include "learn/predict.h"

_Static_assert(sizeof(size_t) == sizeof(int64_t), "a model lends its starts as they are");

wm_model_info wm_model_describe(const wm_model *model)
{
    const struct model *m = &model->model;
    const struct samples *vectors = &m->vectors;
    const struct preparation *preparation = m->preparation;
    return (wm_model_info){
        .formulation = m->formulation,
        .kernel = m->kernel,
        .classes = m->classes,
        .pairs = pair_count(m->classes),
        .labels = m->labels,
        .class_sizes = m->class_sizes,
        .vectors = {vectors->count, vectors->columns > 0 ? vectors->columns - 1 : 0, WM_FLOAT64,
                    vectors->value, (const int64_t *)vectors->start,
                    (const int32_t *)vectors->column, .one_based = true},
        .vector_rows = vectors->id,
        .coefficients = m->coefficients,
        .rho = m->rho,
        .probability_a = m->probability_a,
        .probability_b = m->probability_b,
        .has_probabilities = m->probability_a || m->density_marks,
        .summaries = model->summaries,
        .warnings = model->warnings,
        .class_names = preparation ? (const char *const *)preparation->classes.names : NULL,
        .prepared_columns = preparation ? preparation->count : 0,
        .columns = preparation ? preparation->width : 0,
    };
}

wm_status wm_model_weights(const wm_model *model, size_t columns, double *weights, wm_error *error)
{
    if (!model || !weights)
        return refuse_call("the model or the array for its weights is missing", error);
    const struct model *m = &model->model;
    const struct samples *vectors = &m->vectors;
    if (m->kernel.type != WM_LINEAR)
        return refuse_call("only a model with the linear kernel has weights", error);
    for (size_t e = 0; e < samples_entries(vectors); e++)
        if (vectors->value[e] != 0 && (vectors->column[e] == 0 || vectors->column[e] > columns))
            return refuse_call("the model has a feature outside those columns", error);
    memset(weights, 0, pair_count(m->classes) * columns * sizeof *weights);
    for (size_t v = 0, class = 0, class_end = 0; v < vectors->count; v++) {
        while (v >= class_end)
            class_end += m->class_sizes ? m->class_sizes[class++] : ++class * vectors->count;
        for (size_t k = 0; k + 1 < m->classes; k++) {
            double *own = weights + pair_of_column(m->classes, class - 1, k) * columns;
            for (size_t e = vectors->start[v]; e < vectors->start[v + 1]; e++)
                if (vectors->value[e] != 0)
                    own[vectors->column[e] - 1] +=
                        m->coefficients[v * (m->classes - 1) + k] * vectors->value[e];
        }
    }
    return WM_OK;
}

void wm_model_free(wm_model *model)
{
    if (!model)
        return;
    predictor_close(model->predictor);
    model_free(&model->model);
    release(model->summaries);
    release(model);
}

struct model_transfer {
    struct comm *comm; /* NULL without a context */
    const char *path;
    wm_model_format format;
    const wm_model *given;
    wm_model *loaded;
    const char *text;
    size_t size;
};

static bool write_file(const struct model_transfer *transfer, struct error *err)
{
    if (!transfer->given || !transfer->path)
        return fail(err, "the model or the path is missing");
    if (transfer->format != WM_LIBSVM_FILE && transfer->format != WM_PSVM_FOLDER)
        return fail(err, "%d is not a model format", (int)transfer->format);
    const struct model *model = &transfer->given->model;
    if (transfer->format == WM_PSVM_FOLDER) {
        if (model->preparation)
            return fail(err, "PSVM's format cannot hold a model's scaling, columns or class names");
        if (mkdir(transfer->path, ACCESSPERMS) != 0 && errno != EEXIST)
            return fail_as(WM_SYSTEM, err, "%s: cannot make the folder: %s", transfer->path,
                           strerror(errno));
        struct psvm_output *folder = psvm_output_open(
            transfer->path, transfer->comm ? (size_t)comm_size(transfer->comm) : 1, err);
        return folder && psvm_output_commit(folder, model, err);
    }
    struct output *file = output_open(transfer->path, err);
    if (file)
        libsvm_model_write(model, output_stream(file));
    return file && output_commit_durably(file, err);
}

static bool save(void *argument, struct error *err)
{
    const struct model_transfer *transfer = argument;
    if (!transfer->comm)
        return write_file(transfer, err);
    return comm_all_ok(transfer->comm, comm_rank(transfer->comm) != 0 || write_file(transfer, err),
                       err);
}

wm_status wm_model_save(wm_context *context, const wm_model *model, const char *path,
                        wm_model_format format, wm_error *error)
{
    struct model_transfer transfer = {context ? context->comm : NULL, path, format, .given = model};
    return (context ? run_collectively : run_locally)(context, save, &transfer, error);
}

static bool load(void *argument, struct error *err)
{
    struct model_transfer *transfer = argument;
    if (transfer->comm && !check_same_file(transfer->comm, transfer->path, nullptr, err))
        return false;
    wm_model model = {0};
    struct comm *alone = transfer->comm ? NULL : comm_alone(NULL);
    bool ok = transfer->path
                  ? model_file_load(&model.model, &model.format, transfer->path,
                                    alone ? alone : transfer->comm, err)
                  : libsvm_model_parse(&model.model, transfer->text, transfer->size, err);
    comm_free(alone);
    transfer->loaded = ok ? allocate_copy(&model, 1, sizeof model) : NULL;
    return ok;
}

wm_status wm_model_load(wm_context *context, const char *path, wm_model **model, wm_error *error)
{
    struct model_transfer transfer = {context ? context->comm : NULL, .path = path, .text = ""};
    wm_status status = (context ? run_collectively : run_locally)(context, load, &transfer, error);
    *model = status == WM_OK ? transfer.loaded : NULL;
    return status;
}

wm_status wm_model_from_memory(wm_context *context, const char *text, size_t size, wm_model **model,
                               wm_error *error)
{
    struct model_transfer transfer = {.text = text ? text : "", .size = text ? size : 0};
    wm_status status = run_locally(context, load, &transfer, error);
    *model = status == WM_OK ? transfer.loaded : NULL;
    return status;
}

static bool write_text(void *argument, struct error *err)
{
    struct model_transfer *transfer = argument;
    if (!transfer->given)
        return fail(err, "the model is missing");
    struct memory_stream *memory = memory_stream_open();
    libsvm_model_write(&transfer->given->model, memory->stream);
    transfer->text = memory_stream_close(memory, &transfer->size);
    return true;
}

wm_status wm_model_to_memory(wm_context *context, const wm_model *model, char **text, size_t *size,
                             wm_error *error)
{
    struct model_transfer transfer = {.given = model};
    wm_status status = run_locally(context, write_text, &transfer, error);
    *text = status == WM_OK ? (char *)transfer.text : NULL;
    *size = status == WM_OK ? transfer.size : 0;
    return status;
}
