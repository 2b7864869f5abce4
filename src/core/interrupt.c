#include "core/interrupt.h"

/* One core takes from 0.05 to 0.5 s for this many. */
static constexpr double MIN_INTERRUPTIBLE_MULTIPLY_ADDS = 2e9;

const struct interrupt_handler *set_interrupt_handler(const struct interrupt_handler *handler)
{
    const struct interrupt_handler *previous = this_thread.interrupt_handler;
    this_thread.interrupt_handler = handler;
    return previous;
}

void begin_interruptible_step(double multiply_adds)
{
    if (this_thread.interrupt_handler && multiply_adds >= MIN_INTERRUPTIBLE_MULTIPLY_ADDS)
        this_thread.is_step_stopped = this_thread.interrupt_handler->is_stopped;
}

bool end_interruptible_step(void)
{
    if (!this_thread.is_step_stopped)
        return true;
    this_thread.is_step_stopped = nullptr;
    const struct interrupt_handler *handler = this_thread.interrupt_handler;
    handler->wait_for_ranks(handler->context);
    return !*handler->is_stopped;
}

bool is_step_interrupted(void)
{
    unwind_if_asked();
    return this_thread.is_step_stopped &&
           atomic_load_explicit(this_thread.is_step_stopped, memory_order_relaxed);
}
