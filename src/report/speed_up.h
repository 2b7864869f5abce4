/* One point of a scaling study: its repeats' median, and how that compares with another point's. */
#ifndef WIDEMARGIN_REPORT_SPEED_UP_H
#define WIDEMARGIN_REPORT_SPEED_UP_H

#include "core/timing.h"

/* A figure is NaN where it has no meaning. */
enum figure {
    /* Of the median run. */
    FIGURE_RANKS,
    FIGURE_THREADS,
    FIGURE_ROWS,
    FIGURE_SECONDS,
    FIGURE_COMPUTATION, /* these three on the mean rank, in the order of enum activity */
    FIGURE_COMMUNICATION,
    FIGURE_SYNCHRONIZATION,
    FIGURE_REPEATED,
    FIGURE_ROUNDS,
    FIGURE_KERNEL_ENTRIES,
    FIGURE_LOAD_BALANCE,
    FIGURE_COMMUNICATION_EFFICIENCY,
    FIGURE_PARALLEL_EFFICIENCY,

    FIGURE_RUNS,
    FIGURE_MIN_SECONDS,
    FIGURE_MAX_SECONDS,

    /* Against the first point of the series. */
    FIGURE_IDEAL_SPEED_UP,
    FIGURE_SPEED_UP,
    FIGURE_EFFICIENCY,
    FIGURE_SERIAL_FRACTION,
    FIGURE_WORK_EFFICIENCY, /* kernel entries per second and worker */
    FIGURE_COUNT,
};

enum series_kind {
    SCALING_STRONG,  /* the same rows on more ranks */
    SCALING_WEAK,    /* the same rows per rank */
    SCALING_THREADS, /* the same rows and ranks, with more threads */
    SCALING_NONE,    /* one point, with nothing to compare it with */
};

/* A series' workers are what it has more of at each point: ranks, or threads. */
static inline enum figure workers_figure(enum series_kind scaling)
{
    return scaling == SCALING_THREADS ? FIGURE_THREADS : FIGURE_RANKS;
}

/* The phase that falls furthest short of the ideal. */
struct bottleneck {
    char phase[2 * TIMING_NAME_ROOM]; /* "finish/select"; empty if the run is near the ideal */
    enum activity activity;           /* which loses most there */
    double lost_seconds;              /* over the ideal, in that phase */
    double all_lost_seconds;          /* and in the whole run */
};

/* The repeats of one job on one number of ranks and threads. */
struct study_point {
    const struct timing *median;
    double figures[FIGURE_COUNT];
    struct bottleneck bottleneck;
};

/* The run of median time or, of an even number, the mean of the two in the middle. Every figure,
 * table and plot comes from it, so their parts add up. The repeats are in order of their time. The
 * caller frees the result with timing_free(). */
struct timing median_run(const struct timing *const *repeats, size_t count);

struct study_point point_of(const struct timing *median, const struct timing *const *repeats,
                            size_t count);
void point_compare(struct study_point *point, const struct study_point *base,
                   enum series_kind scaling);

/* The sub-phase of that name. NULL if there is none, or no parent. */
const struct timing_phase *find_phase(const struct timing_phase *parent, const char *name);

#endif
