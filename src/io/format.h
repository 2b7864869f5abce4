/* Numbers as text, several times faster than printf. Each function writes at `out`, which has room
 * for NUMBER_ROOM bytes, and returns the end of its text, which is not terminated. */
#ifndef WIDEMARGIN_IO_FORMAT_H
#define WIDEMARGIN_IO_FORMAT_H

#include <stdint.h>

enum {
    NUMBER_ROOM = 48
};

char *format_unsigned(char *out, uint64_t value);

/* Exactly what "%.*g" gives, for a precision from 1 to 17. Plain "%g" is precision 6. */
char *format_general(char *out, double value, int precision);

/* The first of "%.15g", "%.16g" and "%.17g" that reads back as the same value: 0.1 stays 0.1. */
char *format_exact(char *out, double value);

/* The same as a string, for printf: exact_text(value).text */
struct number_text {
    char text[NUMBER_ROOM];
};
struct number_text exact_text(double value);

#endif
