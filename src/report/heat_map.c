#include "report/heat_map.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/memory_stream.h"
#include "report/grid_table.h"
#include "report/svg.h"

/* In pixels. */
enum {
    CELL_WIDTH = 72,
    CELL_HEIGHT = 30,
    LEFT = 100, /* of the cells */
    TOP = 64,
    RIGHT = 24,
    BOTTOM = 104,
    LEAST_WIDTH = 820,
    LEGEND_STEP = 5,
    LEGEND_HEIGHT = 12,
};

enum {
    CELL_DIGITS = 4,
    LEGEND_STEPS = 40,
};

struct heat_map {
    const wm_grid *grid;
    wm_parameter across, up;
    size_t columns, rows;
    const wm_grid_point **cells; /* row by row, from the bottom; NULL where the grid has no point */
    const wm_grid_point *best, *worst;
    FILE *out;
};

/* How far a point is from the best, whichever way the metric runs. NaN if it has no score. */
static double shortfall(const struct heat_map *map, const wm_grid_point *point)
{
    return point ? fabs(point->score - map->best->score) : NAN;
}

static wm_parameter longest_axis(const wm_grid *grid, wm_parameter except)
{
    wm_parameter longest = except == 0 ? 1 : 0;
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (axis != except && grid->axes[axis].count > grid->axes[longest].count)
            longest = axis;
    return longest;
}

static size_t position(const wm_grid *grid, const wm_grid_point *point, wm_parameter axis)
{
    size_t k = 0;
    while (k + 1 < grid->axes[axis].count && grid->axes[axis].values[k] != point->value[axis])
        k++;
    return k;
}

static struct heat_map lay_out(const wm_grid *grid, FILE *out)
{
    struct heat_map map = {grid, longest_axis(grid, WM_PARAMETERS), .out = out};
    map.up = longest_axis(grid, map.across);
    map.columns = max_size(grid->axes[map.across].count, 1);
    map.rows = max_size(grid->axes[map.up].count, 1);
    map.best = map.worst = &grid->points[grid->best];
    map.cells = allocate_zeroed(map.columns * map.rows, sizeof(const wm_grid_point *));
    for (const wm_grid_point *point = grid->points; point < grid->points + grid->count; point++) {
        size_t cell =
            position(grid, point, map.up) * map.columns + position(grid, point, map.across);
        double so_far = shortfall(&map, map.cells[cell]);
        if (point == map.best || isnan(so_far) || shortfall(&map, point) < so_far)
            map.cells[cell] = point;
    }
    for (size_t cell = 0; cell < map.columns * map.rows; cell++)
        if (shortfall(&map, map.cells[cell]) > shortfall(&map, map.worst))
            map.worst = map.cells[cell];
    return map;
}

struct cell_colour {
    char fill[sizeof "#rrggbb"];
    bool is_dark;
};

/* For a share of the worst shortfall. Most of a grid lies close to the best, so a square root gives
 * that end most of the colours. They go from dark blue through teal to pale yellow: lightness rises
 * all the way, which survives grey print. */
static struct cell_colour colour_of(double share)
{
    static const double stops[][3] = {{22, 48, 118}, {96, 190, 186}, {255, 252, 214}};
    const double dark_below = 0.32; /* where white text becomes the more legible */
    if (isnan(share))
        return (struct cell_colour){"#e8e8e8", false};
    double lightness = sqrt(share);
    size_t from = lightness >= 0.5;
    double part = 2 * lightness - (double)from;
    unsigned char rgb[3];
    for (size_t k = 0; k < 3; k++)
        rgb[k] = (unsigned char)lround((1 - part) * stops[from][k] + part * stops[from + 1][k]);
    struct cell_colour colour = {.is_dark = lightness < dark_below};
    snprintf(colour.fill, sizeof colour.fill, "#%02x%02x%02x", rgb[0], rgb[1], rgb[2]);
    return colour;
}

static double cell_left(size_t column)
{
    return LEFT + (double)column * CELL_WIDTH;
}

static double cell_top(const struct heat_map *map, size_t row)
{
    return TOP + (double)(map->rows - 1 - row) * CELL_HEIGHT;
}

static void write_values(const wm_grid *grid, const wm_grid_point *point, FILE *text)
{
    const char *separator = "";
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (grid->axes[axis].count) {
            fprintf(text, "%s%s = %g", separator, parameter_name(axis), point->value[axis]);
            separator = ", ";
        }
}

static void draw_score(const struct heat_map *map, double x, double y, const char *style,
                       const wm_grid_point *point)
{
    svg_text(map->out, x, y, style, "%s",
             score_text(map->grid->metric, point->score, CELL_DIGITS).text);
}

