#include "cli/test_scores.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/quantile.h"

const int *predicted_labels(const struct model *model)
{
    static const int signs[] = {1, -1};
    return model->labels ? model->labels : signs;
}

struct test_scores test_scores_begin(const struct model *model, bool keeps_values, size_t positive)
{
    return (struct test_scores){model, positive,
                                confusion_make(predicted_labels(model), model->classes),
                                .keeps_values = keeps_values};
}

void test_scores_free(struct test_scores *scores)
{
    confusion_free(&scores->confusion);
    release(scores->records);
}

static void keep_values(struct test_scores *scores, double truth, const double *values)
{
    const struct model *model = scores->model;
    size_t classes = model->classes, class = model->labels ? 0 : truth != 1;
    while (model->labels && class < classes && model->labels[class] != truth)
        class++;
    if (class == classes)
        return;
    if (scores->kept == scores->room) {
        scores->room = 2 * scores->room + 1;
        scores->records = reallocate(scores->records, scores->room, classes * sizeof(double));
    }
    double *record = scores->records + scores->kept++ * classes;
    record[0] = (double)class;
    for (size_t k = 0; k + 1 < classes; k++)
        record[1 + k] = values[pair_of_column(classes, class, k)];
}

void test_scores_add(struct test_scores *scores, double truth, double prediction,
                     const double *values)
{
    if (is_regression(scores->model->formulation)) {
        add_regression_row(&scores->squares, truth, prediction, scores->centre);
        add_absolute_error(&scores->absolutes, truth, prediction);
        return;
    }
    confusion_add(&scores->confusion, truth, prediction);
    if (scores->keeps_values)
        keep_values(scores, truth, values);
}

/* Collective. Only the cells that are not zero travel, since a matrix may have 10^8. */
static void pool_confusion(struct confusion *confusion, struct comm *world)
{
    struct matrix_cell {
        size_t row, column, count;
    };
    size_t classes = confusion->classes, used = 0;
    struct matrix_cell *own =
        allocate(min_size(confusion->total, (classes + 1) * classes), sizeof *own);
    for (size_t row = 0; comm_rank(world) != 0 && row <= classes; row++)
        for (size_t column = 0; confusion->actual[row] > 0 && column < classes; column++)
            if (confusion_cell(confusion, row, column) > 0)
                own[used++] =
                    (struct matrix_cell){row, column, confusion_cell(confusion, row, column)};
    struct matrix_cell *others = comm_gather_list(world, own, used, sizeof *own, &used, NULL, 0);
    for (size_t k = 0; k < used; k++) {
        struct matrix_cell cell = others[k];
        confusion->cells[cell.row * classes + cell.column] += cell.count;
        confusion->actual[cell.row] += cell.count;
        confusion->predicted[cell.column] += cell.count;
        confusion->correct += cell.row == cell.column ? cell.count : 0;
        confusion->total += cell.count;
    }
    release(others);
    release(own);
}

/* Collective. In rank order, so that the same command gives the same sums. */
static void pool_sums(struct score_sums *sums, struct comm *world)
{
    size_t ranks;
    struct score_sums *parts = comm_gather_list(world, sums, 1, sizeof *sums, &ranks, NULL, 0);
    for (size_t rank = 1; rank < ranks; rank++)
        score_sums_add(sums, &parts[rank]);
    release(parts);
}

void test_scores_pool(struct test_scores *scores, struct comm *comm)
{
    if (is_regression(scores->model->formulation)) {
        pool_sums(&scores->squares, comm);
        pool_sums(&scores->absolutes, comm);
        return;
    }
    pool_confusion(&scores->confusion, comm);
    if (!scores->keeps_values)
        return;
    size_t bytes = scores->model->classes * sizeof(double);
    double *all =
        comm_gather_list(comm, scores->records, scores->kept, bytes, &scores->kept, NULL, 0);
    release(scores->records);
    scores->records = all;
    if (scores->kept > 0)
        qsort(all, scores->kept, bytes, compare_doubles);
}

/* The records are by class. Every class pair that has rows of both counts the same. */
static double score_ranking(const struct test_scores *scores, wm_metric metric)
{
    size_t classes = scores->model->classes, pair[2];
    size_t *start = allocate_zeroed(classes + 1, sizeof *start);
    for (size_t i = 0; i < scores->kept; i++)
        start[(size_t)scores->records[i * classes] + 1]++;
    for (size_t c = 0; c < classes; c++)
        start[c + 1] += start[c];
    struct ranked_row *rows = allocate(scores->kept, sizeof *rows);
    struct score_sums mean = {0};
    for (pair[0] = 0; pair[0] < classes; pair[0]++)
        for (pair[1] = pair[0] + 1; pair[1] < classes; pair[1]++)
            for (size_t side = 0; side < 2; side++) {
                if (!ranks_for(metric, scores->positive, pair[side], side))
                    continue;
                size_t count = 0;
                for (size_t own = 0; own < 2; own++)
                    for (size_t i = start[pair[own]]; i < start[pair[own] + 1]; i++) {
                        double value = scores->records[i * classes + 1 +
                                                       coefficient_column(pair[own], pair[!own])];
                        rows[count++] =
                            (struct ranked_row){side == 0 ? value : -value, own == side};
                    }
                struct score_sums own = {0};
                add_ranking(metric, rows, count, 1, &own);
                mean.numerator += own.denominator > 0 ? score_of(&own) : 0;
                mean.denominator += own.denominator > 0;
            }
    release(rows);
    release(start);
    return score_of(&mean);
}

/* A label that is none of the model's is one more class or, for a one-class model, an outlier. */
static double score_classes(const struct test_scores *scores, wm_metric metric)
{
    const struct confusion *confusion = &scores->confusion;
    size_t classes = confusion->classes, positive = NOT_FOUND;
    struct class_tally *tallies = allocate_zeroed(classes + 1, sizeof *tallies);
    for (size_t k = 0; k < classes; k++) {
        tallies[k] =
            (struct class_tally){(double)confusion->actual[k], (double)confusion->predicted[k],
                                 (double)confusion_cell(confusion, k, k)};
        if (scores->positive != NOT_FOUND &&
            confusion->labels[k] == predicted_labels(scores->model)[scores->positive])
            positive = k;
    }
    bool merges = !scores->model->labels && metric != WM_METRIC_ACCURACY;
    tallies[merges ? 0 : classes].actual += (double)confusion->actual[classes];
    tallies[0].correct += merges ? (double)confusion_cell(confusion, classes, 0) : 0;
    double score = score_tallies(metric, tallies, classes + 1, positive);
    release(tallies);
    return score;
}

double test_score(const struct test_scores *scores, wm_metric metric)
{
    if (metric == WM_METRIC_R_SQUARED)
        return r_squared(&scores->squares);
    if (metric_is_loss(metric))
        return score_of(metric == WM_METRIC_MAE ? &scores->absolutes : &scores->squares);
    return metric_orders_rows(metric) ? score_ranking(scores, metric)
                                      : score_classes(scores, metric);
}
