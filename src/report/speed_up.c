#include "report/speed_up.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/timing_file.h"

const struct timing_phase *find_phase(const struct timing_phase *parent, const char *name)
{
    const struct timing_phase *phase = parent ? parent->first_child : NULL;
    while (phase && strcmp(phase->name, name) != 0)
        phase = phase->next;
    return phase;
}

/* To each key's member of one record, adds half of another's. */
static void add_half(void *sum, const void *record, const struct timing_key *keys)
{
    for (const struct timing_key *key = keys; key->name; key++) {
        size_t k = key->offset / sizeof(double);
        ((double *)sum)[k] += ((const double *)record)[k] / 2;
    }
}

static void add_half_of_phase(struct timing *mean, struct timing_phase *sum,
                              const struct timing_phase *phase)
{
    for (int r = 0; r < mean->rank_count; r++)
        add_half(&sum->ranks[r], &phase->ranks[r], timing_tally_keys);
    for (const struct timing_phase *child = phase->first_child; child; child = child->next)
        add_half_of_phase(mean, timing_child(mean, sum, child->name), child);
}

struct timing median_run(const struct timing *const *repeats, size_t count)
{
    const struct timing *lower = repeats[(count - 1) / 2], *upper = repeats[count / 2];
    size_t ranks = (size_t)lower->rank_count;
    struct timing mean = {
        .rank_count = lower->rank_count,
        .ranks = allocate_copy(lower->ranks, ranks, sizeof *mean.ranks),
        .wall_seconds = (lower->wall_seconds + upper->wall_seconds) / 2,
        .timing_barrier = lower->timing_barrier,
        .total = {.name = "total", .ranks = allocate_zeroed(ranks, sizeof(struct tally))},
    };
    for (enum timing_text text = 0; text < TIMING_TEXT_COUNT; text++)
        timing_set_text(&mean, text, lower->text[text]);
    if (upper != lower) {
        char both[TIMING_NAME_ROOM];
        snprintf(both, sizeof both, "%s and %s, averaged", lower->text[TIMING_RUN_ID],
                 upper->text[TIMING_RUN_ID]);
        timing_set_text(&mean, TIMING_RUN_ID, both);
    }
    add_half_of_phase(&mean, &mean.total, &lower->total);
    add_half_of_phase(&mean, &mean.total, &upper->total);
    return mean;
}

/* NaN unless the value is a share, to within the nine digits of a timing file. */
static double as_share(double value)
{
    const double rounding = 1e-6;
    return value > -rounding && value < 1 + rounding ? lesser(greater(value, 0), 1) : NAN;
}

struct study_point point_of(const struct timing *median, const struct timing *const *repeats,
                            size_t count)
{
    struct study_point point = {.median = median};
    const struct timing_phase *total = &median->total;
    struct efficiencies pop = timing_efficiencies(median);
    double *figures = point.figures;
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        figures[figure] = NAN;
    figures[FIGURE_RANKS] = median->rank_count;
    figures[FIGURE_THREADS] = median->ranks->threads;
    figures[FIGURE_ROWS] = RANK_SPREAD(median, rows).sum;
    figures[FIGURE_SECONDS] = median->wall_seconds;
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        figures[FIGURE_COMPUTATION + activity] =
            TALLY_SPREAD(median, total, seconds[activity]).mean;
    figures[FIGURE_REPEATED] = TALLY_SPREAD(median, total, repeated_seconds).max;
    figures[FIGURE_ROUNDS] = TALLY_SPREAD(median, total, counts[COUNT_ROUNDS]).max;
    figures[FIGURE_KERNEL_ENTRIES] = TALLY_SPREAD(median, total, counts[COUNT_KERNEL_ENTRIES]).sum;
    figures[FIGURE_LOAD_BALANCE] = as_share(pop.load_balance);
    figures[FIGURE_COMMUNICATION_EFFICIENCY] = as_share(pop.communication_efficiency);
    figures[FIGURE_PARALLEL_EFFICIENCY] = as_share(pop.parallel_efficiency);
    figures[FIGURE_RUNS] = (double)count;
    figures[FIGURE_MIN_SECONDS] = repeats[0]->wall_seconds;
    figures[FIGURE_MAX_SECONDS] = repeats[count - 1]->wall_seconds;
    return point;
}

