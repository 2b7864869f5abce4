/* Host copies of the buffers that lie in a device's memory, since the transport takes none. */
#ifndef WIDEMARGIN_PARALLEL_STAGING_H
#define WIDEMARGIN_PARALLEL_STAGING_H

#include "parallel/handle.h"

/* A call's two buffers as the transport can use them: the caller's own, or host copies. */
struct staging {
    const void *send;
    void *receive;
    void *send_copy;
    void *device_receive;
    size_t receive_bytes;
};

/* A buffer that this rank does not use has no bytes. Buffers that were the same stay the same. */
struct staging staging_begin(const struct comm *comm, const void *send, size_t send_bytes,
                             void *receive, size_t receive_bytes);
void staging_end(const struct comm *comm, struct staging *staging);

/* The whole of a collective on one rank. Either buffer may be on the device. */
void copy_locally(const struct comm *comm, const void *send, void *receive, size_t bytes);

#endif
