#include "core/call.h"

#include "core/memory.h"
#include "core/threads.h"

struct invocation {
    call_body *body;
    void *argument;
    struct error *err;
    bool ok;
};

static void invoke(void *argument)
{
    struct invocation *invocation = argument;
    invocation->ok = invocation->body(invocation->argument, invocation->err);
}

enum outcome run_call(struct runtime *runtime, call_body *body, void *argument, struct error *err)
{
    /* The body may be writing to `err` while another thread gives the cause of an unwinding. */
    struct error cause;
    struct call call; /* not zeroed whole, since a call may be a microsecond's prediction */
    call.runtime = runtime;
    call.next_poll = 0;
    call.err = &cause;
    atomic_init(&call.unwinding, false);
    call.list_count = pool_threads(runtime->pool);
    call.with_cleanups = (struct allocation_list){0};
    for (size_t k = 0; k < call.list_count; k++)
        call.lists[k] = (struct allocation_list){0};
    /* glibc's C locale is a constant, so this cannot fail. */
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    call.callers_locale = uselocale(c_locale);

    struct thread_state outer = this_thread;
    this_thread = (struct thread_state){.call = &call};
    struct invocation invocation = {body, argument, err, false};
    bool returned = run_until_unwound(invoke, &invocation);
    if (returned) {
        allocations_keep(&call);
    } else {
        allocations_release(&call);
        *err = cause;
    }
    this_thread = outer;
    uselocale(call.callers_locale);
    freelocale(c_locale);
    return !returned ? CALL_UNWOUND : invocation.ok ? CALL_SUCCEEDED : CALL_FAILED;
}

void lock_take(pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    this_thread.held = lock;
    /* The last holder may have been unwound halfway through its work. */
    if (this_thread.call && this_thread.call->unwinding)
        resume_unwinding();
}

void lock_give(pthread_mutex_t *lock)
{
    this_thread.held = NULL;
    pthread_mutex_unlock(lock);
}

void call_back(void (*callback)(void *argument), void *argument)
{
    locale_t locale = uselocale(this_thread.call->callers_locale);
    callback(argument);
    uselocale(locale);
}
