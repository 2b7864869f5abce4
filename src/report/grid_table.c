#include "report/grid_table.h"

#include <math.h>

#include "core/scores.h"
#include "io/format.h"

enum {
    VALUE_WIDTH = 12,
    SCORE_WIDTH = 20,
    LISTED_POINTS = 5,
    SPREAD_DIGITS = 3,
};

static const struct {
    const char *flag, *range_flag;
} axes[WM_PARAMETERS] = {
    [WM_COST] = {"-c", "--grid-c"},
    [WM_GAMMA] = {"-g", "--grid-gamma"},
    [WM_NU] = {"-n", "--grid-nu"},
    [WM_EPSILON] = {"-p", "--grid-tube"},
};

static const struct {
    const char *title, *column;
    bool percent;
} metrics[] = {
    [WM_METRIC_ACCURACY] = {"accuracy", "accuracy", true},
    [WM_METRIC_BALANCED_ACCURACY] = {"balanced accuracy", "balanced_accuracy", true},
    [WM_METRIC_AUC] = {"AUC", "auc", false},
    [WM_METRIC_MSE] = {"MSE", "mse", false},
    [WM_METRIC_F1] = {"F1", "f1", false},
    [WM_METRIC_AVERAGE_PRECISION] = {"average precision", "average_precision", false},
    [WM_METRIC_MATTHEWS] = {"Matthews correlation", "mcc", false},
    [WM_METRIC_MAE] = {"MAE", "mae", false},
    [WM_METRIC_R_SQUARED] = {"R squared", "r2", false},
};

const char *metric_title(wm_metric metric)
{
    return metrics[metric].title;
}

struct score_text score_text(wm_metric metric, double score, int digits)
{
    struct score_text result = {"-"};
    bool percent = metrics[metric].percent;
    if (!isnan(score))
        snprintf(result.text, sizeof result.text, "%#.*g%s", digits, percent ? 100 * score : score,
                 percent ? "%" : "");
    return result;
}

/* With all the digits that it takes to get the same model again; NAN leaves a blank. */
static void print_exact(FILE *out, double value)
{
    if (!isnan(value))
        fputs(exact_text(value).text, out);
}

/* Whether one point is listed before another: the best, then by score, by C and by place. */
static bool precedes(const wm_grid *grid, size_t one, size_t other)
{
    const wm_grid_point *a = &grid->points[one], *b = &grid->points[other];
    if (one == grid->best || other == grid->best)
        return other != grid->best;
    if (a->score != b->score)
        return (a->score < b->score) == metric_is_loss(grid->metric);
    return a->value[WM_COST] == b->value[WM_COST] ? one < other
                                                  : a->value[WM_COST] < b->value[WM_COST];
}

/* The scored point that is listed after this one, or the count if there is none. */
static size_t next_point(const wm_grid *grid, size_t last)
{
    size_t next = grid->count;
    for (size_t k = 0; k < grid->count; k++)
        if (!isnan(grid->points[k].score) && precedes(grid, last, k) &&
            (next == grid->count || precedes(grid, k, next)))
            next = k;
    return next;
}

static void print_table(const wm_grid *grid, FILE *out)
{
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (grid->axes[axis].count)
            fprintf(out, " %*s", VALUE_WIDTH, parameter_name(axis));
    fprintf(out, " %*s %*s\n", SCORE_WIDTH, metric_title(grid->metric), VALUE_WIDTH, "spread");
    for (size_t k = grid->best, listed = 0; k < grid->count && listed < LISTED_POINTS;
         k = next_point(grid, k), listed++) {
        const wm_grid_point *point = &grid->points[k];
        for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
            if (grid->axes[axis].count)
                fprintf(out, " %*g", VALUE_WIDTH, point->value[axis]);
        fprintf(out, " %*s %*s%s\n", SCORE_WIDTH,
                score_text(grid->metric, point->score, SCORE_DIGITS).text, VALUE_WIDTH,
                score_text(grid->metric, point->spread, SPREAD_DIGITS).text,
                k == grid->best ? "  best" : "");
    }
}

void grid_print(const wm_grid *grid, FILE *out)
{
    fprintf(
        out,
        "Grid search by %zu-fold cross-validation; the spread is the folds' standard deviation\n",
        grid->folds);
    print_table(grid, out);
    size_t unscored = 0;
    for (size_t k = 0; k < grid->count; k++)
        unscored += isnan(grid->points[k].score);
    if (grid->count - unscored > LISTED_POINTS)
        fprintf(out, "These are the best %d of %zu points; --csv FILE writes them all\n",
                LISTED_POINTS, grid->count);
    if (unscored > 0)
        fprintf(out, "%zu of %zu points have no score: %s\n", unscored, grid->count,
                grid->skipped.message);

    const wm_grid_point *best = &grid->points[grid->best];
    fprintf(out, "Best %s: %s, with", metric_title(grid->metric),
            score_text(grid->metric, best->score, SCORE_DIGITS).text);
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (grid->axes[axis].count) {
            fprintf(out, " %s ", axes[axis].flag);
            print_exact(out, best->value[axis]);
        }
    fputc('\n', out);
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (grid->on_edge[axis])
            fprintf(out, "The best %s is on the %s edge of the grid; widen it with %s\n",
                    parameter_name(axis),
                    best->value[axis] == grid->axes[axis].values[0] ? "lower" : "upper",
                    axes[axis].range_flag);
    fflush(out);
}

void grid_write_csv(const wm_grid *grid, FILE *out)
{
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (grid->axes[axis].count)
            fprintf(out, "%s,", parameter_name(axis));
    fprintf(out, "%s,spread,best\n", metrics[grid->metric].column);
    for (size_t k = 0; k < grid->count; k++) {
        const wm_grid_point *point = &grid->points[k];
        for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
            if (grid->axes[axis].count) {
                print_exact(out, point->value[axis]);
                fputc(',', out);
            }
        print_exact(out, point->score);
        fputc(',', out);
        print_exact(out, point->spread);
        fprintf(out, ",%d\n", k == grid->best);
    }
}
