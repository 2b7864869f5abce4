/* What a GPU would save, estimated from counts. No clock has a say, so a run is repeatable.
 *
 * The savings are in seconds, and leave out the GPU's start. The constants come from the times in
 * docs/gpu.md, against which tests/unit/test_workload.c holds the choice. */
#ifndef WIDEMARGIN_BACKEND_WORKLOAD_H
#define WIDEMARGIN_BACKEND_WORKLOAD_H

#include <stdbool.h>

/* Some rows under a kernel: the training rows, or a model's vectors. */
struct kernel_counts {
    double rows;
    double entry_cost; /* see geometry_entry_cost() */
    bool linear;       /* the map is the identity, so a sum of kernels is one pass over the rows */
    bool local;        /* most entries are skipped */
    bool cached;       /* the CPU keeps the entries that it computes */
};

/* The binary problems of one training, cross-validation or search, over all ranks. */
struct job_counts {
    double jobs;
    double rows, squared_rows; /* summed over the jobs */
    double gammas;             /* jobs with the same one share their entries */
    double factor_columns;     /* if the solution is approximate; otherwise 0 */
    double ranks;
};

/* Multiply-adds a second: on one thread when those times were measured, and on all the threads
 * that this rank has now. */
static const double MEASURED_THREAD_SPEED = 4.5e10;
double host_speed(void);

double training_saving(struct kernel_counts kernel, struct job_counts jobs, double speed);
double prediction_saving(struct kernel_counts vectors, double rows, double speed);

/* For one of a series of batches, of unknown length. Adds its saving to the total so far, and
 * returns what the series may be expected to save from here on. */
double stream_saving(double *so_far, double batch);

bool outweighs_start(double saving);

#endif
