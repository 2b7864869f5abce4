/* A whole run's timers, brought together on one rank, and the figures that follow from them. */
#ifndef WIDEMARGIN_CORE_TIMING_H
#define WIDEMARGIN_CORE_TIMING_H

#include <stdbool.h>
#include <stddef.h>

enum counter {
    COUNT_FLOPS,
    COUNT_KERNEL_ENTRIES,
    COUNT_ROUNDS, /* of the decomposition, or interior-point iterations */
    COUNTER_COUNT,
};

enum activity {
    COMPUTATION,
    COMMUNICATION,
    SYNCHRONIZATION,
    ACTIVITY_COUNT,
};

/* What one rank did in one phase. */
struct tally {
    double seconds[ACTIVITY_COUNT];
    double transfer_seconds; /* the part of computation spent in copies to and from a device */
    double repeated_seconds; /* the part of computation that more ranks would not shorten */
    double calls;            /* of collectives */
    double bytes;            /* per call, what the rank gave or got, whichever is more */
    double counts[COUNTER_COUNT];
};

enum {
    TIMING_NAME_ROOM = 128,
};

struct timing_phase {
    char name[TIMING_NAME_ROOM];
    struct tally *ranks; /* one for each rank; they include the sub-phases */
    struct timing_phase *first_child, *next;
};

struct timing_rank {
    char host[TIMING_NAME_ROOM];
    char device[TIMING_NAME_ROOM]; /* the instruction set, or the card */
    double threads;
    double cores; /* its share of the host's, which may be a fraction */
    double rows;
    double peak_memory_bytes;
    double peak_working_bytes; /* what -m caps */
};

/* What the run was. The timing owns its texts; none is NULL in one that is written or read. */
enum timing_text {
    TIMING_RUN_ID,
    TIMING_TOOL,
    TIMING_COMMAND,
    TIMING_DATA,
    TIMING_SETTINGS, /* the options that pose the problem, so that runs can be compared */
    TIMING_DEVICE,
    TIMING_ALLREDUCE,
    TIMING_VERSION,
    TIMING_MPI_VERSION,
    TIMING_BLAS_VERSION,
    TIMING_BLAS_KERNEL,
    TIMING_TEXT_COUNT,
};

struct timing {
    char *text[TIMING_TEXT_COUNT];
    int rank_count;
    struct timing_rank *ranks;
    double wall_seconds;
    double mpi_start_seconds;    /* before the wall time starts */
    double idle_barrier_seconds; /* the mean of what a barrier took on the rank that came last */
    double timing_cost_seconds;  /* the sum of that over all the timing barriers */
    bool timing_barrier;         /* without it, waiting is counted as communication */
    /* The whole run. Its children add up to it; the last, "other", is what no phase claimed. */
    struct timing_phase total;
};

void timing_free(struct timing *timing);

void timing_set_text(struct timing *timing, enum timing_text which, const char *text); /* copies */

/* The sub-phase of that name, which is added if it is new. */
struct timing_phase *timing_child(const struct timing *timing, struct timing_phase *parent,
                                  const char *name);

void tally_add(struct tally *sum, const struct tally *part);

/* One number over the ranks. */
struct spread {
    double min, mean, max, sum;
};

/* Of a member of the phase's tallies: TALLY_SPREAD(timing, phase, seconds[COMPUTATION]). */
#define TALLY_SPREAD(timing, phase, member)                                                        \
    spread_of(&(phase)->ranks->member, sizeof(struct tally), (timing)->rank_count)
/* Of a member of the ranks' records: RANK_SPREAD(timing, rows). */
#define RANK_SPREAD(timing, member)                                                                \
    spread_of(&(timing)->ranks->member, sizeof(struct timing_rank), (timing)->rank_count)

struct spread spread_of(const double *first, size_t stride_bytes, int count);

/* A ratio whose divisor is zero is NaN. */
struct phase_figures {
    double seconds;   /* the three times together, on the mean rank */
    double share;     /* of the whole run's */
    double imbalance; /* the busiest rank's computation over the mean's, less 1 */
    double gflops;    /* all ranks' operations over the phase's seconds, in billions */
};

struct phase_figures phase_figures(const struct timing *timing, const struct timing_phase *phase);

/* The POP metrics, with computation as the useful time. The third is the product of the others. */
struct efficiencies {
    double load_balance;             /* mean over max */
    double communication_efficiency; /* max over wall */
    double parallel_efficiency;      /* mean over wall */
};

struct efficiencies timing_efficiencies(const struct timing *timing);

#endif
