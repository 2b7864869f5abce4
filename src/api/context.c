#include "api/context.h"

#include <string.h>

#include "backend/device.h"
#include "core/blas.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "io/memory_stream.h"
#include "io/timing_file.h"
#include "parallel/collect.h"
#include "parallel/cores.h"
#include "parallel/openmp_places.h"
#include "parallel/system.h"

const char *wm_version(void)
{
    return WIDEMARGIN_VERSION;
}

int wm_count_cores(void)
{
    struct binding binding = current_binding();
    return (int)greater(core_share(&binding, 1, 0, 0, cgroup_cpu_limit("")).cores, 1);
}

static wm_status report(bool ok, const struct error *err, wm_error *error)
{
    if (!ok && error)
        error_export(err, error);
    return ok ? WM_OK : err->status;
}

wm_status refuse_call(const char *message, wm_error *error)
{
    struct error err;
    return report(fail(&err, "%s", message), &err, error);
}

/* A second call, from another thread or from a callback, would corrupt the pool and the timers. */
static wm_status run_in(wm_context *context, bool collectively, call_body *body, void *argument,
                        wm_error *error)
{
    struct runtime *runtime = context ? &context->runtime : &(struct runtime){0};
    if (atomic_exchange(&runtime->is_lent, true))
        return refuse_call("the context is in use by another call; give each thread its own",
                           error);
    struct error err;
    bool ok = collectively ? comm_run_call(context->comm, runtime, body, argument, &err)
                           : run_call(runtime, body, argument, &err) == CALL_SUCCEEDED;
    runtime->is_lent = false;
    return report(ok, &err, error);
}

wm_status run_locally(wm_context *context, call_body *body, void *argument, wm_error *error)
{
    return run_in(context, false, body, argument, error);
}

wm_status run_collectively(wm_context *context, call_body *body, void *argument, wm_error *error)
{
    return context ? run_in(context, true, body, argument, error)
                   : refuse_call("this function needs a context", error);
}

struct creation {
    wm_options options;
    wm_context *context;
};

static void stop_device(void *context)
{
    device_abandon(((wm_context *)context)->device);
}

static void create(struct comm *world, void *argument)
{
    struct creation *creation = argument;
    const wm_options *options = &creation->options;
    if (options->threads < 0 || options->threads > MAX_THREADS)
        unwind(WM_INVALID, "`threads` is %d, and must be from 0 to %d", options->threads,
               MAX_THREADS);
    if ((unsigned)options->device > WM_DEVICE_CUDA)
        unwind(WM_INVALID, "`device` is not one of the devices");
    int threads = requested_threads(options->threads);
    wm_context *context = creation->context = allocate_zeroed(1, sizeof *context);
    context->options = *options;
    context->comm = world;
    cpu_set_t cores;
    bool is_bound_by_openmp =
        sched_getaffinity(0, sizeof cores, &cores) == 0 && add_openmp_places(&cores);
    context->runtime.pool =
        pool_create((size_t)(threads ? threads : threads_for(comm_cores(world))),
                    is_bound_by_openmp ? &cores : nullptr);
    context->runtime.cancelled = options->cancelled;
    context->runtime.user = options->user;
    context->device = device_start(options->device, comm_host_rank(world));
    on_unwind(context, stop_device);
}

wm_status wm_context_create_on_transport(const struct transport *transport,
                                         const wm_options *options, wm_context **context,
                                         wm_error *error)
{
    *context = NULL;
    if (transport && strcmp(transport->ops->version, WIDEMARGIN_VERSION) != 0)
        return refuse_call("libwidemargin-mpi is not of the same version as libwidemargin", error);
    struct creation creation = {options ? *options : (wm_options){0}, NULL};
    struct error err;
    bool ok = comm_open(transport, create, &creation, &err);
    *context = ok ? creation.context : NULL;
    return report(ok, &err, error);
}

wm_status wm_context_create(const wm_options *options, wm_context **context, wm_error *error)
{
    return wm_context_create_on_transport(NULL, options, context, error);
}

void wm_context_free(wm_context *context)
{
    if (!context)
        return;
    comm_free(context->comm);
    device_stop(context->device);
    pool_free(context->runtime.pool);
    release(context);
}

bool context_await_device(wm_context *context, struct error *err)
{
    if (!device_wait(context->device, err))
        return false;
    if (!context->device_is_attached)
        comm_attach_device(context->comm,
                           &(struct device_hooks){context->device, device_holds, device_copy,
                                                  device_transfer_seconds});
    return context->device_is_attached = true;
}

struct timing context_timing(wm_context *context)
{
    device_wait(context->device, &(struct error){0});
    struct timing timing =
        timing_collect(context->comm, context->rows, device_description(context->device));
    if (comm_rank(context->comm) != 0)
        return timing;
    timing_set_text(&timing, TIMING_TOOL, "libwidemargin");
    timing_set_text(&timing, TIMING_ALLREDUCE, "auto");
    timing_set_text(&timing, TIMING_DEVICE, device_kind(context->device));
    timing_set_text(&timing, TIMING_BLAS_VERSION, blas_version());
    timing_set_text(&timing, TIMING_BLAS_KERNEL, blas_kernel());
    for (enum timing_text text = 0; text < TIMING_TEXT_COUNT; text++)
        if (!timing.text[text])
            timing_set_text(&timing, text, "");
    return timing;
}

struct timing_request {
    wm_context *context;
    char *json;
};

static bool write_timings(void *argument, struct error *err)
{
    (void)err;
    struct timing_request *request = argument;
    struct timing timing = context_timing(request->context);
    if (timing.rank_count > 0) {
        struct memory_stream *memory = memory_stream_open();
        timing_write(&timing, memory->stream);
        request->json = memory_stream_close(memory, NULL);
    }
    timing_free(&timing);
    return true;
}

wm_status wm_timings(wm_context *context, char **json, wm_error *error)
{
    struct timing_request request = {context, NULL};
    wm_status status = run_collectively(context, write_timings, &request, error);
    *json = status == WM_OK ? request.json : NULL;
    return status;
}

void wm_free(void *text)
{
    release(text);
}
