/* The backend that the solver sees when there is a GPU.
 *
 * It keeps on the host what is quicker computed than sent, and gives the GPU the rest. If it may,
 * it answers a fault of the GPU by doing that operation again on the CPU, and all that follow. The
 * solver's state is on the host, so no progress is lost, and no other rank needs to know. */
#ifndef WIDEMARGIN_BACKEND_OFFLOAD_H
#define WIDEMARGIN_BACKEND_OFFLOAD_H

#include "backend/backend.h"

/* The context of offload_backend's tables. */
struct offload {
    struct backend gpu;
    /* Whether the CPU takes over after a fault, and takes what the GPU cannot hold. */
    bool falls_back;
    atomic_bool used;     /* the GPU has taken a table */
    atomic_bool given_up; /* after a fault */
};

extern const struct backend_ops offload_backend;

#endif
