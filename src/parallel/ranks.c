/* Handles, and which rows each rank holds. */
#include "parallel/comm.h"

#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/collective.h"
#include "parallel/cores.h"
#include "parallel/system.h"

static struct process *process_new(void)
{
    struct process *process = allocate_zeroed(1, sizeof *process);
    process->host_size = 1;
    gethostname(process->host_name, sizeof process->host_name - 1);
    if (getentropy(&process->run_id, sizeof process->run_id) != 0)
        process->run_id = random_bits((uint64_t)getpid(), (uint64_t)(monotonic_seconds() * 1e9));
    timers_start(&process->timers);
    return process;
}

struct comm *comm_alone(struct comm *parent)
{
    struct comm *comm = allocate(1, sizeof *comm);
    *comm = (struct comm){
        .transport.size = 1,
        .process = parent ? parent->process : process_new(),
        .owns_process = !parent,
    };
    return comm;
}

static void abandon_group(void *block)
{
    struct comm *group = block;
    announce_failure(group, this_thread.call->err);
    group->transport.ops->close(&group->transport);
}

struct comm *comm_split(struct comm *comm, int colour)
{
    const struct transport *parent = &comm->transport;
    struct comm *group = comm_alone(comm);
    group->has_phases = comm->has_phases;
    if (parent->size > 1) {
        group->transport = *parent;
        group->transport.state = allocate(parent->ops->state_bytes(parent->size), 1);
        collective_begin(comm);
        collective_check(comm, parent->ops->split(parent, colour, &group->transport));
        collective_end(comm, 0);
        on_unwind(group, abandon_group);
    }
    return group;
}

/* Collective. */
static void share_host(struct comm *world)
{
    struct process *process = world->process;
    struct comm *host = comm_split(world, SAME_HOST);
    process->host_rank = comm_rank(host);
    process->host_size = comm_size(host);
    struct binding own = current_binding();
    struct binding *bindings = allocate((size_t)process->host_size, sizeof own);
    comm_allgather(host, &own, bindings, sizeof own, ELEMENT_BYTE);
    comm_free(host);
    process->cores =
        core_share(bindings, process->host_size, process->host_rank, 0, cgroup_cpu_limit("")).cores;
    release(bindings);
    struct memory_pool pool = find_host_memory_pool("", process->host_size);
    process->memory_pool =
        (struct memory_pool){pool.bytes / process->host_size, pool.core_count / process->host_size};
}

struct opening {
    struct comm *callers;
    comm_user *body;
    void *argument;
};

static bool open_world(void *argument, struct error *err)
{
    (void)err;
    const struct opening *opening = argument;
    struct process *process = process_new();
    struct comm *world = comm_split(opening->callers, 0);
    world->process = process;
    world->owns_process = world->has_phases = true;
    world->transport.ops = opening->callers->transport.ops;
    share_host(world);
    comm_broadcast(world, &process->run_id, 1, ELEMENT_INT64, 0);
    opening->body(world, opening->argument);
    comm_barrier(world);
    world->last_barrier = world->last_exchange = 0;
    world->last_phase = NULL;
    timers_start(&process->timers);
    return true;
}

bool comm_open(const struct transport *transport, comm_user *body, void *argument,
               struct error *err)
{
    /* The caller's ranks, on the stack so that a failure can be told even with no memory at all. */
    struct process process = {0};
    timers_start(&process.timers);
    struct comm callers = {transport ? *transport : (struct transport){.size = 1},
                           .process = &process};
    return comm_run_call(&callers, &(struct runtime){0}, open_world,
                         &(struct opening){&callers, body, argument}, err);
}

void comm_free(struct comm *comm)
{
    if (!comm)
        return;
    if (comm->transport.state) {
        if (!comm->owns_process)
            comm_barrier(comm); /* where a rank that has failed since the last collective will be */
        comm->transport.ops->close(&comm->transport);
        release(comm->transport.state);
    }
    if (comm->owns_process) {
        timers_free(&comm->process->timers);
        release(comm->process);
    }
    release(comm);
}

void comm_drop_barriers(struct comm *comm, lone_failure_handler *handler)
{
    comm->process->on_lone_failure = handler;
}

void comm_attach_device(struct comm *world, const struct device_hooks *hooks)
{
    struct process *process = world->process;
    timers_settle(&process->timers);
    process->device = hooks ? *hooks : (struct device_hooks){0};
    process->timers.transfer_seconds = process->device.transfer_seconds;
    process->timers.device = process->device.context;
    process->timers.transfers_charged = 0;
}

int comm_rank(const struct comm *comm)
{
    return comm->transport.rank;
}

int comm_size(const struct comm *comm)
{
    return comm->transport.size;
}

int comm_host_rank(const struct comm *comm)
{
    return comm->process->host_rank;
}

int comm_host_size(const struct comm *comm)
{
    return comm->process->host_size;
}

const char *comm_host_name(const struct comm *comm)
{
    return comm->process->host_name;
}

uint64_t comm_run_id(const struct comm *comm)
{
    return comm->process->run_id;
}

double comm_cores(const struct comm *comm)
{
    return comm->process->cores;
}

struct memory_pool comm_get_memory_pool(const struct comm *comm)
{
    return comm->process->memory_pool;
}

int comm_owner(const struct comm *comm, size_t global_row)
{
    return (int)(global_row % (size_t)comm->transport.size);
}

size_t comm_local_count(const struct comm *comm, size_t global_count)
{
    size_t ranks = (size_t)comm->transport.size;
    return global_count / ranks + ((size_t)comm->transport.rank < global_count % ranks);
}

size_t comm_to_local(const struct comm *comm, size_t global_row)
{
    return global_row / (size_t)comm->transport.size;
}

size_t comm_to_global(const struct comm *comm, size_t local_row)
{
    return local_row * (size_t)comm->transport.size + (size_t)comm->transport.rank;
}
