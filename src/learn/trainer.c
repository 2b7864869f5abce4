#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "learn/gamma.h"
#include "learn/identity.h"
#include "learn/symmetry.h"
#include "learn/trainer.h"
#include "learn/warm_start.h"
#include "parallel/phase.h"
#include "solver/problem.h"

/* Fractions of a rank's memory headroom. The first is the default working memory, and the second
 * the most to which `least_memory` raises that. The last is for rows that are redistributed, each
 * of which is also encoded for the kernel. */
static constexpr double DEFAULT_WORKING_FRACTION = 0.5;
static constexpr double MAX_WORKING_FRACTION = 0.75;
static constexpr double REDISTRIBUTED_FRACTION = 0.125;
/* Enough for the subproblems. A smaller headroom is tried anyway, since it is an estimate. */
static constexpr double MIN_WORKING_BYTES = 16 << 20;
/* The solver's arrays that have an element for each row. */
static constexpr double SOLVER_BYTES_PER_ROW = 200;

static void find_facts(struct trainer *trainer)
{
    const wm_settings *settings = &trainer->settings;
    wm_facts *facts = &trainer->facts;
    for (size_t c = 0; c < trainer->classes.count; c++)
        facts->rows += trainer->classes.by_index[c].rows;
    facts->classes = max_size(trainer->classes.count, 2);
    facts->gamma = settings->kernel.gamma;
    bool from_data = settings->gamma_rule == WM_GAMMA_SCALE ||
                     (settings->gamma_rule == WM_GAMMA_DEFAULT && facts->gamma == 0);
    if (from_data && kernel_has_gamma(settings->kernel.type))
        facts->gamma = gamma_from_data(trainer->comm, &trainer->data, settings->gamma_rule);

    for (size_t w = 0; w < settings->class_weight_count; w++) {
        int label = settings->class_weights[w].label;
        bool used = settings->formulation == WM_C_SVC && class_with_label(&trainer->classes, label);
        if (!used && facts->unused_class_weights++ == 0)
            facts->first_unused_label = label;
    }
}

/* Collective. */
static double *gather_weights(struct comm *comm, const struct training_data *data)
{
    size_t rows = comm_total(comm, data->samples->count);
    double *by_id = allocate_zeroed(rows, sizeof *by_id);
    for (size_t i = 0; i < data->samples->count; i++)
        by_id[data->samples->id[i]] = data->weights[i];
    comm_allreduce(comm, by_id, by_id, rows, ELEMENT_FLOAT64, REDUCE_SUM);
    return by_id;
}

static void find_weight_range(struct trainer *trainer)
{
    double least = INFINITY, greatest = 0;
    for (size_t i = 0; i < trainer->data.samples->count; i++)
        if (row_weight(&trainer->data, i) > 0) {
            least = lesser(least, trainer->set.members[i].weight);
            greatest = greater(greatest, trainer->set.members[i].weight);
        }
    trainer->least_weight = -comm_max(trainer->comm, -least);
    trainer->greatest_weight = comm_max(trainer->comm, greatest);
}

/* Collective. The ranks must plan alike, so the one with the least memory counts. */
static void budget_memory(struct trainer *trainer)
{
    struct comm *comm = trainer->comm;
    wm_settings *settings = &trainer->settings;
    const struct samples *samples = trainer->data.samples;
    size_t row_bytes = sizeof *samples->start + sizeof *samples->label + sizeof(struct row_info);
    size_t local_bytes =
        samples_entries(samples) * (sizeof *samples->column + sizeof *samples->value) +
        samples->count * row_bytes;
    trainer->data_bytes = comm_total(comm, local_bytes);

    /* The encoded rows, and later the model, take up to as much as the data does. */
    struct memory_headroom headroom = measure_memory_headroom(
        comm_get_memory_pool(comm), threads_available(), comm_cores(comm),
        (double)local_bytes + SOLVER_BYTES_PER_ROW * (double)samples->count);
    /* An approximate solution has no cache to fill, and takes only what its factor needs. */
    double requested_bytes = settings->approximate ? INFINITY : (double)settings->least_memory;
    double default_bytes =
        greater(DEFAULT_WORKING_FRACTION * headroom.fair_bytes,
                lesser(requested_bytes, MAX_WORKING_FRACTION * headroom.max_bytes));
    double minima[] = {settings->memory > 0 ? (double)settings->memory
                                            : greater(default_bytes, MIN_WORKING_BYTES),
                       greater(REDISTRIBUTED_FRACTION * headroom.max_bytes, MIN_WORKING_BYTES)};
    comm_allreduce(comm, minima, minima, COUNT_OF(minima), ELEMENT_FLOAT64, REDUCE_MIN);
    settings->memory = (size_t)lesser(minima[0], (double)(SIZE_MAX / 2));
    trainer->dealt_bytes = min_size((size_t)minima[1], settings->memory);
}

static void settle_parameters(struct trainer *trainer)
{
    wm_settings *settings = &trainer->settings;
    settings->kernel.gamma = trainer->point[WM_GAMMA] = trainer->facts.gamma;
    trainer->point[WM_COST] = settings->cost;
    trainer->point[WM_NU] = settings->nu;
    trainer->point[WM_EPSILON] = settings->epsilon;
    if (settings->approximate && settings->factor_rank == WM_AUTOMATIC)
        settings->factor_rank = (int)ceil(sqrt((double)trainer->facts.rows));
}

