#include "io/psvm_directory.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "io/format.h"

static const char ASIDE_SUFFIX[] = ".previous";

char *psvm_file_path(const char *directory, size_t shard)
{
    size_t size = strlen(directory) + sizeof "/model." + NUMBER_ROOM;
    char *path = allocate(size, 1);
    if (shard == PSVM_HEADER)
        snprintf(path, size, "%s/model.header", directory);
    else
        snprintf(path, size, "%s/model.%zu", directory, shard);
    return path;
}

static bool is_file(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

/* A file's two names. Like an output, they follow a symbolic link. */
struct names {
    char *own, *aside;
};

static struct names names_of(const char *directory, size_t shard)
{
    char *path = psvm_file_path(directory, shard), target[PATH_MAX];
    struct names names = {.own = allocate_text(realpath(path, target) ? target : path)};
    release(path);
    names.aside = allocate(strlen(names.own) + sizeof ASIDE_SUFFIX, 1);
    stpcpy(stpcpy(names.aside, names.own), ASIDE_SUFFIX);
    return names;
}

static void names_free(struct names names)
{
    release(names.own);
    release(names.aside);
}

static bool is_aside(const char *directory, size_t shard)
{
    struct names names = names_of(directory, shard);
    bool found = is_file(names.aside);
    names_free(names);
    return found;
}

static bool is_half_replaced(const char *directory)
{
    struct names header = names_of(directory, PSVM_HEADER);
    bool half = !is_file(header.own) && is_file(header.aside);
    names_free(header);
    return half;
}

char *psvm_file_find(const char *directory, size_t shard)
{
    if (!is_half_replaced(directory) || !is_aside(directory, shard))
        return psvm_file_path(directory, shard);
    struct names names = names_of(directory, shard);
    release(names.own);
    return names.aside;
}

static bool cannot_replace(const char *path, struct error *err)
{
    return fail(err, "%s: cannot replace: %s", path, strerror(errno));
}

bool psvm_file_set_aside(const char *directory, size_t shard, struct error *err)
{
    struct names names = names_of(directory, shard);
    bool ok = !is_file(names.own) || rename(names.own, names.aside) == 0 ||
              cannot_replace(names.own, err);
    names_free(names);
    return ok;
}

static bool settle_file(const char *directory, size_t shard, bool put_back, struct error *err)
{
    struct names names = names_of(directory, shard);
    bool ok = !is_file(names.aside) ||
              (put_back ? rename(names.aside, names.own) : unlink(names.aside)) == 0 ||
              cannot_replace(names.own, err);
    names_free(names);
    return ok;
}

/* Last shard first, so that wherever this stops, those still aside are numbered from 0. */
bool psvm_directory_settle(const char *directory, struct error *err)
{
    bool put_back = is_half_replaced(directory);
    size_t shards = 0;
    while (is_aside(directory, shards))
        shards++;
    while (shards > 0)
        if (!settle_file(directory, --shards, put_back, err))
            return false;
    return settle_file(directory, PSVM_HEADER, put_back, err);
}
