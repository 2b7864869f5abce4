#include "learn/prepared_rows.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "parallel/exchange.h"

/* The rows are summed in parts whose number owes nothing to the threads, and so nor do the sums. */
enum {
    MOST_PARTS = 32,
    PART_ENTRIES = 1 << 16, /* some hundreds of microseconds */
};

/* Centring fills in a feature's zeros. So one of LIBSVM's that is not zero in this share of the
 * rows is only divided by its largest size, and the rows grow at most fourfold. */
static const double CENTRED_SHARE = 0.25;

/* Relative ranges that rounding explains: that of a short computation in float64, and of little
 * more than one conversion to float32. */
static constexpr double FLOAT64_CONSTANT_RANGE = 64 * DBL_EPSILON;
static constexpr double FLOAT32_CONSTANT_RANGE = 4 * (double)FLT_EPSILON;

/* Sums are in this unit, which is exact and above the number of rows, so that none overflows. */
static const double SUM_UNIT = 0x1p31;

/* Per column. Those from HIGHEST on are combined by their maximum, and the others are added. */
enum statistic {
    NONZEROS,
    MISSING,
    SUM,
    SQUARES, /* of the nonzeros' distances from the centre, in units of the range */
    HIGHEST,
    MINUS_LOWEST,
    STATISTICS,
};

struct survey {
    const struct prepared_rows *rows;
    const double *weights;
    double total;                 /* the rows that count, over all ranks */
    const struct column *centred; /* in the second pass: with the range as the scale */
    size_t parts;
    double (*statistics)[STATISTICS]; /* by part and column */
};

static void survey_parts(void *context, size_t first, size_t end)
{
    const struct survey *survey = context;
    const struct samples *raw = survey->rows->raw;
    for (size_t part = first; part < end; part++) {
        double (*statistics)[STATISTICS] = survey->statistics + part * raw->columns;
        for (size_t i = raw->count * part / survey->parts;
             i < raw->count * (part + 1) / survey->parts; i++) {
            if (survey->weights && survey->weights[i] == 0)
                continue;
            for (size_t e = raw->start[i]; e < raw->start[i + 1]; e++) {
                double x = raw->value[e], *of = statistics[raw->column[e]];
                if (isnan(x)) {
                    of[MISSING]++;
                } else if (x != 0 && survey->centred) {
                    const struct column *column = &survey->centred[raw->column[e]];
                    double distance = (x - column->centre) / column->scale;
                    of[SQUARES] += distance * distance;
                } else if (x != 0) {
                    of[NONZEROS]++;
                    of[SUM] += x / SUM_UNIT;
                    of[HIGHEST] = greater(of[HIGHEST], x);
                    of[MINUS_LOWEST] = greater(of[MINUS_LOWEST], -x);
                }
            }
        }
    }
}

/* Collective. Returns each statistic's values for all the columns in turn. */
static double *take_survey(struct survey survey, struct comm *comm)
{
    const struct samples *raw = survey.rows->raw;
    size_t columns = raw->columns;
    survey.parts =
        min_size(1 + samples_entries(raw) / (PART_ENTRIES + STATISTICS * columns), MOST_PARTS);
    survey.statistics = allocate_zeroed(survey.parts * columns, sizeof *survey.statistics);
    for (size_t k = 0; k < survey.parts * columns; k++)
        survey.statistics[k][HIGHEST] = survey.statistics[k][MINUS_LOWEST] = -INFINITY;
    parallel_for(survey.parts, 1, survey_parts, &survey);
    double *all = allocate(STATISTICS * columns, sizeof *all);
    for (size_t k = 0; k < survey.parts * columns; k++)
        for (enum statistic s = 0; s < STATISTICS; s++) {
            double *sum = &all[s * columns + k % columns], own = survey.statistics[k][s];
            *sum = k < columns ? own : s < HIGHEST ? *sum + own : greater(*sum, own);
        }
    release(survey.statistics);
    double *extremes = all + HIGHEST * columns;
    comm_allreduce(comm, all, all, HIGHEST * columns, ELEMENT_FLOAT64, REDUCE_SUM);
    comm_allreduce(comm, extremes, extremes, (STATISTICS - HIGHEST) * columns, ELEMENT_FLOAT64,
                   REDUCE_MAX);
    return all;
}

/* True if values from `low` to `high` could all be roundings of one number, in float64 or, if both
 * are float32 values, in that. Whole numbers, halves and quarters are exact, however large they
 * are. */
static bool is_constant_within_rounding(double low, double high)
{
    if (!(high > low))
        return true;
    double magnitude = greater(fabs(low), fabs(high));
    if (fmod(low, 0.25) == 0 && fmod(high, 0.25) == 0 && magnitude <= 1 / DBL_EPSILON)
        return false;
    bool is_float32 = magnitude <= FLT_MAX && (float)low == low && (float)high == high;
    return high - low <= (is_float32 ? FLOAT32_CONSTANT_RANGE : FLOAT64_CONSTANT_RANGE) * magnitude;
}

/* Collective. The scale is the standard deviation, once the missing values are the mean. A column
 * that is constant says nothing, and gets a scale of 0. Fails if a range overflows. */
