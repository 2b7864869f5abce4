/* Bringing every rank to the same end of a call. */
#include "parallel/collective.h"

struct collective_call {
    struct comm *comm;
    call_body *body;
    void *argument;
};

/* The last barrier lies inside the call, so that its results are released if another rank fails
 * after the body's last collective. */
static bool run_to_barrier(void *argument, struct error *err)
{
    const struct collective_call *call = argument;
    bool ok = call->body(call->argument, err);
    comm_barrier(call->comm);
    return ok;
}

bool comm_run_call(struct comm *comm, struct runtime *runtime, call_body *body, void *argument,
                   struct error *err)
{
    struct timers *timers = &comm->process->timers;
    struct phase *phase = timers->current;
    enum outcome outcome =
        run_call(runtime, run_to_barrier, &(struct collective_call){comm, body, argument}, err);
    if (outcome == CALL_UNWOUND) {
        announce_failure(comm, err);
        timers_settle(timers);
        timers->current = phase;
        timers->repeated_depth = 0;
    }
    return outcome == CALL_SUCCEEDED;
}

bool comm_all_ok(struct comm *comm, bool ok, struct error *err)
{
    int32_t first_failure = ok ? comm_size(comm) : comm_rank(comm);
    comm_allreduce(comm, &first_failure, &first_failure, 1, ELEMENT_INT32, REDUCE_MIN);
    if (first_failure == comm_size(comm))
        return true;
    comm_broadcast(comm, err, sizeof *err, ELEMENT_BYTE, first_failure);
    return false;
}
