/* svm_commbench: the latency and bandwidth of the collectives. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/tool.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "io/json.h"
#include "parallel/benchmark.h"

enum {
    JSON_FORMAT = 1,
    SIZE_STEP = 8,
    LEAST_FOR_P99 = 100, /* repeats; fewer cannot show what one call in a hundred does */
};

/* The three lists are sets of bits, by position among the names; an empty one means all. */
static struct {
    unsigned collectives, types, operations;
    uint64_t min_bytes, max_bytes, repeats;
    bool in_place, json;
} options = {.min_bytes = 8, .max_bytes = 2 << 20, .repeats = 100};

static bool parse_list(const char *list, const char *const *names, unsigned *set, struct error *err)
{
    char *copy = allocate_copy(list, strlen(list) + 1, 1);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        int position = 0;
        ok = options_choice(strsep(&rest, ","), names, &position, err);
        *set |= 1U << position;
    }
    release(copy);
    return ok;
}

static bool parse_collectives(char *const *words, struct error *err)
{
    return parse_list(words[1], collective_names, &options.collectives, err);
}

static bool parse_types(char *const *words, struct error *err)
{
    return parse_list(words[1], element_names + ELEMENT_INT32, &options.types, err);
}

static bool parse_operations(char *const *words, struct error *err)
{
    return parse_list(words[1], reduction_names, &options.operations, err);
}

static const struct flag flags[] = {
    {"--collective", "LIST",
     "any of barrier, broadcast, reduce, allreduce, scatter, gather, allgather and alltoall, "
     "joined by commas (all)",
     .parse = parse_collectives},
    {"--type", "LIST", "any of int32, int64, float16, float32 and float64 (all)",
     .parse = parse_types},
    {"--operation", "LIST", "any of sum, average, max, min and product (all)",
     .parse = parse_operations},
    {"--min-bytes", "N", "the first size; each next is 8 times more (8)",
     .count = &options.min_bytes, .bounds = POSITIVE},
    {"--max-bytes", "N", "the last size (2097152, or the first if that is more)",
     .count = &options.max_bytes, .bounds = POSITIVE},
    {"--repeats", "N", "timed calls for each line (100)", .count = &options.repeats,
     .bounds = POSITIVE},
    {"--in-place", NULL, "send and receive in one buffer", .on = &options.in_place},
    {"--json", NULL, "print JSON, not a table", .on = &options.json},
    {0},
};

static const struct command command = {
    .name = "svm_commbench",
    .usage = "[options]",
    .summary = "Measures the latency and bandwidth of the collectives that training uses, and "
               "checks their results. Run it under mpirun.",
    .groups = (const struct flag_group *const[]){&(struct flag_group){"Trials", flags, NULL},
                                                 &tool_rank_flags, NULL},
};

static void print_heading(const struct comm *world, const char *allreduce)
{
    if (options.json) {
        printf("{\"format\": %d, \"run_id\": \"%016" PRIx64 "\", \"ranks\": %d, \"allreduce\": "
               "\"%s\", \"in_place\": %s, \"repeats\": %" PRIu64 ",\n \"results\": [",
               JSON_FORMAT, comm_run_id(world), comm_size(world), allreduce,
               options.in_place ? "true" : "false", options.repeats);
        return;
    }
    printf("run %016" PRIx64 ", ranks %d, allreduce %s, repeats %" PRIu64 ", %s place\n",
           comm_run_id(world), comm_size(world), allreduce, options.repeats,
           options.in_place ? "in" : "out of");
    printf("%-10s %-7s %-9s %10s %9s %9s %9s %9s\n", "collective", "type", "operation", "bytes",
           "min us", "median us", "p99 us", "bus MB/s");
}

static void print_json_name(const char *key, const char *name)
{
    printf(", \"%s\": ", key);
    if (name)
        json_write_text(stdout, name);
    else
        fputs("null", stdout);
}

static void print_json_number(const char *key, double value)
{
    printf(", \"%s\": ", key);
    json_write_number(stdout, value);
}

