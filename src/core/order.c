#include "core/order.h"

#include <stdbool.h>
#include <stdlib.h>

#include "core/memory.h"

enum {
    DIGIT_BITS = 8, /* so that a short list does not pay for many counters */
    DIGITS = 1 << DIGIT_BITS,
};

static bool ascends(const uint32_t *key, size_t count)
{
    for (size_t k = 1; k < count; k++)
        if (key[k] < key[k - 1])
            return false;
    return true;
}

/* A radix sort, from the lowest digit. */
uint32_t *order_by_key(const uint32_t *key, size_t count, size_t limit)
{
    uint32_t *order = allocate(count, sizeof *order);
    for (size_t k = 0; k < count; k++)
        order[k] = (uint32_t)k;
    if (limit <= 1 || ascends(key, count))
        return order;
    uint32_t *spare = allocate(count, sizeof *spare);
    for (size_t shift = 0; (limit - 1) >> shift > 0; shift += DIGIT_BITS) {
        uint32_t next[DIGITS + 1] = {0};
        for (size_t k = 0; k < count; k++)
            next[(key[k] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (size_t k = 0; k < count; k++)
            spare[next[(key[order[k]] >> shift) % DIGITS]++] = order[k];
        uint32_t *sorted = spare;
        spare = order;
        order = sorted;
    }
    release(spare);
    return order;
}

static int by_value(const void *left, const void *right, void *values)
{
    const double *value = values;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (value[a] != value[b])
        return value[a] < value[b] ? -1 : 1;
    return (a > b) - (a < b);
}

uint32_t *order_by_value(const double *value, size_t count)
{
    uint32_t *order = order_by_key(NULL, count, 0);
    qsort_r(order, count, sizeof *order, by_value, (void *)value);
    return order;
}
