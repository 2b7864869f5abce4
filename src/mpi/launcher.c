#include "mpi/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/numbers.h"
#include "mpi/allreduce.h"
#include "mpi/binding.h"
#include "widemargin_mpi.h"

#define UNLESS_INDEPENDENT ", or set WIDEMARGIN_MPI=0 if they are meant to be independent"

/* This process's place in the job, by the variables that a launcher sets. */
struct task {
    long rank;
    long count;      /* 0 if the launcher does not say */
    bool lacks_mpi;  /* the launcher offers no way to reach the others */
    long pmi_socket; /* the connection to a launcher that speaks PMI, or 0 */
};

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

static bool begins(const char *variable, const char *prefix)
{
    const char *text = getenv(variable);
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `srun --pty` gives one task a terminal, and a command that is typed there runs on no other. A
 * task that is itself the tool leads the terminal's session. */
static bool is_typed_in_slurm_shell(void)
{
    int terminal = getenv("SLURM_PTY_PORT") ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
    return terminal >= 0 && close(terminal) == 0 && getsid(0) != getpid();
}

/* Slurm's variables come last, since mpirun's ranks inherit them inside an allocation. */
static struct task own_task(void)
{
    const struct task alone = {.count = 1};
    struct task in_step = {number_in("SLURM_PROCID"), .count = number_in("SLURM_STEP_NUM_TASKS")};
    if (begins("WIDEMARGIN_MPI", "0"))
        return alone;
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return (struct task){number_in("OMPI_COMM_WORLD_RANK"),
                             .count = number_in("OMPI_COMM_WORLD_SIZE")};
    if (is_typed_in_slurm_shell())
        return alone;
    if (getenv("PMI_RANK"))
        return (struct task){number_in("PMI_RANK"), number_in("PMI_SIZE"),
                             .pmi_socket = number_in("PMI_FD")};
    if (getenv("PMIX_RANK"))
        return (struct task){number_in("PMIX_RANK"),
                             .count = begins("PMIX_NAMESPACE", "slurm.") ? in_step.count : 0};
    /* Hydra with -pmi-port. It gives only the number of tasks on this host. */
    if (getenv("PMI_PORT") && getenv("PMI_ID")) {
        long local_count = number_in("MPI_LOCALNRANKS");
        return (struct task){number_in("PMI_ID"), .count = local_count > 1 ? local_count : 0};
    }
    /* MVAPICH's mpirun_rsh, and Cray's PALS and ALPS. */
    static const char *const rank_variables[] = {"MV2_COMM_WORLD_RANK", "PALS_RANKID",
                                                 "ALPS_APP_PE"};
    for (size_t k = 0; k < COUNT_OF(rank_variables); k++)
        if (getenv(rank_variables[k]))
            return (struct task){.rank = number_in(rank_variables[k])};
    in_step.lacks_mpi = true;
    return in_step.count > 1 ? in_step : alone;
}

bool launch_is_first(void)
{
    return own_task().rank == 0;
}

/* A PMI launcher hangs up when a program ends MPI, and the next to start it would die of SIGPIPE.
 */
static bool has_hung_up(long pmi_socket)
{
    struct pollfd connection = {(int)pmi_socket, .events = POLLRDHUP};
    return pmi_socket > 0 && poll(&connection, 1, 0) > 0 &&
           connection.revents & (POLLHUP | POLLRDHUP);
}

/* Under a PMIx launcher a task's second start of MPI aborts or hangs, so the first leaves a mark in
 * the folder that the launcher removes at its end. Returns whether the mark was there already. */
static bool has_left_mark(long rank)
{
    const char *folder = getenv("PMIX_SERVER_TMPDIR"), *job = getenv("PMIX_NAMESPACE");
    const char *server = getenv("PMIX_SERVER_URI2"); /* tells this job from a killed namesake */
    if (!folder || !job || !server)
        return false;
    uint64_t digest = 0;
    while (*job || *server)
        digest = digest_add(digest, (unsigned char)(*job ? *job++ : *server++));
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/widemargin-%" PRIx64 "-%ld", folder, digest, rank);
    int mark = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (mark < 0)
        return errno == EEXIST;
    close(mark);
    return false;
}

/* One rank needs no MPI, whose start takes longer than a small job does. */
static bool wants_mpi(struct task task, bool *wanted, struct error *err)
{
    const char *override = getenv("WIDEMARGIN_MPI");
    if (override && *override) {
        *wanted = strcmp(override, "1") == 0;
        return *wanted || strcmp(override, "0") == 0 ||
               fail(err, "WIDEMARGIN_MPI is '%s', but must be 0 or 1", override);
    }
    if (task.count == 1)
        return true;
    if (task.lacks_mpi)
        return fail(err,
                    "Slurm started %ld tasks without MPI support, so each would do the whole job; "
                    "use srun --mpi=pmix or mpirun" UNLESS_INDEPENDENT,
                    task.count);
    if (has_hung_up(task.pmi_socket) || has_left_mark(task.rank))
        return fail(err, "this launcher lets each task start MPI once, and an earlier program has; "
                         "launch each tool by itself");
    *wanted = true;
    return true;
}

/* Under another MPI's launcher, MPI starts without complaint as a world of one rank. */
static bool has_joined(struct task task, struct error *err)
{
    int ranks, length;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > 1 || (task.count <= 1 && task.rank == 0))
        return true;
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(library, &length);
    for (char *tab; (tab = strchr(library, '\t'));)
        *tab = ' ';
    return fail(err,
                "this build's MPI (%.*s) cannot join the launcher's tasks, so each would do the "
                "whole job; use that MPI's own mpirun" UNLESS_INDEPENDENT,
                (int)strcspn(library, ",\n"), library);
}

