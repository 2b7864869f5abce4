#include "learn/assemble.h"

#include <string.h>

#include "core/memory.h"
#include "core/order.h"
#include "learn/calibrate.h"
#include "parallel/exchange.h"

/* The numbers that all the ranks hold in one turn of a divided model's runs, and the least for
 * each. Their text is some megabytes. */
static const double TURN_NUMBERS = 1 << 18;
static const double RUN_NUMBERS = 1 << 11;

_Static_assert(MAX_CLASSES <= INT16_MAX, "classes travel in 16 bits");

/* Collective. By id; negative for a row of no weight. */
static int16_t *share_classes(const struct trainer *trainer, size_t ids)
{
    size_t ranks = (size_t)comm_size(trainer->comm), most = divide_up(ids, ranks);
    int16_t *by_rank = allocate_zeroed(ranks * most, sizeof *by_rank);
    int16_t *own = by_rank + (size_t)comm_rank(trainer->comm) * most;
    for (size_t row = 0; row < trainer->data.samples->count; row++)
        own[row] =
            (int16_t)(trainer->set.members[row].weight > 0 ? (int)trainer->set.class_of[row] : -1);
    comm_allgather(trainer->comm, by_rank, by_rank, most * sizeof *by_rank, ELEMENT_BYTE);
    int16_t *by_id = allocate(ranks * most, sizeof *by_id);
    for (size_t r = 0; r < ranks; r++)
        for (size_t row = 0; row < most; row++)
            by_id[row * ranks + r] = by_rank[r * most + row];
    release(by_rank);
    return by_id;
}

struct assembly assembly_start(const struct trainer *trainer, const struct fit *fit,
                               struct model *model)
{
    size_t classes = trainer->facts.classes;
    *model = (struct model){.formulation = trainer->settings.formulation,
                            .kernel = trainer->settings.kernel,
                            .classes = classes,
                            .rho = allocate(pair_count(classes), sizeof *model->rho)};
    model->kernel.gamma = fit->point[WM_GAMMA];
    if (is_classification(model->formulation)) {
        model->labels = allocate(classes, sizeof *model->labels);
        for (size_t c = 0; c < classes; c++)
            model->labels[c] = trainer->classes.by_index[c].label;
    }
    size_t ids = comm_total(trainer->comm, trainer->data.samples->count);
    return (struct assembly){
        trainer,   fit, model, allocate_zeroed(ids, sizeof(uint32_t)), share_classes(trainer, ids),
        .ids = ids};
}

