#include "report/study_tables.h"

#include <math.h>

#include "core/numbers.h"
#include "io/timing_file.h"

const char *const scaling_titles[] = {"Strong scaling", "Weak scaling", "Thread scaling",
                                      "One rank count"};

static const struct {
    const char *key; /* in CSV */
    const char *title;
    enum cell_style style;
} figures[FIGURE_COUNT] = {
    [FIGURE_RANKS] = {"ranks", "ranks", CELL_WHOLE},
    [FIGURE_THREADS] = {"threads", "threads", CELL_WHOLE},
    [FIGURE_ROWS] = {"rows", "rows", CELL_WHOLE},
    [FIGURE_SECONDS] = {"seconds", "median\nseconds", CELL_SECONDS},
    [FIGURE_COMPUTATION] = {"computation_seconds", "comp.\nseconds", CELL_SECONDS},
    [FIGURE_COMMUNICATION] = {"communication_seconds", "comm.\nseconds", CELL_SECONDS},
    [FIGURE_SYNCHRONIZATION] = {"synchronization_seconds", "sync.\nseconds", CELL_SECONDS},
    [FIGURE_REPEATED] = {"repeated_seconds", "repeated\nseconds", CELL_SECONDS},
    [FIGURE_ROUNDS] = {"rounds", "rounds", CELL_WHOLE},
    [FIGURE_KERNEL_ENTRIES] = {"kernel_entries", "kernel\nentries", CELL_SCALED},
    [FIGURE_LOAD_BALANCE] = {"load_balance", "load\nbalance", CELL_PERCENT},
    [FIGURE_COMMUNICATION_EFFICIENCY] = {"communication_efficiency", "comm.\neff.", CELL_PERCENT},
    [FIGURE_PARALLEL_EFFICIENCY] = {"parallel_efficiency", "parallel\neff.", CELL_PERCENT},
    [FIGURE_RUNS] = {"runs", "runs", CELL_WHOLE},
    [FIGURE_MIN_SECONDS] = {"min_seconds", "min", CELL_SECONDS},
    [FIGURE_MAX_SECONDS] = {"max_seconds", "max", CELL_SECONDS},
    [FIGURE_IDEAL_SPEED_UP] = {"ideal_speed_up", "ideal", CELL_RATIO},
    [FIGURE_SPEED_UP] = {"speed_up", "speed-up", CELL_RATIO},
    [FIGURE_EFFICIENCY] = {"efficiency", "efficiency", CELL_PERCENT},
    [FIGURE_SERIAL_FRACTION] = {"serial_fraction", "serial\nfraction", CELL_PERCENT},
    [FIGURE_WORK_EFFICIENCY] = {"efficiency_per_entry", "eff. per\nentry", CELL_PERCENT},
};

const char *figure_key(enum figure figure)
{
    return figures[figure].key;
}

static struct text_table series_table(const struct series *series, const enum figure *columns,
                                      size_t count)
{
    const char *titles[FIGURE_COUNT] = {0};
    for (size_t c = 0; c < count; c++)
        titles[c] = figures[columns[c]].title;
    struct text_table table = table_begin(titles, count, 0);
    for (size_t k = 0; k < series->count; k++)
        for (size_t c = 0; c < count; c++)
            table_add_number(&table, figures[columns[c]].style,
                             series->points[k].figures[columns[c]]);
    return table;
}

struct text_table report_speed_table(const struct series *series)
{
    const enum figure columns[] = {
        workers_figure(series->scaling),
        FIGURE_ROWS,
        FIGURE_RUNS,
        FIGURE_SECONDS,
        FIGURE_MIN_SECONDS,
        FIGURE_MAX_SECONDS,
        FIGURE_SPEED_UP,
        FIGURE_EFFICIENCY,
        FIGURE_WORK_EFFICIENCY,
        FIGURE_SERIAL_FRACTION,
    };
    size_t count = COUNT_OF(columns);
    while (series->scaling == SCALING_NONE && columns[count - 1] >= FIGURE_IDEAL_SPEED_UP)
        count--;
    return series_table(series, columns, count);
}

struct text_table report_cause_table(const struct series *series)
{
    const enum figure columns[] = {
        workers_figure(series->scaling),
        FIGURE_ROUNDS,
        FIGURE_KERNEL_ENTRIES,
        FIGURE_COMPUTATION,
        FIGURE_COMMUNICATION,
        FIGURE_SYNCHRONIZATION,
        FIGURE_REPEATED,
        FIGURE_LOAD_BALANCE,
        FIGURE_COMMUNICATION_EFFICIENCY,
        FIGURE_PARALLEL_EFFICIENCY,
    };
    return series_table(series, columns, COUNT_OF(columns));
}

