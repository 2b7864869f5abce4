/* Choosing among Open MPI's own allreduce algorithms. */
#ifndef WIDEMARGIN_MPI_ALLREDUCE_H
#define WIDEMARGIN_MPI_ALLREDUCE_H

#include "core/error.h"

/* Ended by NULL. The first, "auto", leaves the choice to Open MPI. */
extern const char *const allreduce_names[];

/* Before MPI starts: asks for the algorithm. */
void allreduce_request(const char *name);

/* After it has started: fails unless that request is in force. */
bool allreduce_confirm(const char *name, struct error *err);

/* Collective, before any other collective: Open MPI aborts if the ranks' algorithms differ. */
[[nodiscard]] bool allreduce_check_agreement(const char *name, struct error *err);

#endif
