/* Moving many rows to other ranks than those that they were dealt to. */
#ifndef WIDEMARGIN_SRC_PARALLEL_REDEAL_H
#define WIDEMARGIN_SRC_PARALLEL_REDEAL_H

#include "parallel/comm.h"
#include "parallel/packet.h"

/* Collective. The listed rows are in order of id, and may repeat. Sends the k-th to rank
 * destination[k], with its record. Returns this rank's new rows by ascending id, and their records
 * in a new array. The rows go a few megabytes at a time, so that little more memory is touched than
 * the result's. */
struct samples redeal_rows(struct comm *comm, struct outgoing_rows mine,
                           const uint32_t *destination, void **records);

#endif
