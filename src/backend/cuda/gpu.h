/* The card, and the streams by which threads use it. Every failed status unwinds the call. */
#ifndef WIDEMARGIN_BACKEND_CUDA_GPU_H
#define WIDEMARGIN_BACKEND_CUDA_GPU_H

#include <cublas_v2.h>

#include "backend/cuda/interface.h"
#include "backend/cuda/kernels.h"
#include "core/numbers.h"

/* Each has room on the card set aside for it, so further threads wait their turn. */
enum {
    MOST_STREAMS = 16
};

/* A thread takes a stream for one operation, and all its work is complete when the stream is given
 * back. So what one operation leaves on the device, any thread may use in the next. */
struct gpu_stream {
    struct gpu *gpu;
    struct gpu_stream **loan; /* while it is taken: the block whose cleanup gives it back */
    /* These are made when first needed. */
    cudaStream_t handle;
    cublasHandle_t blas; /* one to a stream, so that results repeat */
    double *pinned;
};

struct gpu {
    const struct host *host;
    int number;
    struct cudaDeviceProp properties;
    cudaMemPool_t pool; /* its own, since the default pool is the whole program's */

    /* The rows of the last table that had a key. */
    uint64_t kept_key;
    struct device_rows kept_rows;

    pthread_mutex_t lock; /* over the streams' loans and all below; nothing unwinds under it */
    pthread_cond_t stream_is_idle;
    struct gpu_stream streams[MOST_STREAMS];
    struct gpu_block *blocks; /* all that is allocated on the card, newest first */
    int copies;               /* under way */
    double copying_since, transfer_seconds;
};

/* As in struct cuda_module. The card's memory must be freed before it is closed. */
struct gpu *gpu_open(const struct host *host, int host_rank, struct error *err);
void gpu_close(struct gpu *gpu);

struct gpu_stream *stream_take(struct gpu *gpu);
void stream_give_back(struct gpu_stream *stream);

void check_cuda(const struct gpu *gpu, cudaError_t status, const char *what);
void check_blas(const struct gpu *gpu, cublasStatus_t status, const char *what);
#define CUDA(gpu, function, ...) check_cuda(gpu, function(__VA_ARGS__), #function)
#define BLAS(gpu, function, ...) check_blas(gpu, function(__VA_ARGS__), #function)

#define LAUNCH_BLOCKS(stream, kernel, blocks, job)                                                 \
    check_cuda((stream)->gpu,                                                                      \
               (blocks) > 0 ? (kernel)((stream)->handle, (unsigned)(blocks), job) : cudaSuccess,   \
               __func__)
#define LAUNCH_THREADS(stream, kernel, threads, job)                                               \
    LAUNCH_BLOCKS(stream, kernel, divide_up(threads, BLOCK_THREADS), job)

#endif