static bool fit_numbers(struct survey survey, struct comm *comm, struct column *columns)
{
    const struct prepared_rows *rows = survey.rows;
    size_t count = rows->raw->columns;
    double *first = take_survey(survey, comm), *zeros = allocate(count, sizeof *zeros);
    bool finite = true;
    for (size_t c = 0; c < count; c++) {
        double known = survey.total - first[MISSING * count + c];
        double high = first[HIGHEST * count + c], low = -first[MINUS_LOWEST * count + c];
        zeros[c] = known - first[NONZEROS * count + c];
        high = zeros[c] > 0 ? greater(high, 0) : high;
        low = zeros[c] > 0 ? lesser(low, 0) : low;
        columns[c].centre = columns[c].fill =
            known > 0 ? first[SUM * count + c] / known * SUM_UNIT : 0;
        columns[c].scale = is_constant_within_rounding(low, high) ? 0 : high - low;
        finite &= isfinite(columns[c].fill) && (!rows->scales || isfinite(columns[c].scale));
    }
    survey.centred = columns;
    double *second = rows->scales ? take_survey(survey, comm) : NULL;
    for (size_t c = 0; c < count; c++) {
        struct column *column = &columns[c];
        if (!second) {
            column->centre = 0;
            column->scale = 1;
        } else if (!rows->layout && first[NONZEROS * count + c] < CENTRED_SHARE * survey.total) {
            column->centre = 0;
            column->scale =
                greater(greater(first[HIGHEST * count + c], first[MINUS_LOWEST * count + c]), 0);
        } else if (column->scale > 0) {
            double of_zeros = zeros[c] > 0 ? zeros[c] * pow(column->centre / column->scale, 2) : 0;
            column->scale *= sqrt((second[SQUARES * count + c] + of_zeros) / survey.total);
        }
    }
    release(second);
    release(zeros);
    release(first);
    return finite;
}

/* Keeps the categories that were seen, and fills in with the commonest. */
static void keep_categories(struct column *column, const struct vocabulary *all, const double *seen)
{
    const char **names = allocate(all->count, sizeof *names);
    *column = (struct column){.index = column->index,
                              .is_text = true,
                              .renumbered = allocate_zeroed(all->count + 1, sizeof(uint32_t))};
    uint32_t kept = 0;
    double most = 0;
    for (size_t k = 0; k < all->count; k++) {
        if (seen[k] == 0)
            continue;
        names[kept] = all->names[k];
        column->renumbered[k + 1] = ++kept;
        column->fill = seen[k] > most ? kept : column->fill;
        most = greater(most, seen[k]);
    }
    column->categories = vocabulary_of(names, kept);
    release(names);
}

/* Collective. A table's raw rows have every one of its columns. */
static void fit_categories(const struct survey *survey, struct comm *comm, struct column *columns)
{
    const struct preparation *layout = survey->rows->layout;
    const struct samples *raw = survey->rows->raw;
    size_t *start = allocate_zeroed(layout->count + 1, sizeof *start);
    for (size_t c = 0; c < layout->count; c++)
        start[c + 1] = start[c] + layout->columns[c].categories.count;
    size_t categories = start[layout->count];
    double *seen = allocate_zeroed(categories, sizeof *seen);
    for (size_t i = 0; categories > 0 && i < raw->count; i++) {
        if (survey->weights && survey->weights[i] == 0)
            continue;
        for (size_t e = raw->start[i]; e < raw->start[i + 1]; e++)
            if (layout->columns[raw->column[e]].is_text && raw->value[e] >= 1)
                seen[start[raw->column[e]] + (size_t)raw->value[e] - 1]++;
    }
    comm_allreduce(comm, seen, seen, categories, ELEMENT_FLOAT64, REDUCE_SUM);
    for (size_t c = 0; c < layout->count; c++)
        if (layout->columns[c].is_text)
            keep_categories(&columns[c], &layout->columns[c].categories, seen + start[c]);
    release(seen);
    release(start);
}

static void copy_layout(struct preparation *fitted, const struct preparation *layout)
{
    fitted->width = layout->width;
    fitted->names = vocabulary_of((const char *const *)layout->names.names, layout->names.count);
    fitted->target = layout->target ? allocate_text(layout->target) : NULL;
    fitted->imputes = layout->imputes;
    fitted->letter_case = layout->letter_case;
}

bool prepared_rows_fit(struct prepared_rows *rows, struct comm *comm, const double *weights,
                       struct error *err)
{
    const struct samples *raw = rows->raw;
    prepared_rows_free(rows);
    struct preparation *fitted = rows->fitted = preparation_new(raw->columns);
    fitted->maps_rows = true;
    for (size_t c = 0; c < raw->columns; c++)
        fitted->columns[c].index = raw->feature[c];
    size_t own = 0;
    for (size_t i = 0; i < raw->count; i++)
        own += !weights || weights[i] != 0;
    struct survey survey = {rows, weights, .total = greater((double)comm_total(comm, own), 1)};
    if (!fit_numbers(survey, comm, fitted->columns))
        return fail(err, "the values of a feature span more than float64 can scale");
    if (rows->layout) {
        fit_categories(&survey, comm, fitted->columns);
        copy_layout(fitted, rows->layout);
    }
    preparation_finish(fitted);
    rows->samples = preparation_apply(fitted, raw);
    exchange_compact(comm, &rows->samples);
    const struct column *last = fitted->count ? &fitted->columns[fitted->count - 1] : NULL;
    rows->features = last ? last->feature + max_size(last->categories.count, 1) - 1 : 0;
    return true;
}

void prepared_rows_free(struct prepared_rows *rows)
{
    preparation_free(rows->fitted);
    rows->fitted = NULL;
    samples_free(&rows->samples);
}
