#include "report/chart.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "report/svg.h"

/* In pixels. */
enum {
    LEFT = 62,
    RIGHT = 16,
    TOP = 10,
    AXIS_ROOM = 46, /* below the x axis, for its ticks and title */
    TICK = 4,
    INSET = 14, /* keeps dots off the axes */
    SWATCH = 18,
    LABEL_GAP = 36, /* the least between two labels of the x axis */
    WIDEST_BAR = 56,
    BAR_PITCH = 28, /* of horizontal bars, until they fill twice a chart's height */
};

enum {
    MOST_TICKS = 7,
};

/* Okabe and Ito's palette. */
const char *chart_colour(size_t k)
{
    static const char *const colours[] = {"#0072b2", "#e69f00", "#cc79a7", "#009e73",
                                          "#d55e00", "#56b4e9", "#333333", "#f0e442"};
    return colours[k % COUNT_OF(colours)];
}

static const char *const form_styles[] = {
    [DRAWN_AS_BOX] = "",
    [DRAWN_AS_PALE_BOX] = "opacity=\"0.3\"",
    [DRAWN_AS_LINE] = "stroke-width=\"1.6\"",
    [DRAWN_AS_DASHES] = "stroke-width=\"1.6\" stroke-dasharray=\"5 4\"",
};

/* Maps values from `low` to `high` onto pixels from `start` to `end`. */
struct chart_axis {
    double low, high, start, end;
    bool is_logarithmic;
};

struct chart {
    FILE *out;
    double right, bottom;
    struct chart_axis x, y;
};

static double pixel(struct chart_axis axis, double value)
{
    double part = axis.is_logarithmic ? log(value / axis.low) / log(axis.high / axis.low)
                                      : (value - axis.low) / (axis.high - axis.low);
    return axis.start + (axis.high > axis.low ? part : 0.5) * (axis.end - axis.start);
}

static void draw_key(FILE *out, const struct chart_key *key, double x, double y)
{
    const double side = 11;
    if (key->form == DRAWN_AS_BOX || key->form == DRAWN_AS_PALE_BOX)
        svg_box(out, x + SWATCH - side, y - side / 2, side, side, key->colour,
                form_styles[key->form]);
    else
        svg_line(out, x, y, x + SWATCH, y, key->colour, form_styles[key->form]);
    if (key->form == DRAWN_AS_LINE)
        svg_dot(out, x + SWATCH / 2.0, y, key->colour);
    svg_text(out, x + SWATCH + TICK, y, SVG_FROM_X, "%s", key->label);
}

/* Returns where the legend ends. With no stream, it only measures. */
static double draw_legend(FILE *out, const struct chart *chart, const struct chart_key *keys,
                          size_t count)
{
    double x = LEFT, y = chart->bottom + AXIS_ROOM + SVG_LINE / 2.0;
    for (const struct chart_key *key = keys; key < keys + count; key++) {
        if (!key->label)
            continue;
        double width = SWATCH + 2 * TICK + SVG_CHARACTER * (double)strlen(key->label);
        if (x > LEFT && x + width > chart->right + RIGHT) {
            x = LEFT;
            y += SVG_LINE;
        }
        if (out)
            draw_key(out, key, x, y);
        x += width;
    }
    return y + SVG_LINE / 2.0;
}

static struct chart chart_begin(FILE *out, struct chart_titles titles, double width, double height,
                                const struct chart_key *keys, size_t count)
{
    struct chart chart = {out, width - RIGHT, TOP + height,
                          .x = {.start = LEFT, .end = width - RIGHT},
                          .y = {.start = TOP + height, .end = TOP}};
    svg_begin(out, titles.whole, width, draw_legend(NULL, &chart, keys, count) + TICK);
    svg_text(out, (LEFT + chart.right) / 2, chart.bottom + AXIS_ROOM - 3 * TICK, "", "%s",
             titles.x);
    svg_text_upwards(out, SVG_LINE / 2.0, (TOP + chart.bottom) / 2, titles.y);
    draw_legend(out, &chart, keys, count);
    return chart;
}

static void chart_end(const struct chart *chart)
{
    svg_line(chart->out, LEFT, TOP, LEFT, chart->bottom, "black", "");
    svg_line(chart->out, LEFT, chart->bottom, chart->right, chart->bottom, "black", "");
    svg_end(chart->out);
}

