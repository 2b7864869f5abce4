/* Runs a kernel: its blocks one after another, and a block's threads as fibers that change over at
 * __syncthreads(). Each thread thus runs as far ahead of the others as CUDA allows, and their order
 * is reversed from block to block, so a missing barrier gives a wrong result. */
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#include "emulation.h"

enum {
    STACK_BYTES = 64 << 10,
    JUMP_WORDS = 5,    /* of __builtin_setjmp(), which unlike swapcontext() makes no system call */
    JOB_WORDS = 64,    /* at most */
    COUNT_BITS = 40,   /* no count in a job has more, and no host address fewer */
    ADDRESS_BITS = 48, /* no host address has more, and no floating-point number in a job fewer */
};

struct coordinate blockIdx, threadIdx;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all here */
static void (*running_kernel)(const void *job);
static void *running_job[JOB_WORDS];
static unsigned finished; /* threads of the running block */
static bool backwards;

static void *scheduler[JUMP_WORDS];
static struct fiber {
    void *place[JUMP_WORDS];
    bool started;
    ucontext_t start;
    char stack[STACK_BYTES];
} fibers[FIBERS];

/* AddressSanitizer would take a jump for the end of every frame on the stack. */
#define SWITCHES __attribute__((noinline, no_sanitize("address")))

SWITCHES static void jump(void **place)
{
    __builtin_longjmp(place, 1);
}

SWITCHES static void yield(void)
{
    if (!__builtin_setjmp(fibers[threadIdx.x].place))
        jump(scheduler);
}

void __syncthreads(void) /* NOLINT(bugprone-reserved-identifier) */
{
    yield();
}

static void serve(void)
{
    for (;;) {
        running_kernel(running_job);
        finished++;
        yield();
    }
}

static void start(struct fiber *fiber)
{
    fiber->started = true;
    getcontext(&fiber->start);
    fiber->start.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_BYTES};
    makecontext(&fiber->start, serve, 0);
    setcontext(&fiber->start);
}

SWITCHES static void resume(struct fiber *fiber)
{
    if (__builtin_setjmp(scheduler))
        return;
    if (!fiber->started)
        start(fiber);
    jump(fiber->place);
}

static void run_block(void)
{
    backwards = !backwards;
    for (finished = 0; finished == 0;) {
        for (unsigned k = 0; k < FIBERS; k++) {
            threadIdx.x = backwards ? FIBERS - 1 - k : k;
            resume(&fibers[threadIdx.x]);
        }
    }
    demand(finished == FIBERS, "all of a block's threads reach each barrier");
}

/* A job is whole words, and their sizes tell its addresses from its numbers. */
static void take_job(const void *job, size_t bytes)
{
    demand(bytes <= sizeof running_job, "a job is small");
    memcpy(running_job, job, bytes);
    for (size_t k = 0; k < bytes / sizeof(void *); k++) {
        uintptr_t word = (uintptr_t)running_job[k];
        if (is_device_address(running_job[k]) || (word >> COUNT_BITS && !(word >> ADDRESS_BITS)))
            running_job[k] = behind(running_job[k]);
    }
}

cudaError_t emulate_kernel(void (*kernel)(const void *job), cudaStream_t stream, unsigned blocks,
                           const void *job, size_t job_bytes)
{
    use_stream(stream);
    demand(blocks > 0 && blocks <= UINT32_MAX / FIBERS, "32 bits number a grid's threads");
    if (has_fault("launch") || call_fails())
        return cudaErrorLaunchFailure;
    pthread_mutex_lock(&lock);
    running_kernel = kernel;
    take_job(job, job_bytes);
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
        run_block();
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}
