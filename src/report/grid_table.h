/* A grid search's table, as text and as CSV. */
#ifndef WIDEMARGIN_REPORT_GRID_TABLE_H
#define WIDEMARGIN_REPORT_GRID_TABLE_H

#include <stdio.h>

#include "core/settings.h"

/* The best few points, then the flags of the best, and whether it is on an edge. */
void grid_print(const wm_grid *grid, FILE *out);
void grid_write_csv(const wm_grid *grid, FILE *out);

const char *metric_title(wm_metric metric);

enum {
    SCORE_DIGITS = 6
};

struct score_text {
    char text[32];
};

/* A score or a spread as people read it, to so many significant digits: "85.07%", or "-" for NAN.
 */
struct score_text score_text(wm_metric metric, double score, int digits);

#endif
