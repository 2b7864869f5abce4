/* WideMargin across the ranks of an MPI communicator. Link with widemargin-mpi, which must be built
 * for the same MPI as the program. See widemargin(3). */
#ifndef WIDEMARGIN_MPI_H
#define WIDEMARGIN_MPI_H

#include <mpi.h>

#include "widemargin.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Collective. The context works on a duplicate of the communicator, and must be freed before
 * MPI_Finalize(). Only the thread that calls the library calls MPI, so MPI_THREAD_FUNNELED is
 * enough; under MPI_THREAD_SINGLE a rank has one thread. */
wm_status wm_context_create_mpi(MPI_Comm comm, const wm_options *options, wm_context **context,
                                wm_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
