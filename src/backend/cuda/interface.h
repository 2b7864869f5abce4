/* All that the library and the CUDA module know of each other.
 *
 * The module links none of the library's code, and the library exports none of its inner names: one
 * such as `fail` would capture the calls of any other library with its own. So it lends its
 * functions in a table. */
#ifndef WIDEMARGIN_BACKEND_CUDA_INTERFACE_H
#define WIDEMARGIN_BACKEND_CUDA_INTERFACE_H

#include "backend/backend.h"
#include "core/call.h"
#include "core/clock.h"
#include "core/memory.h"

/* The one exported symbol, a struct cuda_module. */
#define CUDA_MODULE_SYMBOL "widemargin_cuda"

/* The seam's structures are private to a release. Raise the number if they change within one. */
#define CUDA_MODULE_ABI WIDEMARGIN_VERSION "/5"

#define LENT_FUNCTIONS(X)                                                                          \
    X(fail_as)                                                                                     \
    X(unwind)                                                                                      \
    X(on_unwind)                                                                                   \
    X(release)                                                                                     \
    X(parallel_for)                                                                                \
    X(parallel_loop)                                                                               \
    X(loop_next)                                                                                   \
    X(monotonic_seconds)                                                                           \
    X(allocate)                                                                                    \
    X(allocate_zeroed)                                                                             \
    X(encoded_row_make) X(encoded_row_free) X(geometry_row_size) X(geometry_encode)

struct host {
#define MEMBER(function) __typeof__(function) *(function);
    LENT_FUNCTIONS(MEMBER)
#undef MEMBER
};

/* One context's use of one card. The module has no state outside these. */
struct gpu;

/* Any thread may call any of these. Those that close or release, and the three that only answer a
 * question, cannot fail. The others need a call, which a fault of the card unwinds. */
struct cuda_module {
    const char *abi; /* first in every release */
    /* Takes the host's GPUs in turn by `host_rank`. NULL if that one cannot be used. */
    struct gpu *(*open)(const struct host *host, int host_rank, struct error *err);
    void (*close)(struct gpu *gpu);
    const char *(*name)(const struct gpu *gpu);

    /* A table's context is the gpu. Each operation must be a call of its own, as in offload.c: a
     * thread may be waiting for the stream that another's cleanup is to give back. */
    const struct backend_ops *ops;

    /* As in device.h. */
    void *(*allocate)(struct gpu *gpu, size_t bytes);
    void (*release)(struct gpu *gpu, const void *address);
    bool (*holds)(struct gpu *gpu, const void *address);
    void (*copy)(struct gpu *gpu, void *to, const void *from, size_t bytes);
    double (*transfer_seconds)(struct gpu *gpu);
};

#endif
