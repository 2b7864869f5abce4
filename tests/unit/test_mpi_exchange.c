/* Row-sparse exchange, and the timers that watch it. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/collect.h"
#include "parallel/exchange.h"
#include "parallel/phase.h"
#include "parallel/redeal.h"
#include "ranks.h"

enum {
    IDS = 500,
    ROWS = 6,
    MANY_ROWS = 60000, /* which take several turns to deal */
    HOLD_UP_MICROSECONDS = 20000,
};

static struct comm *world;
static int rank, ranks;

static uint32_t id_at(size_t k)
{
    return UINT32_MAX - (uint32_t)(IDS - 1 - k) * 8000000;
}

static void check_union(bool (*holds)(int rank, size_t k))
{
    uint32_t mine[IDS], expected[IDS];
    size_t count = 0, expected_count = 0, total;
    for (size_t k = 0; k < IDS; k++) {
        bool held = false;
        for (int r = 0; r < ranks; r++)
            held |= holds(r, k);
        if (held)
            expected[expected_count++] = id_at(k);
        if (holds(rank, k))
            mine[count++] = id_at(k);
    }
    uint32_t *all = exchange_union(world, mine, count, &total);
    CHECK(total == expected_count && memcmp(all, expected, total * sizeof *all) == 0,
          "%zu ids, for %zu", total, expected_count);
    release(all);
}

static bool at_random(int r, size_t k)
{
    return r != 1 && random_uniform((uint64_t)r, k) < 0.2;
}

static bool one_differs(int r, size_t k)
{
    return k != (r == ranks - 1 ? 7 : 8);
}

static bool all_alike(int r, size_t k)
{
    (void)r;
    return k % 3;
}

static void union_is_sorted_and_unique(void)
{
    check_union(at_random);
    check_union(one_differs);
    phase_begin(world, "same ids");
    check_union(all_alike);
    phase_end(world);
}

/* Global row g has g mod 4 entries. */
static struct samples own_rows(size_t count)
{
    struct samples x = {
        .count = count,
        .start = allocate_zeroed(count + 1, sizeof(size_t)),
        .column = allocate(count * 3, sizeof(uint32_t)),
        .value = allocate(count * 3, sizeof(double)),
        .label = allocate(count, sizeof(double)),
        .id = allocate(count, sizeof(uint32_t)),
        .columns = 1000,
    };
    for (size_t i = 0; i < count; i++) {
        uint32_t g = x.id[i] = (uint32_t)comm_to_global(world, i);
        x.label[i] = -0.5 * g;
        x.start[i + 1] = x.start[i] + g % 4;
        for (uint32_t e = 0; e < g % 4; e++) {
            x.column[x.start[i] + e] = g + e;
            x.value[x.start[i] + e] = random_uniform(g, e);
        }
    }
    return x;
}

static const uint32_t named_rows[] = {5, 0, 3};

static size_t rows_named_by(int r)
{
    return r == 1 ? 0 : COUNT_OF(named_rows);
}

static bool is_row(const struct samples *x, size_t i, uint32_t g)
{
    bool same =
        i < x->count && x->id[i] == g && x->label[i] == -0.5 * g && row_length(x, i) == g % 4;
    for (uint32_t e = 0; same && e < g % 4; e++)
        same = x->column[x->start[i] + e] == g + e &&
               x->value[x->start[i] + e] == random_uniform(g, e);
    return same;
}

static void check_rows(const struct samples *all)
{
    size_t i = 0;
    for (int r = 0; r < ranks; r++) {
        for (size_t k = 0; k < rows_named_by(r); k++, i++) {
            uint32_t g = named_rows[k] * (uint32_t)ranks + (uint32_t)r;
            CHECK(is_row(all, i, g), "row %u", g);
        }
    }
    CHECK(all->count == i && all->columns == 1000, "%zu rows", all->count);
}

static void only_the_named_rows_travel(void)
{
    struct samples x = rows_named_by(rank) ? own_rows(ROWS) : (struct samples){0};
    struct rows named = {&x, named_rows, rows_named_by(rank)};
    struct samples all = exchange_allgather_rows(world, named);
    check_rows(&all);
    samples_free(&all);

    all = exchange_gather_rows(world, named, ranks - 1);
    if (rank == ranks - 1)
        check_rows(&all);
    else
        CHECK(all.count == 0, "%zu rows off the root", all.count);
    samples_free(&all);
    samples_free(&x);
}

/* A row may go to no rank, or to several. */
static bool goes_to(uint32_t id, int to)
{
    return random_uniform((uint64_t)to, id) < 1.0 / (to + 2);
}

