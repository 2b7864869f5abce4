/* LIBSVM's measure of optimality. */
#ifndef WIDEMARGIN_SOLVER_EXTREMES_H
#define WIDEMARGIN_SOLVER_EXTREMES_H

#include <math.h>

#include "core/numbers.h"
#include "solver/problem.h"

/* By group, the lowest gradient of a variable that can rise and the highest of one that can fall.
 */
struct extremes {
    double lowest[MAX_GROUPS];
    double highest[MAX_GROUPS];
};

static inline struct extremes no_extremes(void)
{
    return (struct extremes){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
}

static inline double violation_of(const struct extremes *extremes)
{
    double violation = 0;
    for (int g = 0; g < MAX_GROUPS; g++)
        violation = greater(extremes->highest[g] - extremes->lowest[g], violation);
    return violation;
}

/* Halfway between them or, where one is missing, the other. */
static inline double middle_of(const struct extremes *extremes, int group)
{
    double lowest = extremes->lowest[group];
    double highest = extremes->highest[group];
    if (isinf(lowest) || isinf(highest))
        return isfinite(lowest) ? lowest : isfinite(highest) ? highest : 0;
    return (lowest + highest) / 2;
}

#endif
