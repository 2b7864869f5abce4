#include "report/study.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/numbers.h"

/* Runs are comparable only if these texts are the same, where both have them. */
static const struct {
    enum timing_text text;
    const char *name;
} conditions[] = {
    {TIMING_TOOL, "tool"},
    {TIMING_SETTINGS, "options"},
    {TIMING_DEVICE, "device"},
    {TIMING_ALLREDUCE, "--allreduce"},
    {TIMING_VERSION, "version"},
    {TIMING_MPI_VERSION, "MPI"},
    {TIMING_BLAS_VERSION, "BLAS version"},
    {TIMING_BLAS_KERNEL, "BLAS kernel"},
};

bool is_unused(const struct timing *run, enum timing_text text)
{
    bool is_blas = text == TIMING_BLAS_VERSION || text == TIMING_BLAS_KERNEL;
    return (is_blas || text == TIMING_MPI_VERSION) &&
           strcmp(run->text[text], is_blas ? "unused" : "none") == 0;
}

/* A group's pattern is a shallow copy of its first run. It takes on the libraries of the runs that
 * join, so that two with different ones never meet through a third with none. */
static void take_libraries(struct timing *pattern, const struct timing *member)
{
    for (enum timing_text text = 0; text < TIMING_TEXT_COUNT; text++)
        if (is_unused(pattern, text))
            pattern->text[text] = member->text[text];
}

static double total_rows(const struct timing *run)
{
    return RANK_SPREAD(run, rows).sum;
}

static const char *data_name(const struct timing *run)
{
    return basename(run->text[TIMING_DATA]);
}

/* These three fail by saying how the runs differ. */

static bool same_conditions(const struct timing *a, const struct timing *b, struct error *why)
{
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        enum timing_text text = conditions[i].text;
        if (strcmp(a->text[text], b->text[text]) != 0 && !is_unused(a, text) && !is_unused(b, text))
            return fail(why, "%s: '%s' and '%s'", conditions[i].name, a->text[text], b->text[text]);
    }
    if (strcmp(a->ranks->device, b->ranks->device) != 0)
        return fail(why, "processor: '%s' and '%s'", a->ranks->device, b->ranks->device);
    return a->timing_barrier == b->timing_barrier || fail(why, "--no-timing-barrier");
}

static bool same_data(const struct timing *a, const struct timing *b, struct error *why)
{
    if (strcmp(data_name(a), data_name(b)) != 0)
        return fail(why, "data: '%s' and '%s'", data_name(a), data_name(b));
    return total_rows(a) == total_rows(b) ||
           fail(why, "rows: %.0f and %.0f", total_rows(a), total_rows(b));
}

static bool same_threads(const struct timing *a, const struct timing *b, struct error *why)
{
    return a->ranks->threads == b->ranks->threads ||
           fail(why, "threads per rank: %g and %g; give them all the same --threads",
                a->ranks->threads, b->ranks->threads);
}

static bool same_rows_per_rank(const struct timing *a, const struct timing *b)
{
    const double tolerance = 0.01; /* for row counts that the ranks do not divide */
    double of_a = total_rows(a) / a->rank_count, of_b = total_rows(b) / b->rank_count;
    return fabs(of_a - of_b) < tolerance * of_a;
}

/* Whether the runs belong to one such series or, for SCALING_NONE, are repeats. */
static bool go_together(const struct timing *a, const struct timing *b, enum series_kind scaling)
{
    struct error why;
    bool ranks_vary = scaling == SCALING_STRONG || scaling == SCALING_WEAK;
    return (ranks_vary || a->rank_count == b->rank_count) &&
           (scaling == SCALING_THREADS || same_threads(a, b, &why)) &&
           same_conditions(a, b, &why) &&
           (scaling == SCALING_WEAK ? same_rows_per_rank(a, b) : same_data(a, b, &why));
}

/* Says each thing once. */
__attribute__((format(printf, 2, 3))) static void note(struct study *study, const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < study->note_count; i++)
        if (strcmp(study->notes[i], text) == 0)
            return;
    study->notes = reallocate(study->notes, study->note_count + 1, sizeof *study->notes);
    study->notes[study->note_count++] = allocate_copy(text, strlen(text) + 1, 1);
}

static void note_cautions(struct study *study, const struct timing *run)
{
    const double rounding = 1 + 1e-6; /* of the file's nine digits */
    if (!run->timing_barrier)
        note(study, "With --no-timing-barrier, waiting is counted as communication.");
    if (phase_figures(run, &run->total).seconds > rounding * run->wall_seconds)
        note(study, "The phases of run %s pass its wall time, so its file cannot be right.",
             run->text[TIMING_RUN_ID]);
    for (const struct timing_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++)
        if (rank->cores > 0 && rank->threads > rounding * rank->cores)
            note(study, "At a rank count of %d threads outnumber cores, which limits the speed-up.",
                 run->rank_count);
}

static int by_ranks_threads_and_time(const void *left, const void *right)
{
    const struct timing *a = *(const struct timing *const *)left;
    const struct timing *b = *(const struct timing *const *)right;
    if (a->rank_count != b->rank_count)
        return a->rank_count - b->rank_count;
    if (a->ranks->threads != b->ranks->threads)
        return a->ranks->threads < b->ranks->threads ? -1 : 1;
    return (a->wall_seconds > b->wall_seconds) - (a->wall_seconds < b->wall_seconds);
}

