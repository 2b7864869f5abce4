#include "cli/train_watchdog.h"

#include <float.h>

#include "cli/train_report.h"
#include "core/numbers.h"

static constexpr double GRACE_SECONDS = 1;

void watchdog_start(struct watchdog *watchdog, const struct run *run, double max_seconds)
{
    *watchdog = (struct watchdog){.run = run, .max_seconds = max_seconds};
    watchdog_set_phase(watchdog, PHASE_READING);
}

void watchdog_set_phase(struct watchdog *watchdog, enum train_phase phase)
{
    watchdog->phase = phase;
    watchdog->last_activity_seconds = tool_get_elapsed_seconds();
}

double watchdog_get_remaining_seconds(const struct watchdog *watchdog)
{
    return watchdog->max_seconds > 0
               ? greater(watchdog->max_seconds - tool_get_elapsed_seconds(), DBL_MIN)
               : 0;
}

bool watchdog_poll(struct watchdog *watchdog)
{
    static const char *const phase_names[] = {
        [PHASE_READING] = "reading the data",
        [PHASE_PREPARING] = "preparing the data",
        [PHASE_SOLVING] = "training",
        [PHASE_WRITING] = "writing the model",
    };
    if (!watchdog->run || !watchdog->run->is_root)
        return false;
    double now = tool_get_elapsed_seconds();
    if (now < watchdog->last_activity_seconds + GRACE_SECONDS)
        return false;
    if (is_progress_line_due(now, &watchdog->next_line_seconds)) {
        run_say(watchdog->run, "%7.1f s  %s\n", now, phase_names[watchdog->phase]);
        fflush(watchdog->run->console);
    }
    if (watchdog->max_seconds == 0 || now < watchdog->max_seconds ||
        watchdog->phase >= PHASE_SOLVING)
        return false;
    fail_as(WM_CANCELLED, &tool_cancellation,
            "--max-time (%g) expired while %s, so nothing was trained and no file was changed",
            watchdog->max_seconds, phase_names[watchdog->phase]);
    return true;
}
