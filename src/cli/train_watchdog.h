/* svm_train's progress lines and time limit outside the solver, which serves both itself. */
#ifndef WIDEMARGIN_CLI_TRAIN_WATCHDOG_H
#define WIDEMARGIN_CLI_TRAIN_WATCHDOG_H

#include "cli/run.h"

enum train_phase {
    PHASE_READING,
    PHASE_PREPARING,
    PHASE_SOLVING, /* from the solver's first report of progress */
    PHASE_WRITING,
};

struct watchdog {
    const struct run *run; /* nullptr until watchdog_start() */
    double max_seconds;    /* from the start of the process; 0 for no limit */
    enum train_phase phase;
    double last_activity_seconds; /* when the phase began, or the solver last reported */
    double next_line_seconds;     /* see is_progress_line_due() */
};

void watchdog_start(struct watchdog *watchdog, const struct run *run, double max_seconds);
void watchdog_set_phase(struct watchdog *watchdog, enum train_phase phase);

/* The `max_seconds` for a call of the library that begins now. */
double watchdog_get_remaining_seconds(const struct watchdog *watchdog);

/* For the `cancelled` callback. Prints a progress line if one is due. Returns true if the limit has
 * expired before there is a model to write, and the phase has had a second to end by itself. */
bool watchdog_poll(struct watchdog *watchdog);

#endif
