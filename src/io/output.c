#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/call.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "io/atomic_file.h"
#include "io/input.h"
#include "io/open_files.h"

/* The disk starts on a large file while the rest is formatted, so that the final fsync(), which
 * reports any failure, has little left to wait for. */
enum {
    WRITEBACK_BYTES = 8 << 20
};

struct output {
    /* The caller's stream passes everything to `file`, and keeps the cause of the first failure,
     * which errno would lose when the write is on another thread. */
    FILE *stream, *file;
    int failure;
    size_t unsent; /* bytes since the disk was last set to work */
    struct open_file *listed;
    struct atomic_file *atomic; /* NULL if the file is written directly */
    bool replaces_content;      /* of a file that is not empty */
    int directory;              /* where the new file will be called `entry`; or -1 */
    char entry[NAME_MAX + 1];
    char name[];
};

static bool cannot_write(const struct output *output, int cause, struct error *err)
{
    return fail_as(WM_SYSTEM, err, "%s: cannot write: %s", output->name, strerror(cause));
}

/* Records errno if a step has failed, and returns whether all steps so far have worked. */
static bool note(struct output *output, bool worked)
{
    if (!worked && !output->failure)
        output->failure = errno ? errno : EIO;
    return !output->failure;
}

static ssize_t pass_on(void *cookie, const char *bytes, size_t size)
{
    struct output *output = cookie;
    bool ok = !output->failure && note(output, fwrite(bytes, 1, size, output->file) == size);
    output->unsent += size;
    if (output->atomic && output->unsent >= WRITEBACK_BYTES) {
        sync_file_range(fileno(output->file), 0, 0, SYNC_FILE_RANGE_WRITE);
        output->unsent = 0;
    }
    return ok ? (ssize_t)size : 0;
}

/* Opens the directory part of `path`, relative to the present one, and keeps the last part. */
static bool enter_directory(struct output *output, const char *path)
{
    const char *slash = strrchr(path, '/'), *entry = slash ? slash + 1 : path;
    if (*entry == '\0' || strlen(entry) > NAME_MAX) {
        errno = *entry ? ENAMETOOLONG : ENOENT;
        return false;
    }
    char parent[PATH_MAX + 1];
    snprintf(parent, sizeof parent, "%.*s.", (int)(entry - path), path);
    memcpy(output->entry, entry, strlen(entry) + 1);
    int previous = output->directory;
    output->directory = openat(previous < 0 ? AT_FDCWD : previous, parent, O_PATH | O_CLOEXEC);
    if (previous >= 0)
        close(previous);
    return output->directory >= 0;
}

static bool is_in_proc(int directory)
{
    struct stat here, proc;
    return fstat(directory, &here) == 0 && stat("/proc/self", &proc) == 0 &&
           here.st_dev == proc.st_dev;
}

/* Follows symbolic links to the entry that will be replaced, which need not exist yet. It stops at
 * those in /proc, which stand for open files. The caller's stat() has ruled out a loop. */
static bool find_entry(struct output *output, const char *path)
{
    char target[PATH_MAX + 1];
    while (enter_directory(output, path)) {
        ssize_t length = readlinkat(output->directory, output->entry, target, PATH_MAX);
        if (length < 0 || is_in_proc(output->directory))
            return true;
        target[length] = '\0';
        path = target;
    }
    return false;
}

static FILE *standard_stream_for(const struct stat *file)
{
    struct stat standard;
    if (fstat(STDOUT_FILENO, &standard) == 0 && same_file(file, &standard))
        return stdout;
    return fstat(STDERR_FILENO, &standard) == 0 && same_file(file, &standard) ? stderr : NULL;
}

static bool open_directly(struct output *output, const char *path, const struct stat *file,
                          struct error *err)
{
    if (S_ISREG(file->st_mode) &&
        !(output->listed = list_output(file, "", true, output->name, err)))
        return false;
    output->file = standard_stream_for(file);
    if (!output->file)
        output->file = fopen(path, "ae");
    return output->file || cannot_write(output, errno, err);
}

