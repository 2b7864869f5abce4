/* Progress, checkpoints and the time limit. Rank 0's clock decides, and the ranks poll together. */
#ifndef WIDEMARGIN_LEARN_MONITOR_H
#define WIDEMARGIN_LEARN_MONITOR_H

#include "learn/journal.h"

/* Any pointer may be NULL. The callbacks run on rank 0 alone, on the calling thread, and must not
 * use collectives. */
struct train_hooks {
    void (*on_progress)(void *context, const wm_progress *progress);
    /* Set on every rank or on none. A failure ends the run. */
    bool (*save_checkpoint)(void *context, const struct checkpoint *checkpoint, struct error *err);
    void *context;
    double start_seconds;             /* when the call began, by comm_seconds() */
    double checkpoint_interval;       /* seconds */
    atomic_bool *checkpoint_request;  /* set on rank 0 to save at once; it is then cleared */
    const struct checkpoint *resumed; /* on rank 0 */
};

/* Short enough for a request to seem to act at once, long enough for the waiting not to matter. */
constexpr double MONITOR_POLL_SECONDS = 0.25;

struct monitor {
    struct comm *comm;
    struct train_hooks hooks;
    double deadline; /* by comm_seconds(); 0 for none */
    double last_save, last_poll;
    atomic_bool stopped; /* jobs should end now */
    /* Time has run out, at this deadline or an earlier one. What is worked out from then on is
     * short of the tolerance, so it is never saved. */
    bool expired;
    atomic_bool failed; /* a save did, with this message */
    struct error failure;
};

/* If not, there are no polls. */
static inline bool monitor_is_active(const struct monitor *monitor)
{
    return monitor->deadline > 0 || monitor->hooks.save_checkpoint;
}

static inline bool monitor_saves(const struct monitor *monitor)
{
    return monitor->hooks.save_checkpoint != NULL;
}

/* Counts the seconds from hooks.start_seconds; 0 sets none. */
void monitor_set_deadline(struct monitor *monitor, double seconds);

/* Ranks that work apart go to each poll by their own clocks, when this says so. */
bool monitor_poll_is_due(const struct monitor *monitor);

struct decision {
    bool save, stop;
    bool anyone_busy;
};

/* Collective. A poll is these two calls; between them a rank may post its iterate. */
struct decision monitor_decide(struct monitor *monitor, bool busy);
void monitor_act(struct monitor *monitor, struct decision decision, struct journal *journal);

#endif
