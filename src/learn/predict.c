/* Chooses, for each batch of rows, the cheapest way to a float64 evaluation's answers. */
#include "learn/predict.h"

#include <math.h>

#include "core/call.h"
#include "core/memory.h"
#include "learn/coarse_vote.h"
#include "learn/evaluator.h"
#include "learn/hyperplanes.h"
#include "learn/kernel_rows.h"
#include "solver/prepare.h"

enum {
    BATCH_ROWS = 1 << 20, /* that are put in the vectors' columns at a time */
    /* A backend's sums lay the vectors out afresh, which costs about as much as so many rows. */
    FEW_ROWS = 128,
    /* From so many classes, adding every entry to each of its pairs costs more than float32 saves.
     */
    MANY_CLASSES = 16,
    /* Under a local kernel, most of a class of this size is skipped, however many there are. */
    LARGE_CLASS = 1024,
    /* Rows that tell whether a precision settles enough of them. */
    TRIAL_ROWS = 240,
};

/* What the ways of predicting need. Each is made when it is first used. */
enum part {
    PART_EVALUATOR,
    PART_HYPERPLANES,
    PART_KERNEL_ROWS,
    PART_BY_PAIR,
    PART_COARSE,
    PART_COUNT,
};

struct predictor {
    const struct model *model;
    struct support_vectors *vectors; /* NULL for a model of one class, which has no pairs */
    uint64_t key;                    /* under which a device keeps the vectors between batches */
    bool outlives_call;
    void *_Atomic parts[PART_COUNT];
    struct precision_record {
        atomic_size_t tried, doubted; /* rows */
    } records[PRECISION_COUNT];
};

struct predictor *predictor_open(const struct model *model, struct error *err)
{
    struct support_vectors *vectors = NULL;
    if (model->classes > 1 && !(vectors = support_vectors_open(model, err)))
        return NULL;
    struct predictor *predictor = allocate(1, sizeof *predictor);
    *predictor = (struct predictor){model, vectors, device_new_key(), .outlives_call = true};
    return predictor;
}

struct part_request {
    const struct support_vectors *vectors;
    enum part part;
    void *made;
};

static bool make_part(void *argument, struct error *err)
{
    (void)err;
    struct part_request *request = argument;
    if (request->part == PART_EVALUATOR)
        request->made = evaluator_open(request->vectors);
    else if (request->part == PART_HYPERPLANES)
        request->made = hyperplanes_make(request->vectors);
    else if (request->part == PART_KERNEL_ROWS)
        request->made = kernel_rows_lay_out(request->vectors);
    else if (request->part == PART_BY_PAIR)
        request->made = coefficients_by_pair(request->vectors);
    else
        request->made = coarse_vectors_make(request->vectors);
    return true;
}

static void free_part(const struct support_vectors *vectors, enum part part, void *made)
{
    if (part == PART_EVALUATOR)
        evaluator_close(made);
    else if (part == PART_KERNEL_ROWS)
        kernel_rows_free(vectors, made);
    else if (part == PART_COARSE)
        coarse_vectors_free(made);
    else
        release(made);
}

void predictor_close(struct predictor *predictor)
{
    if (!predictor)
        return;
    for (enum part part = 0; part < PART_COUNT; part++)
        free_part(predictor->vectors, part, predictor->parts[part]);
    support_vectors_close(predictor->vectors);
    release(predictor);
}

/* Runs the body as a call of its own, so that what it allocates outlives this one's unwinding. */
static bool run_apart(bool with_threads, call_body *body, void *argument, struct error *err)
{
    struct runtime alone = {0};
    enum outcome outcome = run_call(with_threads ? current_runtime() : &alone, body, argument, err);
    if (outcome == CALL_UNWOUND)
        unwind(err->status, "%s", err->message);
    return outcome == CALL_SUCCEEDED;
}

/* Threads that need a part together each make it, and the first to finish wins. */
static const void *part_of(struct predictor *predictor, enum part part)
{
    void *found = predictor->parts[part];
    if (found)
        return found;
    struct part_request request = {predictor->vectors, part, NULL};
    struct error err;
    if (predictor->outlives_call)
        run_apart(threads_available() > 1, make_part, &request, &err);
    else
        make_part(&request, &err);
    if (!atomic_compare_exchange_strong(&predictor->parts[part], &found, request.made))
        free_part(predictor->vectors, part, request.made);
    return predictor->parts[part];
}

