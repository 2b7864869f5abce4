/* Kernels whose results are float64, whatever the working precision. */
#include <math.h>

#include "backend/cuda/dialect.cuh"

KERNEL(add_slices, slices_job)
{
    size_t k = thread_number();
    if (k >= job.count)
        return;
    double total = 0;
    for (size_t slice = 0; slice < job.slices; slice++)
        total += job.values[slice * job.count + k];
    job.values[k] = total;
}

KERNEL(widen_rows, factor_job)
{
    size_t i = thread_number() / (uint32_t)job.columns;
    size_t c = thread_number() % (uint32_t)job.columns;
    if (i >= job.count)
        return;
    double value = job.h[(job.index ? job.index[i] : i) * job.stride + c];
    job.out[thread_number()] = job.weights ? value * sqrt(job.weights[i]) : value;
}

KERNEL(negate_squares, factor_job)
{
    size_t i = thread_number();
    if (i >= job.count)
        return;
    double total = 0;
    for (size_t c = 0; c < job.columns; c++) {
        double value = job.h[i * job.stride + c];
        total -= value * value;
    }
    job.out[i] = total;
}
