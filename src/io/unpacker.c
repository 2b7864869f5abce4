#include "io/unpacker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/numbers.h"

enum {
    PIPE_BYTES = 1 << 20,   /* lets the unpacker work ahead while we parse */
    REPORT_BYTES = 8 << 10, /* ten times the longest complaint, which is bzip2's */
    /* The shell's statuses. */
    NOT_EXECUTABLE = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128,
};

/* A host program that ignores SIGCHLD, or reaps every child, leaves no status to wait for. So a
 * shell waits, and writes the status down. It sees no file name: the archive is its standard input.
 * Launchers send SIGUSR1, the request for a checkpoint, to a rank's whole process group. The
 * variables hold options, which could silence a complaint. */
#define STATUS_MARK "\nstatus "
static const char script[] =
    "trap '' USR1; unset GZIP BZIP BZIP2; \"$0\" \"$@\"; echo \"" STATUS_MARK "$?\" >&2";

const char *unpacking_program(const char *path)
{
    static const struct {
        const char *suffix, *program;
    } archives[] = {{".gz", "gzip"}, {".bz2", "bzip2"}, {".xz", "xz"}, {".zst", "zstd"}};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(archives); i++)
        if (strcasecmp(suffix, archives[i].suffix) == 0)
            return archives[i].program;
    return NULL;
}

/* Returns 0, or the cause of failure. */
static int spawn_shell(pid_t *shell, const char *program, int archive, int contents, int report)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, archive, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, contents, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, report, STDERR_FILENO);
    sigset_t blocked, restored;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigemptyset(&restored);
    sigaddset(&restored, SIGCHLD);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    /* Unasked, zstd refuses a window above 128 MB. It takes only what the archive needs. */
    const char *window = strcmp(program, "zstd") == 0 ? "--long=31" : NULL;
    const char *arguments[] = {"sh", "-c", script, program, "-dc", window, NULL};
    int cause = posix_spawn(shell, "/bin/sh", &actions, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool cannot_run(const char *program, const char *name, int cause, struct error *err)
{
    return fail_as(WM_SYSTEM, err, "%s: cannot run %s to unpack it: %s", name, program,
                   strerror(cause));
}

bool unpacker_start(struct unpacker *unpacker, const char *program, int *descriptor,
                    const char *name, struct error *err)
{
    int contents[2], report[2];
    if (pipe2(contents, O_CLOEXEC) != 0)
        return cannot_run(program, name, errno, err);
    fcntl(contents[0], F_SETPIPE_SZ, PIPE_BYTES);
    pid_t shell = 0;
    int cause;
    if (pipe2(report, O_CLOEXEC) != 0) {
        cause = errno;
    } else {
        cause = spawn_shell(&shell, program, *descriptor, contents[1], report[1]);
        close(report[1]);
        if (cause == 0)
            *unpacker = (struct unpacker){program, shell, report[0]};
        else
            close(report[0]);
    }
    close(contents[1]);
    close(*descriptor);
    *descriptor = contents[0];
    return cause == 0 || cannot_run(program, name, cause, err);
}

static void reap(struct unpacker *unpacker)
{
    close(unpacker->report);
    while (waitpid(unpacker->shell, NULL, 0) < 0 && errno == EINTR)
        continue;
    unpacker->shell = 0;
}

bool unpacker_finish(struct unpacker *unpacker, const char *name, struct error *err)
{
    char report[REPORT_BYTES + 1];
    size_t size = 0;
    for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR); size += got > 0 ? (size_t)got : 0)
        got = read(unpacker->report, report + size, REPORT_BYTES - size);
    report[size] = '\0';
    reap(unpacker);

    const char *mark = strstr(report, STATUS_MARK), *program = unpacker->program;
    long status = mark ? strtol(mark + strlen(STATUS_MARK), NULL, 10) : SIGNALLED;
    /* bzip2 only warns of a joined archive whose start is damaged. */
    if (status == 0 && !strstr(report, "trailing garbage"))
        return true;
    if (status == NOT_FOUND || status == NOT_EXECUTABLE)
        return cannot_run(program, name, status == NOT_FOUND ? ENOENT : EACCES, err);
    if (status >= SIGNALLED)
        return fail_as(WM_SYSTEM, err, "%s: %s was killed while unpacking it", name, program);
    if (strcasestr(report, "memory"))
        return fail_as(WM_NO_MEMORY, err, "%s: %s lacks the memory to unpack it", name, program);
    return fail(err, "%s: the archive is damaged, cut short or not in %s's format", name, program);
}

void unpacker_stop(struct unpacker *unpacker)
{
    if (!unpacker->shell)
        return;
    /* Once the report is closed, the host may have reaped the shell and freed its number. */
    if (poll(&(struct pollfd){.fd = unpacker->report}, 1, 0) <= 0)
        kill(unpacker->shell, SIGKILL);
    reap(unpacker);
}
