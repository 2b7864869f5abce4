#include "learn/worker.h"

#include <math.h>
#include <stdio.h>

#include "core/interrupt.h"
#include "core/memory.h"
#include "learn/margin.h"
#include "learn/warm_start.h"
#include "parallel/phase.h"
#include "solver/expansion.h"
#include "solver/solver.h"

static struct result_key key_of(const struct worker *worker, enum result_kind kind)
{
    return job_key(worker->trainer, worker->job->number, kind);
}

void worker_post_iterate(const struct worker *worker, const struct iterate *iterate)
{
    if (iterate->stage == WM_FACTOR)
        return;
    struct result saved =
        save_iterate(key_of(worker, RESULT_ITERATE), &worker->dual, worker->set->samples, iterate);
    journal_post(&worker->trainer->journal, &saved, 1);
}

static const struct class_info *class_of_job(const struct worker *worker, size_t side)
{
    return &worker->trainer->classes.by_index[worker->job->classes[side]];
}

/* Collective. */
static struct iterate choose_start(const struct worker *worker)
{
    const struct job *job = worker->job;
    const struct samples *samples = worker->set->samples;
    if (job->saved)
        return restore_iterate(job->saved, &worker->dual, samples, 1);
    if (worker->previous.table) {
        /* The bounds have grown with C, so b may grow by as much, and in nu-SVR it must. */
        double cost = job->point[WM_COST], previous_cost = worker->previous_point[WM_COST];
        double scale = cost == previous_cost ? 1 : cost / previous_cost;
        if (worker->dual.formulation != WM_NU_SVR)
            scale = lesser(scale, worker->previous_growth);
        return restore_iterate(&worker->previous, &worker->dual, samples, scale);
    }
    if (!worker->trainer->start || holds_rows_out(job))
        return (struct iterate){.stage = WM_FACTOR};
    int labels[] = {class_of_job(worker, 0)->label, class_of_job(worker, 1)->label};
    return iterate_from_model(worker->trainer->start, labels, &worker->dual, worker->set,
                              worker->comm);
}

void worker_end_sequence(struct worker *worker)
{
    release(worker->previous.table);
    worker->previous = (struct result){0};
}

/* Collective. Along the ray s b the objective is s^2 b'Kb / 2 + s c'b, which is least at
 * s = -c'b / b'Kb. That is 1 if no variable is held at a bound, and large if most are. */
static void keep_as_warm_start(struct worker *worker, const struct solution *solution)
{
    const struct problem *problem = &worker->dual.problem;
    double linear =
        comm_sum(worker->comm, dot_product(problem->linear, solution->b, problem->count));
    double quadratic = 2 * (solution->objective - linear);
    worker_end_sequence(worker);
    worker->previous =
        save_iterate(key_of(worker, RESULT_ITERATE), &worker->dual, worker->set->samples,
                     &(struct iterate){.stage = WM_DECOMPOSITION, .b = solution->b});
    worker->previous_point = worker->job->point;
    worker->previous_growth = quadratic > 0 ? greater(-linear / quadratic, 1) : INFINITY;
}

static struct solver_settings solver_settings_for(struct worker *worker)
{
    const wm_settings *settings = &worker->trainer->settings;
    /* Once time is up a job gets one step, and only a step of the last stage improves the model. */
    bool hurried = worker->trainer->monitor.stopped && !settings->approximate;
    return (struct solver_settings){.tolerance = settings->tolerance,
                                    .factor_rank = hurried ? 0 : settings->factor_rank,
                                    .approximate = settings->approximate,
                                    .shrinking = settings->shrinking,
                                    .memory = worker->memory,
                                    .seed = settings->seed,
                                    .max_steps = settings->max_steps,
                                    .reports_objective = !holds_rows_out(worker->job),
                                    .on_progress = worker->on_progress,
                                    .context = worker,
                                    .current_progress = &worker->progress};
}

/* A sample's solution says nothing of the whole problem's optimality, and is no progress towards
 * it. */
static void mark_as_sampled(struct solution *solution)
{
    solution->interrupted = true;
    solution->objective = NAN;
    solution->violation = INFINITY;
    solution->iterations = solution->rounds = solution->steps = 0;
}

