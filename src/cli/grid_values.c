#include "cli/grid_values.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "io/format.h"

enum {
    MAX_AXIS_VALUES = 100
};

/* In steps: how far rounding may leave a range short of its last value. */
static const double RANGE_SLACK = 1e-9;

/* A number, or a power such as 2^-5. */
static bool parse_number(char *text, double *value, struct error *err)
{
    double exponent = 1;
    const char *base = strsep(&text, "^");
    if (!options_real(base, ANY_NUMBER, value, err) ||
        (text && !options_real(text, ANY_NUMBER, &exponent, err)))
        return false;
    *value = pow(*value, exponent);
    return true;
}

/* Going through text checks the bounds, and makes 0.1 + 0.2 the 0.3 that a user would type. */
static bool add_value(wm_axis *axis, double value, enum bounds bounds, struct error *err)
{
    char text[NUMBER_ROOM + 1];
    *format_general(text, value, DBL_DIG) = '\0';
    if (!options_real(text, bounds, &value, err))
        return false;
    for (size_t k = 0; k < axis->count; k++)
        if (axis->values[k] == value)
            return true;
    if (axis->count == MAX_AXIS_VALUES)
        return fail(err, "more than %d values", MAX_AXIS_VALUES);
    double *values = reallocate((double *)axis->values, axis->count + 1, sizeof *values);
    values[axis->count++] = value;
    axis->values = values;
    return true;
}

static bool add_item(wm_axis *axis, char *item, enum bounds bounds, struct error *err)
{
    double first, last, step;
    if (!parse_number(strsep(&item, ":"), &first, err))
        return false;
    if (!item)
        return add_value(axis, first, bounds, err);
    if (!parse_number(strsep(&item, ":"), &last, err))
        return false;
    if (!item || (*item != 'x' && *item != '+'))
        return fail(err, "a range is FIRST:LAST:xFACTOR or FIRST:LAST:+STEP, as in 2^-5:2^15:x4");
    if (!parse_number(item + 1, &step, err))
        return false;

    bool geometric = *item == 'x';
    double steps = geometric ? log(last / first) / log(step) : (last - first) / step;
    if (!(steps >= 0) || isinf(steps))
        return fail(err, "the step %s does not lead from %g to %g", item, first, last);
    if (steps >= MAX_AXIS_VALUES)
        return fail(err, "more than %d values", MAX_AXIS_VALUES);
    for (int k = 0; k <= steps + RANGE_SLACK; k++)
        if (!add_value(axis, geometric ? first * pow(step, k) : first + k * step, bounds, err))
            return false;
    return true;
}

bool grid_values_parse(const char *text, enum bounds bounds, wm_axis *axis, struct error *err)
{
    char *copy = allocate_copy(text, strlen(text) + 1, 1);
    bool ok = true;
    for (char *rest = copy; ok && rest;)
        ok = add_item(axis, strsep(&rest, ","), bounds, err);
    release(copy);
    return ok;
}
