#include "core/threads.h"

#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/runtime.h"

enum {
    /* A thread with nothing to do spins, then offers its core to others, and then sleeps. The
     * offers last some hundreds of microseconds on an idle machine, which spans the serial part of
     * a round and costs a busy machine nothing. */
    SPINS = 64,
    YIELDS = 1500,
    NAP_NANOSECONDS = 10000000, /* between a waiting caller's looks for a cancellation */
    RANGES_PER_THREAD = 8,      /* so that a late thread still gets some */
};

struct step_range {
    _Alignas(CACHE_LINE) atomic_size_t next;
    size_t end;
};

/* One parallel loop. */
struct team {
    loop_body *body;
    void *context;
    struct call *call;
    locale_t locale;
    unsigned number;
    size_t threads, range_count;
    struct step_range *ranges;
    const atomic_bool *is_step_stopped; /* the calling thread's */
};

/* One thread's part in it. */
struct loop {
    struct team *team;
    size_t range, ranges_left;
};

struct pool_thread {
    struct pool *pool;
    size_t number;
    pthread_t handle;
};

struct pool {
    size_t threads, started;
    cpu_set_t cores; /* empty if the threads inherit theirs */
    pid_t process;   /* in which they were started; 0 before that */
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_empty;
    atomic_bool closing;
    atomic_uint latest;          /* the number of the latest team */
    struct team *_Atomic team;   /* NULL once the caller has run out of steps */
    atomic_int inside, sleepers; /* threads */
    atomic_bool caller_sleeps;
    struct pool_thread members[];
};

struct pool *pool_create(size_t threads, const cpu_set_t *cores)
{
    struct pool *pool = allocate_zeroed(1, sizeof *pool + threads * sizeof *pool->members);
    pool->threads = min_size(threads, MAX_THREADS);
    if (cores)
        pool->cores = *cores;
    return pool;
}

size_t pool_threads(const struct pool *pool)
{
    return pool ? pool->threads : 1;
}

size_t threads_available(void)
{
    struct runtime *runtime = current_runtime();
    return runtime && !this_thread.in_parallel ? pool_threads(runtime->pool) : 1;
}

bool is_calling_thread(void)
{
    return this_thread.number == 0;
}

/* Waits a moment, and says whether to look again rather than sleep. */
static bool keep_spinning(int *looks)
{
    if (++*looks > SPINS)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    return *looks < SPINS + YIELDS;
}

static void wake(struct pool *pool, pthread_cond_t *condition)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(condition);
    pthread_mutex_unlock(&pool->lock);
}

static void take_part(void *argument)
{
    struct team *team = argument;
    struct loop loop = {team, this_thread.number % team->range_count, team->range_count};
    team->body(team->context, &loop);
}

static void await_team(struct pool *pool, unsigned seen)
{
    for (int looks = 0; pool->latest == seen;) {
        if (keep_spinning(&looks))
            continue;
        pthread_mutex_lock(&pool->lock);
        pool->sleepers++;
        while (pool->latest == seen)
            pthread_cond_wait(&pool->has_work, &pool->lock);
        pool->sleepers--;
        pthread_mutex_unlock(&pool->lock);
    }
}

static void *serve(void *argument)
{
    const struct pool_thread *self = argument;
    struct pool *pool = self->pool;
    if (CPU_COUNT(&pool->cores) > 0)
        sched_setaffinity(0, sizeof pool->cores, &pool->cores);
    for (unsigned seen = 0, joined = 0; !pool->closing;) {
        await_team(pool, seen);
        seen = pool->latest;
        pool->inside++;
        struct team *team = pool->team;
        if (team && team->number != joined && self->number < team->threads) {
            joined = team->number;
            this_thread = (struct thread_state){.call = team->call,
                                                .number = self->number,
                                                .in_parallel = true,
                                                .is_step_stopped = team->is_step_stopped};
            uselocale(team->locale);
            run_until_unwound(take_part, team);
            uselocale(LC_GLOBAL_LOCALE);
        }
        if (--pool->inside == 0 && pool->caller_sleeps)
            wake(pool, &pool->is_empty);
    }
    return NULL;
}

