/* The values of a grid's axis, as typed: a comma-separated list of numbers and ranges.
 *
 *     1,10,100        2^-5:2^15:x4        0.1:0.9:+0.2
 */
#ifndef WIDEMARGIN_CLI_GRID_VALUES_H
#define WIDEMARGIN_CLI_GRID_VALUES_H

#include "cli/options.h"
#include "core/settings.h"

/* Adds to the axis, whose values the caller frees, even on failure. */
bool grid_values_parse(const char *text, enum bounds bounds, wm_axis *axis, struct error *err);

#endif
