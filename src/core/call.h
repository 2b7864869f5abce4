/* A call is the library's unit of failure.
 *
 * Running out of memory, a device fault, another rank's failure and cancellation can strike at any
 * line, on any thread. So they are not passed up by hand. They unwind the call: its threads stop,
 * the cleanups of memory.h run, and all that the call allocated is released. Code therefore needs
 * only two habits: it gives a cleanup to anything that is not memory, and it uses keep() on a block
 * that it links into something older than the call. */
#ifndef WIDEMARGIN_CORE_CALL_H
#define WIDEMARGIN_CORE_CALL_H

#include "core/runtime.h"

enum outcome {
    CALL_SUCCEEDED,
    CALL_FAILED, /* the body returned false */
    CALL_UNWOUND,
};

typedef bool call_body(void *argument, struct error *err);

/* Runs the body in the C locale, with the runtime's threads. Calls may nest. */
enum outcome run_call(struct runtime *runtime, call_body *body, void *argument, struct error *err);

/* A lock that unwinding gives up. A thread holds one at a time. */
void lock_take(pthread_mutex_t *lock);
void lock_give(pthread_mutex_t *lock);

/* Runs one of the caller's callbacks, in the caller's locale. */
void call_back(void (*callback)(void *argument), void *argument);

#endif
