#include "parallel/benchmark.h"

#include <stdlib.h>
#include <string.h>

#include "core/clock.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/quantile.h"
#include "parallel/handle.h"

const char *const collective_names[] = {
    "barrier", "broadcast", "reduce",   "allreduce", "scatter",
    "gather",  "allgather", "alltoall", NULL,
};

enum {
    ROOT = 0,
    PERIOD = 251,       /* of a part's values; prime, so that a misplaced chunk shows */
    EXACT_WHOLE = 2048, /* the whole numbers below this are exact in every type */
    POISON = 0x7b,      /* repeated, no type's value that a benchmark could give */
};

/* Who holds how many parts, before and after. */
static const struct shape {
    bool sends_each, receives_each; /* one part for each rank, not just one */
    bool root_sends, root_receives; /* and no other rank does */
} shapes[] = {
    [COLLECTIVE_BARRIER] = {0},
    [COLLECTIVE_BROADCAST] = {.root_sends = true},
    [COLLECTIVE_REDUCE] = {.root_receives = true},
    [COLLECTIVE_ALLREDUCE] = {0},
    [COLLECTIVE_SCATTER] = {.sends_each = true, .root_sends = true},
    [COLLECTIVE_GATHER] = {.receives_each = true, .root_receives = true},
    [COLLECTIVE_ALLGATHER] = {.receives_each = true},
    [COLLECTIVE_ALLTOALL] = {.sends_each = true, .receives_each = true},
};

struct benchmark_buffers {
    struct comm *comm;
    const struct benchmark *benchmark;
    struct shape shape;
    size_t count; /* in a part */
    size_t part_bytes, send_parts, receive_parts;
    bool in_place;
    char *send, *receive;
};

/* Element i of the part that one rank sends. Reductions of these are exact in any order. */
static double sent_value(const struct benchmark_buffers *run, int source, size_t part, size_t i)
{
    uint64_t bits = random_bits((uint64_t)source, part * PERIOD + i);
    if (!collective_reduces(run->benchmark->collective))
        return (double)(bits % EXACT_WHOLE);
    bool is_large = i % (size_t)run->comm->transport.size == (size_t)source;
    return (bits & 1 ? 1 : -1) * (is_large ? 2 + (double)(i % 7) : 1);
}

static double expected_value(const struct benchmark_buffers *run, size_t part, size_t i)
{
    if (!collective_reduces(run->benchmark->collective))
        return sent_value(run, run->shape.root_sends ? ROOT : (int)part,
                          run->shape.sends_each ? (size_t)run->comm->transport.rank : 0, i);
    double value = sent_value(run, 0, 0, i);
    for (int r = 1; r < run->comm->transport.size; r++)
        value = reduction_step(run->benchmark->operation, value, sent_value(run, r, 0, i));
    return run->benchmark->operation == REDUCE_AVERAGE ? value / run->comm->transport.size : value;
}

static void fill_send(const struct benchmark_buffers *run)
{
    size_t period_bytes = PERIOD * element_size(run->benchmark->type);
    for (size_t part = 0; part < run->send_parts; part++) {
        char *first = run->send + part * run->part_bytes;
        for (size_t i = 0; i < min_size(run->count, PERIOD); i++)
            element_set(first, i, run->benchmark->type,
                        sent_value(run, run->comm->transport.rank, part, i));
        for (size_t done = period_bytes; done < run->part_bytes; done += period_bytes)
            memcpy(first + done, first, min_size(period_bytes, run->part_bytes - done));
    }
}

/* In place, where a rank's single part lies among one for each rank. */
static size_t own_offset(const struct benchmark_buffers *run, bool has_each)
{
    bool among_others = run->shape.sends_each || run->shape.receives_each;
    return run->in_place && among_others && !has_each
               ? (size_t)run->comm->transport.rank * run->part_bytes
               : 0;
}

static size_t count_wrong(const struct benchmark_buffers *run)
{
    enum element type = run->benchmark->type;
    const char *result = run->receive + own_offset(run, run->shape.receives_each);
    size_t wrong = 0;
    for (size_t part = 0; part < run->receive_parts; part++, result += run->part_bytes) {
        void *expected = allocate(PERIOD, element_size(type));
        for (size_t i = 0; i < min_size(run->count, PERIOD); i++)
            element_set(expected, i, type, expected_value(run, part, i));
        for (size_t i = 0; i < run->count; i++)
            wrong += element_get(result, i, type) != element_get(expected, i % PERIOD, type);
        release(expected);
    }
    return wrong;
}

