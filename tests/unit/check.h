/* The unit tests' vocabulary. A case is a function without arguments or result:
 *
 *     static void sum_of_nothing_is_zero(void)
 *     {
 *         CHECK(sum(NULL, 0) == 0, "got %g", sum(NULL, 0));
 *     }
 *
 *     int main(void)
 *     {
 *         RUN(sum_of_nothing_is_zero);
 *         return check_status();
 *     }
 *
 * Each case ends with a line "passed NAME", "failed NAME" or "skipped NAME" for tests/run.py. Under
 * mpirun every rank prints its own, and a case fails if it fails on any rank. */
#ifndef WIDEMARGIN_TESTS_CHECK_H
#define WIDEMARGIN_TESTS_CHECK_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/call.h"
#include "core/memory.h"
#include "core/threads.h"

/* Runs the case inside a call of the library (core/call.h), which the library's parts need. */
#define RUN(test_case) check_run(#test_case, test_case)

/* Runs it as a user's program would: for tests/api/. */
#define RUN_AS_USER(test_case) (test_case(), check_report(#test_case))

/* Unless the condition holds, fails the case with a printf message, and goes on. The message's
 * arguments are evaluated after the condition, and only on failure. Yields the condition. */
#define CHECK(condition, ...)                                                                      \
    check_outcome((condition) || (check_fail(__FILE__, __LINE__, #condition, __VA_ARGS__), false))

/* Like CHECK, but a failure ends the program: for what the rest cannot do without. */
#define REQUIRE(condition, ...) (CHECK(condition, __VA_ARGS__) ? (void)0 : check_abandon())

/* Leaves the case, which counts as skipped. */
#define SKIP(reason)                                                                               \
    do {                                                                                           \
        check_state.skip_reason = (reason);                                                        \
        return;                                                                                    \
    } while (0)

/* A check in a loop may fail a million times. */
enum {
    CHECK_MESSAGES_PER_CASE = 10
};

static struct {
    unsigned long failures; /* in the whole program */
    unsigned long failures_before_case;
    const char *skip_reason;
    struct runtime *runtime; /* for the cases; NULL for one thread */
    struct pool *pool;       /* see check_use_threads() */
} check_state;

static inline bool check_outcome(bool holds)
{
    return holds;
}

__attribute__((format(printf, 4, 5))) static inline void
check_fail(const char *file, int line, const char *condition, const char *format, ...)
{
    if (++check_state.failures - check_state.failures_before_case > CHECK_MESSAGES_PER_CASE)
        return;
    printf("%s:%d: %s: ", file, line, condition);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
}

_Noreturn static inline void check_abandon(void)
{
    _Exit(EXIT_FAILURE);
}

static inline bool check_call(void *test_case, struct error *err)
{
    (void)err;
    (*(void (**)(void))test_case)();
    return true;
}

/* Gives the running case so many threads, until it ends or asks again. */
static inline void check_use_threads(size_t threads)
{
    struct call *call = this_thread.call;
    pool_free(check_state.pool);
    call->runtime->pool = check_state.pool = keep(pool_create(threads, nullptr));
    for (; call->list_count < threads; call->list_count++)
        call->lists[call->list_count] = (struct allocation_list){0};
}

static inline void check_report(const char *name)
{
    if (check_state.failures > check_state.failures_before_case)
        printf("failed %s\n", name);
    else if (check_state.skip_reason)
        printf("skipped %s (%s)\n", name, check_state.skip_reason);
    else
        printf("passed %s\n", name);
    fflush(stdout);
    check_state.failures_before_case = check_state.failures;
    check_state.skip_reason = NULL;
}

static inline void check_run(const char *name, void (*test_case)(void))
{
    struct runtime alone = {0}, *runtime = check_state.runtime ? check_state.runtime : &alone;
    struct pool *usual = runtime->pool;
    struct error err;
    CHECK(run_call(runtime, check_call, &test_case, &err) == CALL_SUCCEEDED, "%s", err.message);
    pool_free(check_state.pool);
    check_state.pool = NULL;
    runtime->pool = usual;
    check_report(name);
}

static inline int check_status(void)
{
    return check_state.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
