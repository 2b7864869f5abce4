#include "parallel/timers.h"

#include "core/clock.h"
#include "core/memory.h"

void timers_start(struct timers *timers)
{
    double now = monotonic_seconds();
    *timers = (struct timers){
        .root.name = "",
        .current = &timers->root,
        .start = now,
        .charged_until = now,
    };
}

static void free_children(struct phase *phase)
{
    while (phase->first_child) {
        struct phase *child = phase->first_child;
        phase->first_child = child->next;
        free_children(child);
        release(child);
    }
}

void timers_free(struct timers *timers)
{
    free_children(&timers->root);
}

void timers_charge(struct timers *timers, enum activity activity)
{
    double now = monotonic_seconds();
    struct tally *tally = &timers->current->tally;
    tally->seconds[activity] += now - timers->charged_until;
    if (timers->repeated_depth > 0 && activity == COMPUTATION)
        tally->repeated_seconds += now - timers->charged_until;
    timers->charged_until = now;
}

void timers_settle(struct timers *timers)
{
    struct tally *tally = &timers->current->tally;
    timers_charge(timers, COMPUTATION);
    for (size_t counter = 0; counter < COUNTER_COUNT; counter++)
        tally->counts[counter] += atomic_exchange(&timers->pending[counter], 0);
    if (timers->transfer_seconds) {
        double total = timers->transfer_seconds(timers->device);
        tally->transfer_seconds += total - timers->transfers_charged;
        timers->transfers_charged = total;
    }
}
