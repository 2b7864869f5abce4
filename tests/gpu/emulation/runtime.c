/* The runtime and cuBLAS. Every call completes at once. The environment describes the machine:
 * EMULATED_GPUS (2), EMULATED_CAPABILITY (90) and EMULATED_MEGABYTES (64).
 *
 * EMULATED_FAULT may be `driver` (too old), `launch` (no kernel runs) or `rounding` (as TF32's).
 * From the call whose number is EMULATED_FAILS_FROM, every call fails, as on a card that is lost;
 * or, if the fault is `full`, every allocation does. The number of calls is written at the end to
 * the file that EMULATED_CALLS names. */
#include <cblas.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cublas_v2.h"
#include "emulation.h"

/* Added to what malloc() gives, it makes an address that no process has. */
static const uintptr_t DEVICE_BIT = (uintptr_t)1 << 54;

struct emulated_stream {
    int device;
};

struct emulated_pool {
    int device;
};

struct emulated_blas {
    cudaStream_t stream;
    int mode;
};

static _Thread_local int current_device;
static atomic_size_t used_bytes;
struct emulation_state emulation_state;

static int setting(const char *name, int fallback)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : fallback;
}

static size_t total_bytes(void)
{
    return (size_t)setting("EMULATED_MEGABYTES", 64) << 20;
}

bool has_fault(const char *name)
{
    const char *fault = getenv("EMULATED_FAULT");
    return fault && strcmp(fault, name) == 0;
}

void demand(bool holds, const char *rule)
{
    if (!holds) {
        fprintf(stderr, "emulation: broken rule: %s\n", rule);
        abort();
    }
}

__attribute__((constructor)) static void plan_failure(void)
{
    emulation_state.fails_from = setting("EMULATED_FAILS_FROM", 0);
}

__attribute__((destructor)) static void demand_no_leak(void)
{
    demand(emulation_state.resources == 0, "all memory, streams, handles and pools are freed");
}

__attribute__((destructor)) static void write_calls(void)
{
    const char *path = getenv("EMULATED_CALLS");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%ld\n", (long)emulation_state.calls);
        fclose(file);
    }
}

static bool failure_has_begun(void)
{
    return emulation_state.fails_from > 0 && emulation_state.calls >= emulation_state.fails_from;
}

bool call_fails(void)
{
    emulation_state.calls++;
    return failure_has_begun() && !has_fault("full");
}

static cudaError_t outcome(void)
{
    return call_fails() ? cudaErrorLaunchFailure : cudaSuccess;
}

static cublasStatus_t blas_outcome(void)
{
    return call_fails() ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

static void *make_resource(size_t bytes)
{
    emulation_state.resources++;
    return malloc(bytes);
}

/* Even where the call goes on to fail, so that leaks are the module's own. */
static void free_resource(void *resource)
{
    emulation_state.resources--;
    free(resource);
}

bool is_device_address(const void *address)
{
    return (uintptr_t)address / DEVICE_BIT == 1;
}

void *behind(const void *address)
{
    demand(is_device_address(address), "the device gets device addresses");
    return (void *)((uintptr_t)address - DEVICE_BIT); /* NOLINT(performance-no-int-to-ptr) */
}

void use_stream(cudaStream_t stream)
{
    demand(stream && stream->device == current_device, "a stream is of the current device");
}

const char *cudaGetErrorString(cudaError_t status)
{
    return status == cudaErrorLaunchFailure ? "unspecified launch failure" : "another error";
}

cudaError_t cudaGetDeviceCount(int *count)
{
    int gpus = setting("EMULATED_GPUS", 2);
    if (has_fault("driver") || gpus == 0)
        return gpus ? cudaErrorInsufficientDriver : cudaErrorNoDevice;
    *count = gpus;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    int capability = setting("EMULATED_CAPABILITY", 90);
    *properties = (struct cudaDeviceProp){"", total_bytes(), capability / 10, capability % 10, 1};
    snprintf(properties->name, sizeof properties->name, "host emulation %d", device);
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    demand(device >= 0 && device < setting("EMULATED_GPUS", 2), "the device exists");
    current_device = device;
    return outcome();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    demand(flags == cudaStreamNonBlocking, "streams do not wait for each other");
    if (call_fails())
        return cudaErrorLaunchFailure;
    *stream = make_resource(sizeof **stream);
    (*stream)->device = current_device;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    free_resource(stream);
    return outcome();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    use_stream(stream);
    return outcome();
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    demand(properties->allocType == cudaMemAllocationTypePinned &&
               properties->location.type == cudaMemLocationTypeDevice,
           "a pool is of a device's memory");
    if (call_fails())
        return cudaErrorLaunchFailure;
    *pool = make_resource(sizeof **pool);
    (*pool)->device = properties->location.id;
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
    free_resource(pool);
    return outcome();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, int attribute, void *value)
{
    demand(pool && attribute == cudaMemPoolAttrReleaseThreshold && value, "a threshold is set");
    return outcome();
}

/* The pool keeps nothing back, so all that it has reserved is in use. */
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, int attribute, void *value)
{
    demand(pool && attribute != cudaMemPoolAttrReleaseThreshold, "a size is read");
    *(uint64_t *)value = used_bytes;
    return outcome();
}

cudaError_t cudaMemGetInfo(size_t *unclaimed, size_t *total)
{
    *total = total_bytes();
    *unclaimed = *total - used_bytes;
    return outcome();
}

