/* Every collective against what each rank can work out for itself: as usual, with MPI's limit on
 * counts lowered so that small buffers take the path of huge ones, and from a device's memory. */
#include <string.h>

#include "check.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/handle.h"
#include "ranks.h"

enum {
    COUNT = 11,
    MAX_RANKS = 16,
    LOW_LIMIT = 24,
    SCRAMBLE = 0x5a,
};

static struct comm *world;
static int rank, ranks;

/* Two buffers. As a mock device's they are scrambled, so that any direct use gives wrong values. */
static double memory[2][MAX_RANKS * MAX_RANKS * COUNT];
static bool on_device;

static bool is_device_memory(void *context, const void *address)
{
    (void)context;
    return on_device && (uintptr_t)address - (uintptr_t)memory < sizeof memory;
}

static void copy(void *context, void *to, const void *from, size_t bytes)
{
    bool crosses = is_device_memory(context, to) != is_device_memory(context, from);
    for (size_t i = 0; i < bytes; i++)
        ((char *)to)[i] = (char)(((const char *)from)[i] ^ (crosses ? SCRAMBLE : 0));
}

static void put(void *buffer, size_t i, enum element type, double value)
{
    double element;
    element_set(&element, 0, type, value);
    copy(NULL, (char *)buffer + i * element_size(type), &element, element_size(type));
}

static double get(const void *buffer, size_t i, enum element type)
{
    double element = 0;
    copy(NULL, &element, (const char *)buffer + i * element_size(type), element_size(type));
    return element_get(&element, 0, type);
}

static double term(int source, size_t i)
{
    static const double values[] = {1, -2, 1, -1, 3, 1, -1};
    return values[((size_t)source * 3 + i) % COUNT_OF(values)];
}

static double reduced(enum reduction operation, enum element type, size_t i)
{
    double sum = 0, most = term(0, i), least = most, product = 1, rounded;
    for (int r = 0; r < ranks; r++) {
        sum += term(r, i);
        product *= term(r, i);
        most = greater(most, term(r, i));
        least = lesser(least, term(r, i));
    }
    const double results[] = {sum, sum / ranks, most, least, product};
    element_set(&rounded, 0, type, results[operation]);
    return element_get(&rounded, 0, type);
}

/* A root of -1 is an allreduce. */
static void check_reduction(enum element type, enum reduction operation, int root, bool in_place)
{
    void *send = memory[0], *receive = memory[!in_place];
    memset(memory, 0, sizeof memory);
    for (size_t i = 0; i < COUNT; i++)
        put(send, i, type, term(rank, i));
    if (root < 0)
        comm_allreduce(world, send, receive, COUNT, type, operation);
    else
        comm_reduce(world, send, receive, COUNT, type, operation, root);
    bool has_result = root < 0 || root == rank;
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(!has_result || get(receive, i, type) == reduced(operation, type, i),
              "%s of %s, root %d: element %zu is %g", reduction_names[operation],
              element_names[type], root, i, get(receive, i, type));
        CHECK((has_result && in_place) || get(send, i, type) == term(rank, i), "input changed");
    }
}

static void every_type_and_operation_reduces(void)
{
    for (enum element type = ELEMENT_INT32; element_names[type]; type++) {
        for (enum reduction operation = REDUCE_SUM; reduction_names[operation]; operation++) {
            bool in_place = (type + operation) % 2;
            check_reduction(type, operation, -1, in_place);
            check_reduction(type, operation, (int)operation % ranks, !in_place);
        }
    }
}

static void averages_do_not_overflow(void)
{
    int32_t whole = INT32_MAX;
    comm_allreduce(world, &whole, &whole, 1, ELEMENT_INT32, REDUCE_AVERAGE);
    CHECK(whole == INT32_MAX, "got %d", whole);
    _Float16 half;
    element_set(&half, 0, ELEMENT_FLOAT16, 65504);
    comm_allreduce(world, &half, &half, 1, ELEMENT_FLOAT16, REDUCE_AVERAGE);
    CHECK(element_get(&half, 0, ELEMENT_FLOAT16) == 65504, "got %g", (double)half);
}

static double item(int from, int to, size_t i)
{
    return (from * MAX_RANKS + to) * COUNT + (double)i;
}

static void put_part(void *buffer, int place, int from, int to)
{
    for (size_t i = 0; i < COUNT; i++)
        put(buffer, (size_t)place * COUNT + i, ELEMENT_INT32, item(from, to, i));
}

static void check_part(const char *name, const void *buffer, int place, int from, int to)
{
    for (size_t i = 0; i < COUNT; i++)
        CHECK(get(buffer, (size_t)place * COUNT + i, ELEMENT_INT32) == item(from, to, i),
              "%s: element %zu from rank %d to rank %d", name, i, from, to);
}

