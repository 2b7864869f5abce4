#include "core/preparation.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"

struct preparation *preparation_new(size_t columns)
{
    struct preparation *preparation = allocate_zeroed(1, sizeof *preparation);
    preparation->count = columns;
    preparation->columns = allocate_zeroed(columns, sizeof *preparation->columns);
    return preparation;
}

static bool is_centred(const struct column *column)
{
    return !column->is_text && column->scale != 0 && column->centre != 0;
}

/* Without text columns, a feature keeps its index. */
void preparation_finish(struct preparation *preparation)
{
    preparation->centred = allocate(preparation->count, sizeof *preparation->centred);
    size_t added = 0;
    for (uint32_t c = 0; c < preparation->count; c++) {
        struct column *column = &preparation->columns[c];
        column->feature = (uint32_t)(column->index + added);
        added += max_size(column->categories.count, 1) - 1;
        if (is_centred(column))
            preparation->centred[preparation->centred_count++] = c;
    }
}

void preparation_free(struct preparation *preparation)
{
    if (!preparation)
        return;
    for (size_t c = 0; c < preparation->count; c++) {
        vocabulary_free(&preparation->columns[c].categories);
        release(preparation->columns[c].renumbered);
    }
    release(preparation->columns);
    vocabulary_free(&preparation->names);
    release(preparation->target);
    vocabulary_free(&preparation->classes);
    release(preparation->labels);
    release(preparation->centred);
    release(preparation);
}

struct preparation *preparation_of_classes(const char *const *names, const int *labels,
                                           size_t classes, struct error *err)
{
    for (size_t k = 0; k < classes; k++)
        if (!names[k] || !is_valid_name(names[k])) {
            fail(err, "a class's name must be from 1 to %d bytes of UTF-8, with no control codes",
                 LONGEST_NAME);
            return NULL;
        }
    struct preparation *preparation = preparation_new(0);
    preparation->classes = vocabulary_of(names, classes);
    preparation->labels = allocate_copy(labels, classes, sizeof *labels);
    preparation->text_classes = true;
    const char *repeat = vocabulary_repeat(&preparation->classes);
    if (!repeat)
        return preparation;
    fail(err, "two classes have the name %s", show_name(repeat).text);
    preparation_free(preparation);
    return NULL;
}

/* The first column from `next` on whose index is at least this one. In a dense row it is `next`. */
static size_t seek_column(const struct preparation *preparation, size_t next, uint32_t index)
{
    if (next < preparation->count && preparation->columns[next].index >= index)
        return next;
    for (size_t end = preparation->count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (preparation->columns[middle].index < index)
            next = middle + 1;
        else
            end = middle;
    }
    return next;
}

/* A row as it is written or, if it has no arrays, only measured. */
struct prepared_row {
    uint32_t *feature;
    double *value;
    size_t length;
};

static inline void put(struct prepared_row *row, uint32_t feature, double value)
{
    if (row->value) {
        row->feature[row->length] = feature;
        row->value[row->length] = value;
    }
    row->length++;
}

static inline void put_cell(struct prepared_row *row, const struct column *column, double x)
{
    if (column->is_text) {
        if (isnan(x))
            x = column->fill;
        else if (column->renumbered)
            x = column->renumbered[(size_t)x];
        if (x >= 1 && x <= (double)column->categories.count && x == floor(x))
            put(row, column->feature + (uint32_t)x - 1, 1);
        return;
    }
    x = isnan(x) ? column->fill : x;
    if (column->scale != 0 && (x != 0 || column->centre != 0))
        put(row, column->feature,
            lesser(greater((x - column->centre) / column->scale, -DBL_MAX), DBL_MAX));
}

/* Merges the row's entries with the centred columns, so that a row that stays sparse is cheap. */
static size_t prepare_row(const struct preparation *preparation, const struct samples *raw,
                          size_t i, struct prepared_row row)
{
    const struct column *columns = preparation->columns;
    const uint32_t *centred = preparation->centred, *end = centred + preparation->centred_count;
    size_t next = 0;
    for (size_t e = raw->start[i]; e < raw->start[i + 1]; e++) {
        uint32_t index = feature_index(raw, e);
        for (; centred < end && columns[*centred].index <= index; centred++)
            if (columns[*centred].index < index)
                put_cell(&row, &columns[*centred], 0);
        next = seek_column(preparation, next, index);
        if (next < preparation->count && columns[next].index == index)
            put_cell(&row, &columns[next++], raw->value[e]);
    }
    for (; centred < end; centred++)
        put_cell(&row, &columns[*centred], 0);
    return row.length;
}

struct preparation_pass {
    const struct preparation *preparation;
    const struct samples *raw;
    struct samples *prepared;
};

/* Leaves each row's length after its start. */
static void measure_rows(void *context, size_t first, size_t end)
{
    const struct preparation_pass *pass = context;
    const struct preparation *preparation = pass->preparation;
    for (size_t i = first; i < end; i++)
        pass->prepared->start[i + 1] =
            preparation->centred_count == preparation->count
                ? preparation->count
                : prepare_row(preparation, pass->raw, i, (struct prepared_row){0});
}

