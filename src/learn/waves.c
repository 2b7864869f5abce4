#include "learn/waves.h"

#include <time.h>

#include "core/interrupt.h"
#include "core/memory.h"
#include "learn/teams.h"
#include "learn/worker.h"
#include "parallel/phase.h"
#include "solver/prepare.h"

enum {
    OPEN_MATRICES_BYTES = 256 << 20, /* each open matrix holds a copy of the data */
    SOLVER_SHARE = 4,                /* beside a cache, the solvers get one part in this many */
    NAP_NANOSECONDS = 1000000,
};

struct wave {
    const struct rank_team *team;
    struct small_jobs small_jobs; /* under one gamma, on this rank */
    bool side_by_side;
    const struct sequence *sequences;
    size_t count;
    struct kernel_matrix *
        *matrices;   /* by the sequences' numbers for them; NULL where one could not be opened */
    size_t memory;   /* for each solver */
    size_t own_jobs; /* pending in all of this team's waves */
    double last_report_seconds; /* by comm_seconds() */

    atomic_size_t next_sequence, jobs_ended, busy_threads;
    atomic_size_t failed_sequence; /* the first, or SIZE_MAX */
    struct error failure;
    pthread_mutex_t lock; /* over those two */
};

/* Sequences start in order, so which failure comes first does not depend on the threads' timing. */
static void note_failure(struct wave *wave, size_t sequence, const struct error *err)
{
    lock_take(&wave->lock);
    if (sequence < wave->failed_sequence) {
        wave->failed_sequence = sequence;
        wave->failure = *err;
    }
    lock_give(&wave->lock);
}

/* Other teams are taken to be as far through their shares as this one. */
static void report(struct wave *wave, const struct solver_progress *solver)
{
    const struct train_hooks *hooks = &wave->team->trainer->monitor.hooks;
    wave->last_report_seconds = comm_seconds(wave->team->trainer->comm);
    if (!hooks->on_progress || comm_rank(wave->team->trainer->comm) != 0)
        return;
    wm_progress progress = wave->team->trainer->progress;
    progress.done += wave->jobs_ended * wave->team->all_jobs / max_size(wave->own_jobs, 1);
    if (solver && !wave->side_by_side && wave->own_jobs == wave->team->all_jobs) {
        progress.stage = solver->iterate.stage;
        progress.step = solver->step;
        progress.distance = solver->distance;
    }
    hooks->on_progress(hooks->context, &progress);
}

/* Collective over all ranks. `progress` is nullptr between jobs. Returns whether any rank is busy.
 */
static bool poll_monitor(const struct worker *worker, const struct solver_progress *progress,
                         bool is_busy)
{
    const struct wave *wave = worker->context;
    struct monitor *monitor = &wave->team->trainer->monitor;
    struct decision decision = monitor_decide(monitor, is_busy);
    if (progress && decision.save)
        worker_post_iterate(worker, &progress->iterate);
    monitor_act(monitor, decision, &wave->team->trainer->journal);
    return decision.anyone_busy;
}

/* Called between a job's iterations and, with `progress` nullptr, between jobs. Only thread 0 calls
 * MPI and the callbacks. The others cannot be asked for an iterate in time, so they post each. */
static bool check_in(void *context, const struct solver_progress *progress)
{
    const struct worker *worker = context;
    struct wave *wave = worker->context;
    struct monitor *monitor = &wave->team->trainer->monitor;
    if (progress && wave->side_by_side && monitor_saves(monitor))
        worker_post_iterate(worker, &progress->iterate);
    if (wave->side_by_side && !is_calling_thread())
        return !monitor->stopped;
    report(wave, progress);
    if (monitor_is_active(monitor) && (!wave->team->apart || monitor_poll_is_due(monitor)))
        poll_monitor(worker, wave->side_by_side ? nullptr : progress, true);
    return !monitor->stopped;
}

static bool has_poll_period_passed(const struct wave *wave, double since_seconds)
{
    return comm_seconds(wave->team->trainer->comm) >= since_seconds + MONITOR_POLL_SECONDS;
}

static void report_if_due(struct wave *wave, const struct solver_progress *progress)
{
    if (has_poll_period_passed(wave, wave->last_report_seconds))
        report(wave, progress);
}

