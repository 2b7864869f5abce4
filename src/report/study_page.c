/* The study as one page, with no script and nothing to fetch. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/memory_stream.h"
#include "report/markup.h"
#include "report/study_plots.h"
#include "report/study_tables.h"
#include "report/study_text.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>WideMargin scaling study</title>\n<style>\n"
    "body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #111; background: #fff;\n"
    "       max-width: 904px; margin: 2em auto; padding: 0 1em }\n"
    "h2 { margin: 1.6em 0 .2em }\n"
    ".job { white-space: pre-line; overflow-wrap: anywhere; color: #444; margin-top: 0 }\n"
    ".note { border-left: 4px solid #e69f00; background: #fdf5e3; padding: .4em .8em;\n"
    "        margin: .4em 0; overflow-wrap: anywhere }\n"
    ".figures { display: flex; flex-wrap: wrap; gap: 1em 24px }\n"
    "figure { margin: 0; display: flex; flex-direction: column; max-width: 100%;\n"
    "         break-inside: avoid }\n"
    "svg { max-width: 100%; height: auto }\n"
    "figcaption { font-size: 13px; color: #444; width: 0; min-width: 100% }\n"
    ".table { overflow-x: auto; margin: 1.4em 0; break-inside: avoid }\n"
    "table { border-collapse: collapse; width: 100%; font-size: 13px;\n"
    "        font-variant-numeric: tabular-nums; border: solid #111; border-width: 1.5px 0 }\n"
    "th, td { padding: .2em .5em; text-align: right; white-space: pre; vertical-align: bottom }\n"
    "th { border-bottom: 1px solid #111 }\n"
    ".text { text-align: left }\n"
    "summary { cursor: pointer }\n"
    "dl { font-size: 13px; color: #444; display: grid; grid-template-columns: 12em 1fr }\n"
    "dt { font-weight: bold } dd { margin: 0 0 .3em }\n"
    "@media print { a, details:not([open]) { display: none } }\n"
    "</style>\n</head>\n<body>\n<h1>Scaling study</h1>\n";

static const char terms[] =
    "<h2>Terms</h2>\n<dl>\n"
    "<dt>Median run</dt><dd>The repeat of median wall time, or the mean of the two in the middle. "
    "Every table and plot shows that run.</dd>\n"
    "<dt>Speed-up</dt><dd>The wall time on the fewest ranks or threads over the wall time here. "
    "For "
    "weak scaling, it is multiplied by the ratio of the rank counts.</dd>\n"
    "<dt>Efficiency</dt><dd>Speed-up over the ideal.</dd>\n"
    "<dt>Efficiency per entry</dt><dd>Kernel entries per second and rank or thread, against "
    "the fewest. It takes out changes in the amount of work.</dd>\n"
    "<dt>Serial fraction</dt><dd>The share of serial work that would explain the speed-up, by "
    "Amdahl's law (the Karp-Flatt metric) or, for weak scaling, by Gustafson's. It is a dash where "
    "no share would: the speed-up is below 1 or above the ideal.</dd>\n"
    "<dt>Comp., comm., sync.</dt><dd>Computation; communication, or moving data; and "
    "synchronization, or waiting for slower ranks.</dd>\n"
    "<dt>Repeated</dt><dd>Computation that more ranks would not shorten.</dd>\n"
    "<dt>Load balance</dt><dd>The mean rank's computation over the busiest rank's.</dd>\n"
    "<dt>Comm. efficiency</dt><dd>The busiest rank's computation over the wall time.</dd>\n"
    "<dt>Parallel efficiency</dt><dd>The product of those two.</dd>\n"
    "<dt>Imbalance</dt><dd>How much more the busiest rank computes than the mean rank.</dd>\n"
    "</dl>\n";

/* Ends a plot, and writes it with a link that saves it as a file of its own. */
static void write_figure(struct memory_stream *plot, const char *file_name, const char *caption,
                         FILE *out)
{
    char *svg = memory_stream_close(plot, NULL);
    fprintf(out, "<figure>\n%s<figcaption>", svg);
    markup_text(out, caption);
    fprintf(out, " <a download=\"%s.svg\" href=\"data:image/svg+xml,", file_name);
    for (const unsigned char *c = (const unsigned char *)svg; *c; c++)
        fprintf(out, isalnum(*c) || strchr(".-=/", *c) ? "%c" : "%%%02X", *c);
    fputs("\">Save as SVG</a></figcaption>\n</figure>\n", out);
    release(svg);
}

