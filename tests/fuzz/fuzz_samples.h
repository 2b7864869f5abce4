/* What must hold of any rows that a reader accepts. */
#ifndef WIDEMARGIN_TESTS_FUZZ_SAMPLES_H
#define WIDEMARGIN_TESTS_FUZZ_SAMPLES_H

#include <math.h>

#include "core/samples.h"
#include "fuzz.h"

static inline void require_finite(const double *numbers, size_t count)
{
    for (size_t i = 0; numbers && i < count; i++)
        REQUIRE(isfinite(numbers[i]));
}

static inline void require_sound(const struct samples *samples)
{
    require_finite(samples->label, samples->count);
    require_finite(samples->value, samples_entries(samples));
    for (size_t row = 0; row < samples->count; row++) {
        REQUIRE(samples->start[row] <= samples->start[row + 1]);
        for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++) {
            REQUIRE(samples->column[e] < samples->columns);
            REQUIRE(e == samples->start[row] || samples->column[e - 1] < samples->column[e]);
        }
    }
}

#endif
