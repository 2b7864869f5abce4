/* The CUDA module's entry. */
#include "backend/cuda/entries.h"
#include "backend/cuda/factor.h"

static void close_gpu(struct gpu *gpu)
{
    forget_kept_rows(gpu);
    gpu_close(gpu);
}

static const char *card_name(const struct gpu *gpu)
{
    return gpu->properties.name;
}

static void *allocate_buffer(struct gpu *gpu, size_t bytes)
{
    struct gpu_stream *stream = stream_take(gpu);
    void *address = gpu_allocate(stream, bytes, 1);
    stream_give_back(stream);
    return address;
}

static void copy_buffer(struct gpu *gpu, void *to, const void *from, size_t bytes)
{
    struct gpu_stream *stream = stream_take(gpu);
    gpu_copy(stream, to, from, bytes);
    stream_give_back(stream);
}

static const struct backend_ops cuda_backend = {
    .table_open = table_open,
    .table_close = table_close,
    .kernel_block = kernel_block,
    .targets_open = targets_open,
    .targets_close = targets_close,
    .add_sums = add_sums,
    .factor_open = factor_open,
    .factor_of_data = factor_of_data,
    .factor_close = factor_close,
    .factor_extend = factor_extend,
    .factor_rows = factor_rows,
    .factor_select = factor_select,
    .factor_reduce = factor_reduce,
    .factor_apply = factor_apply,
};

/* NOLINTNEXTLINE(misc-use-internal-linkage): the loader finds it with dlsym(). */
__attribute__((visibility("default"))) const struct cuda_module widemargin_cuda = {
    .abi = CUDA_MODULE_ABI,
    .open = gpu_open,
    .close = close_gpu,
    .name = card_name,
    .ops = &cuda_backend,
    .allocate = allocate_buffer,
    .release = gpu_free,
    .holds = gpu_holds,
    .copy = copy_buffer,
    .transfer_seconds = gpu_transfer_seconds,
};