static void write_table(struct text_table table, FILE *out)
{
    table_end_as_html(&table, out);
}

static void write_run(const struct timing *run, bool open, FILE *out)
{
    fprintf(out,
            "<details%s><summary>The median run on %d rank%s of %g thread%s</summary>\n"
            "<p class=\"job\">",
            open ? " open" : "", run->rank_count, plural((size_t)run->rank_count),
            run->ranks->threads, run->ranks->threads == 1 ? "" : "s");
    markup_text(out, run->text[TIMING_COMMAND]);
    fputs("\nRun ", out);
    markup_text(out, run->text[TIMING_RUN_ID]);
    fputs("; MPI: ", out);
    markup_text(out, run->text[TIMING_MPI_VERSION]);
    fputs("; BLAS: ", out);
    markup_text(out, run->text[TIMING_BLAS_VERSION]);
    fputs("</p>\n", out);
    write_table(report_phase_table(run), out);
    write_table(report_rank_table(run), out);
    fputs("</details>\n", out);
}

static void write_series(const struct series *series, FILE *out)
{
    static const struct {
        void (*draw)(const struct series *, FILE *);
        size_t least_points;
        const char *file_name, *caption;
    } plots[] = {
        {plot_speed_up, 2, "speed-up", "Speed-up on logarithmic axes. Bars span the repeats."},
        {plot_phase_scaling, 2, "phase-scaling",
         "The phases that take 1% or more of the last run."},
        {plot_times, 1, "times", "Where the time goes."},
        {plot_ranks, 1, "phases", "The phases on each rank, in the last run."},
    };
    fprintf(out, "<h2>%s</h2>\n<p class=\"job\">", scaling_titles[series->scaling]);
    report_describe(series, markup_text, out);
    if (series->count > 1) {
        fputs("</p>\n<p>", out);
        report_bottleneck(series, markup_text, out);
    }
    fputs("</p>\n<div class=\"figures\">\n", out);
    for (size_t p = 0; p < COUNT_OF(plots); p++) {
        if (series->count < plots[p].least_points)
            continue;
        struct memory_stream *plot = memory_stream_open();
        plots[p].draw(series, plot->stream);
        write_figure(plot, plots[p].file_name, plots[p].caption, out);
    }
    fputs("</div>\n", out);
    write_table(report_speed_table(series), out);
    write_table(report_cause_table(series), out);
    for (size_t k = 0; k < series->count; k++)
        write_run(series->points[k].median, series->count == 1, out);
}

static void write_network(const struct network *network, FILE *out)
{
    fputs("<h2>The network</h2>\n<div class=\"figures\">\n", out);
    for (size_t k = 0; k < network->count; k++) {
        if (!network_begins_plot(network, k))
            continue;
        struct memory_stream *plot = memory_stream_open();
        plot_network(network, k, NETWORK_LATENCY, plot->stream);
        write_figure(plot, "latency", "The median latency of a call.", out);
        plot = memory_stream_open();
        plot_network(network, k, NETWORK_BANDWIDTH, plot->stream);
        write_figure(plot, "bandwidth", "What the busiest link carries, at that latency.", out);
    }
    fputs("</div>\n", out);
    write_table(network_table(network), out);
}

void report_write_page(const struct study *study, FILE *out)
{
    fputs(head, out);
    for (size_t i = 0; i < study->note_count; i++) {
        fputs("<p class=\"note\">", out);
        markup_text(out, study->notes[i]);
        fputs("</p>\n", out);
    }
    for (size_t s = 0; s < study->series_count; s++)
        write_series(&study->series[s], out);
    if (study->network.count)
        write_network(&study->network, out);
    fprintf(out, "%s</body>\n</html>\n", study->series_count ? terms : "");
}
