/* Makes the library's requests to the C library fail, and counts what it holds. The linker sends
 * these functions here by --wrap: see mk/test.mk. */
#ifndef WIDEMARGIN_TESTS_FAULTS_H
#define WIDEMARGIN_TESTS_FAULTS_H

#include <errno.h>
#include <limits.h>
#include <pthread.h>

#include "fixtures.h"

static struct {
    atomic_long requests;
    atomic_long first, last; /* the requests that fail, numbered from 1 */
    atomic_long refused_blocks, refused_others;
    atomic_long blocks, streams; /* that are held */
} faults;

/* That request fails and, if the fault lasts, so do all later ones. With 0, none does. */
static inline void faults_begin(long request, bool lasting)
{
    faults.requests = faults.refused_blocks = faults.refused_others = 0;
    faults.first = request;
    faults.last = lasting && request > 0 ? LONG_MAX : request;
}

/* Says whether a request has failed. */
static inline bool faults_end(void)
{
    faults.last = 0;
    return faults.refused_blocks + faults.refused_others > 0;
}

static bool refuses(atomic_long *refusals)
{
    long request = ++faults.requests;
    if (request < faults.first || request > faults.last)
        return false;
    ++*refusals;
    errno = ENOMEM;
    return true;
}

static void *counted(void *resource, atomic_long *held)
{
    *held += resource != NULL;
    return resource;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAPPER(name) extern __typeof__(name) __real_##name, __wrap_##name
WRAPPER(malloc);
WRAPPER(calloc);
WRAPPER(realloc);
WRAPPER(free);
WRAPPER(fopen);
WRAPPER(fdopen);
WRAPPER(fopencookie);
WRAPPER(fclose);
WRAPPER(pthread_create);

void *__wrap_malloc(size_t size)
{
    return refuses(&faults.refused_blocks) ? NULL : counted(__real_malloc(size), &faults.blocks);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuses(&faults.refused_blocks) ? NULL
                                           : counted(__real_calloc(count, size), &faults.blocks);
}

void *__wrap_realloc(void *block, size_t size)
{
    if (!block)
        return __wrap_malloc(size);
    return refuses(&faults.refused_blocks) ? NULL : __real_realloc(block, size);
}

void __wrap_free(void *block)
{
    faults.blocks -= block != NULL;
    __real_free(block);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    return refuses(&faults.refused_others) ? NULL
                                           : counted(__real_fopen(path, mode), &faults.streams);
}

FILE *__wrap_fdopen(int descriptor, const char *mode)
{
    return refuses(&faults.refused_others)
               ? NULL
               : counted(__real_fdopen(descriptor, mode), &faults.streams);
}

FILE *__wrap_fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions)
{
    return refuses(&faults.refused_others)
               ? NULL
               : counted(__real_fopencookie(cookie, mode, functions), &faults.streams);
}

int __wrap_fclose(FILE *stream)
{
    faults.streams--;
    return __real_fclose(stream);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument)
{
    return refuses(&faults.refused_others)
               ? EAGAIN
               : __real_pthread_create(thread, attributes, body, argument);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#endif
