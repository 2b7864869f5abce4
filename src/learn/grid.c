#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/quantile.h"
#include "learn/fold_rows.h"
#include "learn/grid.h"
#include "learn/scorecard.h"

enum {
    MAX_GRID_FITS = 10000000 /* points times folds */
};

static const size_t ANY_DEPTH = SIZE_MAX;

/* The slowest first. */
static const wm_parameter axis_order[WM_PARAMETERS] = {WM_GAMMA, WM_EPSILON, WM_NU, WM_COST};

static wm_axis powers_of_four(int first_log2, size_t count)
{
    double *values = allocate(count, sizeof *values);
    for (size_t k = 0; k < count; k++)
        values[k] = ldexp(1, first_log2 + 2 * (int)k);
    return (wm_axis){count, values};
}

/* Collective. The power of two nearest to the labels' standard deviation. */
static int label_scale(const struct trainer *trainer)
{
    double variance = label_moment(trainer, label_moment(trainer, 0, 1), 2);
    return isnormal(variance) ? (int)lround(log2(variance) / 2) : 0;
}

static wm_axis default_values(const struct trainer *trainer, wm_parameter axis)
{
    static const double nus[] = {0.01, 0.05, 0.1, 0.2, 0.4, 0.6};
    switch (axis) {
    case WM_COST: /* in regression it has the labels' unit, which LIBSVM's grid takes to be 1 */
        return powers_of_four(
            (trainer->data.prepared && is_regression(trainer->settings.formulation)
                 ? label_scale(trainer)
                 : 0) -
                5,
            11);
    case WM_GAMMA:
        return powers_of_four(-15, 10);
    case WM_EPSILON: /* from a 64th of the labels' spread to a quarter */
        return powers_of_four(label_scale(trainer) - 6, 3);
    default:
        return (wm_axis){COUNT_OF(nus), allocate_copy(nus, COUNT_OF(nus), sizeof *nus)};
    }
}

static wm_axis ascending_and_unique(wm_axis given)
{
    double *values = allocate_copy(given.values, given.count, sizeof *values);
    size_t count = 1;
    qsort(values, given.count, sizeof *values, compare_doubles);
    for (size_t k = 1; k < given.count; k++)
        if (values[k] != values[count - 1])
            values[count++] = values[k];
    return (wm_axis){count, values};
}

static bool settle_axes(const struct trainer *trainer, const wm_search_settings *settings,
                        wm_grid *grid, struct error *err)
{
    wm_formulation formulation = trainer->settings.formulation;
    wm_kernel_type kernel = trainer->settings.kernel.type;
    double points = 1;
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++) {
        bool used = has_parameter(&trainer->settings, axis);
        wm_axis given = settings->axes[axis];
        if (!used && given.count > 0)
            return fail(err, "%s with the %s kernel has no %s to search for",
                        formulation_name(formulation), kernel_name(kernel), parameter_name(axis));
        if (!used)
            continue;
        grid->axes[axis] =
            given.count ? ascending_and_unique(given) : default_values(trainer, axis);
        points *= (double)grid->axes[axis].count;
    }
    if (points * (double)grid->folds > MAX_GRID_FITS)
        return fail(err, "a grid of %.0f points with %zu folds is past the limit of %d fits",
                    points, grid->folds, MAX_GRID_FITS);
    grid->count = (size_t)points;
    return true;
}

static void list_points(const struct trainer *trainer, wm_grid *grid)
{
    grid->points = allocate_zeroed(grid->count, sizeof *grid->points);
    for (size_t p = 0; p < grid->count; p++) {
        size_t rest = p;
        for (size_t k = WM_PARAMETERS; k-- > 0;) {
            wm_parameter axis = axis_order[k];
            const wm_axis *along = &grid->axes[axis];
            grid->points[p].value[axis] =
                along->count ? along->values[rest % along->count] : trainer->point[axis];
            rest /= max_size(along->count, 1);
        }
    }
}

/* How many halvings of the axes it takes to reach the point: 0 for the middle of the grid, 1 for
 * the middles of its halves, and so on. */
static size_t depth_of(const wm_grid *grid, size_t point)
{
    size_t deepest = 0;
    for (size_t k = WM_PARAMETERS; k-- > 0;) {
        size_t low = 0, end = max_size(grid->axes[axis_order[k]].count, 1), place = point % end,
               depth = 0;
        point /= end;
        for (size_t middle; (middle = (low + end) / 2) != place; depth++)
            *(place < middle ? &end : &low) = place < middle ? middle : middle + 1;
        deepest = max_size(deepest, depth);
    }
    return deepest;
}

/* The fits of the points at a depth, or at any. Within each run of points that differ only in C, a
 * fold's fits are adjacent, to form a sequence. */
static size_t list_fits(struct trainer *trainer, const wm_grid *grid, size_t depth,
                        struct fit *fits)
{
    struct fit fit = fold_fit(trainer, grid->metric, false);
    size_t run = max_size(grid->axes[WM_COST].count, 1), count = 0;
    fit.folds = grid->folds;
    for (size_t start = 0; start < grid->count; start += run)
        for (fit.fold = 0; fit.fold < grid->folds; fit.fold++) {
            fit.follows = false;
            for (size_t p = start; p < start + run; p++) {
                fit.point = grid->points[p].value;
                fit.number = p * grid->folds + fit.fold;
                if ((depth != ANY_DEPTH && depth_of(grid, p) != depth) ||
                    !trainer_admits(trainer, fit.point, &trainer->skipped))
                    continue;
                fits[count++] = fit;
                fit.follows = true;
            }
        }
    return count;
}