static bool same_run(const struct timing *a, const struct timing *b)
{
    return a->wall_seconds == b->wall_seconds &&
           strcmp(a->text[TIMING_RUN_ID], b->text[TIMING_RUN_ID]) == 0;
}

/* Fills the study's medians and a point for each, by rising ranks and then threads. */
static void gather_repeats(struct study *study, const struct timing *runs, size_t count,
                           struct study_point *points)
{
    const struct timing **left = allocate(2 * count, sizeof *left), **repeats = left + count;
    for (size_t i = 0; i < count; i++)
        left[i] = &runs[i];
    qsort(left, count, sizeof *left, by_ranks_threads_and_time);
    for (size_t i = 0; i < count; i++) {
        if (!left[i])
            continue;
        struct timing pattern = *left[i];
        size_t found = 0;
        for (size_t j = i; j < count; j++) {
            if (!left[j] || (j > i && !go_together(&pattern, left[j], SCALING_NONE)))
                continue;
            if (found && same_run(repeats[found - 1], left[j]))
                note(study, "Run %s is given more than once, and counts once.",
                     left[j]->text[TIMING_RUN_ID]);
            else
                repeats[found++] = left[j];
            take_libraries(&pattern, left[j]);
            note_cautions(study, left[j]);
            left[j] = NULL;
        }
        struct timing *median = &study->medians[study->median_count];
        *median = median_run(repeats, found);
        points[study->median_count++] = point_of(median, repeats, found);
    }
    release(left);
}

static void add_series(struct study *study, enum series_kind scaling,
                       const struct study_point *points, const size_t *members, size_t count)
{
    struct series series = {scaling, count, allocate(count, sizeof *series.points)};
    const struct study_point *base = &points[members[0]];
    for (size_t k = 0; k < count; k++) {
        series.points[k] = points[members[k]];
        if (scaling != SCALING_NONE)
            point_compare(&series.points[k], base, scaling);
        if (strcmp(data_name(base->median), data_name(series.points[k].median)) != 0)
            note(study, "Weak scaling is over different data files, which must be alike.");
    }
    study->series = reallocate(study->series, study->series_count + 1, sizeof series);
    study->series[study->series_count++] = series;
}

/* A point may be in one series of each kind. `placed` has a bit for each kind that it is in. */
static void find_series(struct study *study, enum series_kind scaling,
                        const struct study_point *points, unsigned *placed)
{
    enum figure workers = workers_figure(scaling);
    unsigned bit = 1U << scaling;
    size_t *members = allocate(study->median_count, sizeof *members);
    for (size_t i = 0; i < study->median_count; i++) {
        if (placed[i] & bit || points[i].figures[workers] < 1)
            continue;
        struct timing pattern = *points[i].median;
        size_t found = 1;
        members[0] = i;
        for (size_t j = i + 1; j < study->median_count; j++)
            if (!(placed[j] & bit) &&
                points[j].figures[workers] > points[members[found - 1]].figures[workers] &&
                go_together(&pattern, points[j].median, scaling)) {
                take_libraries(&pattern, points[j].median);
                members[found++] = j;
            }
        if (found == 1)
            continue;
        add_series(study, scaling, points, members, found);
        for (size_t k = 0; k < found; k++)
            placed[members[k]] |= bit;
    }
    release(members);
}

static bool has_series(const struct study *study, enum series_kind scaling)
{
    for (size_t s = 0; s < study->series_count; s++)
        if (study->series[s].scaling == scaling)
            return true;
    return false;
}

/* Rows differ by design in a weak series, and threads do in a study that has a series of them. */
static void note_differences(struct study *study)
{
    bool threads_vary = has_series(study, SCALING_THREADS);
    for (size_t s = 1; s < study->series_count; s++) {
        const struct series *first = study->series, *other = &study->series[s];
        const struct timing *a = first->points[first->count - 1].median;
        const struct timing *b = other->points[other->count - 1].median;
        bool rows_vary = other->scaling == SCALING_WEAK && first->scaling == SCALING_STRONG;
        struct error why;
        if (!same_conditions(a, b, &why) || !(threads_vary || same_threads(a, b, &why)) ||
            !(rows_vary || same_data(a, b, &why)))
            note(study, "Some runs are not comparable, and are shown apart. They differ in %s.",
                 why.message);
    }
}

struct study study_of(const struct timing *runs, size_t count)
{
    struct study study = {.medians = allocate(count, sizeof *study.medians)};
    struct study_point *points = allocate(count, sizeof *points);
    gather_repeats(&study, runs, count, points);
    unsigned *placed = allocate_zeroed(count, sizeof *placed);
    for (enum series_kind scaling = 0; scaling < SCALING_NONE; scaling++)
        find_series(&study, scaling, points, placed);
    for (size_t i = 0; i < study.median_count; i++)
        if (!placed[i])
            add_series(&study, SCALING_NONE, points, &i, 1);
    note_differences(&study);
    release(placed);
    release(points);
    return study;
}

void study_free(struct study *study)
{
    for (size_t i = 0; i < study->series_count; i++)
        release(study->series[i].points);
    for (size_t i = 0; i < study->median_count; i++)
        timing_free(&study->medians[i]);
    for (size_t i = 0; i < study->note_count; i++)
        release(study->notes[i]);
    release(study->series);
    release(study->medians);
    release(study->notes);
    *study = (struct study){0};
}
