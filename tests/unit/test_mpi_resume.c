/* A run goes on from each of its checkpoints, on other ranks, without redoing what was saved. */
#include <math.h>
#include <string.h>

#include "check.h"
#include "core/memory.h"
#include "learn/grid.h"
#include "learn/train.h"
#include "ranks.h"

enum {
    ROWS = 420, /* too many to be solved whole, with no rounds to save between */
    FEATURES = 2,
    MOST_SAVES = 4096,
    RESUMPTIONS = 4,
    ACTIVITIES = WM_GRID_SEARCH + 1,
};

static struct comm *world;

/* On rank 0. */
struct witness {
    struct checkpoint saves[MOST_SAVES];
    size_t count;
    bool disk_is_full;
    size_t first_done[ACTIVITIES]; /* at the first report of progress; SIZE_MAX before it */
    size_t iterations, steps;      /* in the final model's problems */
};

/* Overlapping clouds, one for each class. */
static struct samples make_rows(const struct comm *comm, int classes)
{
    size_t count = comm_local_count(comm, ROWS);
    struct samples samples = {.count = count,
                              .start = allocate_zeroed(count + 1, sizeof(size_t)),
                              .column = allocate(count * FEATURES, sizeof(uint32_t)),
                              .value = allocate(count * FEATURES, sizeof(double)),
                              .label = allocate(count, sizeof(double)),
                              .id = allocate(count, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++) {
        samples.id[i] = (uint32_t)comm_to_global(comm, i);
        samples.label[i] = samples.id[i] % (uint32_t)classes;
        samples.start[i + 1] = (i + 1) * FEATURES;
        for (uint32_t f = 0; f < FEATURES; f++) {
            samples.column[i * FEATURES + f] = f + 1;
            samples.value[i * FEATURES + f] =
                samples.label[i] + 2 * random_uniform(f, samples.id[i]);
        }
    }
    samples_compact(&samples, (const uint32_t[]){1, 2}, FEATURES);
    return samples;
}

static bool keep_copy(void *context, const struct checkpoint *checkpoint, struct error *err)
{
    struct witness *witness = context;
    if (witness->disk_is_full)
        return fail(err, "the disk is full");
    for (size_t r = 0; witness->count < MOST_SAVES && r < checkpoint->results.count; r++) {
        struct result result = checkpoint->results.items[r];
        result.table = allocate_copy(result.table, result.rows, result.row_bytes);
        results_append(&witness->saves[witness->count].results, result);
    }
    witness->count = min_size(witness->count + 1, MOST_SAVES);
    return true;
}

static void note_progress(void *context, const wm_progress *progress)
{
    struct witness *witness = context;
    size_t *first_done = &witness->first_done[progress->activity];
    *first_done = min_size(*first_done, progress->done);
}

static struct witness *witness_create(void)
{
    struct witness *witness = allocate_zeroed(1, sizeof *witness);
    for (size_t a = 0; a < ACTIVITIES; a++)
        witness->first_done[a] = SIZE_MAX;
    return witness;
}

static void witness_free(struct witness *witness)
{
    for (size_t s = 0; s < witness->count; s++)
        checkpoint_free(&witness->saves[s]);
    release(witness);
}

struct scenario {
    wm_formulation formulation;
    int classes, rank;
    bool probability, search;
};

/* Saves at every step, unless it resumes. Returns, on rank 0, a sum of all its results. */
static double run(struct comm *comm, struct scenario scenario, const struct checkpoint *resumed,
                  struct witness *witness, struct error *err)
{
    struct samples samples = make_rows(comm, scenario.classes);
    wm_settings settings = wm_default_settings();
    settings.formulation = scenario.formulation;
    settings.factor_rank = scenario.rank;
    settings.probability = scenario.probability;
    settings.tolerance = 1e-8;
    settings.nu = 0.487; /* leaves a variable free in each group, so that rho is unique */
    struct train_hooks hooks = {note_progress, keep_copy, witness, resumed ? INFINITY : 0,
                                .resumed = resumed};
    struct trainer *trainer =
        trainer_open(comm, NULL, &(struct training_data){.name = "clouds", .samples = &samples},
                     &settings, NULL, &hooks, err);
    REQUIRE(trainer, "%s", err->message);
    wm_search_settings plan = {.folds = 3,
                               .axes = {{3, (double[]){0.1, 1, 10}}, {2, (double[]){0.1, 1}}}};
    wm_grid grid = {0};
    struct training training = {0};
    bool ok = (!scenario.search || trainer_search(trainer, &plan, &grid, err)) &&
              trainer_train(trainer, false, &training, err);
    double sum = ok ? 0 : NAN;
    for (size_t p = 0; p < grid.count; p++)
        sum -= grid.points[p].score;
    for (size_t pair = 0; pair < pair_count(training.model.classes); pair++) {
        sum += training.summaries[pair].objective +
               (scenario.probability ? training.model.probability_a[pair] : 0);
        witness->iterations += training.summaries[pair].iterations;
        witness->steps += training.summaries[pair].steps;
    }
    grid_free(&grid);
    model_free(&training.model);
    release(training.summaries);
    trainer_close(trainer);
    samples_free(&samples);
    return sum;
}

static void check_nothing_is_redone(const struct checkpoint *saved, const struct witness *witness)
{
    size_t finished[ACTIVITIES] = {0};
    for (size_t r = 0; r < saved->results.count; r++) {
        const struct result *result = &saved->results.items[r];
        finished[result->key.activity] += result->key.kind == RESULT_SOLUTION;
    }
    for (size_t a = 0; a < ACTIVITIES; a++)
        CHECK(witness->first_done[a] >= finished[a], "%zu done, of %zu saved",
              witness->first_done[a], finished[a]);
}

/* Collective. The first half of the ranks resume. Returns what they saw. */
static struct witness *resume(struct scenario scenario, const struct checkpoint *saved,
                              double unbroken)
{
    struct error err = {0};
    struct witness *witness = witness_create();
    bool takes_part = 2 * comm_rank(world) < comm_size(world);
    struct comm *half = comm_split(world, takes_part);
    double result = takes_part ? run(half, scenario, saved, witness, &err) : 0;
    comm_free(half);
    if (comm_rank(world) == 0) {
        /* An objective has five digits: the gradients at the bounds stay in float32. */
        CHECK(fabs(result / unbroken - 1) < 1e-5, "%.10g, not %.10g %s", result, unbroken,
              err.message);
        check_nothing_is_redone(saved, witness);
    }
    return witness;
}

static void check_resumptions(struct scenario scenario)
{
    struct error err = {0};
    struct witness *first = witness_create();
    double unbroken = run(world, scenario, NULL, first, &err);
    CHECK(comm_rank(world) != 0 || first->count > 0, "nothing was saved: %s", err.message);
    size_t latest = max_size(first->count, 1) - 1;
    for (size_t k = 1; k <= RESUMPTIONS; k++)
        witness_free(resume(scenario, &first->saves[latest * k / RESUMPTIONS], unbroken));
    witness_free(first);
}

/* Or else an empty one, with which the run starts afresh. */
static const struct checkpoint *last_save_in(const struct witness *witness, wm_stage stage)
{
    static const struct checkpoint none;
    for (size_t s = witness->count; s-- > 0;) {
        const struct results *results = &witness->saves[s].results;
        const struct result *last = &results->items[results->count - 1];
        if (last->key.kind == RESULT_ITERATE && last->iterate.stage == stage)
            return &witness->saves[s];
    }
    return &none;
}

/* Counts of work are comparable only on the same number of ranks. */
static void check_stage(struct scenario scenario, wm_stage stage)
{
    struct error err;
    struct witness *first = witness_create();
    double unbroken = run(world, scenario, NULL, first, &err);
    const struct checkpoint *saved = last_save_in(first, stage);
    CHECK(comm_rank(world) != 0 || saved->results.count > 0, "no save in stage %d", stage);
    struct witness *second = resume(scenario, saved, unbroken);
    size_t before = stage == WM_DECOMPOSITION ? first->steps : first->iterations;
    size_t after = stage == WM_DECOMPOSITION ? second->steps : second->iterations;
    CHECK(comm_size(world) > 1 || after < before, "stage %d: %zu of %zu", stage, after, before);
    witness_free(second);
    witness_free(first);
}

static void one_problem_resumes_in_each_stage(void)
{
    for (wm_formulation formulation = 0; formulation < FORMULATION_COUNT; formulation++) {
        check_stage((struct scenario){.formulation = formulation, .classes = 2, .rank = 8},
                    WM_INTERIOR_POINT);
        check_stage((struct scenario){.formulation = formulation, .classes = 2}, WM_DECOMPOSITION);
    }
}

static void pairs_and_probability_folds_resume(void)
{
    check_resumptions(
        (struct scenario){.formulation = WM_C_SVC, .classes = 4, .probability = true});
}

static void a_grid_resumes(void)
{
    check_resumptions((struct scenario){.formulation = WM_C_SVC, .classes = 3, .search = true});
}

static void a_failed_save_ends_every_rank(void)
{
    for (int classes = 2; classes <= 5; classes += 3) {
        struct error err = {0};
        struct witness *witness = witness_create();
        witness->disk_is_full = true;
        double result = run(world, (struct scenario){.classes = classes}, NULL, witness, &err);
        CHECK(isnan(result) && strcmp(err.message, "the disk is full") == 0, "%s", err.message);
        witness_free(witness);
    }
}

int main(void)
{
    world = ranks_start(0);

    RUN(one_problem_resumes_in_each_stage);
    RUN(pairs_and_probability_folds_resume);
    RUN(a_grid_resumes);
    RUN(a_failed_save_ends_every_rank);

    ranks_stop();
    return check_status();
}
