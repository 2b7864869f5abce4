#include "cli/table/column_plan.h"

#include "cli/table/cell_names.h"
#include "core/memory.h"

/* Columns may be named by numbers, such as years or wavelengths, but those come in order. */
static bool looks_like_data(const struct vocabulary *names)
{
    size_t numbers = 0, rises = 0, falls = 0, named = 0;
    double last = 0, number;
    for (size_t k = 0; k < names->count; k++) {
        named += *names->names[k] != '\0';
        if (!number_of_name(names->names[k], MARK_EITHER, &number))
            continue;
        rises += numbers > 0 && number > last;
        falls += numbers > 0 && number < last;
        numbers++;
        last = number;
    }
    return numbers > 1 && 2 * numbers > named && rises + 1 < numbers && falls + 1 < numbers;
}

/* Marks every column that has the name. */
static bool mark_column(const struct table_header *header, const char *name, bool *marked,
                        struct error *err)
{
    size_t place;
    if (!header_place(header, name, &place, err))
        return false;
    for (size_t k = 0; k < header->names.count; k++)
        marked[k] |= strcmp(header->names.names[k], header->names.names[place]) == 0;
    return true;
}

/* A list is one name if a column has all of it, and otherwise names with commas between. */
static bool mark_list(const struct table_header *header, const char *list, bool *marked,
                      struct error *err)
{
    if (mark_column(header, list, marked, err))
        return true;
    char *names = allocate_text(list), *rest;
    bool ok = true;
    for (char *name = strtok_r(names, ",", &rest); ok && name; name = strtok_r(NULL, ",", &rest))
        ok = mark_column(header, name, marked, err);
    release(names);
    return ok;
}

static bool mark_lists(const struct table_header *header, struct name_lists lists, const char *flag,
                       bool *marked, struct error *err)
{
    struct error cause;
    for (size_t k = 0; k < lists.count; k++)
        if (!mark_list(header, lists.lists[k], marked, &cause))
            return fail(err, "%s: %s", flag, cause.message);
    return true;
}

static bool find_label(const struct table_header *header, const struct table_options *options,
                       wm_formulation formulation, size_t *label, struct error *err)
{
    struct error cause;
    *label = NOT_FOUND;
    if (header->names.count == 1 && strchr(header->names.names[0], ':'))
        return fail(err, "this is no table's header; for LIBSVM's format add --format libsvm");
    if (looks_like_data(&header->names))
        return fail(err, "this row holds numbers, and a table must begin with its columns' names");
    if (options->label)
        return header_place(header, options->label, label, &cause) ||
               fail(err, "--label: %s", cause.message);
    return formulation == WM_ONE_CLASS ||
           fail(err, "name the column to predict with --label; the columns are %s",
                list_columns(header).text);
}

/* Which columns the flags name. */
struct named_columns {
    size_t label;
    bool *ignored, *categorical;
};

static bool assign_slots(struct whole_table *table, const struct table_header *header,
                         struct named_columns named, struct column_reading *readings,
                         struct error *err)
{
    char *const *names = header->names.names;
    size_t count = header->names.count, width = 0;
    const char **used = allocate(count, sizeof *used);
    for (size_t k = 0; k < count; k++) {
        struct cell_plan *plan = &table->parser.plan[k];
        plan->use = k == 0 || *names[k] ? CELL_IGNORED : CELL_UNNAMED;
        if (k == named.label || named.ignored[k] || !*names[k])
            continue;
        *plan = (struct cell_plan){named.categorical[k] ? CELL_WORD : CELL_NUMBER, (uint32_t)width};
        used[width] = names[k];
        readings[width++] = (struct column_reading){names[k], COLUMN_FEATURE,
                                                    .is_categorical = named.categorical[k]};
    }
    table->rows.width = width;
    if (named.label != NOT_FOUND)
        used[width] = names[named.label];
    struct vocabulary all = vocabulary_of(used, width + (named.label != NOT_FOUND));
    const char *repeat = vocabulary_repeat(&all);
    bool ok = repeat ? fail(err, "two columns have the name %s", show_name(repeat).text)
                     : width > 0 || fail(err, "no column is left to learn from");
    vocabulary_free(&all);
    release(used);
    return ok;
}

struct column_reading *plan_columns(struct whole_table *table, const struct record_source *source,
                                    const struct table_header *header,
                                    const struct table_options *options, wm_formulation formulation,
                                    struct error *err)
{
    size_t count = header->names.count;
    table->parser =
        (struct record_parser){source->name, source->splitter.separator, options->decimal, count,
                               .plan = allocate_zeroed(count, sizeof(struct cell_plan))};
    struct column_reading *readings = allocate_zeroed(count + 1, sizeof *readings);
    bool *marks = allocate_zeroed(2 * count, sizeof *marks);
    struct named_columns named = {NOT_FOUND, marks, marks + count};
    struct error cause;
    bool ok =
        find_label(header, options, formulation, &named.label, &cause) &&
        mark_lists(header, options->ignored, "--ignore", named.ignored, &cause) &&
        mark_lists(header, options->categorical, "--categorical", named.categorical, &cause) &&
        (named.label == NOT_FOUND || !named.ignored[named.label] ||
         fail(&cause, "--ignore names the column of --label")) &&
        assign_slots(table, header, named, readings, &cause);
    struct column_reading *label = &readings[table->rows.width];
    label->role = is_classification(formulation) ? COLUMN_CLASSES : COLUMN_TARGET;
    if (ok && named.label != NOT_FOUND) {
        label->name = header->names.names[named.label];
        label->is_categorical = named.categorical[named.label] && label->role == COLUMN_CLASSES;
        table->parser.plan[named.label] = (struct cell_plan){
            label->role == COLUMN_CLASSES ? CELL_WORD : CELL_NUMBER, (uint32_t)table->rows.width};
    }
    release(marks);
    if (ok)
        return readings;
    fail(err, "%s:%zu: %s", source->name, header->line, cause.message);
    release(readings);
    return NULL;
}
