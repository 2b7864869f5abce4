#include "parallel/collect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/call.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "parallel/handle.h"
#include "parallel/system.h"

/* A rank's tree travels as these, each phase before its children. */
struct phase_record {
    char name[TIMING_NAME_ROOM];
    size_t children;
    struct tally tally;
};

static size_t count_phases(const struct phase *phase)
{
    size_t count = 1;
    for (const struct phase *child = phase->first_child; child; child = child->next)
        count += count_phases(child);
    return count;
}

/* Returns the record after the last that it wrote. */
static struct phase_record *flatten(const struct phase *phase, struct phase_record *record)
{
    *record = (struct phase_record){.tally = phase->tally};
    snprintf(record->name, sizeof record->name, "%s", phase->name);
    struct phase_record *next = record + 1;
    for (const struct phase *child = phase->first_child; child; child = child->next) {
        next = flatten(child, next);
        record->children++;
    }
    return next;
}

/* Phases are matched by name, since ranks in different subgroups enter different ones. Returns the
 * record after the last that it read. */
static const struct phase_record *merge(const struct timing *timing, struct timing_phase *phase,
                                        int rank, const struct phase_record *record)
{
    phase->ranks[rank] = record->tally;
    const struct phase_record *next = record + 1;
    for (size_t k = 0; k < record->children; k++) {
        struct timing_phase *child = timing_child(timing, phase, next->name);
        next = merge(timing, child, rank, next);
        tally_add(&phase->ranks[rank], &child->ranks[rank]);
    }
    return next;
}

static void merge_ranks(struct timing *timing, const struct phase_record *records,
                        const size_t *counts)
{
    timing->total = (struct timing_phase){
        .name = "total",
        .ranks = allocate((size_t)timing->rank_count, sizeof(struct tally)),
    };
    const struct phase_record *next = records;
    for (int r = 0; r < timing->rank_count; r++)
        next = merge(timing, &timing->total, r, next);
    struct timing_phase *other = timing_child(timing, &timing->total, "other");
    for (int r = 0; r < timing->rank_count; records += counts[r++])
        tally_add(&other->ranks[r], &records->tally);
}

static struct timing_rank describe_rank(const struct comm *world, size_t rows, const char *device)
{
    const double kibibyte = 1024;
    struct timing_rank rank = {
        .threads = (double)threads_available(),
        .cores = world->process->cores,
        .rows = (double)rows,
        .peak_memory_bytes = kibibyte * (double)process_status(0, "VmHWM:"),
        .peak_working_bytes = (double)current_runtime()->working_peak,
    };
    snprintf(rank.host, sizeof rank.host, "%s", comm_host_name(world));
    snprintf(rank.device, sizeof rank.device, "%s", device);
    return rank;
}

static void describe_job(struct timing *timing, const struct comm *world)
{
    const struct process *process = world->process;
    timing->timing_barrier = !process->on_lone_failure;
    timing->timing_cost_seconds = timing->timing_barrier ? process->timers.barrier_seconds : 0;
    timing->idle_barrier_seconds =
        timing->timing_cost_seconds / greater(process->timers.barriers, 1);
    timing_set_text(timing, TIMING_VERSION, WIDEMARGIN_VERSION);

    char text[TIMING_NAME_ROOM] = "none";
    if (world->transport.ops)
        world->transport.ops->describe(0, text, sizeof text);
    timing_set_text(timing, TIMING_MPI_VERSION, text);
    snprintf(text, sizeof text, "%016" PRIx64, process->run_id);
    timing_set_text(timing, TIMING_RUN_ID, text);
}

struct timing timing_collect(struct comm *world, size_t rows, const char *device)
{
    const struct timers *timers = &world->process->timers;
    comm_barrier(world); /* so that all the clocks stop together */
    timers_settle(&world->process->timers);
    struct timing timing = {.rank_count = comm_size(world)};
    if (comm_rank(world) == 0)
        describe_job(&timing, world);
    double seconds = timers->charged_until - timers->start;
    size_t count = count_phases(&timers->root), total;
    struct phase_record *mine = allocate(count, sizeof *mine);
    flatten(&timers->root, mine);

    timing.wall_seconds = comm_max(world, seconds);
    struct timing_rank rank = describe_rank(world, rows, device);
    size_t *counts = allocate((size_t)world->transport.size, sizeof *counts);
    timing.ranks = comm_gather_list(world, &rank, 1, sizeof rank, &total, NULL, 0);
    struct phase_record *records =
        comm_gather_list(world, mine, count, sizeof *mine, &total, counts, 0);
    if (world->transport.rank == 0) {
        merge_ranks(&timing, records, counts);
    } else {
        timing = (struct timing){0};
    }
    release(records);
    release(counts);
    release(mine);
    return timing;
}
