/* Putting positions in the order of their keys. */
#ifndef WIDEMARGIN_CORE_ORDER_H
#define WIDEMARGIN_CORE_ORDER_H

#include <stddef.h>
#include <stdint.h>

/* The positions 0 .. count - 1, stably sorted by keys that are under `limit`. With a limit of 0 or
 * 1 the keys are not read. The caller releases them. */
uint32_t *order_by_key(const uint32_t *key, size_t count, size_t limit);

/* The same by ascending values, none of which is NaN. */
uint32_t *order_by_value(const double *value, size_t count);

#endif