/* A search that may be cut short goes from coarse to fine, so that what it has scored spans the
 * grid. Any other keeps each C next to the last, which makes the best warm starts. */
static bool score_points(struct trainer *trainer, const wm_grid *grid, struct scorecard *cards,
                         struct error *err)
{
    struct fit *fits = allocate(grid->count * grid->folds, sizeof *fits);
    bool timed = trainer->settings.max_seconds > 0, ok = true;
    trainer->progress.total = list_fits(trainer, grid, ANY_DEPTH, fits) * trainer_pairs(trainer);
    for (size_t depth = 0; ok && depth <= (timed ? depth_of(grid, 0) : 0); depth++)
        ok = score_fits(trainer, fits, list_fits(trainer, grid, timed ? depth : ANY_DEPTH, fits),
                        grid->metric, gamma_follows_folds(trainer, grid->axes[WM_GAMMA]), cards,
                        err);
    release(fits);
    return ok &&
           (!trainer->data.prepared ||
            trainer_prepare_fold(trainer, (struct split){.inner = NO_FOLD}, &(double){0}, err));
}

/* The standard deviation of the scores of those folds that have one. */
static double spread_of(const struct trainer *trainer, const wm_grid *grid,
                        const struct scorecard *cards)
{
    double count = 0, mean = 0, squares = 0;
    for (size_t fold = 0; fold < grid->folds; fold++) {
        double score = scorecard_score(trainer, grid->metric, &cards[fold], 1), step = score - mean;
        if (isnan(score))
            continue;
        mean += step / ++count;
        squares += step * (score - mean);
    }
    return count > 1 ? sqrt(squares / (count - 1)) : 0;
}

static bool is_better(const wm_grid *grid, const wm_grid_point *point, const wm_grid_point *best)
{
    /* Scores that differ only by the order of their sums are ties. */
    static const double ROUNDING = 1e-12;
    if (isnan(point->score) || isnan(best->score))
        return !isnan(point->score);
    if (fabs(point->score - best->score) <= ROUNDING * fabs(best->score))
        return point->value[WM_COST] < best->value[WM_COST];
    return (point->score < best->score) == metric_is_loss(grid->metric);
}

static bool choose_best(struct trainer *trainer, const struct scorecard *cards, wm_grid *grid,
                        struct error *err)
{
    grid->warnings = trainer->warnings & WM_STOPPED_EARLY;
    if (trainer->monitor.expired) {
        grid->warnings |= WM_STOPPED_EARLY;
        fail_as(WM_NOT_SOLVED, &trainer->skipped, "time ran out");
    }
    error_export(&trainer->skipped, &grid->skipped);
    for (size_t p = 0; p < grid->count; p++) {
        const struct scorecard *folds = &cards[p * grid->folds];
        struct scorecard all = scorecard_pool(folds, grid->folds);
        if (!check_scored(trainer, grid->metric, &all, err))
            return false;
        grid->points[p].score =
            all.complete ? scorecard_score(trainer, grid->metric, folds, grid->folds) : NAN;
        grid->points[p].spread = all.complete ? spread_of(trainer, grid, folds) : NAN;
        if (is_better(grid, &grid->points[p], &grid->points[grid->best]))
            grid->best = p;
    }
    const wm_grid_point *best = &grid->points[grid->best];
    if (isnan(best->score))
        return fail_as(WM_NOT_SOLVED, err, "no point of the grid could be scored: %s",
                       grid->skipped.message);
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++) {
        const wm_axis *along = &grid->axes[axis];
        grid->on_edge[axis] =
            along->count > 1 && (best->value[axis] == along->values[0] ||
                                 best->value[axis] == along->values[along->count - 1]);
    }
    return true;
}

static bool search(struct trainer *trainer, wm_grid *grid, struct error *err)
{
    wm_search_settings plan = {.folds = grid->folds, .metric = grid->metric};
    memcpy(plan.axes, grid->axes, sizeof plan.axes);
    if (gamma_follows_folds(trainer, plan.axes[WM_GAMMA])) /* and its last bit, the rank count */
        plan.axes[WM_GAMMA].count = 0;
    if (!trainer_begin(trainer, WM_GRID_SEARCH, &plan, err))
        return false;
    list_points(trainer, grid);

    struct scorecard *cards = allocate_zeroed(grid->count * grid->folds, sizeof *cards);
    bool ok = score_points(trainer, grid, cards, err) && choose_best(trainer, cards, grid, err);
    release(cards);
    return ok;
}

bool trainer_search(struct trainer *trainer, const wm_search_settings *settings, wm_grid *grid,
                    struct error *err)
{
    *grid = (wm_grid){.folds = settings->folds, .metric = settings->metric};
    if (settle_folds(trainer, &grid->folds, err) &&
        settle_metric(trainer, WM_GRID_SEARCH, &grid->metric, err) &&
        settle_axes(trainer, settings, grid, err) && search(trainer, grid, err)) {
        memcpy(trainer->point, grid->points[grid->best].value, sizeof trainer->point);
        return true;
    }
    grid_free(grid);
    return false;
}

void grid_free(wm_grid *grid)
{
    for (size_t axis = 0; axis < WM_PARAMETERS; axis++)
        release(grid->axes[axis].values);
    release(grid->points);
    *grid = (wm_grid){0};
}