static void start_monitor(struct trainer *trainer, const struct train_hooks *hooks)
{
    struct monitor *monitor = &trainer->monitor;
    monitor->comm = trainer->comm;
    monitor->last_save = comm_seconds(trainer->comm);
    if (hooks)
        monitor->hooks = *hooks;
    if (!monitor_saves(monitor))
        return;
    const struct checkpoint *resumed =
        comm_rank(trainer->comm) == 0 ? monitor->hooks.resumed : NULL;
    journal_restore(&trainer->journal, trainer->comm,
                    resumed ? &resumed->results : &(struct results){0});
}

struct trainer *trainer_open(struct comm *comm, struct device *device,
                             const struct training_data *data, const wm_settings *settings,
                             const struct model *start, const struct train_hooks *hooks,
                             struct error *err)
{
    struct trainer *trainer = allocate_zeroed(1, sizeof *trainer);
    trainer->comm = comm;
    trainer->device = device;
    trainer->data = *data;
    trainer->settings = *settings;
    trainer->similarity = 1;
    phase_begin(comm, "prepare");
    bool ok = classes_find(&trainer->classes, comm, data, settings, err) &&
              (settings->kernel.type != WM_PRECOMPUTED || check_symmetry(comm, data, err));
    if (ok) {
        training_set_create(&trainer->set, data, &trainer->classes);
        find_facts(trainer);
        find_weight_range(trainer);
        budget_memory(trainer);
        settle_parameters(trainer);
        start_monitor(trainer, hooks);
        if (settings->probability && data->weights)
            trainer->weight_by_id = gather_weights(comm, data);
        if (start && start->formulation == settings->formulation) {
            trainer->start = start;
            match_start_vectors(&trainer->set, start);
        }
    }
    phase_end(comm);
    if (ok)
        return trainer;
    trainer_close(trainer);
    return NULL;
}

void trainer_close(struct trainer *trainer)
{
    if (!trainer)
        return;
    journal_free(&trainer->journal);

    training_set_free(&trainer->set);
    classes_free(&trainer->classes);
    release(trainer->weight_by_id);
    release(trainer);
}

struct class_pair {
    const struct class_info *lightest, *heaviest;
};

static struct class_pair find_max_imbalance_pair(const struct trainer *trainer)
{
    const struct class_info *classes = trainer->classes.by_index;
    struct class_pair pair = {classes, classes};
    for (size_t c = 1; c < trainer->classes.count; c++) {
        pair.lightest = classes[c].weight < pair.lightest->weight ? &classes[c] : pair.lightest;
        pair.heaviest = classes[c].weight > pair.heaviest->weight ? &classes[c] : pair.heaviest;
    }
    return pair;
}

/* Each class of a pair must supply nu / 2 of their weight. */
double trainer_find_max_nu(const struct trainer *trainer)
{
    struct class_pair pair = find_max_imbalance_pair(trainer);
    return 2 * pair.lightest->weight / (pair.lightest->weight + pair.heaviest->weight);
}

static bool nu_is_feasible(const struct trainer *trainer, double nu, struct error *err)
{
    struct class_pair pair = find_max_imbalance_pair(trainer);
    if (nu * (pair.lightest->weight + pair.heaviest->weight) / 2 <= pair.lightest->weight)
        return true;
    return fail(err, "%s: nu = %g is infeasible: the sizes of classes %s and %s allow at most %g",
                trainer->data.name, nu, class_text(trainer->data.layout, pair.lightest->label).text,
                class_text(trainer->data.layout, pair.heaviest->label).text,
                trainer_find_max_nu(trainer));
}

bool trainer_admits(const struct trainer *trainer, const double point[WM_PARAMETERS],
                    struct error *err)
{
    wm_formulation formulation = trainer->settings.formulation;
    double cost = uses_parameter(formulation, WM_COST) ? point[WM_COST] : 1;
    if (isinf(cost)) /* a hard margin, for which the job finds its own C */
        cost = 1;
    if (!isnormal(cost * trainer->least_weight) ||
        !isfinite(cost * trainer->greatest_weight * (double)trainer->facts.rows))
        return fail(err, "C = %g, times weights from %g to %g, is out of float64's range", cost,
                    trainer->least_weight, trainer->greatest_weight);
    return formulation != WM_NU_SVC || nu_is_feasible(trainer, point[WM_NU], err);
}

bool trainer_begin(struct trainer *trainer, wm_activity activity, const wm_search_settings *plan,
                   struct error *err)
{
    /* A search must leave time to train at its best point. */
    static const double SEARCH_SHARE = 0.75;
    double share = activity == WM_GRID_SEARCH ? SEARCH_SHARE : 1;
    monitor_set_deadline(&trainer->monitor, share * trainer->settings.max_seconds);
    trainer->progress = (wm_progress){.activity = activity, .stage = WM_NO_STAGE};
    if (trainer->identified || !monitor_saves(&trainer->monitor))
        return true;
    trainer->identified = true;
    return identity_establish(&trainer->journal, trainer->comm,
                              &(struct job_identity){&trainer->data, trainer->facts.rows,
                                                     &trainer->settings, activity, plan},
                              err);
}
