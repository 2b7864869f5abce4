#include "backend/cuda/memory.h"

enum {
    /* An operation holds about this many pieces at once: two panels, products, entries and sums. */
    PIECES_PER_STREAM = 6,
    PIECES_PER_CARD = 1024,         /* so all the streams' room is under a tenth of the card */
    LARGEST_PIECE = 128 << 20,      /* bytes: 32 bits number a launch's threads */
    PINNED_VALUES = 1 << 19,        /* 4 MB, since pinning memory is slow */
    WORTH_THREADS_TO_ADD = 1 << 16, /* values: some tens of microseconds */
};

static const double MEGABYTE = 1 << 20;

/* The host's record of an allocation. */
struct gpu_block {
    struct gpu_stream *stream;
    void *address;
    size_t bytes;
    struct gpu_block *older;
};

static size_t piece_bytes(const struct gpu *gpu)
{
    return min_size(gpu->properties.totalGlobalMem / PIECES_PER_CARD, LARGEST_PIECE);
}

size_t items_per_piece(const struct gpu *gpu, size_t item_bytes)
{
    return max_size(piece_bytes(gpu) / max_size(item_bytes, 1), 1);
}

/* The driver's count sees the other ranks on the card, but takes all our pool for used. */
static size_t free_bytes(const struct gpu *gpu)
{
    size_t unclaimed, total;
    uint64_t reserved, used;
    CUDA(gpu, cudaSetDevice, gpu->number);
    CUDA(gpu, cudaMemGetInfo, &unclaimed, &total);
    CUDA(gpu, cudaMemPoolGetAttribute, gpu->pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    CUDA(gpu, cudaMemPoolGetAttribute, gpu->pool, cudaMemPoolAttrUsedMemCurrent, &used);
    return unclaimed + (reserved > used ? reserved - used : 0);
}

bool gpu_has_room(struct gpu *gpu, size_t bytes, const char *what, const char *remedy,
                  struct error *err)
{
    /* Asking the driver is slow, and small jobs come by the thousand. */
    if (bytes <= piece_bytes(gpu))
        return true;
    size_t needed = bytes + piece_bytes(gpu) * MOST_STREAMS * PIECES_PER_STREAM;
    size_t available = free_bytes(gpu);
    return needed <= available ||
           (err &&
            gpu->host->fail_as(WM_DEVICE_FAULT, err,
                               "GPU %d cannot hold %s: with room to work that takes %.1f MB, and "
                               "%.1f are free; %s, or use `device` cpu",
                               gpu->number, what, (double)needed / MEGABYTE,
                               (double)available / MEGABYTE, remedy));
}

/* Under the lock: the link to the block that holds the address, or the NULL at the list's end.
 * Most blocks are short-lived, and so are found at once. */
static struct gpu_block **link_to(struct gpu *gpu, const void *address)
{
    struct gpu_block **link = &gpu->blocks;
    while (*link && (uintptr_t)address - (uintptr_t)(*link)->address >= (*link)->bytes)
        link = &(*link)->older;
    return link;
}

/* Returns the block's record. A fault here will be met again by the next operation, if any. */
static struct gpu_block *free_on_card(struct gpu *gpu, const void *address)
{
    pthread_mutex_lock(&gpu->lock);
    struct gpu_block **link = link_to(gpu, address), *block = *link;
    *link = block->older;
    pthread_mutex_unlock(&gpu->lock);
    cudaSetDevice(gpu->number);
    cudaFreeAsync(block->address, block->stream->handle);
    return block;
}

static void abandon_block(void *record)
{
    const struct gpu_block *block = record;
    free_on_card(block->stream->gpu, block->address);
}

void *gpu_allocate(struct gpu_stream *stream, size_t count, size_t size)
{
    struct gpu *gpu = stream->gpu;
    struct gpu_block *block = gpu->host->allocate(1, sizeof *block);
    *block = (struct gpu_block){stream, .bytes = max_size(count * size, 1)};
    cudaError_t status =
        cudaMallocFromPoolAsync(&block->address, block->bytes, gpu->pool, stream->handle);
    if (status == cudaErrorMemoryAllocation)
        gpu->host->unwind(
            WM_DEVICE_FAULT,
            "GPU %d is out of memory: a request for %.1f MB failed; run fewer ranks or "
            "programs on it, or use `device` cpu",
            gpu->number, (double)block->bytes / MEGABYTE);
    check_cuda(gpu, status, "cudaMallocFromPoolAsync");
    pthread_mutex_lock(&gpu->lock);
    block->older = gpu->blocks;
    gpu->blocks = block;
    pthread_mutex_unlock(&gpu->lock);
    gpu->host->on_unwind(block, abandon_block);
    return block->address;
}

void *gpu_allocate_zeroed(struct gpu_stream *stream, size_t count, size_t size)
{
    void *address = gpu_allocate(stream, count, size);
    CUDA(stream->gpu, cudaMemsetAsync, address, 0, count * size, stream->handle);
    return address;
}

void gpu_free(struct gpu *gpu, const void *address)
{
    if (address)
        gpu->host->release(free_on_card(gpu, address));
}

bool gpu_holds(struct gpu *gpu, const void *address)
{
    pthread_mutex_lock(&gpu->lock);
    bool holds = *link_to(gpu, address) != NULL;
    pthread_mutex_unlock(&gpu->lock);
    return holds;
}

/* The clock runs while any thread copies, so that it never outruns the wall's. */
static double count_copies(struct gpu *gpu, int change)
{
    pthread_mutex_lock(&gpu->lock);
    double now = gpu->host->monotonic_seconds();
    if (gpu->copies > 0)
        gpu->transfer_seconds += now - gpu->copying_since;
    gpu->copying_since = now;
    gpu->copies += change;
    double seconds = gpu->transfer_seconds;
    pthread_mutex_unlock(&gpu->lock);
    return seconds;
}

double gpu_transfer_seconds(struct gpu *gpu)
{
    return count_copies(gpu, 0);
}

void gpu_copy(struct gpu_stream *stream, void *to, const void *from, size_t bytes)
{
    if (bytes == 0)
        return;
    /* The kernels that are queued before the copy are not part of its time. */
    CUDA(stream->gpu, cudaStreamSynchronize, stream->handle);
    count_copies(stream->gpu, 1);
    cudaError_t status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream->handle);
    if (status == cudaSuccess)
        status = cudaStreamSynchronize(stream->handle);
    count_copies(stream->gpu, -1);
    check_cuda(stream->gpu, status, "cudaMemcpyAsync");
}

void *gpu_upload(struct gpu_stream *stream, const void *from, size_t count, size_t size)
{
    void *address = gpu_allocate(stream, count, size);
    gpu_copy(stream, address, from, count * size);
    return address;
}

struct addition {
    double *sums;
    const double *values;
};

static void add_values(void *context, size_t first, size_t end)
{
    const struct addition *addition = context;
    add_multiple(1, addition->values + first, addition->sums + first, end - first);
}

void gpu_add_to_host(struct gpu_stream *stream, double *sums, const double *from, size_t count)
{
    const struct gpu *gpu = stream->gpu;
    size_t step = min_size(PINNED_VALUES, items_per_piece(gpu, sizeof(double)));
    if (!stream->pinned) {
        void *pinned;
        CUDA(gpu, cudaMallocHost, &pinned, step * sizeof(double));
        stream->pinned = pinned;
    }
    for (size_t first = 0; first < count; first += step) {
        size_t length = min_size(step, count - first);
        gpu_copy(stream, stream->pinned, from + first, length * sizeof(double));
        gpu->host->parallel_for(length, WORTH_THREADS_TO_ADD, add_values,
                                &(struct addition){sums + first, stream->pinned});
    }
}
