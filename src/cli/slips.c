#include "cli/slips.h"

#include <math.h>
#include <stdlib.h>

#include "cli/tool.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/quantile.h"
#include "core/scaling.h"

enum {
    MANY_CLASSES = 100,
    LONE_SHARE = 20,     /* real classes seldom have one row: fewer than one in this many do */
    FEWEST_VECTORS = 10, /* fewer say little of the training rows' range */
    SAMPLED_ENTRIES = 1 << 18, /* of the vectors give their range, in about a millisecond */
    SAMPLED_VECTORS = 200,     /* at least */
    FEWEST_FAR_FEATURES = 3,
    FAR_FEATURE_SHARE = 4,
    FAR_DIAGONALS = 10,
};

/* Real classes are numbered without gaps, from 0 or 1, and have several rows each. */
void warn_of_regression_target(const struct samples *samples, size_t classes, struct comm *comm)
{
    if (classes < MANY_CLASSES)
        return;
    size_t rows, lone = 0;
    double *labels =
        comm_gather_list(comm, samples->label, samples->count, sizeof *labels, &rows, NULL, 0);
    if (rows > 0) {
        qsort(labels, rows, sizeof *labels, compare_doubles);
        for (size_t i = 0; i < rows; i++)
            lone += (i == 0 || labels[i - 1] != labels[i]) &&
                    (i + 1 == rows || labels[i + 1] != labels[i]);
        if (labels[0] < 0 || labels[rows - 1] > (double)classes || lone * LONE_SHARE >= classes)
            tool_warn(comm,
                      "the labels make %zu classes, %zu of them of one row; if they are a "
                      "quantity, use -s 3 for regression",
                      classes, lone);
    }
    release(labels);
}

struct value_range {
    uint32_t index; /* first, for compare_uint32() */
    double low, high;
};

/* How a row lies outside the ranges. */
struct excess {
    double far_features; /* those that miss theirs by more than its width */
    double squares;
};

struct row_watch {
    double model_low, model_high, test_low, test_high; /* of the indices */
    size_t count;
    struct value_range *ranges; /* of the features that vary, over a sample of the vectors */
    double squared_diagonal;
    struct excess of_zeros;
    double watched, far;
};

static void widen_indices(const struct samples *rows, double *low, double *high)
{
    for (size_t i = 0; i < rows->count; i++)
        if (rows->start[i] < rows->start[i + 1]) {
            *low = lesser(*low, rows->column[rows->start[i]]);
            *high = greater(*high, rows->column[rows->start[i + 1] - 1]);
        }
}

static void add_excess(struct excess *sum, const struct value_range *range, double x, double sign)
{
    double excess = greater(greater(range->low - x, x - range->high), 0);
    sum->far_features += sign * (excess > range->high - range->low);
    sum->squares += sign * excess * excess;
}

static void find_ranges(struct row_watch *watch, const struct samples *vectors)
{
    size_t stride = min_size(divide_up(samples_entries(vectors) + 1, SAMPLED_ENTRIES),
                             divide_up(vectors->count, SAMPLED_VECTORS));
    size_t count = divide_up(vectors->count, stride), columns;
    uint32_t *chosen = allocate(count, sizeof *chosen);
    for (size_t k = 0; k < count; k++)
        chosen[k] = (uint32_t)(k * stride);
    struct samples sample = samples_copy((struct rows){vectors, chosen, count});
    uint32_t *features = samples_features(&sample, &columns);
    samples_compact(&sample, features, columns);
    struct scaling scaling = {0};
    scaling_fit_features(&scaling, &sample);
    watch->count = scaling.count;
    watch->ranges = allocate(scaling.count, sizeof *watch->ranges);
    for (size_t f = 0; f < scaling.count; f++) {
        struct interval range = scaling.features[f].range;
        watch->ranges[f] = (struct value_range){scaling.features[f].index, range.low, range.high};
        watch->squared_diagonal += (range.high - range.low) * (range.high - range.low);
        add_excess(&watch->of_zeros, &watch->ranges[f], 0, 1);
    }
    scaling_free(&scaling);
    release(features);
    samples_free(&sample);
    release(chosen);
}

/* A one-class model is meant for rows that are far from its own. */
struct row_watch *row_watch_open(const struct model *model)
{
    const struct preparation *preparation = model->preparation;
    struct row_watch *watch = allocate(1, sizeof *watch);
    *watch = (struct row_watch){.model_low = INFINITY, .test_low = INFINITY};
    if (model->kernel.type == WM_PRECOMPUTED)
        return watch;
    if (preparation && preparation->count > 0) {
        watch->model_low = preparation->columns[0].index;
        watch->model_high = preparation->columns[preparation->count - 1].index;
        return watch;
    }
    widen_indices(&model->vectors, &watch->model_low, &watch->model_high);
    if (model->formulation != WM_ONE_CLASS && model->vectors.count >= FEWEST_VECTORS)
        find_ranges(watch, &model->vectors);
    return watch;
}

void row_watch_close(struct row_watch *watch)
{
    if (watch)
        release(watch->ranges);
    release(watch);
}

/* A row is far if a good share of its features are, or it is very far in any way. */
static bool is_far(const struct row_watch *watch, const struct samples *rows, size_t i)
{
    struct excess sum = watch->of_zeros;
    for (size_t e = rows->start[i]; e < rows->start[i + 1]; e++) {
        const struct value_range *range =
            bsearch(&rows->column[e], watch->ranges, watch->count, sizeof *range, compare_uint32);
        if (range) {
            add_excess(&sum, range, 0, -1);
            add_excess(&sum, range, rows->value[e], 1);
        }
    }
    return sum.far_features >=
               (double)max_size(watch->count / FAR_FEATURE_SHARE, FEWEST_FAR_FEATURES) ||
           sum.squares > FAR_DIAGONALS * FAR_DIAGONALS * watch->squared_diagonal;
}

void row_watch_add(struct row_watch *watch, const struct samples *rows, size_t watched)
{
    widen_indices(rows, &watch->test_low, &watch->test_high);
    for (size_t i = 0; watch->count > 0 && i < watched; i++, watch->watched++)
        watch->far += is_far(watch, rows, i);
}

void row_watch_warn(const struct row_watch *watch, struct comm *comm)
{
    double low = -comm_max(comm, -watch->test_low), high = comm_max(comm, watch->test_high);
    double watched = comm_sum(comm, watch->watched), far = comm_sum(comm, watch->far);
    double shift = low - watch->model_low;
    if (fabs(shift) == 1 && (high - watch->model_high) * shift > 0)
        tool_warn(comm,
                  "the rows' indices run from %.0f to %.0f, and the model's from %.0f to %.0f; are "
                  "they shifted by one?",
                  low, high, watch->model_low, watch->model_high);
    else if (2 * far > watched)
        tool_warn(comm,
                  "%.0f of the first %.0f rows lie far outside the range of the support vectors; "
                  "were they scaled as the training rows were? svm_train --scale keeps the scaling "
                  "in the model",
                  far, watched);
}
