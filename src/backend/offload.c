#include "backend/offload.h"

#include <string.h>

#include "core/call.h"
#include "core/memory.h"

/* A block's entries are wanted on the host. Below this many multiply-adds each, its threads compute
 * them sooner than the one bus that they share can bring them. */
static const double WORTH_SENDING = 100;

enum place {
    HOST,
    GPU,
    PLACES
};

/* Each of these has a twin in one place or both, and NULL where it has none. */
struct offload_table {
    struct offload *offload;
    struct table_setup setup;
    struct table *twin[PLACES];
};

struct offload_targets {
    struct offload_table *table;
    struct rows rows;
    enum precision precision;
    bool reused;
    struct targets *twin[PLACES];
};

/* A copy of a pivot_block. */
struct past_block {
    struct samples pivots;
    double *previous, *inverse_cholesky;
};

struct offload_factor {
    struct offload_table *table;
    struct rows rows;
    enum precision precision;
    bool of_data;
    size_t rank, capacity;
    struct factor *twin[PLACES];
    /* From which the host can make the factor again, if the GPU loses it. */
    struct past_block *history;
    size_t history_count;
    const uint32_t *selected;
    size_t selected_count;
};

/* One operation with its arguments, so that it can be done in either place. */
struct offload_request {
    enum {
        OPEN_TABLE,
        KERNEL_BLOCK,
        OPEN_TARGETS,
        ADD_SUMS,
        OPEN_FACTOR,
        EXTEND_FACTOR,
        FACTOR_ROWS,
        SELECT_ROWS,
        REDUCE_FACTOR,
        APPLY_FACTOR,
    } operation;
    struct offload_table *table;
    struct offload_targets *targets;
    struct offload_factor *factor;

    struct rows rows;
    enum precision precision;
    const struct pivot_block *pivots;
    const double *vectors, *weights;
    size_t count;
    double tolerance;

    void *out;
    double *gram;
    double entries;
};

/* Returns false if the place cannot hold what was to be opened. */
static bool perform(struct offload_request *r, enum place place, struct error *err)
{
    struct backend backend =
        place == GPU ? r->table->offload->gpu : (struct backend){&cpu_backend, NULL};
    const struct backend_ops *ops = backend.ops;
    struct table *table = r->table->twin[place];
    struct offload_targets *targets = r->targets;
    struct offload_factor *factor = r->factor;
    switch (r->operation) {
    case OPEN_TABLE:
        return (r->table->twin[place] = ops->table_open(backend.context, &r->table->setup, err));
    case KERNEL_BLOCK:
        r->entries = ops->kernel_block(table, r->rows, r->precision, r->out);
        break;
    case OPEN_TARGETS:
        targets->twin[place] =
            ops->targets_open(table, targets->rows, targets->precision, targets->reused);
        break;
    case ADD_SUMS:
        r->entries = ops->add_sums(targets->twin[place], r->rows, r->weights, r->count,
                                   r->tolerance, r->out);
        break;
    case OPEN_FACTOR:
        factor->twin[place] =
            factor->of_data
                ? ops->factor_of_data(table, factor->rows, err)
                : ops->factor_open(table, factor->rows, factor->precision, factor->capacity, err);
        return factor->twin[place];
    case EXTEND_FACTOR:
        ops->factor_extend(factor->twin[place], r->pivots, r->out);
        break;
    case FACTOR_ROWS:
        ops->factor_rows(factor->twin[place], r->rows.index, r->rows.count, r->out);
        break;
    case SELECT_ROWS:
        ops->factor_select(factor->twin[place], factor->selected, factor->selected_count);
        break;
    case REDUCE_FACTOR:
        ops->factor_reduce(factor->twin[place], r->vectors, r->count, r->out, r->weights, r->gram,
                           r->tolerance);
        break;
    case APPLY_FACTOR:
        ops->factor_apply(factor->twin[place], r->vectors, r->out);
    }
    return true;
}

static bool perform_on_gpu(void *request, struct error *err)
{
    return perform(request, GPU, err);
}

/* The operation is a call of its own, so that a fault unwinds no more than that. What it opens is
 * then no longer the outer call's to release, and so each twin on the GPU has a cleanup.
 *
 * Returns false if the GPU could not hold it, for the reason in `err`, or has been given up. */
static bool try_gpu(struct offload_request *request, struct error *err)
{
    struct offload *offload = request->table->offload;
    if (offload->given_up || (request->operation != OPEN_TABLE && !request->table->twin[GPU]))
        return false;
    unwind_if_asked();
    struct runtime alone = {0}; /* a thread of a parallel loop cannot use the pool */
    struct error cause;
    enum outcome outcome = run_call(threads_available() > 1 ? current_runtime() : &alone,
                                    perform_on_gpu, request, &cause);
    if (outcome == CALL_UNWOUND && (cause.status != WM_DEVICE_FAULT || !offload->falls_back))
        unwind(cause.status, "%s", cause.message);
    if (outcome == CALL_UNWOUND)
        offload->given_up = true;
    if (outcome == CALL_FAILED && err)
        *err = cause;
    return outcome == CALL_SUCCEEDED;
}

