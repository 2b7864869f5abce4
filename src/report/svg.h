/* Writing an SVG document, which is also valid inside a page. Lengths are in pixels, from the top
 * left. A `style` is a run of attributes, and like a colour it never comes from a user. */
#ifndef WIDEMARGIN_REPORT_SVG_H
#define WIDEMARGIN_REPORT_SVG_H

#include <stdio.h>

enum {
    SVG_LINE = 19,     /* the height of a line of text */
    SVG_CHARACTER = 7, /* a generous mean width */
};

/* Styles of text, which is otherwise centred on x. */
#define SVG_FROM_X "text-anchor=\"start\""
#define SVG_UP_TO_X "text-anchor=\"end\""

void svg_begin(FILE *out, const char *title, double width, double height);
void svg_end(FILE *out);

/* What is drawn until svg_end_group() shows the note to a pointer that rests on it. */
void svg_begin_group(FILE *out, const char *note);
void svg_end_group(FILE *out);

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour,
              const char *style);
void svg_box(FILE *out, double x, double y, double width, double height, const char *colour,
             const char *style);
void svg_dot(FILE *out, double x, double y, const char *colour);

/* The middle of the text's height is at y. */
void svg_text(FILE *out, double x, double y, const char *style, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
void svg_text_upwards(FILE *out, double x, double y, const char *text);

#endif