/* A forked child has none of its parent's threads, and may have their locks. */
static void start_threads(struct pool *pool)
{
    pool->process = getpid();
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->has_work = pool->is_empty = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pool->inside = pool->sleepers = 0;
    /* Signals are for the program's own threads. */
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    for (pool->started = 0; pool->started + 1 < pool->threads; pool->started++) {
        struct pool_thread *member = &pool->members[pool->started];
        *member = (struct pool_thread){.pool = pool, .number = pool->started + 1};
        if (pthread_create(&member->handle, NULL, serve, member) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

void pool_free(struct pool *pool)
{
    if (pool && pool->process == getpid()) {
        pool->closing = true;
        pool->latest++;
        wake(pool, &pool->has_work);
        for (size_t k = 0; k < pool->started; k++)
            pthread_join(pool->members[k].handle, NULL);
    }
    release(pool);
}

static void poll_while_waiting(void *)
{
    poll_cancellation();
    poll_interrupt_handler();
}

static void await_members(struct pool *pool)
{
    for (int looks = 0; pool->inside > 0;) {
        if (keep_spinning(&looks))
            continue;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += NAP_NANOSECONDS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        pthread_mutex_lock(&pool->lock);
        pool->caller_sleeps = true;
        if (pool->inside > 0)
            pthread_cond_timedwait(&pool->is_empty, &pool->lock, &until);
        pool->caller_sleeps = false;
        pthread_mutex_unlock(&pool->lock);
        run_until_unwound(poll_while_waiting, nullptr);
    }
}

static void run_on_pool(struct pool *pool, struct team *team)
{
    if (pool->process != getpid())
        start_threads(pool);
    team->locale = uselocale(NULL);
    team->number = pool->latest + 1;
    pool->team = team;
    pool->latest = team->number;
    if (pool->sleepers > 0)
        wake(pool, &pool->has_work);

    /* The others use this thread's stack, so it may not unwind further until they have left. */
    this_thread.in_parallel = true;
    run_until_unwound(take_part, team);
    pool->team = NULL;
    await_members(pool);
    this_thread.in_parallel = false;
    if (team->call->unwinding)
        resume_unwinding();
}

static void run_team(size_t steps, size_t threads, bool in_order, loop_body *body, void *context)
{
    threads = max_size(min_size(min_size(threads, steps), threads_available()), 1);
    size_t range_count = in_order ? 1 : threads;
    struct step_range ranges[range_count];
    for (size_t k = 0; k < range_count; k++) {
        atomic_init(&ranges[k].next, steps * k / range_count);
        ranges[k].end = steps * (k + 1) / range_count;
    }
    struct team team = {.body = body,
                        .context = context,
                        .call = this_thread.call,
                        .threads = threads,
                        .range_count = range_count,
                        .ranges = ranges,
                        .is_step_stopped = this_thread.is_step_stopped};
    if (threads > 1)
        run_on_pool(team.call->runtime->pool, &team);
    else
        take_part(&team);
}

void parallel_loop(size_t steps, size_t threads, loop_body *body, void *context)
{
    run_team(steps, threads, false, body, context);
}

void parallel_queue(size_t steps, size_t threads, loop_body *body, void *context)
{
    run_team(steps, threads, true, body, context);
}

bool loop_next(struct loop *loop, size_t *step)
{
    unwind_if_asked();
    for (; loop->ranges_left > 0; loop->ranges_left--) {
        struct step_range *range = &loop->team->ranges[loop->range];
        *step = atomic_fetch_add_explicit(&range->next, 1, memory_order_relaxed);
        if (*step < range->end)
            return true;
        loop->range = (loop->range + 1) % loop->team->range_count;
    }
    return false;
}

struct range_loop {
    range_body *body;
    void *context;
    size_t count, length;
};

static void take_ranges(void *context, struct loop *loop)
{
    const struct range_loop *ranges = context;
    for (size_t step; loop_next(loop, &step);)
        ranges->body(ranges->context, step * ranges->length,
                     min_size((step + 1) * ranges->length, ranges->count));
}

void parallel_for(size_t count, size_t grain, range_body *body, void *context)
{
    if (count <= grain) {
        body(context, 0, count);
        return;
    }
    size_t length = round_up(divide_up(count, RANGES_PER_THREAD * threads_available()), grain);
    struct range_loop ranges = {body, context, count, length};
    parallel_loop(divide_up(count, length), MAX_THREADS, take_ranges, &ranges);
}