/* The `poll` of struct interrupt_handler. */
static void poll_during_step(void *context)
{
    const struct worker *worker = context;
    struct wave *wave = worker->context;
    const struct monitor *monitor = &wave->team->trainer->monitor;
    if (!is_calling_thread())
        return;
    report_if_due(wave, &worker->progress);
    if (monitor_is_active(monitor) && has_poll_period_passed(wave, monitor->last_poll))
        poll_monitor(worker, &worker->progress, true);
}

/* Its `wait_for_ranks`. With an active monitor, a team is either one rank or all of them. */
static void wait_for_ranks(void *context)
{
    const struct worker *worker = context;
    if (comm_size(worker->comm) == 1 || !monitor_is_active(&worker->trainer->monitor))
        return;
    while (poll_monitor(worker, &worker->progress, false))
        report_if_due(worker->context, &worker->progress);
}

static bool should_run(const struct wave *wave, size_t sequence)
{
    const struct trainer *trainer = wave->team->trainer;
    wm_activity activity = trainer->progress.activity;
    if (trainer->monitor.failed || (trainer->monitor.stopped && activity != WM_TRAINING))
        return false;
    return activity == WM_GRID_SEARCH || sequence < wave->failed_sequence;
}

static void take_sequences(struct wave *wave, struct comm *comm)
{
    struct worker worker = {wave->team->trainer, comm,     wave->team->set,
                            wave->memory,        check_in, .context = wave};
    const struct interrupt_handler handler = {&worker, poll_during_step, wait_for_ranks,
                                              &wave->team->trainer->monitor.stopped};
    for (size_t c = wave->next_sequence++; c < wave->count; c = wave->next_sequence++) {
        const struct sequence *sequence = &wave->sequences[c];
        const struct kernel_matrix *matrix = wave->matrices[sequence->matrix];
        worker.last_of_sequence = &sequence->jobs[sequence->count - 1];
        for (size_t j = 0; matrix && j < sequence->count && should_run(wave, c); j++) {
            if (sequence->jobs[j].done)
                continue;
            unwind_if_asked();
            struct error err;
            set_interrupt_handler(&handler);
            if (!worker_run(&worker, matrix, &sequence->jobs[j], &err))
                note_failure(wave, c, &err);
            set_interrupt_handler(nullptr);
            if (++wave->jobs_ended < wave->own_jobs)
                check_in(&worker, NULL);
        }
        worker_end_sequence(&worker);
    }
}

/* A rank's first thread goes on to polls until its other threads have run out of sequences. */
static void poll_until_threads_end(struct wave *wave)
{
    struct trainer *trainer = wave->team->trainer;
    while (monitor_is_active(&trainer->monitor) && wave->busy_threads > 0) {
        unwind_if_asked();
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        if (wave->busy_threads > 0 && monitor_poll_is_due(&trainer->monitor))
            monitor_act(&trainer->monitor, monitor_decide(&trainer->monitor, true),
                        &trainer->journal);
    }
}

/* A rank whose work has ended goes on to polls until all ranks' has. */
static void poll_until_all_end(struct monitor *monitor, struct journal *journal)
{
    for (bool anyone_busy = monitor_is_active(monitor); anyone_busy;) {
        struct decision decision = monitor_decide(monitor, false);
        anyone_busy = decision.anyone_busy;
        decision.stop &= anyone_busy; /* work that has ended was not cut short */
        monitor_act(monitor, decision, journal);
    }
}

static size_t cache_memory(const wm_settings *settings)
{
    /* The factor computes each entry once, and an approximate solution has no other stage. */
    return settings->approximate ? 0 : settings->memory - settings->memory / SOLVER_SHARE;
}

/* Opens the sequence's matrix, unless it is open. */
static struct kernel_matrix *open_matrix(struct wave *wave, const struct sequence *sequence)
{
    struct comm *comm = wave->team->comm;
    const struct training_set *set = wave->team->set;
    const struct trainer *trainer = wave->team->trainer;
    struct kernel_matrix **matrix = &wave->matrices[sequence->matrix];
    struct kernel_matrix_settings settings = {
        .kernel = trainer->settings.kernel,
        .part = trainer->classes.count > 1 ? set->class_of : NULL,
        .memory = cache_memory(&trainer->settings),
        .small_jobs = comm_size(comm) == 1 ? wave->small_jobs : (struct small_jobs){0},
        .jobs = wave->team->counts};
    settings.kernel.gamma = sequence->jobs->point[WM_GAMMA];
    struct error err;
    if (!*matrix)
        *matrix = kernel_matrix_open(comm, trainer->device, set->samples, &settings, &err);
    if (!*matrix)
        note_failure(wave, 0, &err);
    return *matrix;
}

