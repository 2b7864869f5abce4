#include "solver/pivots.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"

/* A pivot far under the mean diagonal would magnify rounding in the other rows. */
static const double STABLE_SHARE = 0.5;

/* Takes the last pivot's column off row j, and returns what j would gain as the next pivot. Its own
 * entry counts once: the other rows that it stands for are not copies of it. */
static double update_row(double *row, size_t j, size_t count, const double *column,
                         const double *stands_for)
{
    double sum = 0;
    double multiple = column[j];
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        row[i] -= multiple * column[i];
        sum += stands_for[i] * row[i] * row[i];
    }
    return greater(sum / row[j] - stands_for[j] * row[j], 0) + row[j];
}

void pick_pivots(double *block, size_t count, size_t stride, const double *stands_for,
                 const double *least, size_t most, struct pivots *pivots)
{
    /* Column k + 1 is pivot k's; the first is zero. */
    double *columns = allocate_zeroed((MOST_PIVOTS + 1) * count, sizeof(double));
    double *gains = allocate(count, sizeof(double));
    for (pivots->count = 0; pivots->count < min_size(most, MOST_PIVOTS); pivots->count++) {
        size_t k = pivots->count;
        size_t best = count;
        double best_gain = 0;
        double smallest = 0;
        for (size_t j = 0; j < count; j++) {
            gains[j] = update_row(block + j * stride, j, count, columns + k * count, stands_for);
            if (block[j * stride + j] > least[j])
                smallest += STABLE_SHARE * block[j * stride + j] / (double)count;
        }
        for (size_t j = 0; j < count; j++) {
            if (block[j * stride + j] > greater(least[j], smallest) && gains[j] > best_gain) {
                best = j;
                best_gain = gains[j];
            }
        }
        if (best == count)
            break;
        const double *row = block + best * stride;
        for (size_t i = 0; i < count; i++)
            columns[(k + 1) * count + i] = row[i] / sqrt(row[best]);
        pivots->candidate[k] = (uint32_t)best;
        for (size_t c = 0; c <= k; c++)
            pivots->cholesky[k][c] = columns[(c + 1) * count + best];
    }
    release(gains);
    release(columns);
}
