#include "solver/crossings.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

/* Variables that this many steps would take across are counted, since the next steps will. */
static const double LONGEST = 3;
static const double BINS_PER_HALVING = 4;

struct crossings find_crossings(struct comm *comm, size_t count, const bool *undecided,
                                const double *before, const double *after)
{
    struct crossings found = {.bin = memset(allocate(count, 1), -1, count)};
    for (size_t i = 0; i < count; i++) {
        double length = before[i] / (before[i] - after[i]);
        if ((length >= 0) & (length < LONGEST) & !undecided[i]) {
            int bin =
                (int)lesser(BINS_PER_HALVING * log2(LONGEST / fabs(length)), CROSSING_BINS - 1);
            found.bin[i] = (int8_t)bin;
            found.count[bin]++;
        }
    }
    comm_allreduce(comm, found.count, found.count, CROSSING_BINS, ELEMENT_FLOAT64, REDUCE_SUM);
    int bins = CROSSING_BINS;
    while (bins > 0 && found.count[bins - 1] == 0)
        bins--;
    found.first_length = LONGEST * exp2(-bins / BINS_PER_HALVING);
    return found;
}

void crossings_free(struct crossings *crossings)
{
    release(crossings->bin);
}

void keep_earliest(struct crossings *crossings, double wanted)
{
    crossings->lowest_kept = CROSSING_BINS;
    for (double kept = 0; crossings->lowest_kept > 0 && kept < wanted;)
        kept += crossings->count[--crossings->lowest_kept];
}