static void write_rows(void *context, size_t first, size_t end)
{
    const struct preparation_pass *pass = context;
    const struct samples *to = pass->prepared;
    for (size_t i = first; i < end; i++)
        prepare_row(pass->preparation, pass->raw, i,
                    (struct prepared_row){to->column + to->start[i], to->value + to->start[i], 0});
}

struct samples preparation_apply(const struct preparation *preparation, const struct samples *raw)
{
    size_t count = raw->count;
    struct samples prepared = {
        .count = count,
        .start = allocate_zeroed(count + 1, sizeof *prepared.start),
        .label = raw->label ? allocate_copy(raw->label, count, sizeof *raw->label) : NULL,
        .id = raw->id ? allocate_copy(raw->id, count, sizeof *raw->id) : NULL,
    };
    struct preparation_pass pass = {preparation, raw, &prepared};
    parallel_for(count, ROW_GRAIN, measure_rows, &pass);
    for (size_t i = 0; i < count; i++)
        prepared.start[i + 1] += prepared.start[i];
    prepared.column = allocate(prepared.start[count], sizeof *prepared.column);
    prepared.value = allocate(prepared.start[count], sizeof *prepared.value);
    parallel_for(count, ROW_GRAIN, write_rows, &pass);
    prepared.columns = samples_span(&prepared);
    return prepared;
}

bool preparation_match_columns(const struct preparation *preparation,
                               const struct vocabulary *given, size_t *places, struct error *err)
{
    /* For each of the model's columns, how many of the table's have its name: exactly, or nearly.
     */
    size_t count = preparation->count, (*matches)[2] = allocate_zeroed(count, sizeof *matches);
    for (size_t place = 0; place < given->count; place++) {
        bool exact;
        size_t c = vocabulary_find(&preparation->names, given->names[place], &exact);
        if (c != NOT_FOUND && (exact || matches[c][true] == 0))
            places[c] = place;
        if (c != NOT_FOUND)
            matches[c][exact]++;
    }
    size_t absent = 0, first_absent = 0, repeated = NOT_FOUND;
    for (size_t c = count; c-- > 0;) {
        size_t found = matches[c][matches[c][true] > 0];
        first_absent = found == 0 ? c : first_absent;
        absent += found == 0;
        repeated = found > 1 ? c : repeated;
    }
    release(matches);
    char *const *names = preparation->names.names;
    if (absent > 1)
        return fail(err, "the model needs the column %s, and %zu more, which the table lacks",
                    show_name(names[first_absent]).text, absent - 1);
    if (absent > 0)
        return fail(err, "the model needs the column %s, which the table lacks",
                    show_name(names[first_absent]).text);
    return repeated == NOT_FOUND ||
           fail(err, "two columns have the name %s", show_name(names[repeated]).text);
}

bool preparation_read_missing(const struct column *column, struct cell_rules rules, double *value,
                              struct error *err)
{
    *value = column->fill;
    return rules.imputes || fail(err, "the value is missing; to fill it in from the training rows, "
                                      "give `impute`");
}

bool preparation_read_category(const struct column *column, struct cell_rules rules,
                               const char *text, double *value, struct error *err)
{
    bool exact;
    size_t place = vocabulary_find(&column->categories, text, &exact);
    if (!exact && means_missing(text))
        return preparation_read_missing(column, rules, value, err);
    if (place != NOT_FOUND && !exact && rules.letter_case == CASE_UNDECIDED)
        return fail(err,
                    "%s differs only in letter case from the category %s; respell it, or "
                    "give `letter_case`",
                    show_name(text).text, show_name(column->categories.names[place]).text);
    /* Training writes the numbers of a text column in one way, so 12.0 is the category 12. */
    char *end;
    double number = strtod(text, &end);
    for (int digits = DBL_DIG;
         place == NOT_FOUND && isfinite(number) && !*end && digits <= DBL_DECIMAL_DIG; digits++) {
        char plain[sizeof "-1.2345678901234567e-308"];
        snprintf(plain, sizeof plain, "%.*g", digits, number);
        place = vocabulary_find(&column->categories, plain, &exact);
    }
    *value =
        place != NOT_FOUND && (exact || rules.letter_case == CASE_FOLD) ? (double)place + 1 : 0;
    return true;
}

const char *class_name(const struct preparation *preparation, int label)
{
    for (size_t k = 0; preparation && k < preparation->classes.count; k++)
        if (preparation->labels[k] == label)
            return preparation->classes.names[k];
    return NULL;
}

struct class_text class_text(const struct preparation *preparation, int label)
{
    struct class_text result;
    const char *name = class_name(preparation, label);
    if (name)
        snprintf(result.text, sizeof result.text, "%s", name);
    else
        snprintf(result.text, sizeof result.text, "%d", label);
    return result;
}
