#include "parallel/collective.h"

#include "core/call.h"
#include "core/numbers.h"

void collective_check(struct comm *comm, int code)
{
    if (code == 0)
        return;
    struct error cause;
    comm->transport.ops->describe(code, cause.message, sizeof cause.message);
    comm->failure_is_known = true; /* there is no way left to tell anyone */
    unwind(WM_SYSTEM, "MPI failed on rank %d: %s", comm->transport.rank, cause.message);
}

/* What a barrier finds the minima of. */
enum {
    FAILED_RANK,  /* or the rank count */
    LAST_BARRIER, /* the last rank to arrive waited for nobody, so this is the barrier's own cost */
    MINUS_EXCHANGE, /* the time that the last exchange took */
    MINUS_SIZE,
    MINIMA
};

/* Returns the transport's code. */
static int meet(struct comm *comm, bool failed, int64_t least[MINIMA], struct error *err)
{
    const struct transport *transport = &comm->transport;
    least[FAILED_RANK] = failed ? transport->rank : transport->size;
    int code = transport->ops->reduce(transport, least, least, MINIMA, ELEMENT_INT64, REDUCE_MIN,
                                      EVERY_RANK);
    if (code != 0 || least[FAILED_RANK] == transport->size)
        return code;
    comm->failure_is_known = true;
    return transport->ops->move(transport, MOVE_BROADCAST, err, err, sizeof *err,
                                (int)least[FAILED_RANK]);
}

/* A sender is done while its data is still on the link, and then waits at the next barrier for the
 * ranks that receive it. As much of that wait as their exchange took longer is communication. */
static void charge_late_data(struct comm *comm, double wait, int64_t longest_exchange)
{
    double late = lesser(wait, 1e-9 * (double)(longest_exchange - comm->last_exchange));
    if (!comm->last_phase)
        return;
    comm->process->timers.current->tally.seconds[SYNCHRONIZATION] -= late;
    comm->last_phase->tally.seconds[COMMUNICATION] += late;
}

/* Returns the largest size. */
static size_t barrier(struct comm *comm, enum activity activity, size_t size)
{
    struct timers *timers = &comm->process->timers;
    int64_t least[MINIMA] = {[LAST_BARRIER] = comm->last_barrier,
                             [MINUS_EXCHANGE] = -comm->last_exchange,
                             [MINUS_SIZE] = -(int64_t)size};
    struct error cause;
    double start = timers->charged_until;
    collective_check(comm, meet(comm, false, least, &cause));
    if (least[FAILED_RANK] < comm->transport.size)
        unwind(cause.status, "%s", cause.message);
    timers_charge(timers, activity);
    double seconds = timers->charged_until - start, own_cost = 1e-9 * (double)least[LAST_BARRIER];
    if (activity == SYNCHRONIZATION)
        charge_late_data(comm, greater(seconds - own_cost, 0), -least[MINUS_EXCHANGE]);
    comm->last_barrier = (int64_t)(1e9 * seconds);
    timers->barriers++;
    timers->barrier_seconds += own_cost;
    return (size_t)-least[MINUS_SIZE];
}

void announce_failure(struct comm *comm, struct error *err)
{
    if (comm->transport.size > 1 && !comm->failure_is_known) {
        if (comm->process->on_lone_failure)
            comm->process->on_lone_failure(err);
        meet(comm, true, (int64_t[MINIMA]){0}, err);
    }
    comm->failure_is_known = false;
}

/* After the barrier no rank is late, so all that follows is the moving of data. */
size_t collective_begin_with_size(struct comm *comm, size_t size)
{
    timers_charge(&comm->process->timers, COMPUTATION);
    return comm->process->on_lone_failure ? SIZE_MAX : barrier(comm, SYNCHRONIZATION, size);
}

void collective_begin(struct comm *comm)
{
    collective_begin_with_size(comm, 0);
}

void collective_resume(struct comm *comm)
{
    timers_charge(&comm->process->timers, COMMUNICATION);
    if (!comm->process->on_lone_failure)
        barrier(comm, COMMUNICATION, 0);
}

void collective_end(struct comm *comm, size_t bytes)
{
    struct timers *timers = &comm->process->timers;
    double start = timers->charged_until;
    timers_charge(timers, COMMUNICATION);
    comm->last_exchange = (int64_t)(1e9 * (timers->charged_until - start));
    comm->last_phase = timers->current;
    timers->current->tally.calls++;
    timers->current->tally.bytes += (double)bytes;
}

void comm_barrier(struct comm *comm)
{
    if (comm->transport.size == 1)
        return;
    timers_charge(&comm->process->timers, COMPUTATION);
    barrier(comm, comm->process->on_lone_failure ? COMMUNICATION : SYNCHRONIZATION, 0);
    collective_end(comm, 0);
}
