/* Range files. One that loads must scale rows to sound rows or refuse, and must load again with the
 * same ranges once it is written. */
#include "core/memory.h"
#include "fuzz_samples.h"
#include "io/range_file.h"

static void scale_some_rows(const struct scaling *scaling)
{
    struct samples rows = {.count = 3,
                           .start = (size_t[]){0, 3, 3, 5},
                           .column = (uint32_t[]){0, 1, 5, 2, MAX_FEATURE_INDEX},
                           .value = (double[]){1, -0.5, 0, 1e300, 7},
                           .label = (double[]){1, -1, 0.25}};
    struct samples scaled;
    struct scaling_tally tally = {0};
    struct error err;
    if (scaling_apply(scaling, &rows, 0, &scaled, &tally, &err))
        require_sound(&scaled);
    samples_free(&scaled);
}

static bool same_interval(struct interval a, struct interval b)
{
    return a.low == b.low && a.high == b.high;
}

static void require_round_trip(const struct scaling *scaling)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    range_file_write(scaling, stream);
    fclose(stream);
    struct scaling again;
    struct error err;
    REQUIRE(range_file_read(&again, fuzz_file(text, size), &err));
    REQUIRE(again.count == scaling->count && same_interval(again.limits, scaling->limits) &&
            same_interval(again.label_limits, scaling->label_limits) &&
            same_interval(again.label_range, scaling->label_range));
    for (size_t f = 0; f < again.count; f++)
        REQUIRE(again.features[f].index == scaling->features[f].index &&
                same_interval(again.features[f].range, scaling->features[f].range));
    scaling_free(&again);
    free(text);
}

static void fuzz(const uint8_t *bytes, size_t size)
{
    struct scaling scaling;
    struct error err;
    if (range_file_read(&scaling, fuzz_file(bytes, size), &err)) {
        scale_some_rows(&scaling);
        require_round_trip(&scaling);
        scaling_free(&scaling);
    }
}
