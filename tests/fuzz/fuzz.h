/* What the fuzz targets share. */
#ifndef WIDEMARGIN_TESTS_FUZZ_H
#define WIDEMARGIN_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/call.h"

/* A property of the reader's result: libFuzzer keeps the input that breaks it. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Each target defines this. It runs inside a call of the library, as the readers do. */
static void fuzz(const uint8_t *bytes, size_t size);

struct fuzz_input {
    const uint8_t *bytes;
    size_t size;
};

static bool fuzz_in_call(void *argument, struct error *err)
{
    (void)err;
    const struct fuzz_input *input = argument;
    fuzz(input->bytes, input->size);
    return true;
}

/* No small file has a reason to exhaust memory, so no call should be unwound. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error err;
    REQUIRE(run_call(&(struct runtime){0}, fuzz_in_call, &(struct fuzz_input){bytes, size}, &err) ==
            CALL_SUCCEEDED);
    return 0;
}

/* Starts zeroed. */
struct memory_file {
    int descriptor;
    char path[32];
};

/* Returns a path where these bytes can be read. */
static inline const char *memory_file_fill(struct memory_file *file, const void *bytes, size_t size)
{
    if (!file->path[0]) {
        file->descriptor = memfd_create("fuzz", 0);
        snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    }
    REQUIRE(ftruncate(file->descriptor, 0) == 0);
    REQUIRE(pwrite(file->descriptor, bytes, size, 0) == (ssize_t)size);
    return file->path;
}

/* The path of a file in memory that holds these bytes until the next call. */
static inline const char *fuzz_file(const void *bytes, size_t size)
{
    static struct memory_file file;
    return memory_file_fill(&file, bytes, size);
}

#endif