static void draw_number(FILE *out, double x, double y, const char *style, double value)
{
    if (value >= 1e6)
        svg_text(out, x, y, style, "%.3gM", value / 1e6);
    else if (value >= 1e4)
        svg_text(out, x, y, style, "%.3gk", value / 1e3);
    else
        svg_text(out, x, y, style, "%.4g", value);
}

static void tick_x(const struct chart *chart, double at, double label)
{
    double x = pixel(chart->x, at);
    svg_line(chart->out, x, chart->bottom, x, chart->bottom + TICK, "black", "");
    draw_number(chart->out, x, chart->bottom + TICK + SVG_LINE / 2.0, "", label);
}

static void tick_y(const struct chart *chart, double at, double label)
{
    double y = pixel(chart->y, at);
    if (at == label)
        svg_line(chart->out, LEFT, y, chart->right, y, "#e4e4e4", "");
    svg_line(chart->out, LEFT - TICK, y, LEFT, y, "black", "");
    draw_number(chart->out, LEFT - 2 * TICK, y, SVG_UP_TO_X, label);
}

typedef void tick_drawer(const struct chart *chart, double at, double label);

/* In steps of 1, 2 or 5 times a power of ten. */
static void tick_evenly(const struct chart *chart, struct chart_axis axis, tick_drawer *tick)
{
    double least = (axis.high - axis.low) / MOST_TICKS, power = pow(10, floor(log10(least)));
    double step = power * (least <= power       ? 1
                           : least <= 2 * power ? 2
                           : least <= 5 * power ? 5
                                                : 10);
    for (int k = 0; k <= MOST_TICKS; k++) {
        double value = (ceil(axis.low / step) + k) * step;
        if (value <= axis.high)
            tick(chart, value, value);
    }
}

/* Evenly under a decade, at 1, 2 and 5 under three, and otherwise at powers of ten. */
static void tick_logarithmic_y(const struct chart *chart)
{
    static const double multiples[] = {1, 2, 5};
    double decades = log10(chart->y.high / chart->y.low);
    if (decades < 1) {
        tick_evenly(chart, chart->y, tick_y);
        return;
    }
    double first = floor(log10(chart->y.low)), stride = ceil(decades / MOST_TICKS);
    for (int k = 0; k <= MOST_TICKS + 1; k++)
        for (size_t m = 0; m < (decades < 3 ? COUNT_OF(multiples) : 1); m++) {
            double value = multiples[m] * pow(10, first + k * stride);
            if (value >= chart->y.low && value <= chart->y.high)
                tick_y(chart, value, value);
        }
}

static bool is_drawable(double value)
{
    return value > 1e-100 && value < 1e100; /* so that a ratio of two is finite */
}

static bool is_shown(const struct chart_mark *mark)
{
    return is_drawable(mark->x) && is_drawable(mark->y);
}

static bool has_bar(const struct chart_mark *mark)
{
    return is_drawable(mark->low) && is_drawable(mark->high) && mark->low < mark->high;
}

static void include(struct chart_axis *axis, double value)
{
    axis->low = axis->is_logarithmic ? lesser(axis->low, value) : value;
    axis->high = axis->is_logarithmic ? greater(axis->high, value) : value;
    axis->is_logarithmic = true;
}

static void draw_curve(const struct chart *chart, const struct chart_curve *curve)
{
    const char *colour = curve->key.colour;
    const struct chart_mark *previous = NULL;
    for (const struct chart_mark *mark = curve->marks; mark < curve->marks + curve->count; mark++) {
        if (!is_shown(mark))
            continue;
        double x = pixel(chart->x, mark->x), y = pixel(chart->y, mark->y);
        if (previous)
            svg_line(chart->out, pixel(chart->x, previous->x), pixel(chart->y, previous->y), x, y,
                     colour, form_styles[curve->key.form]);
        if (curve->key.form == DRAWN_AS_LINE)
            svg_dot(chart->out, x, y, colour);
        if (has_bar(mark)) {
            double low = pixel(chart->y, mark->low), high = pixel(chart->y, mark->high);
            svg_line(chart->out, x, low, x, high, colour, "");
            svg_line(chart->out, x - TICK, low, x + TICK, low, colour, "");
            svg_line(chart->out, x - TICK, high, x + TICK, high, colour, "");
        }
        previous = mark;
    }
}

