#include "parallel/phase.h"

#include <stdlib.h>
#include <string.h>

#include "core/clock.h"
#include "core/memory.h"
#include "parallel/handle.h"

void phase_begin(struct comm *comm, const char *name)
{
    if (!comm->has_phases)
        return;
    struct timers *timers = &comm->process->timers;
    timers_settle(timers);
    struct phase **link = &timers->current->first_child;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = keep(allocate(1, sizeof **link));
        **link = (struct phase){.name = name, .parent = timers->current};
    }
    timers->current = *link;
}

void phase_end(struct comm *comm)
{
    if (!comm->has_phases)
        return;
    struct timers *timers = &comm->process->timers;

    timers_settle(timers);
    timers->current = timers->current->parent;
}

void phase_count(struct comm *comm, enum counter counter, double amount)
{
    _Atomic double *count = &comm->process->timers.pending[counter];
    for (double seen = *count; !atomic_compare_exchange_weak(count, &seen, seen + amount);)
        continue;
}

static void change_repeated_depth(struct comm *comm, int change)
{
    if (!comm->has_phases)
        return;
    timers_charge(&comm->process->timers, COMPUTATION);
    comm->process->timers.repeated_depth += change;
}

void repeated_begin(struct comm *comm)
{
    change_repeated_depth(comm, 1);
}

void repeated_end(struct comm *comm)
{
    change_repeated_depth(comm, -1);
}

double comm_seconds(const struct comm *comm)
{
    return monotonic_seconds() - comm->process->timers.start;
}