static void rows_are_dealt_again_in_order(void)
{
    struct samples x = own_rows(MANY_ROWS);
    size_t room = MANY_ROWS * (size_t)ranks, count = 0, found = 0, wrong = 0;
    uint32_t *index = allocate(3 * room, sizeof *index), *to = index + room, *sent = to + room;
    for (uint32_t i = 0; i < MANY_ROWS; i++) {
        for (int r = 0; r < ranks; r++) {
            index[count] = i;
            to[count] = (uint32_t)r;
            sent[count] = ~x.id[i];
            count += goes_to(x.id[i], r);
        }
    }
    void *records;
    struct samples dealt = redeal_rows(
        world, (struct outgoing_rows){{&x, index, count}, sent, sizeof *sent, false}, to, &records);
    for (uint32_t g = 0; g < room; g++) {
        if (goes_to(g, rank)) {
            wrong += !is_row(&dealt, found, g) || ((uint32_t *)records)[found] != ~g;
            found++;
        }
    }
    CHECK(found == dealt.count && wrong == 0, "%zu of %zu rows are wrong", wrong, dealt.count);
    release(records);
    release(index);
    samples_free(&dealt);
    samples_free(&x);
}

static double transfer_clock;

static double read_transfer_clock(void *context)
{
    return *(double *)context;
}

static void count_flops(void *comm, size_t first, size_t end)
{
    for (; first < end; first++)
        phase_count(comm, COUNT_FLOPS, rank + 1);
}

/* The last rank is held up, within a sub-phase that is entered twice. */
static void run_phases(void)
{
    comm_attach_device(world, &(struct device_hooks){.context = &transfer_clock,
                                                     .transfer_seconds = read_transfer_clock});
    phase_begin(world, "outer");
    transfer_clock += 1;
    for (int round = 0; round < 2; round++) {
        phase_begin(world, "inner");
        transfer_clock += 2;
        comm_barrier(world);
        repeated_begin(world);
        if (rank == ranks - 1)
            usleep(HOLD_UP_MICROSECONDS);
        repeated_end(world);
        comm_sum(world, 1);
        struct comm *alone = comm_alone(world);
        check_use_threads(3);
        parallel_for(1000, 1, count_flops, alone);
        comm_free(alone);
        phase_end(world);
    }
    phase_end(world);
    struct comm *group = comm_split(world, rank % 2);
    phase_begin(group, rank % 2 ? "odd" : "even");
    phase_count(group, COUNT_ROUNDS, 1);
    phase_end(group);
    comm_free(group);
}

static void check_timing(struct timing *timing)
{
    struct timing_phase *total = &timing->total, *outer = timing_child(timing, total, "outer");
    const struct timing_phase *inner = timing_child(timing, outer, "inner");
    /* Sleeping sets a floor, which no load on the machine can lower. */
    const double held = 2e-6 * HOLD_UP_MICROSECONDS;
    for (int r = 0; r < ranks; r++) {
        const struct tally *tally = &inner->ranks[r];
        if (r == ranks - 1)
            CHECK(tally->repeated_seconds >= held && tally->seconds[COMPUTATION] >= held, "%g s",
                  tally->seconds[COMPUTATION]);
        CHECK(tally->counts[COUNT_FLOPS] == 2000 * (r + 1), "%g", tally->counts[COUNT_FLOPS]);
        CHECK(tally->calls == (ranks > 1 ? 4 : 0) && tally->bytes == (ranks > 1 ? 16 : 0),
              "%g calls, %g bytes", tally->calls, tally->bytes);
        CHECK(tally->transfer_seconds == 4 && outer->ranks[r].transfer_seconds == 5, "transfers");
        CHECK(timing_child(timing, total, "odd")->ranks[r].counts[COUNT_ROUNDS] == r % 2, "odd");
        CHECK(timing->ranks[r].rows == 10 + r && timing->ranks[r].peak_memory_bytes > 0, "rank");
    }
    double seconds = 0;
    for (const struct timing_phase *phase = total->first_child; phase; phase = phase->next)
        seconds += phase_figures(timing, phase).seconds;
    CHECK(fabs(seconds - phase_figures(timing, total).seconds) < 1e-9, "phases add to %g", seconds);
    double bytes = TALLY_SPREAD(timing, timing_child(timing, total, "same ids"), bytes).max;
    CHECK(bytes < 100, "ids that all ranks hold took %g bytes", bytes);
}

static void timers_reach_rank_zero(void)
{
    run_phases();
    struct timing timing = timing_collect(world, 10 + (size_t)rank, "mock");
    if (rank == 0)
        check_timing(&timing);
    else
        CHECK(timing.rank_count == 0, "not zeroed");
    timing_free(&timing);
}

int main(void)
{
    world = ranks_start(0);
    rank = comm_rank(world);
    ranks = comm_size(world);
    RUN(union_is_sorted_and_unique);
    RUN(only_the_named_rows_travel);
    RUN(rows_are_dealt_again_in_order);
    RUN(timers_reach_rank_zero);
    ranks_stop();
    return check_status();
}
