#include "backend/cuda/gpu.h"

enum {
    LEAST_CAPABILITY = 75 /* the oldest target in mk/cuda.mk */
};

void check_cuda(const struct gpu *gpu, cudaError_t status, const char *what)
{
    if (status != cudaSuccess)
        gpu->host->unwind(WM_DEVICE_FAULT, "GPU %d: %s, in %s", gpu->number,
                          cudaGetErrorString(status), what);
}

void check_blas(const struct gpu *gpu, cublasStatus_t status, const char *what)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        gpu->host->unwind(WM_DEVICE_FAULT, "GPU %d: cuBLAS: %s, in %s", gpu->number,
                          cublasGetStatusString(status), what);
}

#define REFUSE(...) gpu->host->fail_as(WM_DEVICE_FAULT, err, __VA_ARGS__)

static bool choose_card(struct gpu *gpu, int host_rank, struct error *err)
{
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver)
        return REFUSE("the NVIDIA driver is too old for CUDA %d", CUDART_VERSION / 1000);
    if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0))
        return REFUSE("the NVIDIA driver finds no GPU; see CUDA_VISIBLE_DEVICES");
    if (status != cudaSuccess)
        return REFUSE("CUDA does not start: %s", cudaGetErrorString(status));

    gpu->number = host_rank % count;
    CUDA(gpu, cudaGetDeviceProperties, &gpu->properties, gpu->number);
    const struct cudaDeviceProp *card = &gpu->properties;
    if (10 * card->major + card->minor < LEAST_CAPABILITY)
        return REFUSE(
            "GPU %d, %s, has compute capability %d.%d, and the least that will do is %d.%d",
            gpu->number, card->name, card->major, card->minor, LEAST_CAPABILITY / 10,
            LEAST_CAPABILITY % 10);
    if (!card->memoryPoolsSupported)
        return REFUSE("GPU %d, %s, lacks CUDA's memory pools", gpu->number, card->name);
    status = cudaSetDevice(gpu->number);
    return status == cudaSuccess || REFUSE("GPU %d, %s, cannot be used: %s", gpu->number,
                                           card->name, cudaGetErrorString(status));
}

static void create_pool(struct gpu *gpu)
{
    struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = gpu->number}};
    CUDA(gpu, cudaMemPoolCreate, &gpu->pool, &properties);
    /* By default a pool gives its memory back at every wait, and the next use maps it anew. */
    uint64_t threshold = UINT64_MAX;
    cudaError_t status =
        cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &threshold);
    if (status != cudaSuccess)
        cudaMemPoolDestroy(gpu->pool);
    check_cuda(gpu, status, "cudaMemPoolSetAttribute");
}

struct gpu *gpu_open(const struct host *host, int host_rank, struct error *err)
{
    struct gpu *gpu = host->allocate(1, sizeof *gpu);
    *gpu = (struct gpu){host, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .stream_is_idle = PTHREAD_COND_INITIALIZER};
    for (size_t k = 0; k < MOST_STREAMS; k++)
        gpu->streams[k].gpu = gpu;
    if (!choose_card(gpu, host_rank, err)) {
        host->release(gpu);
        return NULL;
    }
    create_pool(gpu);
    return gpu;
}

/* After some faults every status is an error, and nothing more could be done about one here. */
void gpu_close(struct gpu *gpu)
{
    cudaSetDevice(gpu->number);
    for (struct gpu_stream *stream = gpu->streams; stream < gpu->streams + MOST_STREAMS; stream++) {
        if (!stream->handle)
            continue;
        cudaStreamSynchronize(stream->handle);
        if (stream->blas)
            cublasDestroy(stream->blas);
        if (stream->pinned)
            cudaFreeHost(stream->pinned);
        cudaStreamDestroy(stream->handle);
    }
    cudaMemPoolDestroy(gpu->pool);
    gpu->host->release(gpu);
}

static void make_idle(struct gpu_stream *stream)
{
    struct gpu *gpu = stream->gpu;
    pthread_mutex_lock(&gpu->lock);
    stream->loan = NULL;
    pthread_cond_signal(&gpu->stream_is_idle);
    pthread_mutex_unlock(&gpu->lock);
}

static void abandon_stream(void *loan)
{
    struct gpu_stream *stream = *(struct gpu_stream **)loan;
    if (stream->handle)
        cudaStreamSynchronize(stream->handle);
    make_idle(stream);
}

static struct gpu_stream *first_idle(struct gpu *gpu)
{
    for (size_t k = 0; k < MOST_STREAMS; k++)
        if (!gpu->streams[k].loan)
            return &gpu->streams[k];
    return NULL;
}

struct gpu_stream *stream_take(struct gpu *gpu)
{
    /* The current device is each thread's own, and starts as GPU 0. */
    CUDA(gpu, cudaSetDevice, gpu->number);
    struct gpu_stream *stream, **loan = gpu->host->allocate(1, sizeof(struct gpu_stream *));
    pthread_mutex_lock(&gpu->lock);
    while (!(stream = first_idle(gpu)))
        pthread_cond_wait(&gpu->stream_is_idle, &gpu->lock);
    stream->loan = loan;
    pthread_mutex_unlock(&gpu->lock);
    *loan = stream;
    gpu->host->on_unwind(loan, abandon_stream);
    if (!stream->handle) {
        cudaStream_t handle;
        CUDA(gpu, cudaStreamCreateWithFlags, &handle, cudaStreamNonBlocking);
        stream->handle = handle;
    }
    return stream;
}

void stream_give_back(struct gpu_stream *stream)
{
    CUDA(stream->gpu, cudaStreamSynchronize, stream->handle);
    struct gpu_stream **loan = stream->loan;
    make_idle(stream);
    stream->gpu->host->release(loan);
}
