/* Joining the launcher's job, if there is one, and leaving it. Only the tools start and end MPI. */
#ifndef WIDEMARGIN_MPI_LAUNCHER_H
#define WIDEMARGIN_MPI_LAUNCHER_H

#include "core/error.h"

struct launch {
    wm_context *context; /* NULL only if none could be made */
    double mpi_start_seconds;
    bool has_mpi;
    bool has_shared_failure; /* every rank lacks a context for the same cause */
};

/* Whether this process is alone or would be rank 0. It does not start MPI. */
bool launch_is_first(void);

typedef void warning_printer(const char *message);

/* Collective. Makes a context for all the launcher's ranks, or for this process alone, without MPI,
 * if there are no others. It tries to even if it fails, so that one rank can report that. It
 * may start threads, so the environment must not change afterwards. `options->threads` is 0 for the
 * rank's share of the cores. Another thread calls `warn` if MPI takes long to start. */
bool launch_begin(struct launch *launch, const wm_options *options, const char *allreduce,
                  warning_printer *warn, struct error *err);
void launch_end(struct launch *launch); /* Collective. */

/* Ends the whole job with status 1, from any one rank. */
_Noreturn void launch_abort(void);

#endif