/* A run beside its base, whose times it would ideally divide by `quicker`. */
struct run_pair {
    const struct timing *run, *base;
    double quicker;
};

/* On the mean rank. The base may lack the phase. */
static double lost_in(struct run_pair pair, const struct timing_phase *phase,
                      const struct timing_phase *in_base, enum activity activity)
{
    double before = in_base ? TALLY_SPREAD(pair.base, in_base, seconds[activity]).mean : 0;
    return TALLY_SPREAD(pair.run, phase, seconds[activity]).mean - before / pair.quicker;
}

static double lost_seconds(struct run_pair pair, const struct timing_phase *phase,
                           const struct timing_phase *in_base)
{
    double lost = 0;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        lost += lost_in(pair, phase, in_base, activity);
    return lost;
}

/* The top-level phase that loses most, and within it any sub-phase that has most of that loss. */
static struct bottleneck find_bottleneck(struct run_pair pair)
{
    const double near_ideal = 0.05; /* of the run; repeats differ by about as much */
    const struct timing_phase *parent = &pair.run->total, *in_base = &pair.base->total;
    struct bottleneck found = {
        .all_lost_seconds = pair.run->wall_seconds - pair.base->wall_seconds / pair.quicker,
    };
    if (found.all_lost_seconds < near_ideal * pair.run->wall_seconds)
        return found;
    for (;;) {
        const struct timing_phase *worst = NULL;
        double most = found.lost_seconds / 2;
        for (const struct timing_phase *phase = parent->first_child; phase; phase = phase->next) {
            double lost = lost_seconds(pair, phase, find_phase(in_base, phase->name));
            if (lost > most) {
                most = lost;
                worst = phase;
            }
        }
        if (!worst)
            break;
        size_t length = strlen(found.phase);
        snprintf(found.phase + length, sizeof found.phase - length, "%s%s", length ? "/" : "",
                 worst->name);
        found.lost_seconds = most;
        parent = worst;
        in_base = find_phase(in_base, worst->name);
    }
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        if (lost_in(pair, parent, in_base, activity) >
            lost_in(pair, parent, in_base, found.activity))
            found.activity = activity;
    return found;
}

/* With n times the workers of the base and a speed-up S, the serial fraction f is what gives S by
 * Amdahl's law, 1/S = f + (1 - f)/n, or for weak scaling by Gustafson's, S = f + (1 - f) n. No f
 * explains an S below 1 or above n. */
void point_compare(struct study_point *point, const struct study_point *base,
                   enum series_kind scaling)
{
    double *figures = point->figures;
    bool is_weak = scaling == SCALING_WEAK;
    double n = figures[workers_figure(scaling)] / base->figures[workers_figure(scaling)];
    double quicker = base->figures[FIGURE_SECONDS] / figures[FIGURE_SECONDS];
    double speed_up = is_weak ? n * quicker : quicker;
    figures[FIGURE_IDEAL_SPEED_UP] = n;
    figures[FIGURE_SPEED_UP] = speed_up;
    figures[FIGURE_EFFICIENCY] = speed_up / n;
    if (n > 1)
        figures[FIGURE_SERIAL_FRACTION] =
            as_share((is_weak ? n - speed_up : n / speed_up - 1) / (n - 1));
    if (base->figures[FIGURE_KERNEL_ENTRIES] >= 1 && figures[FIGURE_KERNEL_ENTRIES] >= 1)
        figures[FIGURE_WORK_EFFICIENCY] =
            figures[FIGURE_KERNEL_ENTRIES] / base->figures[FIGURE_KERNEL_ENTRIES] * quicker / n;
    point->bottleneck =
        find_bottleneck((struct run_pair){point->median, base->median, is_weak ? 1 : n});
}