/* Fits the axes to the curves, and returns the one with the most marks to show, if any has one. */
static const struct chart_curve *fit_axes(struct chart *chart, const struct chart_curve *curves,
                                          size_t count)
{
    const struct chart_curve *fullest = NULL;
    size_t most = 0;
    for (const struct chart_curve *curve = curves; curve < curves + count; curve++) {
        size_t shown = 0;
        for (const struct chart_mark *mark = curve->marks; mark < curve->marks + curve->count;
             mark++) {
            if (!is_shown(mark))
                continue;
            include(&chart->x, mark->x);
            include(&chart->y, mark->y);
            include(&chart->y, has_bar(mark) ? mark->low : mark->y);
            include(&chart->y, has_bar(mark) ? mark->high : mark->y);
            if (++shown > most) {
                most = shown;
                fullest = curve;
            }
        }
    }
    const double margin = 1.08; /* a factor, which also gives level curves a range */
    chart->y.low /= margin;
    chart->y.high *= margin;
    chart->x.start += INSET;
    chart->x.end -= INSET;
    return fullest;
}

void chart_curves(FILE *out, struct chart_titles titles, const struct chart_curve *curves,
                  size_t count)
{
    struct chart_key *keys = allocate(count, sizeof *keys);
    for (size_t c = 0; c < count; c++)
        keys[c] = curves[c].key;
    struct chart chart = chart_begin(out, titles, CHART_WIDTH, CHART_HEIGHT, keys, count);
    const struct chart_curve *fullest = fit_axes(&chart, curves, count);
    double labelled = -INFINITY;
    for (size_t k = 0; fullest && k < fullest->count; k++) {
        const struct chart_mark *mark = &fullest->marks[k];
        if (is_shown(mark) && pixel(chart.x, mark->x) - labelled >= LABEL_GAP) {
            labelled = pixel(chart.x, mark->x);
            tick_x(&chart, mark->x, mark->x);
        }
    }
    if (fullest)
        tick_logarithmic_y(&chart);
    for (size_t c = 0; c < count; c++) {
        draw_curve(&chart, &curves[c]);
        release(curves[c].marks);
    }
    chart_end(&chart);
    release(keys);
}

static double longest_bar(const struct chart_bars *bars)
{
    double longest = 0;
    for (size_t b = 0; b < bars->count; b++) {
        double length = 0;
        for (size_t p = 0; p < bars->parts; p++)
            length += bars->lengths[b * bars->parts + p];
        longest = greater(longest, length);
    }
    return is_drawable(longest) ? longest : 1;
}

void chart_bars(FILE *out, struct chart_titles titles, const struct chart_bars *bars)
{
    const double headroom = 1.03, filled = 0.7; /* of the longest bar, and of a bar's pitch */
    bool flat = bars->horizontal;
    double count = (double)bars->count;
    struct chart chart =
        chart_begin(out, titles, flat ? 2 * CHART_WIDTH : CHART_WIDTH,
                    flat ? lesser(BAR_PITCH * count, 2 * CHART_HEIGHT) : CHART_HEIGHT,
                    bars->part_keys, bars->parts);
    struct chart_axis *along = flat ? &chart.x : &chart.y, *across = flat ? &chart.y : &chart.x;
    if (flat)
        chart.y = (struct chart_axis){.start = TOP, .end = chart.bottom};
    along->high = headroom * longest_bar(bars);
    across->high = count;
    tick_evenly(&chart, *along, flat ? tick_x : tick_y);

    double pitch = (across->end - across->start) / count,
           width = lesser(filled * pitch, WIDEST_BAR);
    for (size_t b = 0; b < bars->count; b++) {
        double side = pixel(*across, (double)b + 0.5) - width / 2, length = 0;
        for (size_t p = 0; p < bars->parts; p++) {
            const struct chart_key *key = &bars->part_keys[p];
            double from = pixel(*along, length);
            length += bars->lengths[b * bars->parts + p];
            double to = pixel(*along, length);
            if (flat && to != from)
                svg_box(out, from, side, to - from, width, key->colour, form_styles[key->form]);
            else if (to != from)
                svg_box(out, side, to, width, from - to, key->colour, form_styles[key->form]);
        }
        if (b % (size_t)ceil((flat ? SVG_LINE : LABEL_GAP) / pitch) == 0)
            (flat ? tick_y : tick_x)(&chart, (double)b + 0.5, bars->labels[b]);
    }
    chart_end(&chart);
}
