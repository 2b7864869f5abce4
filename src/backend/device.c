#include "backend/device.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "backend/crosscheck.h"
#include "backend/loader.h"
#include "backend/offload.h"
#include "backend/workload.h"

static const struct host host = {
#define LEND(function) .function = (function),
    LENT_FUNCTIONS(LEND)
#undef LEND
};

struct device {
    wm_device choice;
    int host_rank;
    uint64_t predicting;  /* the key of the last batch's model */
    double saving_so_far; /* on its batches */
    char description[64];

    bool tried;
    pthread_t starter;
    bool starting; /* the starter owns all that follows until it is joined */
    const struct cuda_module *module;
    struct gpu *gpu;  /* NULL unless it has started, and passed its check */
    struct error err; /* why not */
    struct offload offload;
    double checking_seconds; /* of transfers, before the run's own */
};

static bool open_gpu(void *argument, struct error *err)
{
    struct device *device = argument;
    device->module = cuda_module_load(err);
    device->gpu = device->module ? device->module->open(&host, device->host_rank, err) : NULL;
    return device->gpu;
}

static bool check_gpu(void *argument, struct error *err)
{
    struct device *device = argument;
    struct error cause;
    return crosscheck_briefly((struct backend){&offload_backend, &device->offload}, &cause) ||
           fail(err, "%s fails its check against the CPU, so use `device` cpu: %s",
                device->module->name(device->gpu), cause.message);
}

static void close_gpu(struct device *device)
{
    if (device->gpu)
        device->module->close(device->gpu);
    device->gpu = NULL;
}

/* On this thread alone: the cores may be reading the data. */
static void *start_gpu(void *argument)
{
    struct device *device = argument;
    struct runtime alone = {0};
    if (run_call(&alone, open_gpu, device, &device->err) != CALL_SUCCEEDED)
        return NULL;
    device->offload.gpu = (struct backend){device->module->ops, device->gpu};
    if (run_call(&alone, check_gpu, device, &device->err) == CALL_SUCCEEDED) {
        device->checking_seconds = device->module->transfer_seconds(device->gpu);
    } else {
        close_gpu(device);
        device->offload.given_up = true;
    }
    device->offload.used = false;
    device->offload.falls_back = device->choice == WM_DEVICE_AUTO;
    return NULL;
}

/* Signals are for the program's own threads, and those that CUDA starts inherit this mask. */
static void begin_start(struct device *device)
{
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    int status = pthread_create(&device->starter, NULL, start_gpu, device);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    device->tried = true;
    device->starting = status == 0;
    if (status != 0)
        fail(&device->err, "cannot start a thread: %s", strerror(status));
}

static void end_start(struct device *device)
{
    if (device->starting)
        pthread_join(device->starter, NULL);
    device->starting = false;
}

struct device *device_start(wm_device choice, int host_rank)
{
    struct device *device = allocate_zeroed(1, sizeof *device);
    device->choice = choice;
    device->host_rank = host_rank;
    if (choice == WM_DEVICE_CUDA)
        begin_start(device);
    return device;
}

bool device_wait(struct device *device, struct error *err)
{
    end_start(device);
    return device->gpu || device->choice != WM_DEVICE_CUDA ||
           fail_as(device->err.status == WM_NO_MEMORY ? WM_NO_MEMORY : WM_DEVICE_FAULT, err,
                   "`device` cuda: %s", device->err.message);
}

void device_abandon(struct device *device)
{
    end_start(device);
    close_gpu(device);
}

void device_stop(struct device *device)
{
    if (device)
        device_abandon(device);
    release(device);
}

uint64_t device_new_key(void)
{
    static _Atomic uint64_t last;
    return ++last;
}

double device_add_batch(struct device *device, uint64_t key, double seconds)
{
    if (!device)
        return 0;
    if (device->predicting != key)
        device->saving_so_far = 0;
    device->predicting = key;
    return stream_saving(&device->saving_so_far, seconds);
}

/* The choice is the same whether or not the GPU has started already, so that a result does not
 * depend on what the context did before. */
struct backend device_backend(struct device *device, double seconds)
{
    const struct backend cpu = {&cpu_backend, NULL};
    if (!device || device->choice == WM_DEVICE_CPU ||
        (device->choice == WM_DEVICE_AUTO && !outweighs_start(seconds)))
        return cpu;
    if (!device->tried)
        begin_start(device);
    end_start(device);
    return device->gpu && !device->offload.given_up
               ? (struct backend){&offload_backend, &device->offload}
               : cpu;
}

static bool is_on_gpu(const struct device *device)
{
    return device->gpu && !device->offload.given_up &&
           (device->choice == WM_DEVICE_CUDA || device->offload.used);
}

const char *device_kind(const struct device *device)
{
    return is_on_gpu(device) ? "cuda" : "cpu";
}

const char *device_description(struct device *device)
{
    if (is_on_gpu(device))
        return device->module->name(device->gpu);
    snprintf(device->description, sizeof device->description, "%s%s", isa_name(isa_in_use()),
             device->offload.given_up ? ", after the GPU failed" : "");
    return device->description;
}

void *device_allocate(struct device *device, size_t bytes)
{
    return device->module->allocate(device->gpu, bytes);
}

void device_free(struct device *device, void *address)
{
    device->module->release(device->gpu, address);
}

bool device_holds(void *device, const void *address)
{
    const struct device *self = device;
    return self->gpu && self->module->holds(self->gpu, address);
}

void device_copy(void *device, void *to, const void *from, size_t bytes)
{
    const struct device *self = device;
    self->module->copy(self->gpu, to, from, bytes);
}

double device_transfer_seconds(void *device)
{
    const struct device *self = device;
    return self->gpu ? self->module->transfer_seconds(self->gpu) - self->checking_seconds : 0;
}
