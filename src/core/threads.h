/* Parallel loops, on a pool of threads that a context owns.
 *
 * The calling thread always works, and it waits only for steps that others have begun. So a loop
 * loses little when other programs hold the cores, and still ends if no thread could be started.
 * Which thread takes which step varies, so a result must not depend on it. Inside a parallel loop,
 * further loops run on their own thread alone. */
#ifndef WIDEMARGIN_CORE_THREADS_H
#define WIDEMARGIN_CORE_THREADS_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct pool;

/* The threads start at the first loop that needs them, and again in a forked child. They run on
 * `cores` or, if that is nullptr, on those of the thread that starts them. */
struct pool *pool_create(size_t threads, const cpu_set_t *cores);
void pool_free(struct pool *pool);            /* accepts NULL */
size_t pool_threads(const struct pool *pool); /* 1 for NULL */

/* The threads that a loop would get here. */
size_t threads_available(void);

/* Whether this is the thread that called the library, and so may call MPI and the callbacks. */
bool is_calling_thread(void);

/* Calls body(context, first, end) for ranges that cover 0 .. count - 1. Each begins at a multiple
 * of `grain`, which should be enough work to repay handing it to another thread: microseconds. */
typedef void range_body(void *context, size_t first, size_t end);
void parallel_for(size_t count, size_t grain, range_body *body, void *context);

/* For threads that need scratch space of their own. Each runs the body once, which takes steps:
 *
 *     for (size_t step; loop_next(loop, &step);)
 */
struct loop;
typedef void loop_body(void *context, struct loop *loop);
bool loop_next(struct loop *loop, size_t *step);

/* On at most so many threads. Each begins with a run of steps that is the same in every loop, and
 * so stays in its cache, and then helps the others. */
void parallel_loop(size_t steps, size_t threads, loop_body *body, void *context);

/* The same, but the steps begin in order. */
void parallel_queue(size_t steps, size_t threads, loop_body *body, void *context);

/* As the `threads` of a loop: all of them, or one. */
static inline size_t threads_if(bool worthwhile)
{
    return worthwhile ? (size_t)-1 : 1;
}

/* For the largest of the threads' values, which owes nothing to their order. */
static inline void atomic_raise(_Atomic double *largest, double value)
{
    double seen = *largest;
    while (value > seen && !atomic_compare_exchange_weak(largest, &seen, value))
        continue;
}

#endif