/* For an operation that adds to its `count` outputs: a fault leaves them as they were. */
static bool try_adding_on_gpu(struct offload_request *request, size_t count)
{
    if (!request->table->offload->falls_back || count == 0)
        return try_gpu(request, NULL);
    double *before = allocate_copy(request->out, count, sizeof(double));
    bool done = try_gpu(request, NULL);
    if (!done)
        memcpy(request->out, before, count * sizeof(double));
    release(before);
    return done;
}

/* The host refuses nothing: it runs out of memory instead. */
static void use_host(struct offload_request *request)
{
    perform(request, HOST, &(struct error){0});
}

/* ---- Tables ---- */

static void close_gpu_table(void *block)
{
    struct offload_table *table = block;
    if (table->twin[GPU])
        table->offload->gpu.ops->table_close(table->twin[GPU]);
}

static struct table *table_open(void *context, const struct table_setup *setup, struct error *err)
{
    struct offload_table *table = allocate(1, sizeof *table);
    *table = (struct offload_table){context, .setup = *setup};
    on_unwind(table, close_gpu_table);
    struct offload_request request = {OPEN_TABLE, .table = table};
    if (try_gpu(&request, err)) {
        table->offload->used = true;
        /* The GPU computes an entry sooner than the host finds it in a cache. */
        table->setup.cache_bytes = 0;
    } else if (!table->offload->falls_back) {
        release(table);
        return NULL;
    }
    use_host(&request);
    return (struct table *)table;
}

static void table_close(struct table *handle)
{
    struct offload_table *table = (struct offload_table *)handle;
    cpu_backend.table_close(table->twin[HOST]);
    close_gpu_table(table);
    release(table);
}

/* With the identity map a sum is one pass over the rows, which costs no more than sending them. */
static bool is_linear(const struct offload_table *table)
{
    return table->setup.geometry->map == MAP_IDENTITY;
}

static double kernel_block(struct table *handle, struct rows rows, enum precision precision,
                           void *block)
{
    struct offload_table *table = (struct offload_table *)handle;
    struct offload_request request = {KERNEL_BLOCK, table, .rows = rows, .precision = precision,
                                      .out = block};
    if (is_linear(table) || geometry_entry_cost(table->setup.geometry) < WORTH_SENDING ||
        !try_gpu(&request, NULL))
        use_host(&request);
    return request.entries;
}

/* ---- Sums ---- */

static void close_gpu_targets(void *block)
{
    struct offload_targets *targets = block;
    if (targets->twin[GPU])
        targets->table->offload->gpu.ops->targets_close(targets->twin[GPU]);
    targets->twin[GPU] = NULL;
}

static void move_targets_to_host(struct offload_targets *targets)
{
    close_gpu_targets(targets);
    if (!targets->twin[HOST])
        use_host(&(struct offload_request){OPEN_TARGETS, targets->table, .targets = targets});
}

static struct targets *targets_open(struct table *handle, struct rows rows,
                                    enum precision precision, bool reused)
{
    struct offload_table *table = (struct offload_table *)handle;
    struct offload_targets *targets = allocate(1, sizeof *targets);
    *targets = (struct offload_targets){table, rows, precision, .reused = reused};
    on_unwind(targets, close_gpu_targets);
    if (is_linear(table) ||
        !try_gpu(&(struct offload_request){OPEN_TARGETS, table, .targets = targets}, NULL))
        move_targets_to_host(targets);
    return (struct targets *)targets;
}

static void targets_close(struct targets *handle)
{
    struct offload_targets *targets = (struct offload_targets *)handle;
    if (targets->twin[HOST])
        cpu_backend.targets_close(targets->twin[HOST]);
    close_gpu_targets(targets);
    release(targets);
}

static double add_sums(struct targets *handle, struct rows sources, const double *weights,
                       size_t width, double negligible, double *sums)
{
    struct offload_targets *targets = (struct offload_targets *)handle;
    struct offload_request request = {
        ADD_SUMS,       targets->table,          targets,    .rows = sources, .weights = weights,
        .count = width, .tolerance = negligible, .out = sums};
    if (!targets->twin[GPU] || !try_adding_on_gpu(&request, targets->rows.count * width)) {
        move_targets_to_host(targets);
        use_host(&request);
    }
    return request.entries;
}

/* ---- Factors ---- */

static void close_gpu_factor(void *block)
{
    struct offload_factor *factor = block;
    if (factor->twin[GPU])
        factor->table->offload->gpu.ops->factor_close(factor->twin[GPU]);
    factor->twin[GPU] = NULL;
}

static void remember_block(struct offload_factor *factor, const struct pivot_block *block)
{
    size_t added = block->pivots.count;
    factor->history =
        reallocate(factor->history, factor->history_count + 1, sizeof *factor->history);
    factor->history[factor->history_count++] =
        (struct past_block){samples_copy(block->pivots),
                            allocate_copy(block->previous, added * factor->rank, sizeof(double)),
                            allocate_copy(block->inverse_cholesky, added * added, sizeof(double))};
    factor->rank += added;
}

