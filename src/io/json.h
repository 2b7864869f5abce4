/* Writing JSON values. The trainer needs no JSON library; only svm_report reads. */
#ifndef WIDEMARGIN_IO_JSON_H
#define WIDEMARGIN_IO_JSON_H

#include <stdio.h>

/* Any bytes, as a quoted string in ASCII. */
void json_write_text(FILE *out, const char *text);

/* Whole numbers exactly, others to nine digits; null for one that is not finite. */
void json_write_number(FILE *out, double value);

#endif
