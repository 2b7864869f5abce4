#include "backend/workload.h"

#include "core/numbers.h"
#include "core/threads.h"

/* How many times as fast the CPU backend is as it was at commit 10034fb, where the two devices were
 * last timed side by side. A faster CPU needs a larger job to repay the GPU's start. */
static const double CPU_SPEEDUP = 1.4;

/* Loading CUDA, checking the card, and ending the process. */
static const double START_SECONDS = 0.6;
/* What the launches and copies of one job, or of one batch, take however small it is. */
static const double LATENCY_SECONDS = 0.004;

/* A job costs about one pass over its kernel matrix. Under a local kernel more of that time goes on
 * choosing and solving blocks, which stay on the host. */
static const double LOCAL_TRAINING_SHARE = 0.75;
/* Prediction was measured at half of training's speed: it weighs each entry for every class, and
 * does some rows again in float64. */
static const double PREDICTION_COST = 2;
/* Of a prediction's entries, the share that a local kernel does not skip. */
static const double LOCAL_PREDICTION_SHARE = 0.1;
/* The multiply-adds that take as long as reading a cached entry from memory. */
static const double CACHED_ENTRY_COST = 30;
/* Making the factor, and the Gram matrices of the undecided rows, come to this many of H'H. */
static const double GRAM_PASSES = 3;

double host_speed(void)
{
    return CPU_SPEEDUP * MEASURED_THREAD_SPEED * (double)threads_available();
}

/* The multiply-adds that a GPU would take off the host. */
static double training_work(struct kernel_counts kernel, struct job_counts jobs)
{
    if (jobs.factor_columns > 0)
        return jobs.rows * jobs.factor_columns *
               (kernel.entry_cost + GRAM_PASSES * jobs.factor_columns);
    if (kernel.linear)
        return 0;
    double computed = jobs.squared_rows;
    if (kernel.cached)
        computed = lesser(computed, jobs.gammas * kernel.rows * kernel.rows);
    return (kernel.local ? LOCAL_TRAINING_SHARE : 1) * computed * kernel.entry_cost +
           (jobs.squared_rows - computed) * CACHED_ENTRY_COST;
}

/* The ranks may all share one GPU, so the latency is not divided among them. */
double training_saving(struct kernel_counts kernel, struct job_counts jobs, double speed)
{
    return training_work(kernel, jobs) / (speed * greater(jobs.ranks, 1)) -
           jobs.jobs * LATENCY_SECONDS;
}

double prediction_saving(struct kernel_counts vectors, double rows, double speed)
{
    double share = vectors.linear ? 0 : vectors.local ? LOCAL_PREDICTION_SHARE : 1;
    return PREDICTION_COST * share * rows * vectors.rows * vectors.entry_cost / speed -
           LATENCY_SECONDS;
}

/* Taking twice the total so far, a long series loses at most half a start by waiting, and one that
 * ends just after the move loses at most a whole one. */
double stream_saving(double *so_far, double batch)
{
    if (batch <= 0)
        return 0;
    *so_far += batch;
    return 2 * *so_far;
}

bool outweighs_start(double saving)
{
    return saving > START_SECONDS;
}
