/* Prediction, from the caller's matrix or table, or from data that was read. */
#include "api/context.h"
#include "api/matrix.h"
#include "api/table_cells.h"
#include "core/memory.h"
#include "learn/predict.h"

enum {
    BATCH_VALUES = 1 << 22 /* of the caller's matrix that are copied at a time: 48 MB */
};

struct prediction_request {
    wm_context *context;
    wm_model *model;
    const wm_rows *rows;
    const wm_data *data;
    const wm_table *table;
    size_t *unseen;
    wm_output output;
};

static bool open_predictor(void *argument, struct error *err)
{
    wm_model *model = ((struct prediction_request *)argument)->model;
    struct predictor *predictor = predictor_open(&model->model, err), *none = NULL;
    /* Threads that come to a new model together each make one, and the first to finish wins. */
    if (predictor && !atomic_compare_exchange_strong(&model->predictor, &none, predictor))
        predictor_close(predictor);
    return predictor != NULL;
}

static bool predict_rows(const struct prediction_request *request, const struct samples *rows,
                         size_t first, struct error *err)
{
    wm_context *context = request->context;
    wm_output output = output_from(request->output, &request->model->model, first);
    const struct preparation *preparation = request->model->model.preparation;
    struct samples prepared = {0};
    if (preparation && preparation->maps_rows) {
        prepared = preparation_apply(preparation, rows);
        rows = &prepared;
    }
    bool ok = predictor_run(request->model->predictor, context ? context->comm : NULL,
                            context ? context->device : NULL, all_rows(rows),
                            output.probabilities != NULL, &output, err);
    samples_free(&prepared);
    return ok;
}

static bool predict_table(const struct prediction_request *request, struct error *err)
{
    const struct preparation *preparation = request->model->model.preparation;
    const wm_table *table = request->table;
    const wm_cells **columns = table_match_columns(preparation, table, err);
    bool ok = columns != NULL;
    for (size_t first = 0, count; ok && first < table->count; first += count) {
        count = min_size(divide_up(BATCH_VALUES, preparation->count + 1), table->count - first);
        struct samples raw;
        ok = table_copy(preparation, table, columns, first, count, &raw, request->unseen, err) &&
             predict_rows(request, &raw, first, err);
        samples_free(&raw);
    }
    release(columns);
    return ok;
}

static bool predict_matrix(const struct prediction_request *request, struct error *err)
{
    const wm_rows *rows = request->rows;
    const struct preparation *preparation = request->model->model.preparation;
    bool ok = matrix_check(rows, err);
    for (size_t first = 0, count; ok && first < rows->count; first += count) {
        size_t entries = rows->starts
                             ? (size_t)(rows->starts[rows->count] - rows->starts[0]) / rows->count
                             : rows->columns;
        entries += preparation ? preparation->centred_count : 0;
        count = min_size(divide_up(BATCH_VALUES, entries + 1), rows->count - first);
        struct samples samples;
        ok = matrix_copy(rows, first, count, 0, &samples, err) &&
             predict_rows(request, &samples, first, err);
        samples_free(&samples);
    }
    return ok;
}

static bool check_request(const struct prediction_request *request, struct error *err)
{
    const struct model *model = &request->model->model;
    const wm_data *data = request->data;
    if (request->output.probabilities && !model->probability_b && !model->density_marks)
        return fail(err, is_regression(model->formulation)
                             ? "a regression model gives no probabilities of classes"
                             : "the model has no probabilities; train it with `probability` 1");
    const struct preparation *preparation = model->preparation;
    const wm_rows *rows = request->rows;
    if (request->table && !(preparation && preparation->names.count > 0))
        return fail(err, "the model was not trained on a table, so it has no columns by name");
    if (data && preparation && preparation->names.count > 0)
        return fail(err, "%s: the model was trained on a table, and needs its columns", data->name);
    if (rows && rows->count > 0 && !rows->one_based && preparation && preparation->width > 0 &&
        rows->columns != preparation->width)
        return fail(err, "the rows have %zu columns, but the model was trained on %zu",
                    rows->columns, preparation->width);
    if (model->kernel.type != WM_PRECOMPUTED || (!data && !request->rows))
        return true;
    size_t columns = data ? data->features : request->rows->columns,
           needed = model_kernel_width(model);
    return columns >= needed ||
           fail(err, "the rows have %zu kernel values, but the model needs %zu", columns, needed);
}

static bool predict(void *argument, struct error *err)
{
    const struct prediction_request *request = argument;
    return check_request(request, err) &&
           (!request->context || context_await_device(request->context, err)) &&
           (request->data    ? predict_rows(request, &request->data->samples, 0, err)
            : request->table ? predict_table(request, err)
                             : predict_matrix(request, err));
}

/* The predictor belongs to the model, so it is made in a call of its own, which cannot be unwound
 * once the model has it. */
static wm_status run_prediction(struct prediction_request *request, const wm_output *output,
                                wm_error *error)
{
    if (!request->model || !output)
        return refuse_call("the model or the output is missing", error);
    request->output = *output;
    /* One row is not worth waking the threads for. */
    if (request->rows && request->rows->count == 1)
        request->context = NULL;
    wm_status status = request->model->predictor
                           ? WM_OK
                           : run_locally(request->context, open_predictor, request, error);
    return status == WM_OK ? run_locally(request->context, predict, request, error) : status;
}

wm_status wm_predict(wm_context *context, const wm_model *model, const wm_rows *rows,
                     const wm_output *output, wm_error *error)
{
    return run_prediction(&(struct prediction_request){context, (wm_model *)model, .rows = rows},
                          output, error);
}

wm_status wm_predict_data(wm_context *context, const wm_model *model, const wm_data *data,
                          const wm_output *output, wm_error *error)
{
    return run_prediction(&(struct prediction_request){context, (wm_model *)model, .data = data},
                          output, error);
}

wm_status wm_predict_table(wm_context *context, const wm_model *model, const wm_table *table,
                           const wm_output *output, size_t *unseen, wm_error *error)
{
    size_t ignored;
    unseen = unseen ? unseen : &ignored;
    *unseen = 0;
    return run_prediction(
        &(struct prediction_request){context, (wm_model *)model, .table = table, .unseen = unseen},
        output, error);
}