static void check_moves(bool in_place)
{
    void *send = memory[0], *receive = memory[!in_place];
    int root = ranks / 2, own = in_place ? rank : 0;

    put_part(send, 0, rank, 0);
    comm_broadcast(world, send, COUNT, ELEMENT_INT32, root);
    check_part("broadcast", send, 0, root, 0);

    for (int r = 0; r < ranks; r++)
        put_part(send, r, rank, r);
    comm_scatter(world, send, receive, COUNT, ELEMENT_INT32, root);
    check_part("scatter", receive, own, root, rank);

    put_part(send, own, rank, 1);
    comm_gather(world, send, receive, COUNT, ELEMENT_INT32, root);
    for (int r = 0; r < ranks && rank == root; r++)
        check_part("gather", receive, r, r, 1);

    put_part(send, own, rank, 2);
    comm_allgather(world, send, receive, COUNT, ELEMENT_INT32);
    for (int r = 0; r < ranks; r++)
        check_part("allgather", receive, r, r, 2);

    for (int r = 0; r < ranks; r++)
        put_part(send, r, rank, r);
    comm_alltoall(world, send, receive, COUNT, ELEMENT_INT32);
    for (int r = 0; r < ranks; r++)
        check_part("alltoall", receive, r, r, rank);
}

/* Rank r's list has (r + 1) mod 3 records, each a part; so some are empty. */
static size_t list_length(int r)
{
    return (size_t)(r + 1) % 3;
}

static void check_all_lists(const char *name, const void *all, size_t total, const size_t *counts)
{
    int place = 0;
    for (int r = 0; r < ranks; r++) {
        CHECK(counts[r] == list_length(r), "%s: %zu records of rank %d", name, counts[r], r);
        for (int k = 0; k < (int)list_length(r); k++)
            check_part(name, all, place++, r, k);
    }
    CHECK(total == (size_t)place, "%s: a total of %zu", name, total);
}

static void check_lists(void)
{
    const size_t size = COUNT * sizeof(int32_t);
    size_t total, count = list_length(rank), counts[MAX_RANKS];
    int root = ranks - 1;
    for (int k = 0; k < (int)count; k++)
        put_part(memory[0], k, rank, k);

    void *all = comm_allgather_list(world, memory[0], count, size, &total, counts);
    check_all_lists("allgather_list", all, total, counts);
    copy(NULL, memory[1], all, total * size);
    release(all);

    all = comm_gather_list(world, memory[0], count, size, &total, counts, root);
    if (rank == root)
        check_all_lists("gather_list", all, total, counts);
    else
        CHECK(!all && total == 0, "a total of %zu off the root", total);
    release(all);

    void *mine = comm_scatter_list(world, rank == root ? memory[1] : NULL,
                                   rank == root ? counts : NULL, size, &count, root);
    REQUIRE(count == list_length(rank), "got %zu records", count);
    for (int k = 0; k < (int)count; k++)
        check_part("scatter_list", mine, k, rank, k);
    release(mine);
}

static void parts_and_lists_arrive(void)
{
    check_moves(false);
    check_moves(true);
    check_lists();
}

/* Rank 1 sends nothing, and the others ever more. */
static size_t long_length(int from, size_t unit)
{
    return from == 1 ? 0 : unit + (size_t)from;
}

static void check_long_lists(uint64_t *all, size_t total, size_t unit, int to)
{
    size_t place = 0, wrong = 0;
    for (int from = 0; from < ranks; from++)
        for (size_t i = 0, length = long_length(from, unit); i < length; i++, place++)
            wrong += place >= total ||
                     all[place] != random_bits((uint64_t)from, (size_t)to * length + i);
    CHECK(total == place && wrong == 0, "%zu of %zu are wrong, at a length of %zu", wrong, total,
          unit);
    release(all);
}

/* Short lists travel padded, and long ones outgrow the buffer that is kept ready. */
static void lists_of_any_length_arrive(void)
{
    for (size_t unit = 100; unit < 500000; unit *= 8) {
        size_t length = long_length(rank, unit), counts[MAX_RANKS], total;
        uint64_t *own = allocate((size_t)ranks * length, sizeof *own);
        for (size_t i = 0; i < (size_t)ranks * length; i++)
            own[i] = random_bits((uint64_t)rank, i);
        for (int r = 0; r < ranks; r++)
            counts[r] = length;
        uint64_t *all = comm_allgather_list(world, own, length, sizeof *own, &total, NULL);
        check_long_lists(all, total, unit, 0);
        all = comm_alltoall_list(world, own, counts, sizeof *own, &total, NULL);
        check_long_lists(all, total, unit, rank);
        release(own);
    }
}

