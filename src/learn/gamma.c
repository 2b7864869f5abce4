#include <math.h>

#include "core/numbers.h"
#include "learn/gamma.h"

/* Over all ranks' rows that have a weight. */
struct moments {
    double rows, entries;
    double sum, sum_of_squares; /* of the entries' distances from some centre */
};

static struct moments measure(struct comm *comm, const struct training_data *data, double centre)
{
    const struct samples *samples = data->samples;
    double totals[4] = {0};
    for (size_t i = 0; i < samples->count; i++) {
        if (row_weight(data, i) == 0)
            continue;
        totals[0]++;
        for (size_t e = samples->start[i]; e < samples->start[i + 1]; e++) {
            double distance = samples->value[e] - centre;
            totals[1]++;
            totals[2] += distance;
            totals[3] += distance * distance;
        }
    }
    comm_allreduce(comm, totals, totals, COUNT_OF(totals), ELEMENT_FLOAT64, REDUCE_SUM);
    return (struct moments){totals[0], totals[1], totals[2], totals[3]};
}

/* Of all the values in a table with this many features, its absent zeros included. */
static double variance(struct comm *comm, const struct training_data *data, double features)
{
    struct moments raw = measure(comm, data, 0);
    double cells = raw.rows * features, mean = raw.sum / cells;
    return (measure(comm, data, mean).sum_of_squares + (cells - raw.entries) * mean * mean) / cells;
}

double gamma_from_data(struct comm *comm, const struct training_data *data, wm_gamma_rule rule)
{
    const struct samples *samples = data->samples;
    double largest = 0;
    bool from_zero = false;
    for (size_t i = 0; i < samples->count; i++)
        if (row_weight(data, i) > 0 && samples->start[i] < samples->start[i + 1]) {
            largest = greater(largest, feature_index(samples, samples->start[i + 1] - 1));
            from_zero |= feature_index(samples, samples->start[i]) == 0;
        }
    double divisor = greater(comm_max(comm, largest), (double)data->features);
    if (rule == WM_GAMMA_SCALE) {
        double features = greater(divisor + comm_max(comm, from_zero), 1);
        divisor = features * variance(comm, data, features);
    }
    /* With no features, or all values equal, every gamma gives the same kernel. */
    return isnormal(divisor) ? 1 / divisor : 1;
}
