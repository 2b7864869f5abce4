/* How good predictions are, gathered a row at a time. */
#ifndef WIDEMARGIN_CORE_SCORES_H
#define WIDEMARGIN_CORE_SCORES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/error.h"
#include "core/model.h"

#define METRIC_COUNT (WM_METRIC_R_SQUARED + 1)

/* As the flag takes them, by metric from WM_METRIC_ACCURACY on; the list ends with NULL. */
extern const char *const metric_names[METRIC_COUNT];

static inline const char *metric_name(wm_metric metric)
{
    return metric_names[metric - WM_METRIC_ACCURACY];
}

static inline bool metric_is_loss(wm_metric metric)
{
    return metric == WM_METRIC_MSE || metric == WM_METRIC_MAE;
}

/* Whether it judges the order of the decision values, and not the predictions. */
static inline bool metric_orders_rows(wm_metric metric)
{
    return metric == WM_METRIC_AUC || metric == WM_METRIC_AVERAGE_PRECISION;
}

static inline bool metric_takes_positive_class(wm_metric metric)
{
    return metric == WM_METRIC_F1 || metric == WM_METRIC_AVERAGE_PRECISION;
}

/* Fails unless the metric can score this kind of problem. */
bool check_metric(wm_metric metric, wm_formulation formulation, struct error *err);

/* The place of the class that F1 and average precision judge, or NOT_FOUND for the mean over all.
 * `wanted` and the preparation may be NULL. */
bool choose_positive_class(const int *labels, size_t classes, const int *wanted,
                           const struct preparation *preparation, size_t *positive,
                           struct error *err);

/* Most scores are a ratio of two sums, so folds and ranks are pooled by adding these. */
struct score_sums {
    double numerator, denominator;
    double p, y, pp, yy, py; /* moments of regression's predictions p and labels y */
};

void score_sums_add(struct score_sums *sum, const struct score_sums *part);

/* NAN where there are no rows to judge by. */
double score_of(const struct score_sums *sums);

/* The score is the mean squared error. The moments are about `centre`, which is the same for all
 * rows and near the labels, so that a large offset costs no accuracy. */
void add_regression_row(struct score_sums *sums, double label, double prediction, double centre);

/* Likewise for the mean absolute error. */
void add_absolute_error(struct score_sums *sums, double label, double prediction);

/* 1 - the squared errors over the labels' own squared deviations. NAN if those are constant. */
double r_squared(const struct score_sums *sums);

/* NAN if the labels or the predictions are constant. */
double squared_correlation(const struct score_sums *sums);

/* A class's rows: those that have its label, those that were given it, and those that are both. */
struct class_tally {
    double actual, predicted, correct;
};

/* Accuracy, balanced accuracy, F1 or Matthews correlation; NAN where there are no rows to judge by.
 */
double score_tallies(wm_metric metric, const struct class_tally *tallies, size_t classes,
                     size_t positive);

struct ranked_row {
    double value; /* first, for compare_doubles() */
    bool positive;
};

/* Adds the AUC or the average precision of one class pair's rows, which it sorts. They count by the
 * weight times their couples or their positives, and not at all unless both classes are there. */
void add_ranking(wm_metric metric, struct ranked_row *rows, size_t count, double weight,
                 struct score_sums *sums);

/* Whether the class on this side, 0 or 1, of a pair is to be ranked as the positive one. */
static inline bool ranks_for(wm_metric metric, size_t positive, size_t class, size_t side)
{
    return metric == WM_METRIC_AUC ? side == 0 : positive == NOT_FOUND || positive == class;
}

/* The confusion matrix, with the classes by ascending label. It has one more row, `classes`, for
 * true labels that are none of theirs. */
struct confusion {
    size_t classes;
    int *labels;
    size_t *cells;     /* [true class * classes + predicted class] */
    size_t *actual;    /* the rows' sums */
    size_t *predicted; /* the columns' sums */
    size_t correct, total;
};

struct confusion confusion_make(const int *labels, size_t classes);
void confusion_free(struct confusion *confusion); /* accepts a zeroed one */

/* The prediction must be one of the labels. */
void confusion_add(struct confusion *confusion, double truth, double prediction);

static inline size_t confusion_cell(const struct confusion *confusion, size_t truth,
                                    size_t prediction)
{
    return confusion->cells[truth * confusion->classes + prediction];
}

/* From 0 to 1, or NAN where there are no rows to judge by. */
double confusion_accuracy(const struct confusion *confusion);
double confusion_precision(const struct confusion *confusion, size_t which);
double confusion_recall(const struct confusion *confusion, size_t which);

#endif
