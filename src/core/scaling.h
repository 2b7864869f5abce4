/* Linear scaling of each feature, and perhaps of the labels, with LIBSVM's arithmetic:
 *
 *     x' = lower + (upper - lower) (x - min) / (max - min).
 *
 * An absent entry counts as 0, both in a feature's range and as a value to scale. */
#ifndef WIDEMARGIN_CORE_SCALING_H
#define WIDEMARGIN_CORE_SCALING_H

#include "core/error.h"
#include "core/samples.h"

struct interval {
    double low, high;
};

struct feature_range {
    uint32_t index;
    struct interval range;
};

/* A zeroed struct may be freed. */
struct scaling {
    struct interval limits;
    size_t count;
    struct feature_range *features; /* those that vary, ascending; any other is dropped */
    bool scales_labels;
    struct interval label_limits, label_range;
};

/* What scaling has done so far. */
struct scaling_tally {
    size_t rows, entries_before, entries_after;
    size_t dropped;         /* values other than zero whose feature has no range */
    uint32_t first_dropped; /* the index of the first of them */
};

/* These take one row or more, compacted. */
void scaling_fit_features(struct scaling *scaling, const struct samples *samples);
void scaling_fit_labels(struct scaling *scaling, const struct samples *samples);

/* Scales the rows from `first` on, compacted or not, and leaves out zeros. Sparse rows may fill up,
 * so it stops after about a million entries, and at least one row. The caller frees *scaled, even
 * on failure, which means that a result is not finite. */
bool scaling_apply(const struct scaling *scaling, const struct samples *samples, size_t first,
                   struct samples *scaled, struct scaling_tally *tally, struct error *err);

void scaling_free(struct scaling *scaling);

#endif
