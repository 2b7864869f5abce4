#include "api/matrix.h"

#include <math.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"

enum {
    VALUE_GRAIN = 1 << 14 /* that take a thread some microseconds to copy */
};

bool matrix_check(const wm_rows *rows, struct error *err)
{
    if (!rows || (unsigned)rows->type > WM_FLOAT32)
        return fail(err,
                    "the rows are missing, or their type is neither WM_FLOAT64 nor WM_FLOAT32");
    if (rows->columns > MAX_FEATURE_INDEX)
        return fail(err, "%zu columns are past the limit of %d", rows->columns, MAX_FEATURE_INDEX);
    size_t bytes;
    if (__builtin_mul_overflow(rows->count, (rows->starts ? 1 : rows->columns + 1) * sizeof(double),
                               &bytes))
        return fail(err, "%zu rows are more than memory can hold", rows->count);
    for (size_t i = 0; rows->starts && i < rows->count; i++)
        if (rows->starts[i] < 0 || rows->starts[i + 1] < rows->starts[i])
            return fail(err, "row %zu: the starts of the rows must not be negative, nor fall", i);
    bool has_entries =
        rows->count > 0 &&
        (rows->starts ? rows->starts[rows->count] > rows->starts[0] : rows->columns > 0);
    return !has_entries || (rows->values && (!rows->starts || rows->indices)) ||
           fail(err, "the rows' values or indices are missing");
}

struct matrix_copy {
    const wm_rows *rows;
    size_t first, first_serial;
    struct samples *to;
    atomic_bool faulty;
};

static size_t first_entry(const wm_rows *rows, size_t row)
{
    return rows->starts ? (size_t)rows->starts[row] : row * rows->columns;
}

static inline double value_at(const wm_rows *rows, size_t entry)
{
    return rows->type == WM_FLOAT32 ? ((const float *)rows->values)[entry]
                                    : ((const double *)rows->values)[entry];
}

static bool check_row(const wm_rows *rows, size_t row, struct error *err)
{
    size_t first = first_entry(rows, row);
    int64_t previous = -1, most = rows->one_based && !rows->precomputed
                                      ? INT32_MAX
                                      : (int64_t)rows->columns - !rows->one_based;
    for (size_t e = first; e < first_entry(rows, row + 1); e++) {
        int64_t column = rows->starts ? rows->indices[e] : (int64_t)(e - first);
        if (rows->starts && (column < 0 || column > most))
            return fail(err, "row %zu: column %ld is outside the matrix", row, (long)column);
        if (column <= previous)
            return fail(err, "row %zu: column %ld follows column %ld, but they must ascend", row,
                        (long)column, (long)previous);
        if (!isfinite(value_at(rows, e)))
            return fail(err, "row %zu: the value in column %ld is %s", row, (long)column,
                        isnan(value_at(rows, e)) ? "NaN" : "infinite");
        previous = column;
    }
    return true;
}

/* Leaves each row's length after its start. */
static void measure_rows(void *context, size_t first, size_t end)
{
    struct matrix_copy *copy = context;
    const wm_rows rows = *copy->rows;
    for (size_t k = first; k < end; k++) {
        size_t row = copy->first + k, nonzeros = 0, faults = 0;
        for (size_t e = first_entry(&rows, row), last = first_entry(&rows, row + 1); e < last;
             e++) {
            nonzeros += value_at(&rows, e) != 0;
            faults += !isfinite(value_at(&rows, e));
        }
        struct error ignored;
        if (faults > 0 || (rows.starts && !check_row(&rows, row, &ignored)))
            copy->faulty = true;
        copy->to->start[k + 1] = copy->first_serial ? rows.columns + 1 : nonzeros;
    }
}

static void fill_rows(void *context, size_t first, size_t end)
{
    const struct matrix_copy *copy = context;
    const wm_rows rows = *copy->rows;
    for (size_t k = first; k < end; k++) {
        uint32_t *column = copy->to->column + copy->to->start[k];
        double *value = copy->to->value + copy->to->start[k];
        size_t length = copy->to->start[k + 1] - copy->to->start[k], next = 0;
        for (size_t j = 0; copy->first_serial && j < length; j++) {
            column[j] = (uint32_t)j;
            value[j] = j == 0 ? (double)(copy->first_serial + k) : 0;
        }
        size_t start = first_entry(&rows, copy->first + k),
               last = first_entry(&rows, copy->first + k + 1);
        for (size_t e = start; e < last && next < length; e++) {
            uint32_t index = rows.starts ? (uint32_t)rows.indices[e] + !rows.one_based
                                         : (uint32_t)(e - start) + 1;
            if (copy->first_serial) {
                value[index] = index > 0 ? value_at(&rows, e) : value[0];
            } else {
                column[next] = index;
                value[next] = value_at(&rows, e);
                next += value[next] != 0;
            }
        }
    }
}

bool matrix_copy(const wm_rows *rows, size_t first, size_t count, size_t first_serial,
                 struct samples *samples, struct error *err)
{
    *samples = (struct samples){.start = allocate_zeroed(count + 1, sizeof(size_t))};
    struct matrix_copy copy = {rows, first, first_serial, samples, false};
    size_t entries = count ? first_entry(rows, first + count) - first_entry(rows, first) : 0;
    size_t grain = 1 + VALUE_GRAIN * count / (entries + 1);
    parallel_for(count, grain, measure_rows, &copy);
    for (size_t k = 0; copy.faulty && k < count; k++)
        if (!check_row(rows, first + k, err))
            return false;
    for (size_t k = 0; k < count; k++)
        samples->start[k + 1] += samples->start[k];
    samples->column = allocate(samples->start[count], sizeof *samples->column);
    samples->value = allocate(samples->start[count], sizeof *samples->value);
    parallel_for(count, grain, fill_rows, &copy);
    samples->count = count;
    samples->columns = samples_span(samples);
    return true;
}
