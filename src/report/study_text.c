#include "report/study_text.h"

#include <math.h>
#include <string.h>

#include "report/names.h"
#include "report/study_tables.h"

static void write_plainly(FILE *out, const char *text)
{
    fputs(text, out);
}

static void write_table(struct text_table table, FILE *out)
{
    fputc('\n', out);
    table_end_as_text(&table, out);
}

void report_write_text(const struct study *study, bool phases, FILE *out)
{
    for (size_t s = 0; s < study->series_count; s++) {
        const struct series *series = &study->series[s];
        fprintf(out, "%s%s: ", s ? "\n" : "", scaling_titles[series->scaling]);
        report_describe(series, write_plainly, out);
        write_table(report_speed_table(series), out);
        write_table(report_cause_table(series), out);
        if (series->count > 1) {
            fputc('\n', out);
            report_bottleneck(series, write_plainly, out);
        }
        for (size_t k = 0; phases && k < series->count; k++) {
            const struct timing *run = series->points[k].median;
            fprintf(out, "\nRun %s: %s\n", run->text[TIMING_RUN_ID], run->text[TIMING_COMMAND]);
            write_table(report_phase_table(run), out);
            write_table(report_rank_table(run), out);
        }
    }
    if (study->network.count) {
        fprintf(out, "%sThe network\n", study->series_count ? "\n" : "");
        write_table(network_table(&study->network), out);
    }
    for (size_t i = 0; i < study->note_count; i++)
        fprintf(out, "%sNote: %s\n", i ? "" : "\n", study->notes[i]);
}

static void write_csv_text(FILE *out, const char *text)
{
    fputc(',', out);
    write_csv_name(text, out);
}

void report_write_csv(const struct study *study, FILE *out)
{
    static const char *const scaling_keys[] = {"strong", "weak", "threads", "none"};
    fputs("series,scaling", out);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        fprintf(out, ",%s", figure_key(figure));
    fputs(",data,settings,limiting_phase\n", out);
    for (size_t s = 0; s < study->series_count; s++) {
        const struct series *series = &study->series[s];
        for (const struct study_point *point = series->points;
             point < series->points + series->count; point++) {
            fprintf(out, "%zu,%s", s + 1, scaling_keys[series->scaling]);
            for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
                fputc(',', out);
                if (isfinite(point->figures[figure]))
                    fprintf(out, "%.10g", point->figures[figure]);
            }
            write_csv_text(out, point->median->text[TIMING_DATA]);
            write_csv_text(out, point->median->text[TIMING_SETTINGS]);
            write_csv_text(out, point->bottleneck.phase);
            fputc('\n', out);
        }
    }
}