static void check_each_collective(void)
{
    check_reduction(ELEMENT_FLOAT64, REDUCE_SUM, -1, true);
    check_reduction(ELEMENT_FLOAT16, REDUCE_MAX, -1, false);
    check_reduction(ELEMENT_INT32, REDUCE_AVERAGE, ranks - 1, true);
    check_reduction(ELEMENT_FLOAT32, REDUCE_PRODUCT, 0, false);
    parts_and_lists_arrive();
}

static void counts_may_pass_the_limit_of_mpi(void)
{
    world->transport.max_count = LOW_LIMIT;
    check_each_collective();
    world->transport.max_count = INT_MAX;
}

static void buffers_may_be_on_a_device(void)
{
    comm_attach_device(world, &(struct device_hooks){NULL, is_device_memory, copy, NULL});
    on_device = true;
    check_each_collective();
    on_device = false;
    comm_attach_device(world, NULL);
}

static void nothing_can_be_sent(void)
{
    comm_allreduce(world, NULL, NULL, 0, ELEMENT_FLOAT64, REDUCE_SUM);
    comm_broadcast(world, NULL, 0, ELEMENT_BYTE, 0);
    comm_allgather(world, NULL, NULL, 0, ELEMENT_INT32);
    size_t total = 1;
    release(comm_allgather_list(world, NULL, 0, sizeof(double), &total, NULL));
    CHECK(total == 0, "got %zu", total);
}

static void rows_are_dealt_round_robin(void)
{
    for (size_t rows = 0; rows < 40; rows++) {
        size_t mine = 0;
        for (size_t row = 0; row < rows; row++) {
            if (comm_owner(world, row) != rank)
                continue;
            CHECK(row % (size_t)ranks == (size_t)rank && comm_to_local(world, row) == mine &&
                      comm_to_global(world, mine) == row,
                  "row %zu", row);
            mine++;
        }
        CHECK(comm_local_count(world, rows) == mine, "of %zu rows", rows);
    }
    size_t many = (size_t)1 << 40;
    CHECK(comm_total(world, comm_local_count(world, many + 3)) == many + 3, "rows are lost");
}

static void subgroups_keep_to_themselves(void)
{
    struct comm *group = comm_split(world, rank % 2);
    int members = (ranks + 1 - rank % 2) / 2;
    CHECK(comm_rank(group) == rank / 2 && comm_size(group) == members, "rank %d of %d",
          comm_rank(group), comm_size(group));
    double last = comm_max(group, rank);
    CHECK(last == rank % 2 + 2 * (members - 1), "got %g", last);
    comm_free(group);

    struct comm *alone = comm_alone(world);
    CHECK(comm_size(alone) == 1 && comm_sum(alone, rank) == rank, "others took part");
    comm_free(alone);
}

static void all_hear_the_lowest_failure(void)
{
    struct error err = {0}, expected;
    CHECK(comm_all_ok(world, true, &err), "%s", err.message);
    bool ok = rank < ranks / 2 || fail(&err, "rank %d failed", rank);
    fail(&expected, "rank %d failed", ranks / 2);
    CHECK(!comm_all_ok(world, ok, &err) && strcmp(err.message, expected.message) == 0, "got '%s'",
          err.message);
}

static void ranks_share_a_run_id_and_a_host(void)
{
    uint64_t id = comm_run_id(world);
    comm_broadcast(world, &id, 1, ELEMENT_INT64, ranks - 1);
    CHECK(id == comm_run_id(world) && id != 0, "the ids differ");
    CHECK(comm_host_rank(world) == rank && comm_host_size(world) == ranks, "rank %d of %d",
          comm_host_rank(world), comm_host_size(world));
}

int main(void)
{
    world = ranks_start(0);
    rank = comm_rank(world);
    ranks = comm_size(world);
    REQUIRE(ranks <= MAX_RANKS, "too many ranks");
    RUN(every_type_and_operation_reduces);
    RUN(averages_do_not_overflow);
    RUN(parts_and_lists_arrive);
    RUN(lists_of_any_length_arrive);
    RUN(counts_may_pass_the_limit_of_mpi);
    RUN(buffers_may_be_on_a_device);
    RUN(nothing_can_be_sent);
    RUN(rows_are_dealt_round_robin);
    RUN(subgroups_keep_to_themselves);
    RUN(all_hear_the_lowest_failure);
    RUN(ranks_share_a_run_id_and_a_host);
    ranks_stop();
    return check_status();
}
