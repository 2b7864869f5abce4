/* What the collectives carry, and how they combine it. */
#ifndef WIDEMARGIN_CORE_ELEMENT_H
#define WIDEMARGIN_CORE_ELEMENT_H

#include <stddef.h>

enum element {
    ELEMENT_BYTE, /* can be moved, but not reduced */
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_FLOAT16,
    ELEMENT_FLOAT32,
    ELEMENT_FLOAT64,
};

enum reduction {
    REDUCE_SUM,
    REDUCE_AVERAGE, /* of integers, rounded towards zero */
    REDUCE_MAX,
    REDUCE_MIN,
    REDUCE_PRODUCT,
};

/* In the order of the enums, and ended by NULL. */
extern const char *const element_names[];
extern const char *const reduction_names[];

size_t element_size(enum element type);

/* buffer[i] as a double, and back. Floats round to nearest even, and integers towards zero. */
double element_get(const void *buffer, size_t i, enum element type);
void element_set(void *buffer, size_t i, enum element type, double value);

/* One step of a reduction; for an average, of its sum. */
double reduction_step(enum reduction operation, double a, double b);

#endif
