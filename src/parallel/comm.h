/* The ParallelInterface: who the ranks are, which rows each holds, and timed collectives.
 *
 * A handle stands for all ranks, a subgroup, or one process with no MPI. A function marked
 * "Collective" must be called by every rank of the handle, in the same order, and from the
 * calling thread only. So must the phase functions. */
#ifndef WIDEMARGIN_PARALLEL_COMM_H
#define WIDEMARGIN_PARALLEL_COMM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/call.h"
#include "parallel/memory_budget.h"
#include "parallel/transport.h"

struct comm;

/* Collective. Calls body(world, argument) in a call of its own, with a new handle for all the ranks
 * of the transport, which may be NULL. The handle's clock starts now. If the call is unwound on any
 * rank it is on all, and the handle is gone. */
typedef void comm_user(struct comm *world, void *argument);
bool comm_open(const struct transport *transport, comm_user *body, void *argument,
               struct error *err);

/* Collective. Runs a call (core/call.h) on every rank. A rank that is unwound tells the others at
 * the barrier that begins their next collective, and they unwind too. So all end with the same
 * result, and the same error. */
bool comm_run_call(struct comm *comm, struct runtime *runtime, call_body *body, void *argument,
                   struct error *err);

/* Collective. Drops those barriers, so that waiting counts as communication. A rank that fails
 * alone then has no way to tell the others, and calls the handler, which must end the job. */
typedef void lone_failure_handler(const struct error *err);
void comm_drop_barriers(struct comm *comm, lone_failure_handler *handler);

/* What the collectives and the timers need of an accelerator. */
struct device_hooks {
    void *context;
    bool (*is_device_memory)(void *context, const void *address);
    /* Either side may be on the device. Returns when the copy is complete. */
    void (*copy)(void *context, void *to, const void *from, size_t bytes);
    /* The time spent so far in copies to and from the device, these included. */
    double (*transfer_seconds)(void *context);
};

/* From now on the collectives take device buffers too, and stage them through the host. Returned
 * lists are always on the host. Keeps a copy of the hooks; NULL takes them away. */
void comm_attach_device(struct comm *world, const struct device_hooks *hooks);

/* Collective. The subgroup of ranks with the same colour, in their present order. It shares the
 * parent's timers. Until it is freed, the parent takes no collectives. */
struct comm *comm_split(struct comm *comm, int colour);
/* This rank alone, for one of several jobs that run side by side. It makes no MPI calls and any
 * thread may use it. It has no phases of its own: its counts go to the parent's current phase. A
 * NULL parent drops them. */
struct comm *comm_alone(struct comm *parent);
void comm_free(struct comm *comm); /* Collective. Accepts NULL. */

int comm_rank(const struct comm *comm);
int comm_size(const struct comm *comm);
int comm_host_rank(const struct comm *comm); /* among the job's ranks on this host */
int comm_host_size(const struct comm *comm);
const char *comm_host_name(const struct comm *comm);
uint64_t comm_run_id(const struct comm *comm);
double comm_cores(const struct comm *comm); /* this rank's share of the host's */
/* This rank's equal part of find_host_memory_pool(). */
struct memory_pool comm_get_memory_pool(const struct comm *comm);

/* Row i lives on rank i mod P. With 3 ranks, rank 1 holds rows 1, 4, 7 as its rows 0, 1, 2. */
int comm_owner(const struct comm *comm, size_t global_row);
size_t comm_local_count(const struct comm *comm, size_t global_count);
size_t comm_to_local(const struct comm *comm, size_t global_row);
size_t comm_to_global(const struct comm *comm, size_t local_row);

/* All collective. Counts are in elements, and a call is in place when send == receive. */
void comm_barrier(struct comm *comm);
void comm_broadcast(struct comm *comm, void *buffer, size_t count, enum element type, int root);
void comm_reduce(struct comm *comm, const void *send, void *receive, size_t count,
                 enum element type, enum reduction operation, int root);
void comm_allreduce(struct comm *comm, const void *send, void *receive, size_t count,
                    enum element type, enum reduction operation);

/* All collective. Each rank's part is `count` elements, and the parts lie in rank order. In
 * place, every rank's buffer has room for all the parts, and its own lies at its place there. */
void comm_scatter(struct comm *comm, const void *send, void *receive, size_t count,
                  enum element type, int root);
void comm_gather(struct comm *comm, const void *send, void *receive, size_t count,
                 enum element type, int root);
void comm_allgather(struct comm *comm, const void *send, void *receive, size_t count,
                    enum element type);
void comm_alltoall(struct comm *comm, const void *send, void *receive, size_t count,
                   enum element type);

/* All collective. Lists of records of `size` bytes, whose length differs from rank to rank. The
 * caller frees the result. `counts`, with one entry per rank, may be NULL where it is an output. */

/* Returns all ranks' records in rank order, and their number in *total. */
void *comm_allgather_list(struct comm *comm, const void *send, size_t count, size_t size,
                          size_t *total, size_t *counts);
/* The same on the root; elsewhere NULL and a total of 0. */
void *comm_gather_list(struct comm *comm, const void *send, size_t count, size_t size,
                       size_t *total, size_t *counts, int root);
/* The root deals counts[r] records to rank r; returns this rank's, and their number in *count. */
void *comm_scatter_list(struct comm *comm, const void *send, const size_t *counts, size_t size,
                        size_t *count, int root);

/* Each rank sends counts[r] records to rank r, in rank order. Returns those for this rank, in the
 * order of their senders. */
void *comm_alltoall_list(struct comm *comm, const void *send, const size_t *counts, size_t size,
                         size_t *total, size_t *received_counts);

/* All collective: allreduce of one number. */
double comm_sum(struct comm *comm, double value);
double comm_max(struct comm *comm, double value);
size_t comm_total(struct comm *comm, size_t count);

/* Collective. Whether every rank is ok; if not, all get the lowest failing rank's message. */
bool comm_all_ok(struct comm *comm, bool ok, struct error *err);

#endif
