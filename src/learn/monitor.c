#include "learn/monitor.h"

#include "parallel/phase.h"

void monitor_set_deadline(struct monitor *monitor, double seconds)
{
    monitor->deadline = seconds > 0 ? monitor->hooks.start_seconds + seconds : 0;
    monitor->stopped = false;
}

bool monitor_poll_is_due(const struct monitor *monitor)
{
    double period = MONITOR_POLL_SECONDS;
    if (monitor_saves(monitor))
        period = lesser(period, monitor->hooks.checkpoint_interval);
    return comm_size(monitor->comm) == 1 ||
           comm_seconds(monitor->comm) >= monitor->last_poll + period;
}

static bool save_is_due(struct monitor *monitor)
{
    atomic_bool *request = monitor->hooks.checkpoint_request;
    return (request && atomic_exchange(request, false)) ||
           comm_seconds(monitor->comm) >= monitor->last_save + monitor->hooks.checkpoint_interval;
}

struct decision monitor_decide(struct monitor *monitor, bool busy)
{
    bool decides = comm_rank(monitor->comm) == 0 && !monitor->stopped;
    bool stop =
        decides && monitor->deadline > 0 && comm_seconds(monitor->comm) >= monitor->deadline;
    bool save =
        decides && monitor_saves(monitor) && !monitor->expired && (stop || save_is_due(monitor));
    int32_t flags[] = {save, stop, busy};
    comm_allreduce(monitor->comm, flags, flags, COUNT_OF(flags), ELEMENT_INT32, REDUCE_MAX);
    return (struct decision){.save = flags[0], .stop = flags[1], .anyone_busy = flags[2]};
}

static void save(struct monitor *monitor, struct journal *journal)
{
    struct comm *comm = monitor->comm;
    phase_begin(comm, "checkpoint");
    journal_share(journal, comm);
    struct checkpoint checkpoint = {comm_run_id(comm), journal->shared};
    bool ok = comm_rank(comm) != 0 || monitor->hooks.save_checkpoint(
                                          monitor->hooks.context, &checkpoint, &monitor->failure);
    if (!comm_all_ok(comm, ok, &monitor->failure))
        monitor->stopped = monitor->failed = true;
    phase_end(comm);
    monitor->last_save = comm_seconds(comm);
}

void monitor_act(struct monitor *monitor, struct decision decision, struct journal *journal)
{
    if (decision.save)
        save(monitor, journal);
    if (decision.stop)
        monitor->stopped = monitor->expired = true;
    monitor->last_poll = comm_seconds(monitor->comm);
}
