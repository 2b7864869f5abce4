/* For the tests that run under mpirun: a context of all the ranks, started as a tool starts it. */
#ifndef WIDEMARGIN_TESTS_RANKS_H
#define WIDEMARGIN_TESTS_RANKS_H

#include "api/context.h"
#include "check.h"
#include "cli/messages.h"
#include "mpi/launcher.h"

static struct launch launch;

/* From here on, the cases run with the context's threads. 0 takes a share of the cores. */
static inline struct comm *ranks_start(int threads)
{
    struct error err;
    REQUIRE(launch_begin(&launch, &(wm_options){.threads = threads}, "auto", print_warning, &err),
            "%s", err.message);
    check_state.runtime = &launch.context->runtime;
    return launch.context->comm;
}

static inline void ranks_stop(void)
{
    launch_end(&launch);
}

#endif
