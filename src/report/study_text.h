/* A scaling study as text, as CSV, or as one self-contained page. */
#ifndef WIDEMARGIN_REPORT_STUDY_TEXT_H
#define WIDEMARGIN_REPORT_STUDY_TEXT_H

#include <stdio.h>

#include "report/study.h"

/* With `phases`, also each point's median run, phase by phase and rank by rank. */
void report_write_text(const struct study *study, bool phases, FILE *out);
void report_write_csv(const struct study *study, FILE *out);
void report_write_page(const struct study *study, FILE *out);

#endif
