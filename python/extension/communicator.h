/* What the optional module _mpi hands to _core, which so needs no MPI itself. */
#ifndef WIDEMARGIN_PYTHON_COMMUNICATOR_H
#define WIDEMARGIN_PYTHON_COMMUNICATOR_H

#include "widemargin.h"

#define MPI_CAPSULE "widemargin._mpi.functions"

struct mpi_functions {
    /* The communicator is a Fortran handle, which is an int in every MPI. */
    wm_status (*context_create)(int communicator, const wm_options *options, wm_context **context,
                                wm_error *error);
};

#endif
