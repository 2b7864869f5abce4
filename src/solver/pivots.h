/* Choosing a block of pivots among candidates that were drawn at random. */
#ifndef WIDEMARGIN_SOLVER_PIVOTS_H
#define WIDEMARGIN_SOLVER_PIVOTS_H

#include <stddef.h>
#include <stdint.h>

enum {
    MOST_PIVOTS = 64
};

struct pivots {
    size_t count;
    uint32_t candidate[MOST_PIVOTS];
    double cholesky[MOST_PIVOTS][MOST_PIVOTS]; /* of their block; lower triangular */
};

/* Cholesky steps on the candidates' symmetric block S, which it overwrites. A pivot j takes
 * sum_i S_ij^2 / S_jj off the trace. With candidate i standing for stands_for[i] of all the rows,
 * each step takes the pivot with the most, among those with S_jj > least[j]. The usual rule, the
 * largest S_jj, would spend its pivots on outliers. */
void pick_pivots(double *block, size_t count, size_t stride, const double *stands_for,
                 const double *least, size_t most, struct pivots *pivots);

#endif