/* MPI_Init returns only once every task has called it, which a script may never let happen. */
struct start_monitor {
    int event; /* signalled when MPI has started */
    long rank;
    warning_printer *warn;
};

static void *warn_of_slow_start(void *argument)
{
    const struct start_monitor *monitor = argument;
    /* Higher ranks wait longer, so that a large job that is only slow prints few warnings. */
    int timeout_seconds = 5 + 3 * (int)log2(1 + fabs((double)monitor->rank));
    if (poll(&(struct pollfd){monitor->event, .events = POLLIN}, 1, 1000 * timeout_seconds) == 0) {
        char message[256];
        snprintf(message, sizeof message,
                 "rank %ld has waited %d seconds for the launcher's other tasks to start MPI; if "
                 "they do not run this tool, set WIDEMARGIN_MPI=0 for it",
                 monitor->rank, timeout_seconds);
        monitor->warn(message);
    }
    return nullptr;
}

/* Returns the seconds that it took. */
static double start_mpi(const char *allreduce, long rank, warning_printer *warn)
{
    allreduce_request(allreduce);
    struct start_monitor monitor = {eventfd(0, EFD_CLOEXEC), rank, warn};
    pthread_t thread;
    bool is_monitored =
        monitor.event >= 0 && pthread_create(&thread, nullptr, warn_of_slow_start, &monitor) == 0;
    int granted; /* wm_context_create_mpi() keeps to it */
    double before = monotonic_seconds();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
    double seconds = monotonic_seconds() - before;
    if (is_monitored) {
        eventfd_write(monitor.event, 1);
        pthread_join(thread, nullptr);
    }
    if (monitor.event >= 0)
        close(monitor.event);
    return greater(seconds, 0); /* a simulator's clock starts with its MPI */
}

bool launch_begin(struct launch *launch, const wm_options *options, const char *allreduce,
                  warning_printer *warn, struct error *err)
{
    *launch = (struct launch){0};
    struct task task = own_task();
    bool ok = wants_mpi(task, &launch->has_mpi, err);
    wm_options resolved = *options;
    wm_error cause;
    wm_status status;
    if (launch->has_mpi) {
        launch->mpi_start_seconds = start_mpi(allreduce, task.rank, warn);
        if (!allreduce_check_agreement(allreduce, err)) {
            launch->has_shared_failure = true;
            return false;
        }
        ok = has_joined(task, err) && allreduce_confirm(allreduce, err);
        resolved.threads = widen_binding(MPI_COMM_WORLD, options->threads);
        status = wm_context_create_mpi(MPI_COMM_WORLD, &resolved, &launch->context, &cause);
    } else {
        resolved.threads = widen_lone_binding(options->threads);
        status = wm_context_create(&resolved, &launch->context, &cause);
    }
    return ok && (status == WM_OK || fail_as(status, err, "%s", cause.message));
}

void launch_end(struct launch *launch)
{
    wm_context_free(launch->context);
    if (launch->has_mpi)
        MPI_Finalize();
}

void launch_abort(void)
{
    int has_mpi;
    MPI_Initialized(&has_mpi);
    /* Open MPI's mpirun ends the job when one rank exits, and more quietly than after MPI_Abort. */
    if (has_mpi && !getenv("OMPI_COMM_WORLD_SIZE"))
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _Exit(EXIT_FAILURE);
}
