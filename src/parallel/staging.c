#include "parallel/staging.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

static bool on_device(const struct comm *comm, const void *buffer, size_t bytes)
{
    const struct device_hooks *device = &comm->process->device;
    return bytes && device->is_device_memory && device->is_device_memory(device->context, buffer);
}

void copy_locally(const struct comm *comm, const void *send, void *receive, size_t bytes)
{
    if (send == receive || bytes == 0)
        return;
    const struct device_hooks *device = &comm->process->device;
    if (on_device(comm, send, bytes) || on_device(comm, receive, bytes))
        device->copy(device->context, receive, send, bytes);
    else
        memcpy(receive, send, bytes);
}

struct staging staging_begin(const struct comm *comm, const void *send, size_t send_bytes,
                             void *receive, size_t receive_bytes)
{
    struct staging staging = {.send = send, .receive = receive};
    if (send == receive)
        send_bytes = receive_bytes = max_size(send_bytes, receive_bytes);
    if (on_device(comm, send, send_bytes)) {
        staging.send = staging.send_copy = allocate(send_bytes, 1);
        copy_locally(comm, send, staging.send_copy, send_bytes);
    }
    if (on_device(comm, receive, receive_bytes)) {
        staging.receive = send == receive ? staging.send_copy : allocate(receive_bytes, 1);
        staging.device_receive = receive;
        staging.receive_bytes = receive_bytes;
    }
    return staging;
}

void staging_end(const struct comm *comm, struct staging *staging)
{
    if (staging->device_receive) {
        copy_locally(comm, staging->receive, staging->device_receive, staging->receive_bytes);
        if (staging->receive != staging->send_copy)
            release(staging->receive);
    }
    release(staging->send_copy);
}