/* Makes the new file's ACL that of the file at `path`, in place of any that it inherited from the
 * directory. With an ACL, the mode's group bits are its mask, and would alone grant the group more.
 */
static bool copy_acl(int descriptor, const char *path)
{
    static const char *const attributes[] = {"system.posix_acl_access", "system.nfs4_acl"};
    char *acl = allocate(XATTR_SIZE_MAX, 1);
    bool ok = true;
    for (size_t k = 0; ok && k < COUNT_OF(attributes); k++) {
        ssize_t size = getxattr(path, attributes[k], acl, XATTR_SIZE_MAX);
        if (size >= 0)
            ok = fsetxattr(descriptor, attributes[k], acl, (size_t)size, 0) == 0;
        else if (errno == ENODATA)
            fremovexattr(descriptor, attributes[k]);
    }
    release(acl);
    return ok;
}

/* Only root may change a file's owner, so the group alone is tried next. If the group or the ACL
 * cannot be kept, the group gets no more than other users had. Some file systems keep no owners or
 * modes, and that is no reason to fail. */
static void inherit_permissions(int descriptor, const char *path, const struct stat *previous)
{
    bool has_same_group = fchown(descriptor, previous->st_uid, previous->st_gid) == 0 ||
                          fchown(descriptor, (uid_t)-1, previous->st_gid) == 0;
    mode_t mode = previous->st_mode & ACCESSPERMS;
    fchmod(descriptor, mode);
    if (!copy_acl(descriptor, path) || !has_same_group)
        fchmod(descriptor, mode & (S_IRWXU | (mode & S_IRWXO) << 3 | S_IRWXO));
}

