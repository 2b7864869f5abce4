/* What a line of the form `number ... index:value ...` starts with. */
#ifndef WIDEMARGIN_IO_ROW_KIND_H
#define WIDEMARGIN_IO_ROW_KIND_H

enum row_kind {
    ROW_CLASS,  /* a whole number that fits an int */
    ROW_TARGET, /* any number */
    ROW_TEST,   /* any number, or a placeholder such as ? or nan, which is read as NaN */
    ROW_WEIGHT, /* a number that is not negative, and then nothing */
    ROW_VECTOR, /* a support vector's coefficients */
};

#endif
