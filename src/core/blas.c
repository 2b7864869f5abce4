#include "core/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/call.h"
#include "core/numbers.h"

/* A package that bundles its own OpenBLAS names the file, and the prefix of its symbols. */
#ifndef BLAS_LIBRARY
#define BLAS_LIBRARY "libopenblas.so.0"
#endif
#ifndef BLAS_PREFIX
#define BLAS_PREFIX ""
#endif

/* LAPACK stores by columns, so its "U" is the lower triangle of a matrix stored by rows. The last
 * argument is the length of that string, which Fortran passes unseen. */
void dpotrf_(const char *triangle, const int *order, double *matrix, const int *stride, int *info,
             size_t length);

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(cblas_sgemm) X(cblas_dgemm) X(cblas_strmm) X(cblas_dtrsm)  X(cblas_dsyrk)      \
     X(cblas_dtrsv) X(dpotrf_) X(openblas_get_parallel) X(openblas_get_config)       \
    X(openblas_get_corename) X(openblas_get_num_threads) X(openblas_set_num_threads)
/* clang-format on */

/* On x86-64 OpenBLAS maps a buffer of this size for each of its own threads as it loads, and one
 * for each caller that is inside it at once. Its code takes less than one more. */
static const size_t BUFFER_BYTES = (128 << 20) + (1 << 20);

/* A process has one OpenBLAS, so this is shared by all its contexts. */
static struct {
#define MEMBER(function) __typeof__(function) *(function);
    FUNCTIONS(MEMBER)
#undef MEMBER
    int (*omp_get_max_threads)(void);
    void (*omp_set_num_threads)(int);
    int build; /* OPENBLAS_SEQUENTIAL, OPENBLAS_THREAD or OPENBLAS_OPENMP */
    bool address_space_is_limited;
    atomic_bool loaded;

    pthread_mutex_t lock;
    pthread_cond_t has_room;
    size_t callers;
    int programs_threads; /* the pthread build's own setting, while there are callers */
} blas = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_room = PTHREAD_COND_INITIALIZER};

static bool can_map(size_t bytes)
{
    void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapping != MAP_FAILED && munmap(mapping, bytes) == 0;
}

