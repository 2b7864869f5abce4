/* A grid search as an SVG picture. */
#ifndef WIDEMARGIN_REPORT_HEAT_MAP_H
#define WIDEMARGIN_REPORT_HEAT_MAP_H

#include <stdio.h>

#include "core/settings.h"

/* Draws the two axes with the most values. A cell shows its best point over any others. */
void heat_map_write(const wm_grid *grid, const char *data_name, FILE *out);

#endif
