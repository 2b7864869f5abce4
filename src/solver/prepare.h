/* Studies the rows under a kernel, and chooses how its entries will be computed. */
#ifndef WIDEMARGIN_SOLVER_PREPARE_H
#define WIDEMARGIN_SOLVER_PREPARE_H

#include "backend/device.h"
#include "backend/workload.h"
#include "solver/kernel_matrix.h"

/* Many small problems that one rank will pose on the matrix. Zeroed if there are none. */
struct small_jobs {
    double entries; /* of all their kernels */
    size_t most_rows;
};

struct kernel_matrix_settings {
    wm_kernel kernel;
    /* Per local row, the part that it is in, from 0; NULL for a single part. Problems that use
     * whole parts, as class pairs use classes, share their cached kernel entries. */
    const uint32_t *part;
    size_t memory; /* bytes of working memory for the cache, which only wide data needs */
    struct small_jobs small_jobs;
    bool for_prediction;    /* the probe is then made only where it could find the kernel local */
    struct job_counts jobs; /* by which an automatic device is chosen */
};

/* Collective. Borrows the samples, which are compacted and have ids. Returns NULL if the kernel
 * overflows on this data or the device cannot hold it. A NULL device is the CPU.
 *
 * If the matrix was opened on one rank, any number of threads may solve problems on it at once,
 * each with a handle from comm_alone(). */
struct kernel_matrix *kernel_matrix_open(struct comm *comm, struct device *device,
                                         const struct samples *samples,
                                         const struct kernel_matrix_settings *settings,
                                         struct error *err);
void kernel_matrix_close(struct kernel_matrix *matrix); /* accepts NULL */

/* For opening a table of the same rows on another device, without a cache. */
struct table_setup kernel_matrix_setup(const struct kernel_matrix *matrix);
struct kernel_counts kernel_matrix_counts(const struct kernel_matrix *matrix);
struct backend backend_for(const struct kernel_matrix *matrix, struct device *device,
                           double seconds_saved);

#endif