static void call_collective(const struct benchmark_buffers *run)
{
    struct comm *comm = run->comm;
    const void *send = run->in_place ? run->receive : run->send;
    enum element type = run->benchmark->type;
    switch (run->benchmark->collective) {
    case COLLECTIVE_BARRIER:
        comm_barrier(comm);
        break;
    case COLLECTIVE_BROADCAST:
        comm_broadcast(comm, run->receive, run->count, type, ROOT);
        break;
    case COLLECTIVE_REDUCE:
        comm_reduce(comm, send, run->receive, run->count, type, run->benchmark->operation, ROOT);
        break;
    case COLLECTIVE_ALLREDUCE:
        comm_allreduce(comm, send, run->receive, run->count, type, run->benchmark->operation);
        break;
    case COLLECTIVE_SCATTER:
        comm_scatter(comm, send, run->receive, run->count, type, ROOT);
        break;
    case COLLECTIVE_GATHER:
        comm_gather(comm, send, run->receive, run->count, type, ROOT);
        break;
    case COLLECTIVE_ALLGATHER:
        comm_allgather(comm, send, run->receive, run->count, type);
        break;
    case COLLECTIVE_ALLTOALL:
        comm_alltoall(comm, send, run->receive, run->count, type);
        break;
    }
}

/* The ranks start together, and the timing barrier is kept out of the measurement. */
static double time_call(const struct benchmark_buffers *run)
{
    if (run->in_place)
        memcpy(run->receive + own_offset(run, run->shape.sends_each), run->send,
               run->send_parts * run->part_bytes);
    comm_barrier(run->comm);
    struct process *process = run->comm->process;
    lone_failure_handler *handler = process->on_lone_failure;
    process->on_lone_failure = run->benchmark->on_lone_failure;
    double start = monotonic_seconds();
    call_collective(run);
    double seconds = monotonic_seconds() - start;
    process->on_lone_failure = handler;
    return seconds;
}

static size_t parts_held(const struct comm *comm, bool each, bool root_only)
{
    return root_only && comm->transport.rank != ROOT ? 0 : each ? (size_t)comm->transport.size : 1;
}

/* Bytes over the busiest link, per byte of the buffer. */
static double bus_factor(const struct benchmark_buffers *run)
{
    double others = 1 - 1.0 / run->comm->transport.size;
    if (run->shape.sends_each || run->shape.receives_each)
        return others;
    return run->benchmark->collective == COLLECTIVE_ALLREDUCE ? 2 * others : others > 0;
}

struct benchmark_result benchmark_run(struct comm *comm, const struct benchmark *benchmark)
{
    struct shape shape = shapes[benchmark->collective];
    size_t parts = parts_held(comm, shape.sends_each || shape.receives_each, false);
    size_t count = divide_up(benchmark->bytes, parts * element_size(benchmark->type));
    struct benchmark_buffers run = {
        .comm = comm,
        .benchmark = benchmark,
        .shape = shape,
        .count = count,
        .part_bytes = count * element_size(benchmark->type),
        .send_parts = parts_held(comm, shape.sends_each, shape.root_sends),
        .receive_parts = parts_held(comm, shape.receives_each, shape.root_receives),
        .in_place = benchmark->in_place || benchmark->collective == COLLECTIVE_BROADCAST,
    };
    struct benchmark_result result = {.bytes = parts * run.part_bytes};
    run.send = allocate(run.send_parts, run.part_bytes);
    run.receive = allocate(result.bytes, 1);
    fill_send(&run);

    time_call(&run); /* the first call opens connections and touches pages */
    memset(run.receive, POISON, result.bytes);
    double *seconds = allocate(benchmark->repeats, sizeof *seconds);
    for (size_t k = 0; k < benchmark->repeats; k++)
        seconds[k] = time_call(&run);
    result.wrong_elements = comm_total(comm, count_wrong(&run));

    comm_allreduce(comm, seconds, seconds, benchmark->repeats, ELEMENT_FLOAT64, REDUCE_MAX);
    result.min_seconds = quantile(seconds, benchmark->repeats, 0);
    result.median_seconds = quantile(seconds, benchmark->repeats, 0.5);
    result.p99_seconds = quantile(seconds, benchmark->repeats, 0.99);
    result.bus_bytes_per_second = bus_factor(&run) * (double)result.bytes / result.median_seconds;
    release(seconds);
    release(run.send);
    release(run.receive);
    return result;
}
