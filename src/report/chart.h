/* Charts with two axes and a legend, as SVG. */
#ifndef WIDEMARGIN_REPORT_CHART_H
#define WIDEMARGIN_REPORT_CHART_H

#include <stdbool.h>
#include <stdio.h>

/* In pixels. At the width of a paper's column, the text is about 8 points. */
enum {
    CHART_WIDTH = 440,
    CHART_HEIGHT = 230, /* between the axes */
};

/* Colours that stay distinct to colour-blind readers. They come round again after eight. */
const char *chart_colour(size_t k);
#define CHART_GREY "#777777"

struct chart_titles {
    const char *whole, *x, *y;
};

/* How one thing is drawn, and so an entry of the legend. */
struct chart_key {
    const char *label, *colour;
    enum {
        DRAWN_AS_BOX,
        DRAWN_AS_PALE_BOX,
        DRAWN_AS_LINE, /* with a dot at each mark */
        DRAWN_AS_DASHES,
    } form;
};

/* ---- Curves on logarithmic axes ---- */

struct chart_mark {
    double x, y;
    double low, high; /* the ends of a vertical bar through it, if they differ */
};

struct chart_curve {
    struct chart_key key;
    size_t count;
    struct chart_mark *marks; /* by rising x; one that is not above 0 is left out */
};

/* Writes the whole document, and releases the curves' marks. */
void chart_curves(FILE *out, struct chart_titles titles, const struct chart_curve *curves,
                  size_t count);

/* ---- Stacked bars ---- */

struct chart_bars {
    size_t count;         /* of bars */
    const double *labels; /* one for each */
    size_t parts;
    const struct chart_key *part_keys; /* a part with no label is not in the legend */
    const double *lengths;             /* bar by bar, part by part */
    bool horizontal;                   /* and twice as wide */
};

void chart_bars(FILE *out, struct chart_titles titles, const struct chart_bars *bars);

#endif
