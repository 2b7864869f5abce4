/* Training data, from the caller's memory or from a file. */
#include <math.h>

#include "api/agreement.h"
#include "api/context.h"
#include "api/matrix.h"
#include "core/memory.h"
#include "io/data_file.h"
#include "io/input.h"
#include "parallel/exchange.h"
#include "parallel/phase.h"

struct data_request {
    wm_context *context;
    const wm_rows *rows;
    const double *labels, *weights;
    const char *path;
    wm_file_options options;
    wm_data *data;
};

static wm_data *data_new(const struct comm *comm, const char *name)
{
    wm_data *data = allocate(1, sizeof *data);
    *data = (wm_data){allocate_text(name), .rank = comm_rank(comm), .ranks = comm_size(comm)};
    return data;
}

static bool check_numbers(const struct data_request *request, struct error *err)
{
    for (size_t i = 0; i < request->rows->count; i++) {
        if (request->labels && !isfinite(request->labels[i]))
            return fail(err, "row %zu: the label is %g", i, request->labels[i]);
        if (request->weights && !(isfinite(request->weights[i]) && request->weights[i] >= 0))
            return fail(err, "row %zu: the weight is %g, and must be finite and not negative", i,
                        request->weights[i]);
    }
    return true;
}

/* Collective. Fills in the totals, and gives the number of the rank's first row. */
static bool agree_on_shape(struct comm *comm, const wm_rows *rows, wm_data *data, size_t *first,
                           struct error *err)
{
    size_t ranks, own[] = {rows->count, rows->columns, rows->precomputed};
    size_t (*shapes)[3] = comm_allgather_list(comm, own, 1, sizeof own, &ranks, NULL);
    bool alike = true;
    for (size_t r = 0; r < ranks; r++) {
        *first = r == (size_t)comm_rank(comm) ? data->total_rows : *first;
        data->total_rows += shapes[r][0];
        alike &= shapes[r][1] == own[1] && shapes[r][2] == own[2];
    }
    release(shapes);
    data->features = rows->columns;
    data->precomputed = rows->precomputed;
    if (!alike)
        return fail(err, "the ranks' rows do not all have the same columns");
    if (data->total_rows == 0 || data->total_rows > MAX_ROWS)
        return fail(err, "there are %zu rows, and there must be from 1 to %d", data->total_rows,
                    MAX_ROWS);
    return !rows->precomputed || rows->columns == data->total_rows ||
           fail(err, "a precomputed kernel must be square, and this one is %zu x %zu",
                data->total_rows, rows->columns);
}

/* Collective. */
static bool check_labels_given(struct comm *comm, const struct data_request *request,
                               struct error *err)
{
    bool has_rows = request->rows->count > 0;
    size_t labelled_rank_count = comm_total(comm, has_rows && request->labels);
    size_t unlabelled_rank_count = comm_total(comm, has_rows && !request->labels);
    return labelled_rank_count == 0 || unlabelled_rank_count == 0 ||
           fail(err, "`labels` must be given on every rank that holds rows, or on none");
}

/* Collective. */
static bool copy_matrix(const struct data_request *request, wm_data *data, struct error *err)
{
    struct comm *comm = request->context->comm;
    const wm_rows *rows = request->rows;
    struct samples *samples = &data->samples;
    size_t first = 0;
    if (!comm_all_ok(comm, matrix_check(rows, err) && check_numbers(request, err), err) ||
        !check_labels_given(comm, request, err) || !agree_on_shape(comm, rows, data, &first, err) ||
        !comm_all_ok(
            comm,
            matrix_copy(rows, 0, rows->count, rows->precomputed ? first + 1 : 0, samples, err),
            err))
        return false;
    samples->label = allocate(rows->count, sizeof(double));
    if (comm_total(comm, request->weights != NULL) > 0)
        data->weights = allocate(rows->count, sizeof(double));
    for (size_t i = 0; i < rows->count; i++) {
        samples->label[i] = request->labels ? request->labels[i] : 1;
        if (data->weights)
            data->weights[i] = request->weights ? request->weights[i] : 1;
    }
    exchange_deal_rows(comm, samples, &data->weights, first);
    if (rows->precomputed)
        samples->columns = rows->columns + 1;
    else
        data->features = max_size(exchange_compact(comm, samples), data->features);
    data->is_matrix = true;
    return true;
}

/* Collective. */
static bool read_file(const struct data_request *request, wm_data *data, struct error *err)
{
    struct comm *comm = request->context->comm;
    const wm_file_options *options = &request->options;
    struct data_options format = {.labels = options->real_labels ? LABELS_REALS : LABELS_CLASSES,
                                  .row_limit = options->row_limit,
                                  .precomputed = options->precomputed};
    struct data_set set;
    if (!data_file_load(&set, request->path, &format, comm, err))
        return false;
    data->samples = set.samples;
    data->total_rows = set.total_rows;
    data->features = set.largest_index;
    data->precomputed = options->precomputed;
    return !options->weights ||
           (data->weights = data_file_load_weights(options->weights, set.total_rows,
                                                   options->row_limit > 0, comm, err));
}

/* A GPU starts meanwhile, and any wait for it counts as reading. */
static bool load(void *argument, struct error *err)
{
    struct data_request *request = argument;
    struct comm *comm = request->context->comm;
    phase_begin(comm, "read");
    wm_data *data = request->data =
        data_new(comm, request->path ? input_name(request->path) : "the data");
    bool ok = check_same_file(comm, request->path, &request->options, err) &&
              (request->path ? read_file : copy_matrix)(request, data, err) &&
              comm_all_ok(comm, context_await_device(request->context, err), err);
    phase_end(comm);
    if (!ok)
        wm_data_free(data);
    return ok;
}

static wm_status load_data(struct data_request *request, wm_data **data, wm_error *error)
{
    wm_status status = run_collectively(request->context, load, request, error);
    *data = status == WM_OK ? request->data : NULL;
    return status;
}

wm_status wm_data_create(wm_context *context, const wm_rows *rows, const double *labels,
                         const double *weights, wm_data **data, wm_error *error)
{
    return load_data(&(struct data_request){context, rows, labels, .weights = weights}, data,
                     error);
}

wm_status wm_data_read(wm_context *context, const char *path, const wm_file_options *options,
                       wm_data **data, wm_error *error)
{
    return load_data(&(struct data_request){context, .path = path,
                                            .options = options ? *options : (wm_file_options){0}},
                     data, error);
}

size_t wm_data_count(const wm_data *data)
{
    return data->samples.count;
}

const double *wm_data_labels(const wm_data *data)
{
    return data->samples.label;
}

void wm_data_free(wm_data *data)
{
    if (!data)
        return;
    samples_free(&data->samples);
    preparation_free(data->layout);
    release(data->weights);
    release(data->name);
    release(data);
}
