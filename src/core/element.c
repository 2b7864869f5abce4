#include "core/element.h"

#include <stdint.h>

#include "core/numbers.h"

const char *const element_names[] = {"byte",    "int32",   "int64", "float16",
                                     "float32", "float64", NULL};
const char *const reduction_names[] = {"sum", "average", "max", "min", "product", NULL};

size_t element_size(enum element type)
{
    static const size_t sizes[] = {
        [ELEMENT_BYTE] = 1,    [ELEMENT_INT32] = 4,   [ELEMENT_INT64] = 8,
        [ELEMENT_FLOAT16] = 2, [ELEMENT_FLOAT32] = 4, [ELEMENT_FLOAT64] = 8,
    };
    return sizes[type];
}

double element_get(const void *buffer, size_t i, enum element type)
{
    switch (type) {
    case ELEMENT_BYTE:
        return ((const uint8_t *)buffer)[i];
    case ELEMENT_INT32:
        return ((const int32_t *)buffer)[i];
    case ELEMENT_INT64:
        return (double)((const int64_t *)buffer)[i];
    case ELEMENT_FLOAT16:
        return ((const _Float16 *)buffer)[i];
    case ELEMENT_FLOAT32:
        return ((const float *)buffer)[i];
    default:
        return ((const double *)buffer)[i];
    }
}

void element_set(void *buffer, size_t i, enum element type, double value)
{
    switch (type) {
    case ELEMENT_BYTE:
        ((uint8_t *)buffer)[i] = (uint8_t)value;
        break;
    case ELEMENT_INT32:
        ((int32_t *)buffer)[i] = (int32_t)value;
        break;
    case ELEMENT_INT64:
        ((int64_t *)buffer)[i] = (int64_t)value;
        break;
    case ELEMENT_FLOAT16:
        ((_Float16 *)buffer)[i] = (_Float16)value;
        break;
    case ELEMENT_FLOAT32:
        ((float *)buffer)[i] = (float)value;
        break;
    default:
        ((double *)buffer)[i] = value;
    }
}

double reduction_step(enum reduction operation, double a, double b)
{
    switch (operation) {
    case REDUCE_MAX:
        return greater(a, b);
    case REDUCE_MIN:
        return lesser(a, b);
    case REDUCE_PRODUCT:
        return a * b;
    default:
        return a + b;
    }
}