/* The coefficients of the vector with this id, which starts with none. */
static double *coefficients_of(struct assembly *assembly, size_t id)
{
    struct model *model = assembly->model;
    size_t width = model->classes - 1;
    if (assembly->slot_of[id] == 0) {
        if (assembly->slots == assembly->capacity) {
            assembly->capacity = min_size(2 * assembly->capacity + 1, assembly->ids);
            model->coefficients =
                reallocate(model->coefficients, assembly->capacity, width * sizeof(double));
        }
        memset(model->coefficients + assembly->slots * width, 0, width * sizeof(double));
        assembly->slot_of[id] = (uint32_t)++assembly->slots;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a slot implies an allocation. */
    return model->coefficients + (assembly->slot_of[id] - 1) * width;
}

void assembly_add(struct assembly *assembly, struct pair_batch batch)
{
    struct model *model = assembly->model;
    for (size_t first = batch.first; first < batch.end; first++) {
        for (size_t second = first + 1; second < model->classes; second++) {
            size_t pair = pair_index(model->classes, first, second);
            const struct result *solution =
                fit_result(assembly->trainer, assembly->fit, pair, NO_FOLD, RESULT_SOLUTION);
            model->rho[pair] = solution->summary.rho;
            for (const struct term_row *term = solution->terms;
                 term < solution->terms + solution->rows; term++) {
                /* Only a damaged checkpoint names any other row. */
                if (term->id >= assembly->ids || assembly->class_of[term->id] < 0)
                    continue;
                size_t column = (size_t)assembly->class_of[term->id] != first
                                    ? coefficient_column(second, first)
                                    : coefficient_column(first, second);
                coefficients_of(assembly, term->id)[column] = term->coefficient;
            }
        }
    }
    if (assembly->fit->probability)
        fit_calibrate(assembly->trainer, assembly->fit, batch, model);
}

/* The vectors' ids in the model's order: by class, and then by id. Also counts the classes. */
static uint32_t *order_vectors(const struct assembly *assembly)
{
    struct model *model = assembly->model;
    uint32_t *ids = allocate(assembly->slots + 1, sizeof *ids);
    uint32_t *classes = allocate(assembly->slots, sizeof *classes);
    for (size_t id = 0, k = 0; id < assembly->ids; k += assembly->slot_of[id++] != 0)
        ids[k] = (uint32_t)id;
    for (size_t k = 0; k < assembly->slots; k++)
        classes[k] = (uint32_t)assembly->class_of[ids[k]];
    if (model->labels)
        model->class_sizes = allocate_zeroed(model->classes, sizeof *model->class_sizes);
    for (size_t k = 0; model->labels && k < assembly->slots; k++)
        model->class_sizes[classes[k]]++;
    uint32_t *order = order_by_key(classes, assembly->slots, assembly->trainer->classes.count);
    for (size_t k = 0; k < assembly->slots; k++)
        order[k] = ids[order[k]];
    release(classes);
    release(ids);
    return order;
}

/* Collective. Sends each of this rank's vectors, with its place in the model, to the rank whose run
 * that is in; or to all, if the model is whole. Returns those that arrive, in order. */
static struct samples exchange_vectors(const struct assembly *assembly, const struct samples *rows,
                                       const uint32_t *ids)
{
    struct comm *comm = assembly->trainer->comm;
    size_t ranks = (size_t)comm_size(comm), length = assembly->model->run_length, count = 0;
    uint32_t *place = allocate(rows->count, sizeof *place),
             *row = allocate(rows->count, sizeof *row);
    size_t *counts = allocate_zeroed(ranks, sizeof *counts),
           run = length ? length : assembly->slots;
    for (size_t r = 0; r < ranks; r++)
        for (size_t first = r * run; first < assembly->slots; first += ranks * run)
            for (size_t k = first; k < min_size(first + run, assembly->slots); k++)
                if (comm_owner(comm, ids[k]) == comm_rank(comm)) {
                    place[count] = (uint32_t)k;
                    row[count++] = (uint32_t)comm_to_local(comm, ids[k]);
                    counts[r]++;
                }
    struct outgoing_rows own = {{rows, row, count}, place, sizeof *place, false};
    void *places;
    struct samples arrived = length ? exchange_alltoall_records(comm, own, counts, &places)
                                    : exchange_gather_records(comm, own, EVERY_RANK, &places);
    uint32_t *order = order_by_key(places, arrived.count, assembly->slots);
    struct samples vectors = samples_copy((struct rows){&arrived, order, arrived.count});
    release(order);
    samples_free(&arrived);
    release(places);
    release(counts);
    release(row);
    release(place);
    return vectors;
}

/* Collective. */
static void place_vectors(const struct assembly *assembly)
{
    struct samples bare = *assembly->trainer->data.samples;
    bare.label = NULL;
    uint32_t *ids = order_vectors(assembly);
    assembly->model->vectors = comm_size(assembly->trainer->comm) > 1
                                   ? exchange_vectors(assembly, &bare, ids)
                                   : samples_copy((struct rows){&bare, ids, assembly->slots});
    release(ids);
}

/* Collective. */
static void divide_model(const struct assembly *assembly)
{
    struct model *model = assembly->model;
    struct comm *comm = assembly->trainer->comm;
    double entries = (double)comm_total(comm, samples_entries(assembly->trainer->data.samples));
    double numbers = (double)model->classes + entries / (double)assembly->ids;
    size_t longest = (size_t)(greater(TURN_NUMBERS / comm_size(comm), RUN_NUMBERS) / numbers);
    model->run_length =
        max_size(min_size(longest, divide_up(assembly->slots, (size_t)comm_size(comm))), 1);
    model->total_vectors = assembly->slots;
}

static void keep_own_coefficients(const struct assembly *assembly)
{
    struct model *model = assembly->model;
    size_t width = model->classes - 1;
    double *own = allocate(model->vectors.count, width * sizeof *own);
    for (size_t k = 0; k < model->vectors.count; k++)
        memcpy(own + k * width,
               model->coefficients + (assembly->slot_of[model->vectors.id[k]] - 1) * width,
               width * sizeof *own);
    release(model->coefficients);
    model->coefficients = own;
}

/* Moves the coefficients from their slots to their vectors' places, a cycle at a time. */
static void place_coefficients(const struct assembly *assembly)
{
    struct model *model = assembly->model;
    size_t width = model->classes - 1, bytes = width * sizeof(double);
    double *all = model->coefficients = reallocate(model->coefficients, assembly->slots, bytes);
    double *first_row = allocate(width, sizeof *first_row);
    for (size_t first = 0; first < assembly->slots; first++) {
        memcpy(first_row, all + first * width, bytes);
        for (size_t place = first; assembly->slot_of[model->vectors.id[place]];) {
            uint32_t *slot = &assembly->slot_of[model->vectors.id[place]];
            size_t from = *slot - 1;
            memcpy(all + place * width, from == first ? first_row : all + from * width, bytes);
            *slot = 0;
            place = from;
        }
    }
    release(first_row);
}

/* With a precomputed kernel a vector is just its serial number, the row's first entry. */
static void keep_serials(struct samples *vectors)
{
    for (size_t v = 0; v < vectors->count; v++) {
        vectors->column[v] = 0;
        vectors->value[v] = vectors->value[vectors->start[v]];
        vectors->start[v] = v;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `start` has count + 1 elements. */
    vectors->start[vectors->count] = vectors->count;
    vectors->columns = 1;
}

/* Gives the vectors the file's own feature indices again. */
static void restore_indices(struct samples *vectors, const struct samples *data)
{
    if (!data->feature || data->columns == 0)
        return;
    for (size_t e = 0, entries = samples_entries(vectors); e < entries; e++)
        vectors->column[e] = data->feature[vectors->column[e]];
    vectors->columns = (size_t)data->feature[data->columns - 1] + 1;
}

void assembly_finish(struct assembly *assembly, bool divided)
{
    struct model *model = assembly->model;
    if (divided && comm_size(assembly->trainer->comm) > 1)
        divide_model(assembly);
    place_vectors(assembly);
    (model->run_length ? keep_own_coefficients : place_coefficients)(assembly);
    if (model->kernel.type == WM_PRECOMPUTED)
        keep_serials(&model->vectors);
    restore_indices(&model->vectors, assembly->trainer->data.samples);
    release(assembly->slot_of);
    release(assembly->class_of);
}

void assembly_abandon(struct assembly *assembly)
{
    model_free(assembly->model);
    release(assembly->slot_of);
    release(assembly->class_of);
}

void fit_model(const struct trainer *trainer, const struct fit *fit, struct model *model)
{
    struct assembly assembly = assembly_start(trainer, fit, model);
    assembly_add(&assembly, all_pairs(trainer));
    assembly_finish(&assembly, false);
}
