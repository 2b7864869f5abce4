/* Files for the unit tests, in a working directory that goes away when the program ends. */
#ifndef WIDEMARGIN_TESTS_SCRATCH_H
#define WIDEMARGIN_TESTS_SCRATCH_H

#include <ftw.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

static char scratch_directory[] = "/tmp/widemargin-test.XXXXXX";

static inline int scratch_remove_one(const char *path, const struct stat *file, int type,
                                     struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

static inline void scratch_remove(void)
{
    nftw(scratch_directory, scratch_remove_one, 1, FTW_DEPTH | FTW_PHYS);
}

static inline void scratch_enter(void)
{
    REQUIRE(mkdtemp(scratch_directory) && chdir(scratch_directory) == 0, "no scratch directory");
    atexit(scratch_remove);
}

static inline void write_bytes(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "writing %s", path);
}

static inline void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

/* The start of a file's text, valid until the next call; "(none)" if there is no such file. */
static inline const char *file_text(const char *path)
{
    static char text[1 << 12];
    FILE *file = fopen(path, "r");
    if (!file)
        return "(none)";
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

#define CHECK_TEXT(text, expected) CHECK(strcmp(text, expected) == 0, "got \"%s\"", text)

#endif
