/* A series' plots, each a whole SVG document. */
#ifndef WIDEMARGIN_REPORT_STUDY_PLOTS_H
#define WIDEMARGIN_REPORT_STUDY_PLOTS_H

#include <stdio.h>

#include "report/study.h"

/* These two need two points or more. */
void plot_speed_up(const struct series *series, FILE *out);
void plot_phase_scaling(const struct series *series, FILE *out); /* a curve for each top phase */

/* The three times, stacked, at each point. */
void plot_times(const struct series *series, FILE *out);

/* The top-level phases on each rank, at the last point. */
void plot_ranks(const struct series *series, FILE *out);

#endif
