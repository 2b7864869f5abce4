#include "parallel/cores.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/numbers.h"
#include "core/runtime.h"
#include "parallel/openmp_places.h"

struct binding current_binding(void)
{
    struct binding own;
    if (sched_getaffinity(0, sizeof own.given, &own.given) != 0)
        memset(&own.given, 0xff, sizeof own.given); /* there are more cores than a set can name */
    add_openmp_places(&own.given);
    own.allowed = own.given;
    return own;
}

int requested_threads(int asked)
{
    const char *text = getenv("OMP_NUM_THREADS");
    long threads = asked > 0 || !text ? asked : strtol(text, NULL, 10);
    return threads > MAX_THREADS ? MAX_THREADS : threads > 0 ? (int)threads : 0;
}

static const cpu_set_t *cores_of(const struct binding *binding, bool widened)
{
    return widened ? &binding->allowed : &binding->given;
}

/* A rank's cores, when each core is divided equally among the ranks that may run on it. */
static double cores_due(const struct binding *bindings, int ranks, int rank, bool widened)
{
    double due = 0;
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, cores_of(&bindings[rank], widened)))
            continue;
        int sharers = 0;
        for (int r = 0; r < ranks; r++)
            sharers += CPU_ISSET(core, cores_of(&bindings[r], widened));
        due += 1.0 / sharers;
    }
    return due;
}

static int whole_cores(double cores)
{
    const double rounding_slack = 1e-9; /* three thirds are one */
    return (int)(cores + rounding_slack);
}

int threads_for(double cores)
{
    return whole_cores(lesser(greater(1, cores), MAX_THREADS));
}

static bool leaves_cores_out(const struct binding *bindings, int ranks)
{
    cpu_set_t given = bindings->given, allowed = bindings->allowed;
    for (int r = 1; r < ranks; r++) {
        CPU_OR(&given, &given, &bindings[r].given);
        CPU_OR(&allowed, &allowed, &bindings[r].allowed);
    }
    return !CPU_EQUAL(&given, &allowed);
}

/* A binding keeps caches and memory near, so it stays unless it gives some rank fewer cores than
 * threads, or leaves cores out: a second such job would be bound to the same few. */
struct core_share core_share(const struct binding *bindings, int ranks, int rank, int requested,
                             double limit)
{
    struct core_share share = {
        .cores = lesser(cores_due(bindings, ranks, rank, true), ceil(limit) / ranks),
        .widen = leaves_cores_out(bindings, ranks),
    };
    share.threads = threads_for(requested ? requested : share.cores);
    for (int r = 0; r < ranks && !share.widen; r++)
        share.widen = whole_cores(cores_due(bindings, ranks, r, false)) < share.threads;
    return share;
}
