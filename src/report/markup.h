/* Text inside SVG and HTML. */
#ifndef WIDEMARGIN_REPORT_MARKUP_H
#define WIDEMARGIN_REPORT_MARKUP_H

#include <stdio.h>

/* Writes any bytes so that they stay text, as an element's content or a quoted attribute. */
void markup_text(FILE *out, const char *text);

#endif
