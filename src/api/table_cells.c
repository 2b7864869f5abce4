#include "api/table_cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "io/format.h"

const wm_cells **table_match_columns(const struct preparation *preparation, const wm_table *table,
                                     struct error *err)
{
    for (size_t k = 0; k < table->column_count; k++) {
        const wm_cells *cells = table->columns ? &table->columns[k] : NULL;
        if (!cells || !cells->name || (table->count > 0 && !cells->numbers == !cells->texts)) {
            fail(err, "column %zu needs a name, and either numbers or texts", k);
            return NULL;
        }
    }
    char **names = allocate(table->column_count, sizeof *names);
    for (size_t k = 0; k < table->column_count; k++)
        names[k] = normalize_name(table->columns[k].name, strlen(table->columns[k].name));
    struct vocabulary given = vocabulary_of((const char *const *)names, table->column_count);
    size_t *places = allocate(preparation->count, sizeof *places);
    const wm_cells **columns = NULL;
    if (preparation_match_columns(preparation, &given, places, err))
        columns = allocate(preparation->count, sizeof(const wm_cells *));
    for (size_t c = 0; columns && c < preparation->count; c++)
        columns[c] = &table->columns[places[c]];
    release(places);
    vocabulary_free(&given);
    for (size_t k = 0; k < table->column_count; k++)
        release(names[k]);
    release(names);
    return columns;
}

static bool read_text(const struct column *column, struct cell_rules rules, const char *text,
                      double *value, struct error *err)
{
    if (column->is_text)
        return preparation_read_category(column, rules, text, value, err);
    if (means_missing(text))
        return preparation_read_missing(column, rules, value, err);
    char *end;
    *value = strtod(text, &end);
    return (!*end && isfinite(*value)) || fail(err, "%s is not a number", show_name(text).text);
}

static bool read_cell(const struct column *column, struct cell_rules rules, const wm_cells *cells,
                      size_t row, double *value, struct error *err)
{
    if (cells->texts ? !cells->texts[row] : isnan(cells->numbers[row]))
        return preparation_read_missing(column, rules, value, err);
    if (cells->texts) {
        char *text = normalize_name(cells->texts[row], strlen(cells->texts[row]));
        bool ok = read_text(column, rules, text, value, err);
        release(text);
        return ok;
    }
    *value = cells->numbers[row];
    if (!isfinite(*value))
        return fail(err, "the value is infinite");
    return !column->is_text || read_text(column, rules, exact_text(*value).text, value, err);
}

bool table_copy(const struct preparation *preparation, const wm_table *table,
                const wm_cells *const *columns, size_t first, size_t count, struct samples *raw,
                size_t *unseen, struct error *err)
{
    size_t width = preparation->count;
    struct cell_rules rules = {preparation->imputes || table->impute, preparation->letter_case};
    *raw = (struct samples){.count = count,
                            .start = allocate_zeroed(count + 1, sizeof(size_t)),
                            .column = allocate(count * width, sizeof(uint32_t)),
                            .value = allocate(count * width, sizeof(double))};
    for (size_t i = 0, e = 0; i < count; raw->start[++i] = e)
        for (size_t c = 0; c < width; c++, e++) {
            const struct column *column = &preparation->columns[c];
            struct error cause;
            if (!read_cell(column, rules, columns[c], first + i, &raw->value[e], &cause))
                return fail(err, "row %zu, column %s: %s", first + i,
                            show_name(columns[c]->name).text, cause.message);
            raw->column[e] = column->index;
            *unseen += column->is_text && raw->value[e] == 0;
        }
    return true;
}
