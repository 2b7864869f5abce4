#include "core/scores.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/quantile.h"

const char *const metric_names[METRIC_COUNT] = {
    "accuracy", "balanced-accuracy", "auc", "mse", "f1", "average-precision", "mcc", "mae", "r2",
    NULL};

bool check_metric(wm_metric metric, wm_formulation formulation, struct error *err)
{
    bool for_regression = metric_is_loss(metric) || metric == WM_METRIC_R_SQUARED;
    if (is_regression(formulation) && !for_regression)
        return fail(err, "regression can only be scored by `metric` mse, mae or r2");
    return is_regression(formulation) || !for_regression ||
           fail(err, "`metric` %s is for regression, which %s is not", metric_name(metric),
                formulation_name(formulation));
}

bool choose_positive_class(const int *labels, size_t classes, const int *wanted,
                           const struct preparation *preparation, size_t *positive,
                           struct error *err)
{
    bool has_default = classes == 2 && !(preparation && preparation->text_classes);
    *positive = NOT_FOUND;
    for (size_t k = 0; k < classes; k++)
        if (wanted ? labels[k] == *wanted : has_default && labels[k] == 1)
            *positive = k;
    return !wanted || *positive != NOT_FOUND ||
           fail(err, "`positive_label` is %d, and no class has that label", *wanted);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

void score_sums_add(struct score_sums *sum, const struct score_sums *part)
{
    *sum = (struct score_sums){sum->numerator + part->numerator,
                               sum->denominator + part->denominator,
                               sum->p + part->p,
                               sum->y + part->y,
                               sum->pp + part->pp,
                               sum->yy + part->yy,
                               sum->py + part->py};
}

double score_of(const struct score_sums *sums)
{
    return ratio(sums->numerator, sums->denominator);
}

void add_regression_row(struct score_sums *sums, double label, double prediction, double centre)
{
    double p = prediction - centre, y = label - centre, error = prediction - label;
    score_sums_add(sums, &(struct score_sums){error * error, 1, p, y, p * p, y * y, p * y});
}

void add_absolute_error(struct score_sums *sums, double label, double prediction)
{
    sums->numerator += fabs(prediction - label);
    sums->denominator++;
}

/* A spread that is within the sums' own rounding is none. */
static double spread(double squares, double sum, double count)
{
    double difference = squares - sum * sum / count;
    return difference > sqrt(count) * 8 * DBL_EPSILON * squares ? difference : 0;
}

double squared_correlation(const struct score_sums *sums)
{
    double count = sums->denominator, mixed = sums->py - sums->p * sums->y / count;
    return ratio(mixed, spread(sums->yy, sums->y, count)) *
           ratio(mixed, spread(sums->pp, sums->p, count));
}

double r_squared(const struct score_sums *sums)
{
    return 1 - ratio(sums->numerator, spread(sums->yy, sums->y, sums->denominator));
}

/* Over n rows, c of them right, with t_k of class k and p_k given it, the correlation is
 *
 *     (c n - sum t_k p_k) / sqrt((n^2 - sum t_k^2) (n^2 - sum p_k^2)),
 *
 * and 0 if either the labels or the predictions are constant. */
static double matthews(const struct class_tally *tallies, size_t classes, struct class_tally all)
{
    double mixed = all.correct * all.actual, of_actual = 0, of_predicted = 0;
    for (const struct class_tally *class = tallies; class < tallies + classes; class++) {
        mixed -= class->actual * class->predicted;
        of_actual += class->actual * (all.actual - class->actual);
        of_predicted += class->predicted * (all.actual - class->predicted);
    }
    return of_actual > 0 && of_predicted > 0 ? mixed / sqrt(of_actual * of_predicted) : 0;
}

double score_tallies(wm_metric metric, const struct class_tally *tallies, size_t classes,
                     size_t positive)
{
    struct class_tally all = {0};
    double sum = 0, judged = 0;
    for (size_t k = 0; k < classes; k++) {
        const struct class_tally *class = &tallies[k];
        all.actual += class->actual;
        all.correct += class->correct;
        double own = metric == WM_METRIC_F1
                         ? ratio(2 * class->correct, class->actual + class->predicted)
                         : ratio(class->correct, class->actual);
        if (!isnan(own) && (metric != WM_METRIC_F1 || positive == NOT_FOUND || positive == k)) {
            sum += own;
            judged++;
        }
    }
    if (metric == WM_METRIC_MATTHEWS)
        return all.actual > 0 ? matthews(tallies, classes, all) : NAN;
    return metric == WM_METRIC_ACCURACY ? ratio(all.correct, all.actual) : ratio(sum, judged);
}

/* From the top down. AUC counts the couples of a positive and a negative row that are in the right
 * order, with half for a tie. Average precision gives each positive the precision at its value. */
void add_ranking(wm_metric metric, struct ranked_row *rows, size_t count, double weight,
                 struct score_sums *sums)
{
    qsort(rows, count, sizeof *rows, compare_doubles);
    double sum = 0, above[2] = {0};
    for (size_t k = count; k > 0;) {
        double tied[2] = {0};
        do
            tied[rows[--k].positive]++;
        while (k > 0 && rows[k - 1].value == rows[k].value);
        above[false] += tied[false];
        above[true] += tied[true];
        sum += metric == WM_METRIC_AUC ? tied[false] * (above[true] - tied[true] / 2)
                                       : tied[true] * above[true] / (above[false] + above[true]);
    }
    if (above[false] == 0)
        return;
    sums->numerator += weight * sum;
    sums->denominator += weight * above[true] * (metric == WM_METRIC_AUC ? above[false] : 1);
}

static int compare_labels(const void *a, const void *b)
{
    int first = *(const int *)a, second = *(const int *)b;
    return (first > second) - (first < second);
}

struct confusion confusion_make(const int *labels, size_t classes)
{
    struct confusion confusion = {
        .classes = classes,
        .labels = allocate_copy(labels, classes, sizeof *labels),
        .cells = allocate_zeroed((classes + 1) * classes, sizeof(size_t)),
        .actual = allocate_zeroed(classes + 1, sizeof(size_t)),
        .predicted = allocate_zeroed(classes, sizeof(size_t)),
    };
    qsort(confusion.labels, classes, sizeof *labels, compare_labels);
    return confusion;
}

void confusion_free(struct confusion *confusion)
{
    release(confusion->labels);
    release(confusion->cells);
    release(confusion->actual);
    release(confusion->predicted);
}

/* A binary search without branches, since labels come in no order that could be predicted. */
static size_t class_of(const struct confusion *confusion, double label)
{
    size_t which = 0;
    for (size_t span = confusion->classes; span > 1; span -= span / 2) {
        size_t middle = which + span / 2;
        which = confusion->labels[middle] <= label ? middle : which;
    }
    return confusion->labels[which] == label ? which : confusion->classes;
}

void confusion_add(struct confusion *confusion, double truth, double prediction)
{
    size_t row = class_of(confusion, truth), column = class_of(confusion, prediction);
    confusion->cells[row * confusion->classes + column]++;
    confusion->actual[row]++;
    confusion->predicted[column]++;
    confusion->correct += row == column;
    confusion->total++;
}

double confusion_accuracy(const struct confusion *confusion)
{
    return ratio((double)confusion->correct, (double)confusion->total);
}

double confusion_precision(const struct confusion *confusion, size_t which)
{
    return ratio((double)confusion_cell(confusion, which, which),
                 (double)confusion->predicted[which]);
}

double confusion_recall(const struct confusion *confusion, size_t which)
{
    return ratio((double)confusion_cell(confusion, which, which), (double)confusion->actual[which]);
}
