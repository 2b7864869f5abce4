/* The state of a call, which call.c, memory.c and threads.c share, and how a call is unwound. */
#ifndef WIDEMARGIN_CORE_RUNTIME_H
#define WIDEMARGIN_CORE_RUNTIME_H

#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "core/error.h"

/* See interrupt.h. */
struct interrupt_handler {
    void *context;
    /* Called every few milliseconds of a step, on the thread that began it. */
    void (*poll)(void *context);
    /* Collective. Serves the other ranks' polls until all have ended the step. */
    void (*wait_for_ranks)(void *context);
    /* Only those two set it, on all ranks at once. It interrupts this step and every later one. */
    const atomic_bool *is_stopped;
};

/* Debian builds OpenBLAS for this many callers at once. */
enum {
    MAX_THREADS = 64,
    CACHE_LINE = 64,
};

/* What a context lends to the calls that are made with it. All zeros mean one thread. */
struct runtime {
    struct pool *pool;
    bool (*cancelled)(void *user);
    void *user;
    struct open_files *open_files; /* see io/open_files.h; NULL outside the tools */
    atomic_bool is_lent;           /* to a call of the public interface */
    atomic_size_t working_bytes, working_peak;
};

/* Precedes every allocation. */
struct allocation {
    struct allocation *previous, *next;
    struct allocation_list *list; /* NULL if no call would release it */
    void (*cleanup)(void *block);
    size_t working_bytes;
    size_t offset; /* of this header, from what malloc() gave */
};

struct allocation_list {
    _Alignas(CACHE_LINE) atomic_bool busy;
    struct allocation *newest;
};

struct call {
    struct runtime *runtime;
    locale_t callers_locale;
    double next_poll; /* of the `cancelled` callback */
    atomic_bool unwinding;
    struct error *err; /* belongs to the thread that sets `unwinding` */
    /* A list for each thread, so that they seldom contend, and one of the blocks with cleanups. */
    size_t list_count;
    struct allocation_list with_cleanups, lists[MAX_THREADS];
};

/* It lasts only while the thread is inside the library. */
struct thread_state {
    struct call *call;
    jmp_buf *landing;
    size_t number; /* 0 for the thread that made the call */
    bool in_parallel;
    pthread_mutex_t *held;
    /* Pool threads that help with a step have its flag, but no handler. */
    const struct interrupt_handler *interrupt_handler;
    const atomic_bool *is_step_stopped; /* nullptr outside an interruptible step */
    double next_interrupt_poll;
};

extern _Thread_local struct thread_state this_thread;

/* The runtime of the call in progress, or NULL. */
struct runtime *current_runtime(void);

/* Ends the call with this error: see call.h. */
_Noreturn void unwind(wm_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Unwinds if another thread has begun to, or if the caller has cancelled. The loops of threads.h do
 * this at every step, so only long work outside them need call it. It also polls the interrupt
 * handler. */
void unwind_if_asked(void);

/* The rest is for call.c and threads.c. */

/* Runs body(argument) on this thread. Returns false if it was unwound. */
bool run_until_unwound(void (*body)(void *argument), void *argument);

/* Asks the call's `cancelled` callback, if that is due and this is the caller's thread. */
void poll_cancellation(void);

/* Calls this thread's interrupt handler, if that is due and a step is in progress. May unwind. */
void poll_interrupt_handler(void);

/* Goes on with an unwinding whose cause is in the call's error already. */
_Noreturn void resume_unwinding(void);

#endif