/* Fresh memory reads as NaN, or as an index far out of range. */
cudaError_t cudaMallocFromPoolAsync(void **address, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    use_stream(stream);
    demand(pool->device == stream->device, "the pool is the stream's device's");
    if (call_fails())
        return cudaErrorLaunchFailure;
    if (used_bytes + bytes > total_bytes() || failure_has_begun())
        return cudaErrorMemoryAllocation;
    void *block = memset(make_resource(bytes), 0xff, bytes);
    used_bytes += malloc_usable_size(block);
    *address = (void *)((uintptr_t)block + DEVICE_BIT); /* NOLINT(performance-no-int-to-ptr) */
    return cudaSuccess;                                 /* NOLINT(clang-analyzer-unix.Malloc) */
}

cudaError_t cudaFreeAsync(void *address, cudaStream_t stream)
{
    use_stream(stream);
    used_bytes -= malloc_usable_size(behind(address));
    free_resource(behind(address));
    return outcome();
}

cudaError_t cudaMallocHost(void **address, size_t bytes)
{
    if (call_fails())
        return cudaErrorLaunchFailure;
    *address = make_resource(bytes);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *address)
{
    free_resource(address);
    return outcome();
}

cudaError_t cudaMemsetAsync(void *address, int value, size_t bytes, cudaStream_t stream)
{
    use_stream(stream);
    memset(behind(address), value, bytes);
    return outcome();
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, cudaStream_t stream)
{
    use_stream(stream);
    demand(kind == cudaMemcpyDefault && (is_device_address(to) || is_device_address(from)),
           "a copy involves the device");
    if (call_fails())
        return cudaErrorLaunchFailure;
    if (!is_device_address(from))
        emulation_state.bytes_sent += (long)bytes;
    memcpy(is_device_address(to) ? behind(to) : to, is_device_address(from) ? behind(from) : from,
           bytes);
    return cudaSuccess;
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ? "success" : "failure";
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    if (call_fails())
        return CUBLAS_STATUS_EXECUTION_FAILED;
    *handle = make_resource(sizeof **handle);
    **handle = (struct emulated_blas){0};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    free_resource(handle);
    return blas_outcome();
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return blas_outcome();
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, int mode)
{
    handle->mode = mode;
    return blas_outcome();
}

/* A matrix that is rows x columns after `op`. OpenBLAS is not instrumented, so its last byte is
 * read here. */
static void *matrix(cublasHandle_t handle, const void *address, size_t size, int op, int rows,
                    int columns, int leading)
{
    use_stream(handle->stream);
    size_t height = op == CUBLAS_OP_N ? rows : columns;
    size_t width = op == CUBLAS_OP_N ? columns : rows;
    demand(rows > 0 && columns > 0 && (size_t)leading >= height, "a matrix fits its stride");
    demand(size == sizeof(double) || handle->mode == CUBLAS_PEDANTIC_MATH, "TF32 is ruled out");
    (void)((volatile char *)behind(address))[((width - 1) * leading + height) * size - 1];
    return behind(address);
}

static enum CBLAS_TRANSPOSE blas_op(int op)
{
    return op == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, int op_a, int op_b, int m, int n, int k,
                           const float *alpha, const float *a, int lda, const float *b, int ldb,
                           const float *beta, float *c, int ldc)
{
    float error = has_fault("rounding") ? 0x1p-11F : 0; /* as TF32's */
    cblas_sgemm(CblasColMajor, blas_op(op_a), blas_op(op_b), m, n, k, *alpha * (1 + error),
                matrix(handle, a, sizeof *a, op_a, m, k, lda), lda,
                matrix(handle, b, sizeof *b, op_b, k, n, ldb), ldb, *beta,
                matrix(handle, c, sizeof *c, CUBLAS_OP_N, m, n, ldc), ldc);
    return blas_outcome();
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, int op_a, int op_b, int m, int n, int k,
                           const double *alpha, const double *a, int lda, const double *b, int ldb,
                           const double *beta, double *c, int ldc)
{
    cblas_dgemm(CblasColMajor, blas_op(op_a), blas_op(op_b), m, n, k, *alpha,
                matrix(handle, a, sizeof *a, op_a, m, k, lda), lda,
                matrix(handle, b, sizeof *b, op_b, k, n, ldb), ldb, *beta,
                matrix(handle, c, sizeof *c, CUBLAS_OP_N, m, n, ldc), ldc);
    return blas_outcome();
}

cublasStatus_t cublasDsyrk(cublasHandle_t handle, int fill, int op, int n, int k,
                           const double *alpha, const double *a, int lda, const double *beta,
                           double *c, int ldc)
{
    cblas_dsyrk(CblasColMajor, fill == CUBLAS_FILL_MODE_UPPER ? CblasUpper : CblasLower,
                blas_op(op), n, k, *alpha, matrix(handle, a, sizeof *a, op, n, k, lda), lda, *beta,
                matrix(handle, c, sizeof *c, CUBLAS_OP_N, n, n, ldc), ldc);
    return blas_outcome();
}

cublasStatus_t cublasStrmm(cublasHandle_t handle, int side, int fill, int op, int diagonal, int m,
                           int n, const float *alpha, const float *a, int lda, const float *b,
                           int ldb, float *c, int ldc)
{
    demand(side == CUBLAS_SIDE_LEFT && diagonal == CUBLAS_DIAG_NON_UNIT && b == c && ldb == ldc,
           "trmm works in place, from the left");
    cblas_strmm(CblasColMajor, CblasLeft, fill == CUBLAS_FILL_MODE_UPPER ? CblasUpper : CblasLower,
                blas_op(op), CblasNonUnit, m, n, *alpha,
                matrix(handle, a, sizeof *a, op, m, m, lda), lda,
                matrix(handle, c, sizeof *c, CUBLAS_OP_N, m, n, ldc), ldc);
    return blas_outcome();
}
