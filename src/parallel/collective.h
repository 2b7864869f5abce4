/* What surrounds every collective: the barrier that times it and finds failed ranks. */
#ifndef WIDEMARGIN_PARALLEL_COLLECTIVE_H
#define WIDEMARGIN_PARALLEL_COLLECTIVE_H

#include "parallel/handle.h"

/* These bracket the transport's calls for one collective, which moves `bytes` to or from this rank.
 * Nothing between them may allocate, unless collective_resume() follows it. */
void collective_begin(struct comm *comm);
void collective_resume(struct comm *comm);
void collective_end(struct comm *comm, size_t bytes);

/* In place of collective_begin(). The barrier also finds the largest of the ranks' sizes; without
 * barriers, the result is SIZE_MAX. */
size_t collective_begin_with_size(struct comm *comm, size_t size);

/* Unwinds if the transport's code is not 0. */
void collective_check(struct comm *comm, int code);

/* For a rank that has been unwound: meets the others at their next barrier, unless they know
 * already. Every rank is left with the cause of the lowest that failed. */
void announce_failure(struct comm *comm, struct error *err);

#endif