static bool solve_dual(struct worker *worker, const struct kernel_matrix *matrix,
                       struct solution *solution, struct error *err)
{
    struct iterate start = choose_start(worker);
    struct solver_settings solver = solver_settings_for(worker);
    solver.start = start.stage == WM_FACTOR ? NULL : &start;
    bool ok = dual_is_hard(&worker->dual)
                  ? solve_hard_margin(&worker->dual, matrix, worker->comm, solver, solution, err)
                  : solve(matrix, worker->comm, &worker->dual.problem, &solver, solution, err);
    release(start.b);
    if (ok && worker->is_sampled)
        mark_as_sampled(solution);
    else if (ok && worker->job->split.inner == NO_FOLD && worker->job != worker->last_of_sequence)
        keep_as_warm_start(worker, solution);
    return ok;
}

/* Collective. Keeps every k-th row of each class at the front of `rows`, for a total of about
 * `sample_size` on all ranks. Returns whether any rank dropped rows. */
static bool sample_rows(const struct worker *worker, size_t sample_size, uint32_t *rows,
                        size_t *row_count)
{
    size_t stride = divide_up(comm_total(worker->comm, *row_count), sample_size);
    size_t seen_counts[2] = {}, sample_count = 0;
    for (size_t k = 0; k < *row_count; k++)
        if (seen_counts[worker->set->class_of[rows[k]] != worker->job->classes[0]]++ % stride == 0)
            rows[sample_count++] = rows[k];
    *row_count = sample_count;
    return stride > 1;
}

/* A model needs every class pair, so training still solves those that begin after the time limit.
 * Returns the number of rows at which all of them together take a fraction of a second. */
static size_t choose_sample_size(const struct trainer *trainer, const struct kernel_matrix *matrix)
{
    constexpr double TOTAL_MULTIPLY_ADDS = 4e9;
    constexpr double MULTIPLY_ADDS_PER_KERNEL_FUNCTION = 64;
    constexpr double MIN_SAMPLE_SIZE = 16;
    constexpr double MAX_SAMPLE_SIZE = 256;
    double value_cost = matrix->geometry.mean_entries + MULTIPLY_ADDS_PER_KERNEL_FUNCTION;
    double size = sqrt(TOTAL_MULTIPLY_ADDS / ((double)trainer->progress.total * value_cost));
    return (size_t)lesser(greater(size, MIN_SAMPLE_SIZE), MAX_SAMPLE_SIZE);
}

/* Collective. If the time limit interrupts it, training calibrates its probabilities on a sample of
 * the rows. Other activities drop the job, and the result is then false. */
static bool compute_held_out_values(const struct worker *worker, const struct kernel_matrix *matrix,
                                    const struct expansion *f, double rho, struct result *result)
{
    const struct job *job = worker->job;
    const struct samples *samples = worker->set->samples;
    size_t count;
    uint32_t *rows =
        training_set_select(worker->set, job->classes, job->split,
                            holds_rows_out(job) ? ROLE_HELD_OUT : ROLE_TRAINING, &count);
    double *values = allocate(count, sizeof *values);
    phase_begin(worker->comm, "held_out");
    bool ok =
        !worker->is_sampled && evaluate_expansion(matrix, worker->comm, f, rows, count, values);
    if (!ok && worker->trainer->progress.activity == WM_TRAINING) {
        sample_rows(worker, choose_sample_size(worker->trainer, matrix) / 2, rows, &count);
        const struct interrupt_handler *handler = set_interrupt_handler(nullptr);
        ok = evaluate_expansion(matrix, worker->comm, f, rows, count, values);
        set_interrupt_handler(handler);
    }
    phase_end(worker->comm);
    if (ok)
        *result = result_create(key_of(worker, RESULT_VALUES), count, sizeof(struct held_out_row));
    for (size_t k = 0; ok && k < count; k++)
        result->held_out[k] =
            (struct held_out_row){samples->id[rows[k]], values[k] - rho, samples->label[rows[k]]};
    release(values);
    release(rows);
    return ok;
}

static void post_results(const struct worker *worker, const struct kernel_matrix *matrix,
                         const struct expansion *f, const wm_summary *summary)
{
    struct result results[2];
    if (worker->job->keeps_values &&
        !compute_held_out_values(worker, matrix, f, summary->rho, &results[1]))
        return;
    size_t term_count = worker->job->keeps_expansion ? f->count : 0;
    results[0] =
        result_create(key_of(worker, RESULT_SOLUTION), term_count, sizeof(struct term_row));
    results[0].summary = *summary;
    for (size_t k = 0; k < term_count; k++)
        results[0].terms[k] = (struct term_row){worker->set->samples->id[f->row[k]], f->weight[k]};
    journal_post(&worker->trainer->journal, results, worker->job->keeps_values ? 2 : 1);
}

