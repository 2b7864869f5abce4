/* Rows as one run of bytes, so that an exchange of them is one collective. */
#ifndef WIDEMARGIN_PARALLEL_PACKET_H
#define WIDEMARGIN_PARALLEL_PACKET_H

#include "core/samples.h"

struct outgoing_rows {
    struct rows rows;
    const void *records; /* one for each listed row, which travels with it */
    size_t record_size;  /* 0 for none; the same on every rank */
    bool ids_only;       /* the rows arrive without entries */
};

size_t packet_bytes(struct outgoing_rows outgoing);
void pack_rows(struct outgoing_rows outgoing, char *packet);

/* The rows of some packets that lie end to end. Unless their size is 0, the records go to a new
 * array. */
struct samples unpack_rows(const char *packets, size_t bytes, size_t record_size, void **records);

#endif
