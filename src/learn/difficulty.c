#include "learn/difficulty.h"

#include "core/memory.h"
#include "core/numbers.h"

enum {
    MOST_MEANS = 1 << 18 /* numbers in all the classes' means, which every rank gets */
};

/* The overlap of two classes is the sum of their variances over the squared distance between their
 * means. On Fashion-MNIST and pendigits, a pair's share of support vectors went as its 0.3rd to
 * 0.6th power, and time grows a little faster than that share. The limits keep a bad guess cheap.
 */
static const double OVERLAP_POWER = 0.6;
static const double LEAST_OVERLAP = 0.5;
static const double MOST_OVERLAP = 16;

/* Collective. For each class, its mean and then its variance. */
static double *class_moments(const struct trainer *trainer)
{
    const struct training_set *set = &trainer->set;
    const struct samples *samples = set->samples;
    size_t columns = samples->columns, classes = trainer->classes.count;
    double *all = allocate_zeroed(classes * (columns + 1), sizeof *all);
    for (size_t k = 0; k < set->class_start[classes]; k++) {
        size_t row = set->by_class[k];
        double *moments = all + set->class_of[row] * (columns + 1), squares = 0;
        for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++) {
            moments[samples->column[e]] += samples->value[e];
            squares += samples->value[e] * samples->value[e];
        }
        moments[columns] += squares;
    }
    comm_allreduce(trainer->comm, all, all, classes * (columns + 1), ELEMENT_FLOAT64, REDUCE_SUM);
    for (size_t c = 0; c < classes; c++) {
        double *moments = all + c * (columns + 1);
        for (size_t k = 0; k <= columns; k++)
            moments[k] /= (double)max_size(trainer->classes.by_index[c].rows, 1);
        moments[columns] -= dot_product(moments, moments, columns);
    }
    return all;
}

static double overlap_of(const double *a, const double *b, size_t columns)
{
    double squared_distance = 0;
    for (size_t k = 0; k < columns; k++)
        squared_distance += (a[k] - b[k]) * (a[k] - b[k]);
    double overlap = (a[columns] + b[columns]) / squared_distance;
    return overlap < MOST_OVERLAP ? greater(overlap, LEAST_OVERLAP) : MOST_OVERLAP;
}

double *costs_by_overlap(const struct trainer *trainer, const struct sequence *sequences,
                         size_t count)
{
    size_t columns = trainer->set.samples->columns;
    if (trainer_pairs(trainer) == 1 || trainer->settings.kernel.type == WM_PRECOMPUTED ||
        trainer->classes.count * columns > MOST_MEANS)
        return NULL;
    double *costs = allocate(count, sizeof *costs), *moments = class_moments(trainer);
    double plain_total = 0, total = 0;
    for (size_t s = 0; s < count; s++) {
        const uint32_t *pair = sequences[s].jobs->classes;
        double overlap = overlap_of(moments + pair[0] * (columns + 1),
                                    moments + pair[1] * (columns + 1), columns);
        plain_total += sequence_cost(&sequences[s]);
        total += costs[s] = sequence_cost(&sequences[s]) * pow(overlap, OVERLAP_POWER);
    }
    for (size_t s = 0; s < count; s++)
        costs[s] *= plain_total / total;
    release(moments);
    /* Processors may round these differently, and the ranks must plan alike. */
    comm_broadcast(trainer->comm, costs, count, ELEMENT_FLOAT64, 0);
    return costs;
}