static void close_matrix(struct wave *wave, const struct sequence *sequence)
{
    kernel_matrix_close(wave->matrices[sequence->matrix]);
    wave->matrices[sequence->matrix] = NULL;
}

static void work_alone(void *context, struct loop *loop)
{
    (void)loop;
    struct wave *wave = context;
    struct comm *alone = comm_alone(wave->team->comm);
    wave->busy_threads++;
    take_sequences(wave, alone);
    wave->busy_threads--;
    comm_free(alone);
    if (is_calling_thread())
        poll_until_threads_end(wave);
}

static void run_side_by_side(struct wave *wave, size_t threads)
{
    phase_begin(wave->team->comm, "side_by_side");
    uint32_t *order = sequences_by_cost(wave->sequences, wave->count);
    struct sequence *sorted = allocate(wave->count, sizeof *sorted);
    for (size_t s = 0; s < wave->count; s++) {
        sorted[s] = wave->sequences[order[s]];
        open_matrix(wave, &sorted[s]);
    }
    threads = max_size(min_size(threads, wave->count), 1);
    wave->side_by_side = true;
    wave->sequences = sorted;
    wave->memory /= threads;
    parallel_queue(threads, threads, work_alone, wave);
    for (size_t s = 0; s < wave->count; s++)
        close_matrix(wave, &sorted[s]);
    release(sorted);
    release(order);
    phase_end(wave->team->comm);
}

/* How many of the sequences lie in their first `matrices` matrices. */
static size_t sequences_within(const struct sequence *sequences, size_t count, size_t matrices)
{
    size_t within = 0;
    while (within < count && sequences[within].matrix - sequences[0].matrix < matrices)
        within++;
    return within;
}

/* Runs some of the first sequences, and returns how many. */
static size_t run_wave(struct wave *wave, const struct sequence *sequences, size_t count)
{
    struct trainer *trainer = wave->team->trainer;
    const wm_settings *settings = &trainer->settings;
    const struct kernel_matrix *first = open_matrix(wave, sequences);
    if (!first)
        return sequences_within(sequences, count, 1);
    trainer->similarity = first->probe.similarity;

    bool cached = first->cached;
    size_t matrices = cached ? 1 : 1 + OPEN_MATRICES_BYTES / trainer->data_bytes;
    wave->memory = settings->memory - (cached ? cache_memory(settings) : 0);
    size_t threads =
        comm_size(wave->team->comm) > 1
            ? 0
            : choose_threads(trainer, sequences, sequences_within(sequences, count, matrices),
                             wave->memory);
    size_t taken = sequences_within(sequences, count, threads > 0 ? matrices : 1);
    wave->sequences = sequences;
    wave->count = taken;

    if (threads > 0)
        run_side_by_side(wave, threads);
    else
        take_sequences(wave, wave->team->comm);
    close_matrix(wave, sequences);
    return taken;
}

bool run_waves(const struct rank_team *team, const struct sequence *sequences, size_t count,
               struct error *err)
{
    struct trainer *trainer = team->trainer;
    wm_activity activity = trainer->progress.activity;
    size_t matrix_count = count > 0 ? sequences[count - 1].matrix + 1 : 0, ended = 0;
    struct kernel_matrix **matrices = allocate_zeroed(matrix_count, sizeof(struct kernel_matrix *));
    size_t own_jobs = pending_jobs(sequences, count);
    struct small_jobs small_jobs = count_small_jobs(trainer, sequences, count);
    bool ok = true;
    for (size_t next = 0; next < count && (ok || activity == WM_GRID_SEARCH);) {
        if (trainer->monitor.failed || (trainer->monitor.stopped && activity != WM_TRAINING))
            break;
        struct wave wave = {team,
                            small_jobs,
                            .matrices = matrices,
                            .own_jobs = own_jobs,
                            .jobs_ended = ended,
                            .last_report_seconds = comm_seconds(trainer->comm),
                            .failed_sequence = SIZE_MAX};
        next += run_wave(&wave, sequences + next, count - next);
        ended = wave.jobs_ended;
        if (wave.failed_sequence != SIZE_MAX) {
            *err = wave.failure;
            ok = false;
        }
    }
    release(matrices);
    if (team->apart)
        poll_until_all_end(&trainer->monitor, &trainer->journal);
    return ok;
}
