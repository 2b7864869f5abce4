/* Order statistics of repeated measurements. */
#ifndef WIDEMARGIN_CORE_QUANTILE_H
#define WIDEMARGIN_CORE_QUANTILE_H

#include <stddef.h>

/* For qsort(), on doubles or on records that begin with one. */
int compare_doubles(const void *left, const void *right);
int compare_uint32(const void *left, const void *right); /* likewise */

int compare_uint64(const void *left, const void *right); /* likewise */

/* The value a fraction of the way from the least to the greatest, by linear interpolation: 0.5 is
 * the median. Sorts the values, of which there is at least one. */
double quantile(double *values, size_t count, double fraction);

#endif