static bool has_room_for(size_t buffers)
{
    return !blas.address_space_is_limited || can_map(buffers * BUFFER_BYTES);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static size_t threads_in(const char *variable, size_t otherwise)
{
    const char *text = getenv(variable);
    long threads = text ? strtol(text, NULL, 10) : 0;
    return threads > 0 ? (size_t)threads : otherwise;
}

/* The most threads that any build sets up as it loads. The OpenMP build heeds only OMP_NUM_THREADS;
 * the pthread build puts its own variables first. */
static size_t threads_at_load(void)
{
    size_t cores = (size_t)sysconf(_SC_NPROCESSORS_CONF);
    size_t openmp = threads_in("OMP_NUM_THREADS", cores);
    size_t own = threads_in("OPENBLAS_NUM_THREADS", threads_in("GOTO_NUM_THREADS", openmp));
    return max_size(openmp, min_size(own, cores));
}

/* The pthread build starts threads as it loads, which must not receive the program's signals.
 * Under OMP_PLACES or OMP_PROC_BIND, the OpenMP build's runtime binds the thread that loads it. */
static void *open_library(void)
{
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    cpu_set_t affinity;
    bool has_affinity = sched_getaffinity(0, sizeof affinity, &affinity) == 0;
    void *library = dlopen(BLAS_LIBRARY, RTLD_LAZY);
    if (has_affinity)
        sched_setaffinity(0, sizeof affinity, &affinity);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return library;
}

/* A child has none of the threads that were inside when it was forked. */
static void forget_callers(void)
{
    blas.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    blas.has_room = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    blas.callers = 0;
}

static bool load(struct error *err)
{
    blas.address_space_is_limited = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    size_t buffers = 2 + threads_at_load();
    if (!has_room_for(buffers))
        return fail_as(WM_NO_MEMORY, err,
                       "out of memory: OpenBLAS needs %zu MB of address space; raise ulimit -v, "
                       "or lower OMP_NUM_THREADS",
                       buffers * BUFFER_BYTES >> 20);
    void *library = open_library();
    bool found = library;
#define FIND_AS(function, name) found = found && (blas.function = dlsym(library, name));
#define FIND(function) FIND_AS(function, BLAS_PREFIX #function)
    FUNCTIONS(FIND)
    blas.build = found ? blas.openblas_get_parallel() : 0;
    if (blas.build == OPENBLAS_OPENMP) {
        FIND_AS(omp_get_max_threads, "omp_get_max_threads")
        FIND_AS(omp_set_num_threads, "omp_set_num_threads")
    }
#undef FIND
#undef FIND_AS
    if (!found)
        return fail_as(WM_SYSTEM, err, "OpenBLAS does not load: %s", dlerror());
    /* Makes it map the first caller's buffer now, while there is known to be room. */
    double square[4] = {1, 0, 0, 1};
    blas.dpotrf_("U", &(int){2}, square, &(int){2}, &(int){0}, 1);
    pthread_atfork(NULL, NULL, forget_callers);
    blas.loaded = true;
    return true;
}

/* The sequential build hands out its buffers without a lock, and so takes one caller at a time. */
static bool must_wait(void)
{
    return blas.callers > 0 && (blas.build == OPENBLAS_SEQUENTIAL || blas.callers == MAX_THREADS ||
                                !has_room_for(blas.callers + 1));
}

/* Returns this thread's own OpenMP setting, for leave() to restore. */
static int enter(void)
{
    struct error err;
    pthread_mutex_lock(&blas.lock);
    if (!blas.loaded && !load(&err)) {
        pthread_mutex_unlock(&blas.lock);
        unwind(err.status, "%s", err.message);
    }
    while (must_wait())
        pthread_cond_wait(&blas.has_room, &blas.lock);
    if (blas.callers++ == 0 && blas.build == OPENBLAS_THREAD) {
        blas.programs_threads = blas.openblas_get_num_threads();
        blas.openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&blas.lock);
    int threads = blas.build == OPENBLAS_OPENMP ? blas.omp_get_max_threads() : 1;
    if (threads > 1)
        blas.omp_set_num_threads(1);
    return threads;
}

static void leave(int threads)
{
    if (threads > 1)
        blas.omp_set_num_threads(threads);
    pthread_mutex_lock(&blas.lock);
    if (--blas.callers == 0 && blas.build == OPENBLAS_THREAD)
        blas.openblas_set_num_threads(blas.programs_threads);
    pthread_cond_signal(&blas.has_room);
    pthread_mutex_unlock(&blas.lock);
}

bool blas_fits_address_space(size_t extra_bytes)
{
    size_t buffer_count = blas.loaded ? 1 : 2 + threads_at_load();
    return !(is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) ||
           can_map(buffer_count * BUFFER_BYTES + extra_bytes);
}

const char *blas_version(void)
{
    return blas.loaded ? blas.openblas_get_config() : "unused";
}

const char *blas_kernel(void)
{
    return blas.loaded ? blas.openblas_get_corename() : "unused";
}

/* Every size here is that of a factor's columns, a chunk or a block, and so fits BLAS's int. */

void blas_subtract_product(size_t m, size_t n, size_t k, const float *a, size_t a_stride,
                           const float *b, size_t b_stride, float *c, size_t c_stride)
{
    int threads = enter();
    blas.cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)m, (int)n, (int)k, -1, a,
                     (int)a_stride, b, (int)b_stride, 1, c, (int)c_stride);
    leave(threads);
}

void blas_subtract_outer(size_t m, size_t n, size_t k, const double *a, size_t a_stride,
                         const double *b, size_t b_stride, double *c, size_t c_stride)
{
    int threads = enter();
    blas.cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)m, (int)n, (int)k, -1, a,
                     (int)a_stride, b, (int)b_stride, 1, c, (int)c_stride);
    leave(threads);
}

void blas_multiply_lower(size_t m, size_t n, const float *l, size_t l_stride, float *c,
                         size_t c_stride)
{
    int threads = enter();
    blas.cblas_strmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)m,
                     (int)n, 1, l, (int)l_stride, c, (int)c_stride);
    leave(threads);
}

void blas_solve_lower(size_t m, size_t n, const double *l, size_t l_stride, double *c,
                      size_t c_stride)
{
    int threads = enter();
    blas.cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)m,
                     (int)n, 1, l, (int)l_stride, c, (int)c_stride);
    leave(threads);
}

void blas_solve_lower_right(size_t m, size_t n, const double *l, size_t l_stride, double *c,
                            size_t c_stride)
{
    int threads = enter();
    blas.cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)m,
                     (int)n, 1, l, (int)l_stride, c, (int)c_stride);
    leave(threads);
}

void blas_add_gram(size_t n, size_t k, double scale, const double *a, size_t a_stride, double *c,
                   size_t c_stride)
{
    int threads = enter();
    blas.cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)n, (int)k, scale, a,
                     (int)a_stride, 1, c, (int)c_stride);
    leave(threads);
}

void blas_solve_vector(size_t n, const double *l, size_t l_stride, bool transposed, double *x)
{
    int threads = enter();
    blas.cblas_dtrsv(CblasRowMajor, CblasLower, transposed ? CblasTrans : CblasNoTrans,
                     CblasNonUnit, (int)n, l, (int)l_stride, x, 1);
    leave(threads);
}

bool blas_cholesky(size_t n, double *a, size_t a_stride)
{
    int threads = enter(), info;
    blas.dpotrf_("U", &(int){(int)n}, a, &(int){(int)a_stride}, &info, 1);
    leave(threads);
    return info == 0;
}
