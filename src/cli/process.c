#include "cli/process.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/numbers.h"

static const struct open_files *open_files;

/* A file would take the number of a closed standard stream, and get its messages. Each stand-in
 * faces the wrong way, so that using it still fails. */
static void hold_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void remove_temporaries_and_die(int signal_number)
{
    open_files_remove_temporaries(open_files);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* Each round frees some megabytes that the next one needs again. By default the C library may give
 * them back to the system in between, and every page then faults anew. */
static void keep_freed_memory(void)
{
    const int own_mapping_bytes = 32 << 20; /* the most allowed; larger blocks go back at once */
    mallopt(M_MMAP_THRESHOLD, own_mapping_bytes);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

void process_prepare(const struct open_files *files)
{
    static const int deadly[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    hold_standard_descriptors();
    keep_freed_memory();
    open_files = files;
    for (size_t i = 0; i < COUNT_OF(deadly); i++) {
        struct sigaction present;
        if (sigaction(deadly[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(deadly[i], &(struct sigaction){.sa_handler = remove_temporaries_and_die},
                      NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like a full disk */
    signal(SIGCHLD, SIG_DFL); /* if it was left ignored, an unpacker's exit status would be lost */
    /* PSVM's model has a file for each rank, and all stay open until the end. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* OpenBLAS's own threads are never used. Loading it would still start them or map their buffers,
 * and its OpenMP would bind this thread to one place. */
void process_limit_blas(void)
{
    setenv("OMP_NUM_THREADS", "1", true);
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    setenv("OMP_PROC_BIND", "false", true);
}
