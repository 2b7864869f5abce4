#include "io/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "core/memory.h"
#include "io/open_files.h"

enum {
    NEW_FILE_MODE = 0666
}; /* less the umask */

struct atomic_file {
    struct open_file *listed;
    int directory;
    int unnamed; /* keeps a file without a name alive; or -1 */
    char hidden_name[sizeof ".widemargin-0123456789abcdef"];
};

static void close_unnamed(void *block)
{
    const struct atomic_file *atomic = block;
    if (atomic->unnamed >= 0)
        close(atomic->unnamed);
}

static int open_file(struct atomic_file *atomic)
{
    /* A file without a name can be given one only through /proc. */
    if (access("/proc/self/fd", X_OK) == 0)
        atomic->unnamed =
            openat(atomic->directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    if (atomic->unnamed >= 0)
        return fcntl(atomic->unnamed, F_DUPFD_CLOEXEC, 0);
    return openat(atomic->directory, atomic->hidden_name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC,
                  NEW_FILE_MODE);
}

struct atomic_file *atomic_file_create(int directory, int *descriptor)
{
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return NULL;
    struct atomic_file *atomic = allocate(1, sizeof *atomic);
    atomic->directory = directory;
    atomic->unnamed = -1;
    snprintf(atomic->hidden_name, sizeof atomic->hidden_name, ".widemargin-%016" PRIx64, unique);
    on_unwind(atomic, close_unnamed);
    atomic->listed = list_temporary(directory, atomic->hidden_name);
    *descriptor = open_file(atomic);
    if (*descriptor >= 0)
        return atomic;
    int cause = errno;
    atomic_file_free(atomic);
    errno = cause;
    return NULL;
}

static bool link_as(const struct atomic_file *atomic, const char *name)
{
    char path[sizeof "/proc/self/fd/2147483647"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", atomic->unnamed);
    return linkat(AT_FDCWD, path, atomic->directory, name, AT_SYMLINK_FOLLOW) == 0;
}

bool atomic_file_publish(struct atomic_file *atomic, const char *name)
{
    if (atomic->unnamed >= 0) {
        if (link_as(atomic, name))
            return true;
        /* A link cannot replace a file, but a rename can. */
        if (errno != EEXIST || !link_as(atomic, atomic->hidden_name))
            return false;
    }
    return renameat(atomic->directory, atomic->hidden_name, atomic->directory, name) == 0;
}

void atomic_file_free(struct atomic_file *atomic)
{
    if (!atomic)
        return;
    unlist(atomic->listed);
    close_unnamed(atomic);
    release(atomic);
}