static void print_result(const struct benchmark *benchmark, const struct benchmark_result *result,
                         bool first)
{
    const char *collective = collective_names[benchmark->collective];
    const char *type =
        benchmark->collective == COLLECTIVE_BARRIER ? NULL : element_names[benchmark->type];
    const char *operation =
        collective_reduces(benchmark->collective) ? reduction_names[benchmark->operation] : NULL;
    if (options.json) {
        printf("%s\n  {\"collective\": \"%s\"", first ? "" : ",", collective);
        print_json_name("type", type);
        print_json_name("operation", operation);
        print_json_number("bytes", (double)result->bytes);
        print_json_number("min_seconds", result->min_seconds);
        print_json_number("median_seconds", result->median_seconds);
        print_json_number("p99_seconds", result->p99_seconds);
        print_json_number("bus_bytes_per_second", result->bus_bytes_per_second);
        print_json_number("wrong_elements", (double)result->wrong_elements);
        putchar('}');
        return;
    }
    char p99[32] = "-";
    if (benchmark->repeats >= LEAST_FOR_P99)
        snprintf(p99, sizeof p99, "%.2f", 1e6 * result->p99_seconds);
    printf("%-10s %-7s %-9s %10zu %9.2f %9.2f %9s %9.1f%s\n", collective, type ? type : "-",
           operation ? operation : "-", result->bytes, 1e6 * result->min_seconds,
           1e6 * result->median_seconds, p99, 1e-6 * result->bus_bytes_per_second,
           result->wrong_elements ? " WRONG" : "");
    fflush(stdout);
}

struct benchmark_count {
    size_t benchmarks, wrong;
};

static size_t run_benchmark(struct comm *world, const struct benchmark *benchmark,
                            struct benchmark_count *score)
{
    struct benchmark_result result = benchmark_run(world, benchmark);
    if (comm_rank(world) == 0)
        print_result(benchmark, &result, score->benchmarks == 0);
    score->benchmarks++;
    score->wrong += result.wrong_elements > 0;
    return result.bytes;
}

static void run_sizes(struct comm *world, struct benchmark *benchmark,
                      struct benchmark_count *score)
{
    size_t last = options.max_bytes;
    benchmark->bytes = options.min_bytes;
    /* A size is rounded up to an element for each rank, which may overtake the next sizes. */
    for (size_t done; (done = run_benchmark(world, benchmark, score)) < last;)
        while (benchmark->bytes <= done)
            benchmark->bytes = min_size(benchmark->bytes * SIZE_STEP, last);
}

static bool chosen(unsigned set, int position)
{
    return !set || set >> position & 1;
}

static void run_collective(struct comm *world, enum collective collective,
                           struct benchmark_count *score)
{
    struct benchmark benchmark = {collective, .repeats = options.repeats,
                                  .in_place = options.in_place, .on_lone_failure = tool_abort};
    if (collective == COLLECTIVE_BARRIER) {
        run_benchmark(world, &benchmark, score);
        return;
    }
    for (benchmark.type = ELEMENT_INT32; element_names[benchmark.type]; benchmark.type++) {
        if (!chosen(options.types, (int)benchmark.type - ELEMENT_INT32))
            continue;
        if (!collective_reduces(collective)) {
            run_sizes(world, &benchmark, score);
            continue;
        }
        for (benchmark.operation = REDUCE_SUM; reduction_names[benchmark.operation];
             benchmark.operation++)
            if (chosen(options.operations, (int)benchmark.operation))
                run_sizes(world, &benchmark, score);
    }
}

static bool run(const struct tool *tool, struct error *err)
{
    struct comm *world = tool->world;
    const struct arguments *arguments = tool->arguments;
    if (!options_expect_operands(&command, arguments, 0, 0, err))
        return false;
    if (comm_size(world) == 1)
        tool_warn(world, "one rank sends nothing; run this under mpirun -np 2 or more");
    if (comm_rank(world) == 0)
        print_heading(world, tool->allreduce);
    struct benchmark_count score = {0};
    for (enum collective collective = 0; collective_names[collective]; collective++)
        if (chosen(options.collectives, (int)collective))
            run_collective(world, collective, &score);
    if (comm_rank(world) == 0 && options.json)
        puts("]}");
    else if (comm_rank(world) == 0)
        printf("%zu of %zu results correct\n", score.benchmarks - score.wrong, score.benchmarks);
    return !score.wrong ||
           fail(err, "%zu of %zu results were wrong", score.wrong, score.benchmarks);
}

int main(int argc, char **argv)
{
    return tool_main(&command, argc, argv, run);
}
