#include "io/checkpoint_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"
#include "io/open_files.h"
#include "io/output.h"

/* The lock is on a file of its own, since the checkpoint is replaced at each save, and network file
 * systems lock only files that are open for writing. It ends with the process, however that does.
 */
struct checkpoint_folder {
    int lock;
    char lock_path[PATH_MAX], file_path[PATH_MAX];
};

static void unlock(void *block)
{
    const struct checkpoint_folder *folder = block;
    if (folder->lock >= 0) {
        unlink(folder->lock_path);
        close(folder->lock);
    }
}

static bool lock(struct checkpoint_folder *folder, const char *path, struct error *err)
{
    while (folder->lock < 0) {
        int file = open(folder->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
        if (file < 0)
            return fail_as(WM_SYSTEM, err, "%s: cannot write in the checkpoint directory: %s", path,
                           strerror(errno));
        /* On GPFS, flock() is local to a node and fcntl() is not. A lock of the open file
         * description also excludes this process's other jobs. Any other error means a file system
         * without locks, where nothing more can be done. */
        struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(file, F_OFD_SETLK, &whole_file) != 0 && (errno == EAGAIN || errno == EACCES)) {
            close(file);
            return fail(
                err, "%s: another job is using this checkpoint directory; give each its own", path);
        }
        /* The job before may have removed the file after it was opened here. */
        struct stat held, named;
        if (fstat(file, &held) == 0 && stat(folder->lock_path, &named) == 0 &&
            same_file(&held, &named))
            folder->lock = file;
        else
            close(file);
    }
    return true;
}

/* Not through io/input.h, which would forbid the next save to replace the file. */
static bool read_file(const char *path, size_t size, struct checkpoint *checkpoint,
                      struct error *err)
{
    void *bytes = allocate(size, 1);
    FILE *stream = fopen(path, "rbe");
    size = stream ? fread(bytes, 1, size, stream) : 0;
    bool ok =
        (stream && !ferror(stream)) || fail_as(WM_SYSTEM, err, "%s: %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    ok = ok && checkpoint_parse(path, bytes, size, checkpoint, err);
    release(bytes);
    return ok;
}

static bool take_over(struct checkpoint_folder *folder, const char *path, struct checkpoint *found,
                      struct error *err)
{
    snprintf(folder->lock_path, PATH_MAX, "%s/widemargin.lock", path);
    if (snprintf(folder->file_path, PATH_MAX, "%s/widemargin.checkpoint", path) >= PATH_MAX)
        return fail(err, "the checkpoint directory's name is too long");
    if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST)
        return fail_as(WM_SYSTEM, err, "%s: cannot make the checkpoint directory: %s", path,
                       strerror(errno));
    struct output *trial = lock(folder, path, err) ? output_open(folder->file_path, err) : NULL;
    if (!trial)
        return false;
    output_discard(trial);
    struct stat status;
    return stat(folder->file_path, &status) != 0 ||
           read_file(folder->file_path, (size_t)status.st_size, found, err);
}

struct checkpoint_folder *checkpoint_folder_open(const char *path, struct checkpoint *found,
                                                 struct error *err)
{
    *found = (struct checkpoint){0};
    struct checkpoint_folder *folder = allocate(1, sizeof *folder);
    folder->lock = -1;
    on_unwind(folder, unlock);
    if (take_over(folder, path, found, err))
        return folder;
    checkpoint_folder_close(folder, false);
    return NULL;
}

bool checkpoint_folder_save(const struct checkpoint_folder *folder,
                            const struct checkpoint *checkpoint, struct error *err)
{
    struct output *output = output_open(folder->file_path, err);
    if (!output)
        return false;
    checkpoint_write(checkpoint, output_stream(output));
    return output_commit_durably(output, err);
}

void checkpoint_folder_close(struct checkpoint_folder *folder, bool finished)
{
    if (!folder)
        return;
    if (finished)
        unlink(folder->file_path);
    unlock(folder);
    release(folder);
}
