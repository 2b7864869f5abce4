#include "core/timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

static void free_phase(struct timing_phase *phase)
{
    release(phase->ranks);
    while (phase->first_child) {
        struct timing_phase *child = phase->first_child;
        phase->first_child = child->next;
        free_phase(child);
        release(child);
    }
}

void timing_free(struct timing *timing)
{
    for (size_t i = 0; i < TIMING_TEXT_COUNT; i++)
        release(timing->text[i]);
    release(timing->ranks);
    free_phase(&timing->total);
    *timing = (struct timing){0};
}

void timing_set_text(struct timing *timing, enum timing_text which, const char *text)
{
    release(timing->text[which]);
    timing->text[which] = allocate_copy(text, strlen(text) + 1, 1);
}

struct timing_phase *timing_child(const struct timing *timing, struct timing_phase *parent,
                                  const char *name)
{
    struct timing_phase **link = &parent->first_child;
    while (*link && strncmp((*link)->name, name, TIMING_NAME_ROOM - 1) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = allocate_zeroed(1, sizeof **link);
        snprintf((*link)->name, TIMING_NAME_ROOM, "%s", name);
        (*link)->ranks = allocate_zeroed((size_t)timing->rank_count, sizeof(struct tally));
    }
    return *link;
}

void tally_add(struct tally *sum, const struct tally *part)
{
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        sum->seconds[i] += part->seconds[i];
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        sum->counts[i] += part->counts[i];
    sum->transfer_seconds += part->transfer_seconds;
    sum->repeated_seconds += part->repeated_seconds;
    sum->calls += part->calls;
    sum->bytes += part->bytes;
}

struct spread spread_of(const double *first, size_t stride_bytes, int count)
{
    struct spread spread = {.min = *first, .max = *first};
    for (size_t i = 0; i < (size_t)count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `first` is in an array of structs. */
        double value = first[i * (stride_bytes / sizeof *first)];
        spread.min = lesser(spread.min, value);
        spread.max = greater(spread.max, value);
        spread.sum += value;
    }
    spread.mean = spread.sum / count;
    return spread;
}

static double ratio(double dividend, double divisor)
{
    return divisor > 0 ? dividend / divisor : NAN;
}

static double mean_seconds(const struct timing *timing, const struct timing_phase *phase)
{
    double seconds = 0;
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        seconds += TALLY_SPREAD(timing, phase, seconds[activity]).mean;
    return seconds;
}

struct phase_figures phase_figures(const struct timing *timing, const struct timing_phase *phase)
{
    struct spread useful = TALLY_SPREAD(timing, phase, seconds[COMPUTATION]);
    double seconds = mean_seconds(timing, phase);
    return (struct phase_figures){
        .seconds = seconds,
        .share = ratio(seconds, mean_seconds(timing, &timing->total)),
        .imbalance = ratio(useful.max, useful.mean) - 1,
        .gflops = 1e-9 * ratio(TALLY_SPREAD(timing, phase, counts[COUNT_FLOPS]).sum, seconds),
    };
}

struct efficiencies timing_efficiencies(const struct timing *timing)
{
    struct spread useful = TALLY_SPREAD(timing, &timing->total, seconds[COMPUTATION]);
    return (struct efficiencies){
        .load_balance = ratio(useful.mean, useful.max),
        .communication_efficiency = ratio(useful.max, timing->wall_seconds),
        .parallel_efficiency = ratio(useful.mean, timing->wall_seconds),
    };
}
