#include "report/study_plots.h"

#include <math.h>

#include "core/memory.h"
#include "io/timing_file.h"
#include "report/chart.h"

static const char *workers_title(const struct series *series)
{
    return series->scaling == SCALING_THREADS ? "Threads per rank" : "Ranks";
}

static const struct timing *last_run(const struct series *series)
{
    return series->points[series->count - 1].median;
}

/* With a mark for each point, whose y is still to be set. */
static struct chart_curve curve_along(const struct series *series, struct chart_key key)
{
    struct chart_curve curve = {key, series->count,
                                allocate_zeroed(series->count, sizeof *curve.marks)};
    for (size_t k = 0; k < series->count; k++)
        curve.marks[k].x = series->points[k].figures[workers_figure(series->scaling)];
    return curve;
}

void plot_speed_up(const struct series *series, FILE *out)
{
    bool counts_entries = !isnan(series->points[series->count - 1].figures[FIGURE_WORK_EFFICIENCY]);
    struct chart_curve curves[] = {
        curve_along(series, (struct chart_key){"ideal", CHART_GREY, DRAWN_AS_DASHES}),
        curve_along(series, (struct chart_key){counts_entries ? "per kernel entry" : NULL,
                                               chart_colour(1), DRAWN_AS_DASHES}),
        curve_along(series, (struct chart_key){"measured", chart_colour(0), DRAWN_AS_LINE}),
    };
    for (size_t k = 0; k < series->count; k++) {
        const double *figures = series->points[k].figures;
        struct chart_mark *measured = &curves[2].marks[k];
        curves[0].marks[k].y = figures[FIGURE_IDEAL_SPEED_UP];
        curves[1].marks[k].y = figures[FIGURE_IDEAL_SPEED_UP] * figures[FIGURE_WORK_EFFICIENCY];
        measured->y = figures[FIGURE_SPEED_UP];
        measured->low = measured->y * figures[FIGURE_SECONDS] / figures[FIGURE_MAX_SECONDS];
        measured->high = measured->y * figures[FIGURE_SECONDS] / figures[FIGURE_MIN_SECONDS];
    }
    const char *y_title = series->scaling == SCALING_WEAK ? "Scaled speed-up" : "Speed-up";
    chart_curves(
        out, (struct chart_titles){"Speed-up against the ideal", workers_title(series), y_title},
        curves, 3);
}

static size_t count_phases(const struct timing *run)
{
    size_t count = 0;
    for (const struct timing_phase *phase = run->total.first_child; phase; phase = phase->next)
        count++;
    return count;
}

void plot_phase_scaling(const struct series *series, FILE *out)
{
    const double least_share = 0.01; /* a smaller phase would only stretch the axis */
    const struct timing *last = last_run(series);
    struct chart_curve *curves = allocate(count_phases(last), sizeof *curves);
    size_t count = 0, position = 0;
    for (const struct timing_phase *phase = last->total.first_child; phase; phase = phase->next) {
        struct chart_key key = {phase->name, chart_colour(position++), DRAWN_AS_LINE};
        if (phase_figures(last, phase).share < least_share)
            continue;
        curves[count] = curve_along(series, key);
        for (size_t k = 0; k < series->count; k++) {
            const struct timing *run = series->points[k].median;
            const struct timing_phase *same = find_phase(&run->total, phase->name);
            curves[count].marks[k].y = same ? phase_figures(run, same).seconds : 0;
        }
        count++;
    }
    chart_curves(out,
                 (struct chart_titles){"How each phase scales", workers_title(series), "Seconds"},
                 curves, count);
    release(curves);
}

void plot_times(const struct series *series, FILE *out)
{
    struct chart_key keys[ACTIVITY_COUNT];
    double *labels = allocate(series->count, sizeof *labels);
    double *lengths = allocate(series->count * ACTIVITY_COUNT, sizeof *lengths);
    for (size_t a = 0; a < ACTIVITY_COUNT; a++)
        keys[a] = (struct chart_key){timing_tally_keys[a].name, chart_colour(a), DRAWN_AS_BOX};
    for (size_t k = 0; k < series->count; k++) {
        const double *figures = series->points[k].figures;
        labels[k] = figures[workers_figure(series->scaling)];
        for (size_t a = 0; a < ACTIVITY_COUNT; a++)
            lengths[k * ACTIVITY_COUNT + a] = figures[FIGURE_COMPUTATION + a];
    }
    chart_bars(
        out,
        (struct chart_titles){"The three times", workers_title(series), "Seconds, mean over ranks"},
        &(struct chart_bars){series->count, labels, ACTIVITY_COUNT, keys, lengths, false});
    release(lengths);
    release(labels);
}

/* Ranks leave a phase together, so what sets them apart is how much of it they spend waiting. Each
 * phase is therefore two parts of a bar; a last, empty part explains that in the legend. */
void plot_ranks(const struct series *series, FILE *out)
{
    const struct timing *run = last_run(series);
    size_t ranks = (size_t)run->rank_count, parts = 2 * count_phases(run) + 1, p = 0;
    struct chart_key *keys = allocate(parts, sizeof *keys);
    double *labels = allocate(ranks, sizeof *labels);
    double *lengths = allocate_zeroed(ranks * parts, sizeof *lengths);
    for (const struct timing_phase *phase = run->total.first_child; phase; phase = phase->next) {
        keys[p] = (struct chart_key){phase->name, chart_colour(p / 2), DRAWN_AS_BOX};
        keys[p + 1] = (struct chart_key){NULL, chart_colour(p / 2), DRAWN_AS_PALE_BOX};
        for (size_t r = 0; r < ranks; r++) {
            const double *seconds = phase->ranks[r].seconds;
            lengths[r * parts + p] = seconds[COMPUTATION];
            lengths[r * parts + p + 1] = seconds[COMMUNICATION] + seconds[SYNCHRONIZATION];
        }
        p += 2;
    }
    keys[p] = (struct chart_key){"pale: communicating or waiting", CHART_GREY, DRAWN_AS_PALE_BOX};
    for (size_t r = 0; r < ranks; r++)
        labels[r] = (double)r;
    chart_bars(out, (struct chart_titles){"The phases on each rank", "Seconds", "Rank"},
               &(struct chart_bars){ranks, labels, parts, keys, lengths, true});
    release(lengths);
    release(labels);
    release(keys);
}
