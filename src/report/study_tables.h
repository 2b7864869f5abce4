/* What a study's text and its page share: the tables, and the sentences around them. */
#ifndef WIDEMARGIN_REPORT_STUDY_TABLES_H
#define WIDEMARGIN_REPORT_STUDY_TABLES_H

#include "report/study.h"
#include "report/table.h"

extern const char *const scaling_titles[]; /* by enum series_kind */

const char *figure_key(enum figure figure); /* its column in CSV */

struct text_table report_speed_table(const struct series *series);
struct text_table report_cause_table(const struct series *series);
struct text_table report_phase_table(const struct timing *run);
struct text_table report_rank_table(const struct timing *run);

/* Puts out a text that came from a file. */
typedef void text_writer(FILE *out, const char *text);

/* The job and what it ran on, in two lines. */
void report_describe(const struct series *series, text_writer *write, FILE *out);

/* What holds back the last point of a series of two or more. */
void report_bottleneck(const struct series *series, text_writer *write, FILE *out);

#endif
