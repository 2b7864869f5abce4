/* Row-sparse exchange: moving only the ids and rows that are named. */
#ifndef WIDEMARGIN_PARALLEL_EXCHANGE_H
#define WIDEMARGIN_PARALLEL_EXCHANGE_H

#include "parallel/comm.h"
#include "parallel/packet.h"

/* Collective. The sorted, unique union of the ranks' ascending ids. The caller frees it. */
uint32_t *exchange_union(struct comm *comm, const uint32_t *ids, size_t count, size_t *total);

/* Collective. Compacts the rows onto the features that any rank uses. Returns the largest. */
uint32_t exchange_compact(struct comm *comm, struct samples *samples);

/* Collective. Every rank's listed rows, in rank order, with ids and labels where they have them.
 * The result keeps `columns`, but not `feature`. */
struct samples exchange_allgather_rows(struct comm *comm, struct rows mine);
/* Collective. The same on the root; elsewhere an empty set. */
struct samples exchange_gather_rows(struct comm *comm, struct rows mine, int root);

/* Collective. The same, with the rows' records if they have any. The caller releases those. */
struct samples exchange_gather_records(struct comm *comm, struct outgoing_rows mine, int root,
                                       void **records);
/* Collective. Sends counts[r] of the listed rows, which are in rank order, to each rank r. Returns
 * those for this rank, in the order of their senders. */
struct samples exchange_alltoall_records(struct comm *comm, struct outgoing_rows mine,
                                         const size_t *counts, void **records);

/* Collective. Each rank has a run of labelled rows, of which the first is number `first` in the
 * whole. Deals them round-robin, with a number for each unless *numbers is NULL, and gives them
 * ids. */
void exchange_deal_rows(struct comm *comm, struct samples *samples, double **numbers, size_t first);

#endif