static void draw_cell(const struct heat_map *map, size_t row, size_t column)
{
    const wm_grid_point *point = map->cells[row * map->columns + column];
    if (!point)
        return;
    double lack = shortfall(map, point), x = cell_left(column), y = cell_top(map, row);
    struct cell_colour colour = colour_of(lack > 0 ? lack / shortfall(map, map->worst) : lack);
    struct memory_stream *memory = memory_stream_open();
    write_values(map->grid, point, memory->stream);
    fprintf(memory->stream, ", spread %s",
            score_text(map->grid->metric, point->spread, CELL_DIGITS).text);
    char *note = memory_stream_close(memory, NULL);
    svg_begin_group(map->out, note);
    svg_box(map->out, x, y, CELL_WIDTH, CELL_HEIGHT, colour.fill, "stroke=\"white\"");
    draw_score(map, x + CELL_WIDTH / 2.0, y + CELL_HEIGHT / 2.0,
               colour.is_dark ? "fill=\"white\"" : "", point);
    svg_end_group(map->out);
    release(note);
}

static void draw_cells(const struct heat_map *map)
{
    for (size_t row = 0; row < map->rows; row++)
        for (size_t column = 0; column < map->columns; column++)
            draw_cell(map, row, column);
    svg_box(map->out, cell_left(position(map->grid, map->best, map->across)),
            cell_top(map, position(map->grid, map->best, map->up)), CELL_WIDTH, CELL_HEIGHT, "none",
            "stroke=\"#ff7a00\" stroke-width=\"3\"");
}

static void draw_axes(const struct heat_map *map)
{
    const wm_axis *across = &map->grid->axes[map->across], *up = &map->grid->axes[map->up];
    double bottom = cell_top(map, 0) + CELL_HEIGHT;
    for (size_t column = 0; column < across->count; column++)
        svg_text(map->out, cell_left(column) + CELL_WIDTH / 2.0, bottom + 0.7 * SVG_LINE, "",
                 "%.5g", across->values[column]);
    for (size_t row = 0; row < up->count; row++)
        svg_text(map->out, LEFT - SVG_CHARACTER, cell_top(map, row) + CELL_HEIGHT / 2.0,
                 SVG_UP_TO_X, "%.4g", up->values[row]);
    if (across->count)
        svg_text(map->out, (LEFT + cell_left(map->columns)) / 2, bottom + 1.8 * SVG_LINE, "", "%s",
                 parameter_name(map->across));
    if (up->count)
        svg_text_upwards(map->out, SVG_LINE, (TOP + bottom) / 2, parameter_name(map->up));
}

static void draw_legend(const struct heat_map *map, double bottom)
{
    double y = bottom - SVG_LINE;
    for (int k = 0; k <= LEGEND_STEPS; k++)
        svg_box(map->out, LEFT + k * LEGEND_STEP, y - SVG_LINE / 2.0 - LEGEND_HEIGHT, LEGEND_STEP,
                LEGEND_HEIGHT, colour_of(1 - (double)k / LEGEND_STEPS).fill, "");
    draw_score(map, LEFT, y, "", map->worst);
    draw_score(map, LEFT + LEGEND_STEPS * LEGEND_STEP, y, "", map->best);
}

static void draw_heading(const struct heat_map *map, const char *data_name)
{
    const wm_grid *grid = map->grid;
    struct memory_stream *memory = memory_stream_open();
    write_values(grid, map->best, memory->stream);
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (axis != map->across && axis != map->up && grid->axes[axis].count > 1)
            fprintf(memory->stream, ". Each cell is at its best %s", parameter_name(axis));
    char *best = memory_stream_close(memory, NULL);
    svg_text(map->out, LEFT, SVG_LINE, SVG_FROM_X " font-size=\"16\"", "%s", basename(data_name));
    svg_text(map->out, LEFT, 2.2 * SVG_LINE, SVG_FROM_X, "%zu-fold %s; outlined, the best: %s",
             grid->folds, metric_title(grid->metric), best);
    release(best);
}

void heat_map_write(const wm_grid *grid, const char *data_name, FILE *out)
{
    struct heat_map map = lay_out(grid, out);
    double height = cell_top(&map, 0) + CELL_HEIGHT + BOTTOM;
    svg_begin(out, "Grid search", greater(cell_left(map.columns) + RIGHT, LEAST_WIDTH), height);
    draw_heading(&map, data_name);
    draw_cells(&map);
    draw_axes(&map);
    draw_legend(&map, height);
    svg_end(out);
    release(map.cells);
}