/* The iterates of a trial nu do not belong in the job's checkpoint. */
static bool report_trial_progress(void *context, const struct solver_progress *)
{
    const struct worker *worker = context;
    return worker->on_progress(context, &worker->progress);
}

/* Collective. A search only skips the point. Otherwise nu_advice.h completes the message. */
static bool refuse_without_margin(struct worker *worker, const struct kernel_matrix *matrix,
                                  struct error *err)
{
    struct trainer *trainer = worker->trainer;
    bool is_search = trainer->progress.activity == WM_GRID_SEARCH;
    if (!is_search) {
        struct solver_settings settings = solver_settings_for(worker);
        settings.on_progress = report_trial_progress;
        settings.current_progress = nullptr;
        settings.reports_objective = false;
        worker->progress = (struct solver_progress){{.stage = WM_FACTOR}, .distance = NAN};
        double nu = least_nu_with_margin(&worker->dual, matrix, worker->comm,
                                         trainer_find_max_nu(trainer), settings);
        atomic_raise(&trainer->required_nu, trainer->monitor.stopped ? lesser(nu, 1) : nu);
    }
    const struct preparation *layout = trainer->data.layout;
    return fail_as(WM_NOT_SOLVED, err,
                   "%s: at nu = %g there is no margin between classes %s and %s%s",
                   trainer->data.name, worker->job->point[WM_NU],
                   class_text(layout, class_of_job(worker, 0)->label).text,
                   class_text(layout, class_of_job(worker, 1)->label).text,
                   is_search ? "; search larger values of nu" : "");
}

static bool conclude(struct worker *worker, const struct kernel_matrix *matrix,
                     struct solution *solution, struct error *err)
{
    wm_summary summary;
    bool has_margin = dual_conclude(&worker->dual, worker->comm, solution, &summary);
    if (class_of_job(worker, 0)->factor != class_of_job(worker, 1)->factor)
        summary.equivalent = NAN;
    /* Without a margin a model would be noise. A probability fold's values are then just near zero.
     */
    if (!has_margin && worker->job->split.inner == NO_FOLD && !solution->interrupted)
        return refuse_without_margin(worker, matrix, err);
    if (!isfinite(summary.rho) || (!isfinite(summary.objective) && !solution->interrupted))
        return fail_as(WM_NOT_SOLVED, err, "%s: the solution overflows; scale the data, or lower C",
                       worker->trainer->data.name);
    post_results(worker, matrix, &solution->f, &summary);
    return true;
}

static bool solve_and_post(struct worker *worker, const struct kernel_matrix *matrix,
                           struct error *err)
{
    const struct trainer *trainer = worker->trainer;
    struct solution solution;
    if (!solve_dual(worker, matrix, &solution, err))
        return false;
    bool out_of_time = solution.interrupted && trainer->monitor.stopped;
    bool ok = (out_of_time && trainer->progress.activity != WM_TRAINING) ||
              conclude(worker, matrix, &solution, err);
    solution_free(&solution);
    return ok;
}

bool worker_run(struct worker *worker, const struct kernel_matrix *matrix, const struct job *job,
                struct error *err)
{
    size_t count;
    uint32_t *rows =
        training_set_select(worker->set, job->classes, job->split, ROLE_TRAINING, &count);
    worker->job = job;
    bool has_start = job->saved || worker->previous.table || worker->trainer->start;
    worker->is_sampled =
        worker->trainer->monitor.stopped && !has_start &&
        sample_rows(worker, choose_sample_size(worker->trainer, matrix), rows, &count);
    worker->progress = (struct solver_progress){{.stage = WM_FACTOR}, .distance = NAN};
    dual_pose(&worker->dual, worker->comm, worker->set,
              (struct rows){worker->set->samples, rows, count}, job->classes[0],
              worker->trainer->settings.formulation, job->point);
    release(rows);

    bool ok = true;
    if (dual_is_one_sided(&worker->dual)) {
        /* The decision value is +1 or -1 everywhere, for the class that remains, or else 0. */
        const double *capacity = worker->dual.capacity;
        wm_summary constant = {.rho = (capacity[1] > 0) - (capacity[0] > 0)};
        post_results(worker, matrix, &(struct expansion){0}, &constant);
    } else {
        ok = solve_and_post(worker, matrix, err);
    }
    dual_free(&worker->dual);
    return ok;
}