/* Finds now what would stop the commit after the long work. */
static bool check_replaceable(const struct output *output, const struct stat *directory,
                              const struct stat *previous, struct error *err)
{
    if (faccessat(output->directory, output->entry, W_OK, 0) != 0)
        return cannot_write(output, errno, err);
    uid_t user = geteuid();
    if (directory->st_mode & S_ISVTX && user != 0 && user != previous->st_uid &&
        user != directory->st_uid)
        return fail(err, "%s: cannot replace another user's file in this directory", output->name);
    struct statx file;
    if (statx(output->directory, output->entry, 0, 0, &file) == 0 &&
        file.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return fail(err, "%s: cannot replace a mounted file; mount its directory", output->name);
    return true;
}

static bool open_atomic_file(struct output *output, const char *path, const struct stat *previous,
                             struct error *err)
{
    struct stat directory;
    if (fstat(output->directory, &directory) != 0)
        return cannot_write(output, errno, err);
    output->listed = previous ? list_output(previous, "", false, output->name, err)
                              : list_output(&directory, output->entry, false, output->name, err);
    if (!output->listed)
        return false;
    if (previous && !check_replaceable(output, &directory, previous, err))
        return false;
    int descriptor;
    output->atomic = atomic_file_create(output->directory, &descriptor);
    if (!output->atomic)
        return fail_as(WM_SYSTEM, err, "%s: cannot write in its directory: %s", output->name,
                       strerror(errno));
    output->file = fdopen(descriptor, "w");
    if (!note(output, output->file))
        close(descriptor);
    else if (previous)
        inherit_permissions(descriptor, path, previous);
    output->replaces_content = previous && previous->st_size > 0;
    return output->file || cannot_write(output, output->failure, err);
}

static bool open_file(struct output *output, const char *path, struct error *err)
{
    /* Plain text under such a name would read back as a damaged archive. */
    if (unpacking_program(path))
        return fail(err, "%s: outputs are not compressed; drop the suffix, or pipe - into %s", path,
                    unpacking_program(path));
    struct stat file;
    bool is_dash = strcmp(path, "-") == 0;
    bool exists = (is_dash ? fstat(STDOUT_FILENO, &file) : stat(path, &file)) == 0;
    if (!exists && errno != ENOENT)
        return cannot_write(output, errno, err);
    if (exists && (!S_ISREG(file.st_mode) || standard_stream_for(&file)))
        return open_directly(output, path, &file, err);
    if (!find_entry(output, path))
        return cannot_write(output, errno, err);
    if (exists && is_in_proc(output->directory))
        return open_directly(output, path, &file, err);
    return open_atomic_file(output, path, exists ? &file : NULL, err);
}

/* A network file system may report a full disk only here. */
static bool close_file(struct output *output)
{
    FILE *file = output->file;
    output->file = NULL;
    return !file || file == stdout || file == stderr || fclose(file) == 0;
}

static void close_all(void *block)
{
    struct output *output = block;
    fclose(output->stream);
    close_file(output);
    if (output->directory >= 0)
        close(output->directory);
}

struct output *output_open(const char *path, struct error *err)
{

    const char *name = strcmp(path, "-") == 0 ? "standard output" : path;
    size_t name_bytes = strlen(name) + 1;
    struct output *output = allocate_zeroed(sizeof *output + name_bytes, 1);
    memcpy(output->name, name, name_bytes);
    output->directory = -1;
    output->stream = fopencookie(output, "w", (cookie_io_functions_t){.write = pass_on});
    if (!output->stream)
        unwind(WM_NO_MEMORY, "out of memory");
    on_unwind(output, close_all);
    setvbuf(output->stream, NULL, _IONBF, 0);
    if (open_file(output, path, err))
        return output;
    output_discard(output);
    return NULL;
}

struct output *output_open_kind(const char *path, enum file_kind kind,
                                const struct vocabulary *class_names, struct error *err)
{
    struct output *output = output_open(path, err);
    if (!output || !output->replaces_content || is_file_of_kind(path, kind, class_names))
        return output;
    fail(err,
         "%s: the output would overwrite a file that is not %s; check the order of the arguments, "
         "or remove the file",
         path, describe_file_kind(kind));
    output_discard(output);
    return nullptr;
}

FILE *output_stream(const struct output *output)
{
    return output->stream;
}

bool output_is_standard(const struct output *output)
{
    struct stat file, null;
    return output->file == stdout && !(fstat(STDOUT_FILENO, &file) == 0 &&
                                       stat("/dev/null", &null) == 0 && same_file(&file, &null));
}

bool output_check(struct output *output, struct error *err)
{
    return note(output, fflush(output->file) == 0) || cannot_write(output, output->failure, err);
}

/* Makes the new name durable. Not every file system can, and the file is in place either way. */
static void sync_directory(int directory)
{
    int readable = openat(directory, ".", O_RDONLY | O_CLOEXEC);
    if (readable >= 0) {
        fsync(readable);
        close(readable);
    }
}

static bool commit(struct output *output, bool durably, struct error *err)
{
    if (note(output, fflush(output->file) == 0) && durably && output->atomic)
        note(output, fsync(fileno(output->file)) == 0);
    if (note(output, close_file(output)) && output->atomic &&
        note(output, atomic_file_publish(output->atomic, output->entry)) && durably)
        sync_directory(output->directory);
    bool ok = !output->failure || cannot_write(output, output->failure, err);
    output_discard(output);
    return ok;
}

bool output_commit(struct output *output, struct error *err)
{
    return commit(output, output->replaces_content, err);
}

bool output_commit_durably(struct output *output, struct error *err)
{
    return commit(output, true, err);
}

void output_discard(struct output *output)
{
    if (!output)
        return;
    close_file(output);
    atomic_file_free(output->atomic);
    unlist(output->listed);
    close_all(output);
    release(output);
}

bool output_end(struct output *output, bool ok, struct error *err)
{
    if (ok && output)
        return output_commit(output, err);
    output_discard(output);
    return ok;
}