/* Some rows, in the vectors' columns, on their way through. */
struct prediction_batch {
    struct predictor *predictor;
    size_t rows;
    struct answers answers;
    const struct backend_ops *ops;
    struct table *table;
    double entries; /* computed */
};

static bool is_on_host(const struct prediction_batch *batch)
{
    return batch->ops == batch->predictor->vectors->matrix->ops;
}

static bool sums_suit(const struct prediction_batch *batch, size_t rows)
{
    const struct kernel_matrix *matrix = batch->predictor->vectors->matrix;
    size_t classes = batch->answers.model->classes;
    if (!is_on_host(batch))
        return true;
    /* Values come by one way whatever the batch, so that their last bits do not depend on it,
     * except where a local kernel's skipping is at stake. */
    if (matrix->geometry.map == MAP_IDENTITY || (!vote_suffices(&batch->answers) && !matrix->tree))
        return false;
    /* The sums index the rows, and not the vectors. Only a series of single rows repays that. */
    if (geometry_is_scattered(&matrix->geometry))
        return classes == 2 && batch->rows > 1;
    if (rows <= FEW_ROWS)
        return false;
    return classes < MANY_CLASSES || (matrix->tree && matrix->total_rows >= classes * LARGE_CLASS);
}

/* With two classes, the model's own order is that. */
static const double *by_pair(struct predictor *predictor)
{
    const struct model *model = predictor->model;
    return model->classes == 2 && model->coefficients ? model->coefficients
                                                      : part_of(predictor, PART_BY_PAIR);
}

static void answer_rows(struct prediction_batch *batch, struct rows rows, enum precision precision)
{
    struct predictor *predictor = batch->predictor;
    const struct support_vectors *vectors = predictor->vectors;
    const struct answers *answers = &batch->answers;
    if (rows.count == 0)
        return;
    if (precision == FLOAT32 ||
        (precision == FLOAT64 && !vectors->tiny_entries_count && sums_suit(batch, rows.count))) {
        batch->entries += evaluator_run(part_of(predictor, PART_EVALUATOR), batch->ops,
                                        batch->table, rows, precision, answers);
        return;
    }
    if (precision == COARSE)
        coarse_vote_run(part_of(predictor, PART_COARSE), by_pair(predictor), rows, answers);
    else
        kernel_rows_run(vectors, part_of(predictor, PART_KERNEL_ROWS),
                        kernel_rows_need_pairs(answers) ? by_pair(predictor) : NULL, rows, answers);
    batch->entries += (double)rows.count * (double)vectors->samples.count;
}

static bool may_try(const struct prediction_batch *batch, enum precision precision, size_t rows)
{
    const struct support_vectors *vectors = batch->predictor->vectors;
    if (precision == COARSE)
        return rows > FEW_ROWS && is_on_host(batch) && coarse_vote_suits(vectors);
    return sums_suit(batch, rows) && vectors->matrix->precision == FLOAT32 &&
           vectors->matrix->geometry.map != MAP_IDENTITY;
}

/* Settles what rows it can in a narrower precision, and keeps the others in the list. A precision
 * takes half the time of the next, so it is given up once it has left most rows in doubt. */
static void try_precision(struct prediction_batch *batch, enum precision precision,
                          struct rows *rows, uint32_t *list)
{
    struct precision_record *record = &batch->predictor->records[precision];
    size_t done = 0, kept = 0;
    while (done < rows->count &&
           (record->tried < TRIAL_ROWS || 2 * record->doubted <= record->tried)) {
        bool is_trial = record->tried == 0 && rows->count > 4 * (size_t)TRIAL_ROWS;
        size_t count = is_trial ? TRIAL_ROWS : rows->count - done, before = kept;
        answer_rows(batch, (struct rows){rows->samples, list + done, count}, precision);
        for (size_t end = done + count; done < end; done++)
            if (isnan(batch->answers.output.predictions[list[done]]))
                list[kept++] = list[done];
        record->tried += count;
        record->doubted += kept - before;
    }
    while (done < rows->count)
        list[kept++] = list[done++];
    rows->count = kept;
}

