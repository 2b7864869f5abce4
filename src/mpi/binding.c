#include "mpi/binding.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/numbers.h"
#include "parallel/cores.h"
#include "parallel/system.h"

/* Whether one of mpirun's words, or a variable that stands for one, asks for particular cores. */
static bool names_cores(const char *text)
{
    static const char *const requests[] = {
        "bind_to", "binding_policy", "cpu_set",   "cpu_list", "cpus_per_",
        ":pe=",    "pe_list",        "rank_file", "rankfile",
    };
    char word[128] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof word; i++)
        word[i] = (char)(text[i] == '-' ? '_' : tolower((unsigned char)text[i]));
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (strstr(word, requests[i]))
            return true;
    return false;
}

static bool is_request_variable(const char *entry)
{
    static const char *const frameworks[] = {"_MCA_hwloc_", "_MCA_rmaps_", "_MCA_orte_rankfile"};
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        if (strstr(entry, frameworks[i]) && names_cores(entry))
            return true;
    return false;
}

static bool is_rank_variable(const char *entry)
{
    return strstr(entry, "OMPI_COMM_WORLD_RANK=") == entry;
}

/* mpirun, or its daemon on this host. Scripts may stand between it and the tool. */
static pid_t launcher_process(void)
{
    pid_t process = getppid();
    while (process > 1 && process_lists(process, "environ", is_rank_variable))
        process = (pid_t)process_status(process, "PPid:");
    return process;
}

/* Open MPI 4 passes mpirun's options on in the environment. Open MPI 5 does not, so only the ranks
 * on mpirun's own host can see them. */
static bool sees_request(void)
{
    return process_lists(0, "environ", is_request_variable) ||
           (getenv("PRTE_LAUNCHED") && process_lists(launcher_process(), "cmdline", names_cores));
}

/* The launcher's own cores are all that the scheduler, or taskset, gave the job on this host. */
static struct binding own_binding(bool requested)
{
    struct binding own = current_binding();
    bool bound = getenv("OMPI_MCA_orte_bound_at_launch") || getenv("PRTE_LAUNCHED");
    if (bound && !requested &&
        sched_getaffinity(launcher_process(), sizeof own.allowed, &own.allowed) != 0)
        own.allowed = own.given;
    return own;
}

int widen_binding(MPI_Comm world, int threads)
{
    int requested = sees_request(), rank, ranks;
    MPI_Allreduce(MPI_IN_PLACE, &requested, 1, MPI_INT, MPI_LOR, world);
    struct binding own = own_binding(requested);
    MPI_Comm host;
    MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &ranks);
    struct binding bindings[ranks];
    MPI_Allgather(&own, sizeof own, MPI_BYTE, bindings, sizeof own, MPI_BYTE, host);
    MPI_Comm_free(&host);
    struct core_share share = core_share(bindings, ranks, rank, threads, cgroup_cpu_limit(""));
    if (share.widen)
        sched_setaffinity(0, sizeof own.allowed, &own.allowed);
    return share.threads;
}

int widen_lone_binding(int threads)
{
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    if (ranks && strcmp(ranks, "1") == 0) {
        struct binding own = own_binding(sees_request());
        sched_setaffinity(0, sizeof own.allowed, &own.allowed);
    }
    struct binding binding = current_binding();
    return core_share(&binding, 1, 0, threads, cgroup_cpu_limit("")).threads;
}
