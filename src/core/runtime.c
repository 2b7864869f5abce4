#include "core/runtime.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

/* Soon enough for Ctrl-C to seem instant, seldom enough for a callback into Python to be free. */
static const double POLL_SECONDS = 0.02;
/* Ranks wait this long for each other when the interrupt handler calls a collective. */
static constexpr double INTERRUPT_POLL_SECONDS = 0.004;

_Thread_local struct thread_state this_thread;

bool run_until_unwound(void (*body)(void *argument), void *argument)
{
    jmp_buf landing;
    jmp_buf *outer = this_thread.landing;
    if (setjmp(landing) != 0) {
        this_thread.landing = outer;
        return false;
    }
    this_thread.landing = &landing;
    body(argument);
    this_thread.landing = outer;
    return true;
}

void resume_unwinding(void)
{
    if (this_thread.held)
        pthread_mutex_unlock(this_thread.held);
    this_thread.held = NULL;
    longjmp(*this_thread.landing, 1);
}

/* The parentheses bypass SimGrid's macro, which would switch to another rank at every call. */
static double read_coarse_clock(void)
{
    struct timespec clock;
    // NOLINTNEXTLINE(readability-redundant-parentheses)
    (clock_gettime)(CLOCK_MONOTONIC_COARSE, &clock);
    return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

void poll_cancellation(void)
{
    struct call *call = this_thread.call;
    if (this_thread.number != 0 || !call->runtime->cancelled || call->unwinding)
        return;
    double now = read_coarse_clock();
    if (call->next_poll == 0)
        call->next_poll = now + POLL_SECONDS;
    if (now < call->next_poll)
        return;
    call->next_poll = now + POLL_SECONDS;

    locale_t locale = uselocale(call->callers_locale);
    bool cancelled = call->runtime->cancelled(call->runtime->user);
    uselocale(locale);
    if (cancelled && !atomic_exchange(&call->unwinding, true))
        fail_as(WM_CANCELLED, call->err, "the call was cancelled");
}

void poll_interrupt_handler(void)
{
    const atomic_bool *is_stopped = this_thread.is_step_stopped;
    if (!is_stopped || !this_thread.interrupt_handler || this_thread.held ||
        this_thread.call->unwinding)
        return;
    double now = read_coarse_clock();
    if (now < this_thread.next_interrupt_poll)
        return;
    this_thread.next_interrupt_poll = now + INTERRUPT_POLL_SECONDS;
    this_thread.is_step_stopped = nullptr; /* the handler's own loops are not part of the step */
    this_thread.interrupt_handler->poll(this_thread.interrupt_handler->context);
    this_thread.is_step_stopped = is_stopped;
}

struct runtime *current_runtime(void)
{
    return this_thread.call ? this_thread.call->runtime : NULL;
}

void unwind(wm_status status, const char *format, ...)
{
    struct call *call = this_thread.call;
    if (!atomic_exchange(&call->unwinding, true)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(call->err->message, sizeof call->err->message, format, arguments);
        va_end(arguments);
        call->err->status = status;
    }
    resume_unwinding();
}

void unwind_if_asked(void)
{
    if (!this_thread.call)
        return;
    poll_cancellation();
    if (atomic_load_explicit(&this_thread.call->unwinding, memory_order_relaxed))
        resume_unwinding();
    poll_interrupt_handler();
}