static void answer_batch(struct prediction_batch *batch, struct rows rows)
{
    static const enum precision narrower[] = {COARSE, FLOAT32};
    const struct support_vectors *vectors = batch->predictor->vectors;
    if (hyperplanes_suit(vectors)) {
        hyperplanes_run(vectors, part_of(batch->predictor, PART_HYPERPLANES), rows,
                        &batch->answers);
        batch->entries += (double)rows.count * (double)pair_count(vectors->model->classes);
        return;
    }
    uint32_t *list = NULL;
    for (size_t k = 0; k < COUNT_OF(narrower) && vote_suffices(&batch->answers); k++) {
        if (!may_try(batch, narrower[k], rows.count))
            continue;
        if (!list)
            rows.index = list = tree_order(NULL, NULL, rows.count);
        try_precision(batch, narrower[k], &rows, list);
    }
    answer_rows(batch, rows, FLOAT64);
    release(list);
}

/* A device only makes the sums. With more pairs than vectors, the host's part is the larger. */
static bool open_table(struct prediction_batch *batch, struct device *device, struct error *err)
{
    const struct predictor *predictor = batch->predictor;
    const struct kernel_matrix *matrix = predictor->vectors->matrix;
    batch->ops = matrix->ops;
    batch->table = matrix->table;
    if (!device || hyperplanes_suit(predictor->vectors) ||
        pair_count(predictor->model->classes) > matrix->total_rows)
        return true;
    double saving =
        prediction_saving(kernel_matrix_counts(matrix), (double)batch->rows, host_speed());
    struct backend backend =
        backend_for(matrix, device, device_add_batch(device, predictor->key, saving));
    struct table_setup setup = kernel_matrix_setup(matrix);
    setup.key = predictor->key;
    batch->ops = backend.ops;
    if (!is_on_host(batch))
        batch->table = backend.ops->table_open(backend.context, &setup, err);
    return batch->table != NULL;
}

struct batch_request {
    struct prediction_batch *batch;
    struct rows rows;
};

static bool map_and_answer(void *argument, struct error *err)
{
    (void)err;
    const struct batch_request *request = argument;
    struct mapped_rows mapped =
        feature_map_apply(&request->batch->predictor->vectors->map, request->rows);
    answer_batch(request->batch, all_rows(&mapped.samples));
    mapped_rows_free(&mapped);
    return true;
}

static bool predict_batch(struct prediction_batch batch, struct comm *comm, struct device *device,
                          struct rows rows, struct error *err)
{
    if (!open_table(&batch, device, err))
        return false;
    struct batch_request request = {&batch, rows};
    /* A server that predicts row by row has its own use for the other cores. */
    if (rows.count == 1 && threads_available() > 1 && is_on_host(&batch) &&
        batch.predictor->outlives_call)
        run_apart(false, map_and_answer, &request, err);
    else
        map_and_answer(&request, err);
    if (!is_on_host(&batch))
        batch.ops->table_close(batch.table);
    if (comm)
        count_kernel_entries(batch.predictor->vectors->matrix, comm, batch.entries);
    return true;
}

static double *skip(double *numbers, size_t count)
{
    return numbers ? numbers + count : NULL;
}

wm_output output_from(wm_output output, const struct model *model, size_t row)
{
    return (wm_output){skip(output.predictions, row),
                       skip(output.decision_values, row * pair_count(model->classes)),
                       skip(output.probabilities, row * model->classes)};
}

bool predictor_run(struct predictor *predictor, struct comm *comm, struct device *device,
                   struct rows rows, bool by_probability, const wm_output *output,
                   struct error *err)
{
    const struct model *model = predictor->model;
    for (size_t k = 0; !predictor->vectors && k < rows.count; k++)
        answer_from_values(&(struct answers){model, by_probability, *output}, k, &(double){0});
    bool ok = true;
    for (size_t first = 0; ok && predictor->vectors && first < rows.count; first += BATCH_ROWS) {
        struct samples rest = *rows.samples;
        if (!rows.index) {
            rest.start += first;
            rest.count -= first;
        }
        struct rows part = {&rest, rows.index ? rows.index + first : NULL,
                            min_size(BATCH_ROWS, rows.count - first)};
        struct answers answers = {model, by_probability, output_from(*output, model, first)};
        ok = predict_batch((struct prediction_batch){predictor, part.count, .answers = answers},
                           comm, device, part, err);
    }
    return ok;
}

bool predict_once(const struct model *model, struct comm *comm, struct device *device,
                  struct rows rows, bool by_probability, const wm_output *output, struct error *err)
{
    struct predictor *predictor = predictor_open(model, err);
    if (!predictor)
        return false;
    predictor->outlives_call = false;
    bool ok = predictor_run(predictor, comm, device, rows, by_probability, output, err);
    predictor_close(predictor);
    return ok;
}
