/* The collectives on buffers that are in the device's memory. suite.sh runs it on several ranks. */
#include "backend/device.h"
#include "check.h"
#include "parallel/comm.h"
#include "ranks.h"

static struct comm *world;
static struct device *device;

static void allreduce_and_broadcast_take_device_buffers(void)
{
    double ranks = comm_size(world);
    double values[] = {1, comm_rank(world)};
    double *buffer = device_allocate(device, sizeof values);
    CHECK(device_holds(device, buffer + 1) && !device_holds(device, values), "mixed up");
    CHECK(device_transfer_seconds(device) == 0, "the start's transfers are charged");
    device_copy(device, buffer, values, sizeof values);

    comm_allreduce(world, buffer, buffer, 2, ELEMENT_FLOAT64, REDUCE_SUM);
    comm_allreduce(world, buffer, values, 2, ELEMENT_FLOAT64, REDUCE_MAX);
    CHECK(values[0] == ranks && values[1] == ranks * (ranks - 1) / 2, "%g %g", values[0],
          values[1]);

    values[0] = comm_rank(world);
    device_copy(device, buffer, values, sizeof values);
    comm_broadcast(world, buffer, 2, ELEMENT_FLOAT64, comm_size(world) - 1);
    device_copy(device, values, buffer, sizeof values);
    CHECK(values[0] == ranks - 1, "%g", values[0]);
    CHECK(device_transfer_seconds(device) > 0, "transfers are not timed");
    device_free(device, buffer);
}

int main(void)
{
    struct error err;
    world = ranks_start(0);
    device = device_start(WM_DEVICE_CUDA, comm_host_rank(world));
    REQUIRE(device_wait(device, &err), "%s", err.message);
    comm_attach_device(
        world, &(struct device_hooks){device, device_holds, device_copy, device_transfer_seconds});
    RUN(allreduce_and_broadcast_take_device_buffers);
    comm_attach_device(world, NULL);
    device_stop(device);
    ranks_stop();
    return check_status();
}
