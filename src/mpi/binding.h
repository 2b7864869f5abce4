/* Undoing the binding to cores that Open MPI gives a rank by default, where it would idle cores. */
#ifndef WIDEMARGIN_MPI_BINDING_H
#define WIDEMARGIN_MPI_BINDING_H

#include <mpi.h>

/* Collective. `threads` is what was asked for, or 0. Returns this rank's thread count. */
int widen_binding(MPI_Comm world, int threads);

/* The same for a process that does not start MPI. Only a launcher's single rank is rebound. */
int widen_lone_binding(int threads);

#endif