static void move_factor_to_host(struct offload_factor *factor)
{
    close_gpu_factor(factor);
    if (factor->twin[HOST])
        return;
    use_host(&(struct offload_request){OPEN_FACTOR, factor->table, .factor = factor});
    double *unwanted_residual = allocate_zeroed(factor->rows.count, sizeof(double));
    for (size_t k = 0; k < factor->history_count; k++) {
        const struct past_block *past = &factor->history[k];
        struct pivot_block block = {all_rows(&past->pivots), past->previous,
                                    past->inverse_cholesky};
        cpu_backend.factor_extend(factor->twin[HOST], &block, unwanted_residual);
    }
    release(unwanted_residual);
    if (factor->selected)
        cpu_backend.factor_select(factor->twin[HOST], factor->selected, factor->selected_count);
}

static struct factor *open_factor(struct offload_factor plan, struct error *err)
{
    struct offload_factor *factor = allocate_copy(&plan, 1, sizeof plan);
    on_unwind(factor, close_gpu_factor);
    /* Sparse products scatter their sums, which on the GPU would take atomics. */
    bool suits_gpu = !plan.of_data || !geometry_has_sparse_factor(plan.table->setup.geometry);
    if (suits_gpu &&
        try_gpu(&(struct offload_request){OPEN_FACTOR, plan.table, .factor = factor}, err))
        return (struct factor *)factor;
    if (suits_gpu && !plan.table->offload->falls_back) {
        release(factor);
        return NULL;
    }
    move_factor_to_host(factor);
    return (struct factor *)factor;
}

static struct factor *factor_open(struct table *table, struct rows rows, enum precision precision,
                                  size_t capacity, struct error *err)
{
    return open_factor((struct offload_factor){(struct offload_table *)table, rows, precision,
                                               .capacity = capacity},
                       err);
}

static struct factor *factor_of_data(struct table *table, struct rows rows, struct error *err)
{
    return open_factor(
        (struct offload_factor){(struct offload_table *)table, rows, .of_data = true}, err);
}

static void factor_close(struct factor *handle)
{
    struct offload_factor *factor = (struct offload_factor *)handle;
    if (factor->twin[HOST])
        cpu_backend.factor_close(factor->twin[HOST]);
    close_gpu_factor(factor);
    for (size_t k = 0; k < factor->history_count; k++) {
        samples_free(&factor->history[k].pivots);
        release(factor->history[k].previous);
        release(factor->history[k].inverse_cholesky);
    }
    release(factor->history);
    release(factor);
}

/* Returns whether the GPU did it. */
static bool use_factor(struct factor *handle, struct offload_request request)
{
    struct offload_factor *factor = request.factor = (struct offload_factor *)handle;
    request.table = factor->table;
    size_t added_to = request.operation == EXTEND_FACTOR ? factor->rows.count : 0;
    if (factor->twin[GPU] && try_adding_on_gpu(&request, added_to))
        return true;
    move_factor_to_host(factor);
    use_host(&request);
    return false;
}

static void factor_extend(struct factor *handle, const struct pivot_block *block, double *residual)
{
    struct offload_factor *factor = (struct offload_factor *)handle;
    if (use_factor(handle,
                   (struct offload_request){EXTEND_FACTOR, .pivots = block, .out = residual}) &&
        factor->table->offload->falls_back)
        remember_block(factor, block);
}

static void factor_rows(struct factor *handle, const uint32_t *index, size_t count, double *out)
{
    use_factor(handle,
               (struct offload_request){FACTOR_ROWS, .rows = {NULL, index, count}, .out = out});
}

static void factor_select(struct factor *handle, const uint32_t *index, size_t count)
{
    struct offload_factor *factor = (struct offload_factor *)handle;
    factor->selected = index;
    factor->selected_count = count;
    use_factor(handle, (struct offload_request){.operation = SELECT_ROWS});
}

static void factor_reduce(struct factor *handle, const double *vectors, size_t count,
                          double *projections, const double *weights, double *gram,
                          double gram_error)
{
    use_factor(handle, (struct offload_request){
                           REDUCE_FACTOR, .vectors = vectors, .weights = weights, .count = count,
                           .tolerance = gram_error, .out = projections, .gram = gram});
}

static void factor_apply(struct factor *handle, const double *w, double *out)
{
    use_factor(handle, (struct offload_request){APPLY_FACTOR, .vectors = w, .out = out});
}

const struct backend_ops offload_backend = {
    .table_open = table_open,
    .table_close = table_close,
    .kernel_block = kernel_block,
    .targets_open = targets_open,
    .targets_close = targets_close,
    .add_sums = add_sums,
    .factor_open = factor_open,
    .factor_of_data = factor_of_data,
    .factor_close = factor_close,
    .factor_extend = factor_extend,
    .factor_rows = factor_rows,
    .factor_select = factor_select,
    .factor_reduce = factor_reduce,
    .factor_apply = factor_apply,
};
