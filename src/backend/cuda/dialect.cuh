/* The kernels are C, with one-dimensional grids, static shared memory, __syncthreads() and integer
 * atomics. They keep to that so that the tests can also run them on a host: see docs/gpu.md. */
#ifndef WIDEMARGIN_BACKEND_CUDA_DIALECT_CUH
#define WIDEMARGIN_BACKEND_CUDA_DIALECT_CUH

#include "backend/cuda/kernels.h"

#ifdef __CUDACC__
#define DEVICE_INLINE static __device__ __forceinline__
#define DEVICE_CALLED static __device__ __noinline__
#define UNROLLED _Pragma("unroll")
#define UNROLLED_TWICE _Pragma("unroll 2")

/* Heads a kernel, whose argument is `job`, and defines the launcher that kernels.h declares. */
#define KERNEL(name, type)                                                                         \
    KERNEL_HEAD(name, type);                                                                       \
    LAUNCHER(name, type)                                                                           \
    {                                                                                              \
        void *arguments[] = {(void *)job};                                                         \
        return cudaLaunchKernel((const void *)name##_kernel, dim3(blocks), dim3(BLOCK_THREADS),    \
                                arguments, 0, stream);                                             \
    }                                                                                              \
    KERNEL_HEAD(name, type)
#define KERNEL_HEAD(name, type)                                                                    \
    __global__ void __launch_bounds__(BLOCK_THREADS, 2)                                            \
        name##_kernel(const __grid_constant__ struct type job)
#endif

/* A launch works on one piece, so 32 bits number its threads. */
DEVICE_INLINE uint32_t thread_number(void)
{
    return blockIdx.x * BLOCK_THREADS + threadIdx.x;
}

#endif
