/* A pretend GPU, on which the CUDA module's own sources run as C. It checks their logic, and says
 * nothing of how a real card behaves: see docs/gpu.md. */
#ifndef WIDEMARGIN_TESTS_EMULATION_H
#define WIDEMARGIN_TESTS_EMULATION_H

#include <stdbool.h>

#include "cuda_runtime_api.h"

enum {
    FIBERS = 256 /* the threads of a block */
};

/* Ends the program if the module breaks one of CUDA's rules. */
void demand(bool holds, const char *rule);

/* Whether EMULATED_FAULT names this one. */
bool has_fault(const char *name);

/* Counts one call of the runtime or of cuBLAS, and says whether it is to fail: see runtime.c. */
bool call_fails(void);

/* For tests, which find it by dlsym(). */
struct emulation_state {
    _Atomic long calls;
    _Atomic long fails_from; /* the number of the first call that fails, from 1; 0 for none */
    _Atomic long resources;  /* blocks, streams, handles and pools that are in use */
    _Atomic long bytes_sent; /* to the device */
};
extern struct emulation_state emulation_state;

/* A device address faults if the host follows it. This gives the memory behind it. */
bool is_device_address(const void *address);
void *behind(const void *address);

/* Demands that the calling thread has made the stream's device current. */
void use_stream(cudaStream_t stream);

cudaError_t emulate_kernel(void (*kernel)(const void *job), cudaStream_t stream, unsigned blocks,
                           const void *job, size_t job_bytes);

/* The names that kernels use. They are reserved because they are the compiler's. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern struct coordinate {
    unsigned x;
} blockIdx, threadIdx;

void __syncthreads(void);

/* One block runs at a time, and one of its threads. */
#define __shared__ static
#define __popc __builtin_popcount
#define atomicAdd(address, value) (*(address) += (value))
#define atomicOr(address, value) (*(address) |= (value))
/* NOLINTEND(bugprone-reserved-identifier) */

#define DEVICE_INLINE static inline
#define DEVICE_CALLED static inline
#define UNROLLED
#define UNROLLED_TWICE

#define KERNEL(name, type)                                                                         \
    _Static_assert((int)BLOCK_THREADS == FIBERS, "a fiber for each thread");                       \
    static void name##_kernel(struct type job);                                                    \
    static void name##_entry(const void *job)                                                      \
    {                                                                                              \
        name##_kernel(*(const struct type *)job);                                                  \
    }                                                                                              \
    LAUNCHER(name, type)                                                                           \
    {                                                                                              \
        return emulate_kernel(name##_entry, stream, blocks, job, sizeof *job);                     \
    }                                                                                              \
    static void name##_kernel(const struct type job)

#endif
