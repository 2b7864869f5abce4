#include "report/timing_table.h"

#include <string.h>

#include "core/numbers.h"
#include "io/timing_file.h"

enum {
    NAME_WIDTH = 16,
};

/* Four digits, which keeps the table within 80 columns. */
static int decimals_for(double seconds)
{
    return seconds < 10 ? 3 : seconds < 100 ? 2 : seconds < 1000 ? 1 : 0;
}

static void print_row(const struct timing *timing, const struct timing_phase *phase, FILE *out)
{
    int decimals = decimals_for(timing->wall_seconds);
    fprintf(out, "%-*s", NAME_WIDTH, phase->name);
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
        struct spread time = TALLY_SPREAD(timing, phase, seconds[activity]);
        fprintf(out, " %5.*f %5.*f %5.*f ", decimals, time.min, decimals, time.mean, decimals,
                time.max);
    }
    fprintf(out, " %4.0f%%\n", 100 * phase_figures(timing, phase).share);
}

static void print_heading(const struct timing *timing, FILE *out)
{
    int threads = (int)timing->ranks[0].threads;
    fprintf(out, "\n%d rank%s of %d thread%s on %s (%s)", timing->rank_count,
            plural((size_t)timing->rank_count), threads, plural((size_t)threads),
            timing->text[TIMING_DEVICE], timing->ranks[0].device);
    if (strcmp(timing->text[TIMING_BLAS_KERNEL], "unused") != 0)
        fprintf(out, ", BLAS kernel %s", timing->text[TIMING_BLAS_KERNEL]);
    if (strcmp(timing->text[TIMING_ALLREDUCE], "auto") != 0)
        fprintf(out, ", allreduce %s", timing->text[TIMING_ALLREDUCE]);
    fprintf(out, "\n%-*s", NAME_WIDTH, "seconds");
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        fprintf(out, "%*s", activity ? 19 : 18, timing_tally_keys[activity].name);
    fprintf(out, "\n%-*s", NAME_WIDTH, "phase");
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        fputs("   min  mean   max ", out);
    fputs(" share\n", out);
}

static void print_footer(const struct timing *timing, FILE *out)
{
    int decimals = decimals_for(timing->wall_seconds);
    struct spread transfers = TALLY_SPREAD(timing, &timing->total, transfer_seconds);
    if (transfers.max > 0)
        fprintf(out, "Device transfers took %.*f s of the computation (min %.*f, max %.*f)\n",
                decimals, transfers.mean, decimals, transfers.min, decimals, transfers.max);
    fprintf(out, "Wall time %.*f s", decimals, timing->wall_seconds);
    if (timing->mpi_start_seconds > 0)
        fprintf(out, ", after %.3f s to start MPI", timing->mpi_start_seconds);
    fprintf(out, "; peak memory %.0f MB\n", RANK_SPREAD(timing, peak_memory_bytes).max / (1 << 20));
    if (timing->rank_count == 1)
        return;
    struct efficiencies pop = timing_efficiencies(timing);
    fprintf(out, "Parallel efficiency %.0f%% = load balance %.0f%% x communication %.0f%%\n",
            100 * pop.parallel_efficiency, 100 * pop.load_balance,
            100 * pop.communication_efficiency);
    if (timing->timing_barrier)
        fprintf(out, "The timing barriers cost %.*f s, even with no rank late\n", decimals,
                timing->timing_cost_seconds);
    else
        fputs("No timing barriers: waiting is counted as communication\n", out);
}

void timing_print_table(const struct timing *timing, FILE *out)
{
    print_heading(timing, out);
    for (const struct timing_phase *phase = timing->total.first_child; phase; phase = phase->next)
        print_row(timing, phase, out);
    print_row(timing, &timing->total, out);
    print_footer(timing, out);
}
