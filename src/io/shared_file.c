#include "io/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/numbers.h"

enum {
    LEAST_SHARED_BYTES = 128 << 10, /* rank 0 reads fewer in the time that opening would take */
    SAMPLES = 4,
    SAMPLE_BYTES = 256,
    FIRST_OVERSHOOT = 16 << 10, /* past a range, for the end of its last line; then it doubles */
};

/* Hosts number their devices differently, so a file is known by its inode, its size, its times to
 * the nanosecond and samples of its bytes. No copy has the same time of last change, which cannot
 * be set. */
struct identity {
    int64_t inode, size, modified[2], changed[2];
    char samples[SAMPLES][SAMPLE_BYTES];
};

struct shared_file {
    int descriptor;
    struct byte_range rest;
    size_t longest_line;
    char *buffer;
    size_t room;
    const char *path;
    struct stat initial_status;
};

static bool identify(int descriptor, struct identity *identity)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size < SAMPLE_BYTES)
        return false;
    *identity = (struct identity){.inode = (int64_t)file.st_ino,
                                  .size = file.st_size,
                                  .modified = {file.st_mtim.tv_sec, file.st_mtim.tv_nsec},
                                  .changed = {file.st_ctim.tv_sec, file.st_ctim.tv_nsec}};
    for (off_t k = 0; k < SAMPLES; k++)
        if (pread(descriptor, identity->samples[k], SAMPLE_BYTES,
                  (file.st_size - SAMPLE_BYTES) * k / (SAMPLES - 1)) != SAMPLE_BYTES)
            return false;
    return true;
}

/* Merely opening a FIFO or a device could disturb it. */
static int open_if_plain(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static void close_descriptor(void *block)
{
    const struct shared_file *file = block;
    if (file->descriptor >= 0)
        close(file->descriptor);
}

/* Collective. All but the path and the handle are rank 0's. */
static struct shared_file *open_together(const char *path, const struct input *input, size_t offset,
                                         size_t longest_line, struct comm *comm)
{
    struct {
        struct identity identity;
        struct byte_range rest;
        size_t longest_line;
    } root = {0};
    if (comm_rank(comm) == 0 && strcmp(path, "-") != 0 &&
        identify(input_descriptor(input), &root.identity) &&
        input_check_unchanged(input, &(struct error){})) {
        root.rest = (struct byte_range){offset, (size_t)root.identity.size};
        root.longest_line = longest_line;
    }
    comm_broadcast(comm, &root, sizeof root, ELEMENT_BYTE, 0);
    if (root.rest.end < root.rest.begin + LEAST_SHARED_BYTES)
        return NULL;

    struct shared_file *file = allocate(1, sizeof *file);
    *file = (struct shared_file){open_if_plain(path), root.rest, .longest_line = root.longest_line,
                                 .path = path};
    on_unwind(file, close_descriptor);
    struct identity own;
    bool same = fstat(file->descriptor, &file->initial_status) == 0 &&
                identify(file->descriptor, &own) && memcmp(&own, &root.identity, sizeof own) == 0;
    if (comm_total(comm, !same) == 0)
        return file;
    shared_file_close(file);
    return NULL;
}

struct shared_file *shared_file_open(const char *path, const struct text *text, struct comm *comm)
{
    if (comm_size(comm) == 1)
        return NULL;
    return text ? open_together(path, text_input(text), text_place(text).offset,
                                text_longest_line(text), comm)
                : open_together(path, NULL, 0, 0, comm);
}

struct shared_file *shared_file_open_bytes(const char *path, const struct input *input,
                                           struct comm *comm)
{
    return open_together(path, input, 0, 0, comm);
}

void shared_file_close(struct shared_file *file)
{
    if (!file)
        return;
    close_descriptor(file);
    release(file->buffer);
    release(file);
}

struct byte_range shared_file_rest(const struct shared_file *file)
{
    return file->rest;
}

void shared_file_require_unchanged(const struct shared_file *file)
{
    struct error err;
    if (!check_file_unchanged(file->descriptor, &file->initial_status, file->path, &err))
        unwind(err.status, "%s", err.message);
}

/* Returns how many it could read. */
static size_t read_at(const struct shared_file *file, size_t offset, size_t count, char *buffer)
{
    size_t done = 0;
    while (done < count) {
        ssize_t got = pread(file->descriptor, buffer + done, count - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            break;
        done += got > 0 ? (size_t)got : 0;
    }
    return done;
}

bool shared_file_read_bytes(const struct shared_file *file, size_t offset, size_t count,
                            char *buffer)
{
    return read_at(file, offset, count, buffer) == count;
}

/* The buffer holds *filled bytes from `origin` on. Reads `more`, or to the end of the file, and
 * says whether that gave any. */
static bool extend(struct shared_file *file, size_t origin, size_t *filled, size_t more)
{
    size_t had = *filled, wanted = min_size(had + more, file->rest.end - origin);
    if (file->room < wanted + DECIMAL_OVERREAD) {
        file->room = wanted + DECIMAL_OVERREAD;
        file->buffer = reallocate(file->buffer, file->room, 1);
    }
    *filled += read_at(file, origin + had, wanted - had, file->buffer + had);
    shared_file_require_unchanged(file);
    memset(file->buffer + *filled, 0, DECIMAL_OVERREAD);
    mend_line_ends(file->buffer + (had ? had - 1 : 0), file->buffer + *filled);
    return *filled > had;
}

/* One past the first or the last line end in the buffer's [from, to), or 0 if there is none. */
static size_t after_line_end(const struct shared_file *file, size_t from, size_t to, bool last)
{
    const char *end = (last ? memrchr : memchr)(file->buffer + from, '\n', to - from);
    return end ? (size_t)(end + 1 - file->buffer) : 0;
}

bool shared_file_read(struct shared_file *file, struct byte_range range, struct lines *lines)
{
    *lines = (struct lines){0};
    range.end = min_size(range.end, file->rest.end);
    if (range.begin >= range.end)
        return true;
    /* The byte before the range tells whether a line begins with it. */
    size_t origin = range.begin ? range.begin - 1 : 0, size = range.end - origin, filled = 0;
    extend(file, origin, &filled, size + FIRST_OVERSHOOT);
    if (filled < size)
        return false;
    size_t first = range.begin ? after_line_end(file, 0, size - 1, false) : 0;
    if (range.begin && !first)
        return true;

    size_t last = after_line_end(file, 0, size - 1, true), end; /* the last line's start and end */
    while (!(end = after_line_end(file, size - 1, filled, false)) &&
           filled - last <= file->longest_line + 1 &&
           extend(file, origin, &filled, max_size(filled - size, FIRST_OVERSHOOT)))
        continue;
    bool whole = end && end - last <= file->longest_line + 1;
    *lines = (struct lines){file->buffer + first, file->buffer + (whole ? end : last)};
    return whole;
}