static void add_phase(struct text_table *table, const struct timing *run,
                      const struct timing_phase *phase, int depth, bool transfers)
{
    struct phase_figures derived = phase_figures(run, phase);
    table_add(table, "%*s%s", 2 * depth, "", phase->name);
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
        struct spread time = TALLY_SPREAD(run, phase, seconds[activity]);
        table_add_number(table, CELL_SECONDS, time.min);
        table_add_number(table, CELL_SECONDS, time.mean);
        table_add_number(table, CELL_SECONDS, time.max);
    }
    table_add_number(table, CELL_PERCENT, derived.imbalance);
    table_add_number(table, CELL_PERCENT, derived.share);
    table_add_number(table, CELL_WHOLE, TALLY_SPREAD(run, phase, calls).max);
    table_add_number(table, CELL_SCALED, TALLY_SPREAD(run, phase, bytes).max);
    table_add_number(table, CELL_RATIO, derived.gflops > 0 ? derived.gflops : NAN);
    if (transfers)
        table_add_number(table, CELL_SECONDS, TALLY_SPREAD(run, phase, transfer_seconds).mean);
}

static void add_sub_phases(struct text_table *table, const struct timing *run,
                           const struct timing_phase *parent, int depth, bool transfers)
{
    for (const struct timing_phase *phase = parent->first_child; phase; phase = phase->next) {
        add_phase(table, run, phase, depth, transfers);
        add_sub_phases(table, run, phase, depth + 1, transfers);
    }
}

struct text_table report_phase_table(const struct timing *run)
{
    static const char *const titles[] = {
        "phase",      "comp.\nmin", "mean",      "max",
        "comm.\nmin", "mean",       "max",       "sync.\nmin",
        "mean",       "max",        "imbalance", "share",
        "calls",      "bytes",      "GFLOP/s",   "device\ntransfers",
    };
    bool transfers = TALLY_SPREAD(run, &run->total, transfer_seconds).max > 0;
    struct text_table table = table_begin(titles, COUNT_OF(titles) - !transfers, 1);
    add_sub_phases(&table, run, &run->total, 0, transfers);
    add_phase(&table, run, &run->total, 0, transfers);
    return table;
}

struct text_table report_rank_table(const struct timing *run)
{
    static const char *const titles[] = {
        "rank", "host", "device", "threads", "cores", "rows", "peak\nMB", "working\nMB",
    };
    const double megabyte = 1 << 20;
    struct text_table table = table_begin(titles, COUNT_OF(titles), 3);
    for (int r = 0; r < run->rank_count; r++) {
        const struct timing_rank *rank = &run->ranks[r];
        table_add(&table, "%d", r);
        table_add(&table, "%s", rank->host);
        table_add(&table, "%s", rank->device);
        table_add_number(&table, CELL_WHOLE, rank->threads);
        table_add_number(&table, CELL_SCALED, rank->cores);
        table_add_number(&table, CELL_WHOLE, rank->rows);
        table_add_number(&table, CELL_WHOLE, rank->peak_memory_bytes / megabyte);
        table_add_number(&table, CELL_WHOLE, rank->peak_working_bytes / megabyte);
    }
    return table;
}

void report_describe(const struct series *series, text_writer *write, FILE *out)
{
    static const struct {
        const char *before;
        enum timing_text text;
    } parts[] = {
        {"", TIMING_TOOL},          {" ", TIMING_SETTINGS},
        {" ", TIMING_DATA},         {"\nWideMargin ", TIMING_VERSION},
        {" on ", TIMING_DEVICE},    {", BLAS kernel ", TIMING_BLAS_KERNEL},
        {", ", TIMING_MPI_VERSION}, {", allreduce ", TIMING_ALLREDUCE},
    };
    const struct timing *run = series->points[series->count - 1].median;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (*run->text[parts[i].text] && !is_unused(run, parts[i].text)) {
            fputs(parts[i].before, out);
            write(out, run->text[parts[i].text]);
        }
    }
    if (series->scaling == SCALING_THREADS)
        fprintf(out, ", ranks %d\n", run->rank_count);
    else
        fprintf(out, ", threads per rank %g\n", run->ranks->threads);
}

void report_bottleneck(const struct series *series, text_writer *write, FILE *out)
{
    const struct study_point *last = &series->points[series->count - 1];
    const struct bottleneck *bottleneck = &last->bottleneck;
    enum figure workers = workers_figure(series->scaling);
    fprintf(out, "On %g %s", last->figures[workers], figures[workers].key);
    if (!*bottleneck->phase) {
        fputs(", no phase limits scaling.\n", out);
        return;
    }
    fputs(", the phase that limits scaling is ", out);
    write(out, bottleneck->phase);
    fprintf(
        out,
        ".\nIt takes %.3f s more than the ideal, chiefly in %s; the whole run takes %.3f s more.\n",
        bottleneck->lost_seconds, timing_tally_keys[bottleneck->activity].name,
        bottleneck->all_lost_seconds);
}
