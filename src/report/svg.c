#include "report/svg.h"

#include <stdarg.h>

#include "report/markup.h"

static void write_title(FILE *out, const char *title)
{
    fputs("<title>", out);
    markup_text(out, title);
    fputs("</title>\n", out);
}

void svg_begin(FILE *out, const char *title, double width, double height)
{
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
            "viewBox=\"0 0 %g %g\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
            "font-size=\"13\" text-anchor=\"middle\">\n",
            width, height, width, height);
    write_title(out, title);
    svg_box(out, 0, 0, width, height, "white", "");
}

void svg_end(FILE *out)
{
    fputs("</svg>\n", out);
}

void svg_begin_group(FILE *out, const char *note)
{
    fputs("<g>", out);
    write_title(out, note);
}

void svg_end_group(FILE *out)
{
    fputs("</g>\n", out);
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour,
              const char *style)
{
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" %s/>\n", x1, y1, x2, y2, colour,
            style);
}

void svg_box(FILE *out, double x, double y, double width, double height, const char *colour,
             const char *style)
{
    fprintf(out, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\" %s/>\n", x,
            y, width, height, colour, style);
}

void svg_dot(FILE *out, double x, double y, const char *colour)
{
    fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.2\" fill=\"%s\"/>\n", x, y, colour);
}

void svg_text(FILE *out, double x, double y, const char *style, const char *format, ...)
{
    char text[512]; /* wider than any picture */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" dy=\".35em\" %s>", x, y, style);
    markup_text(out, text);
    fputs("</text>\n", out);
}

void svg_text_upwards(FILE *out, double x, double y, const char *text)
{
    svg_text(out, -y, x, "transform=\"rotate(-90)\"", "%s", text);
}
