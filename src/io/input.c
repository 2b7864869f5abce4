#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/runtime.h"
#include "io/open_files.h"

struct input {
    int descriptor;
    const char *memory; /* or NULL */
    size_t size, unread;
    bool ended, eager;
    int file_descriptor;        /* of a regular file, also while a decompressor reads it; or -1 */
    struct stat initial_status; /* of that file */
    struct unpacker unpacker;
    char name[];
};

static bool prepare(struct input *input, struct error *err)
{
    struct stat file;
    if (input->descriptor < 0 || fstat(input->descriptor, &file) != 0)
        return fail_as(WM_SYSTEM, err, "%s: cannot read: %s", input->name, strerror(errno));
    if (S_ISREG(file.st_mode) && !list_input(&file, input->name, err))
        return false;
    if (S_ISREG(file.st_mode)) {
        input->initial_status = file;
        input->file_descriptor = fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0);
    }
    const char *program = unpacking_program(input->name);
    if (program)
        return unpacker_start(&input->unpacker, program, &input->descriptor, input->name, err);
    input->size = S_ISREG(file.st_mode) ? (size_t)file.st_size : 0;
    return true;
}

static void close_source(void *block)
{
    struct input *input = block;
    unpacker_stop(&input->unpacker);
    if (input->descriptor >= 0)
        close(input->descriptor);
    if (input->file_descriptor >= 0)
        close(input->file_descriptor);
}

static struct input *open_source(const char *path)
{
    const char *name = input_name(path);
    size_t name_bytes = strlen(name) + 1;
    struct input *input = allocate_zeroed(sizeof *input + name_bytes, 1);
    memcpy(input->name, name, name_bytes);
    input->file_descriptor = -1;
    input->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : open(path, O_RDONLY | O_CLOEXEC);
    on_unwind(input, close_source);
    return input;
}

struct input *input_open_to_inspect(const char *path)
{
    struct stat file;
    bool is_plain = strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode);
    return is_plain && access(path, R_OK) == 0 ? open_source(path) : NULL;
}

struct input *input_open(const char *path, struct error *err)
{
    struct input *input = open_source(path);
    if (prepare(input, err))
        return input;
    input_close(input);
    return NULL;
}

struct input *input_open_memory(const char *bytes, size_t size)
{
    struct input *input = allocate_zeroed(sizeof *input + sizeof "memory", 1);
    *input = (struct input){
        .descriptor = -1, .file_descriptor = -1, .memory = bytes, .size = size, .unread = size};
    memcpy(input->name, "memory", sizeof "memory");
    return input;
}

void input_close(struct input *input)
{
    if (input)
        close_source(input);
    release(input);
}

/* The time of the last status change would also count a rename over the file, which is safe. */
bool check_file_unchanged(int descriptor, const struct stat *initial, const char *name,
                          struct error *err)
{
    struct stat now;
    return fstat(descriptor, &now) != 0 ||
           (now.st_size == initial->st_size && now.st_mtim.tv_sec == initial->st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == initial->st_mtim.tv_nsec) ||
           fail_as(WM_SYSTEM, err, "%s: the file was modified while it was being read", name);
}

bool input_check_unchanged(const struct input *input, struct error *err)
{
    return input->file_descriptor < 0 ||
           check_file_unchanged(input->file_descriptor, &input->initial_status, input->name, err);
}

/* A pipe may stall for any time, during which the call can still be cancelled. */
static void wait_until_readable(const struct input *input)
{
    constexpr int TIMEOUT_MILLISECONDS = 20;
    do
        unwind_if_asked();
    while (input->size == 0 && poll(&(struct pollfd){input->descriptor, .events = POLLIN}, 1,
                                    TIMEOUT_MILLISECONDS) == 0);
}

bool input_read(struct input *input, char *buffer, size_t size, size_t *count, struct error *err)
{
    if (input->memory) {
        *count = min_size(size, input->unread);
        memcpy(buffer, input->memory + input->size - input->unread, *count);
        input->unread -= *count;
        input->ended = *count < size;
        return true;
    }
    for (*count = 0; *count < size && !input->ended;) {
        if (input->eager && *count > 0 &&
            poll(&(struct pollfd){input->descriptor, .events = POLLIN}, 1, 0) == 0)
            break;
        wait_until_readable(input);
        ssize_t got = read(input->descriptor, buffer + *count, size - *count);
        if (got < 0 && errno != EINTR)
            return fail_as(WM_SYSTEM, err, "%s: cannot read: %s", input->name, strerror(errno));
        *count += got > 0 ? (size_t)got : 0;
        input->ended = got == 0;
    }
    return input_check_unchanged(input, err) &&
           (!input->ended || !input->unpacker.shell ||
            unpacker_finish(&input->unpacker, input->name, err));
}

bool input_has_ended(const struct input *input)
{
    return input->ended;
}

bool input_read_eagerly(struct input *input)
{
    struct stat file;
    return input->eager = !input->memory && !input->unpacker.shell &&
                          fstat(input->descriptor, &file) == 0 && !S_ISREG(file.st_mode);
}

void input_seek(struct input *input, size_t offset)
{
    lseek(input->descriptor, (off_t)offset, SEEK_SET);
    input->ended = false;
}

int input_descriptor(const struct input *input)
{
    return input->descriptor;
}

bool input_verify(struct input *input, struct error *err)
{
    char unused[1 << 16];
    size_t count;
    while (input->unpacker.shell)
        if (!input_read(input, unused, sizeof unused, &count, err))
            return false;
    return input_check_unchanged(input, err);
}

size_t input_size(const struct input *input)
{
    return input->size;
}

const char *input_title(const struct input *input)
{
    return input->name;
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}
