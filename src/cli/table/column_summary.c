#include "cli/table/column_summary.h"

#include "core/numbers.h"
#include "report/names.h"

enum {
    SHOWN_NAMES = 6,
    ALWAYS_LISTED = 40, /* columns; in a wider table a run of plain numbers takes one line */
    WIDEST_NAME = 32,
};

static const char *separator_name(char separator)
{
    return separator == ','    ? "commas"
           : separator == ';'  ? "semicolons"
           : separator == '\t' ? "tabs"
                               : "bars";
}

static void write_some_names(const struct vocabulary *names, const char *one, const char *many,
                             FILE *out)
{
    fprintf(out, "%zu %s: ", names->count, names->count == 1 ? one : many);
    for (size_t k = 0; k < min_size(names->count, SHOWN_NAMES); k++)
        fprintf(out, "%s%s", k ? ", " : "", show_name(names->names[k]).text);
    fputs(names->count > SHOWN_NAMES ? ", ..." : "", out);
}

static void write_reading(const struct column_reading *reading, const struct table_options *options,
                          FILE *out)
{
    bool is_feature = reading->role == COLUMN_FEATURE;
    fputs(is_feature ? reading->is_text ? "text, " : "number" : "label, ", out);
    if (reading->role == COLUMN_CLASSES)
        write_some_names(&reading->names, "class", "classes", out);
    else if (reading->is_text)
        write_some_names(&reading->names, "category", "categories", out);
    else if (!is_feature)
        fputs("number", out);
    if (reading->respelt > 0)
        fprintf(out, "; %zu in another letter case", reading->respelt);
    if (reading->missing > 0)
        fprintf(out, "; %zu missing, %s", reading->missing,
                is_feature && options->missing == MISSING_IMPUTE ? "imputed" : "dropped");
}

static bool is_plain_number(const struct whole_table *table, const struct column_reading *readings,
                            size_t column)
{
    if (column >= table->parser.columns || table->parser.plan[column].use != CELL_NUMBER)
        return false;
    const struct column_reading *reading = &readings[table->parser.plan[column].slot];
    return reading->role == COLUMN_FEATURE && !reading->is_text && reading->missing == 0;
}

void write_column_summary(const struct whole_table *table, const struct table_header *header,
                          const struct column_reading *readings,
                          const struct table_options *options, FILE *out)
{
    const struct record_parser *parser = &table->parser;
    char *const *names = header->names.names;
    fprintf(out, "Table: %zu row%s, with %s between cells%s", table->total_rows,
            plural(table->total_rows), separator_name(parser->separator),
            table->has_decimal_commas ? " and decimal commas" : "");
    if (header->lines_above > 0)
        fprintf(out, "; the header is line %zu, and what is above it was skipped", header->line);
    fputc('\n', out);
    size_t width = 0;
    for (size_t k = 0; k < parser->columns; k++)
        width = max_size(width, min_size(name_width(names[k]), WIDEST_NAME));
    for (size_t k = 0, end; k < parser->columns; k = end) {
        struct cell_plan plan = parser->plan[k];
        for (end = k + 1; parser->columns > ALWAYS_LISTED && is_plain_number(table, readings, k) &&
                          is_plain_number(table, readings, end);)
            end++;
        if (plan.use == CELL_UNNAMED)
            continue;
        fputs("  ", out);
        write_name_left(*names[k] ? names[k] : "(first)", width + 2, out);
        if (end > k + 1)
            fprintf(out, "number, as are the %zu from here to %s", end - k, names[end - 1]);
        else if (plan.use == CELL_IGNORED)
            fputs(*names[k] ? "ignored" : "has no name, and is ignored as the rows' names", out);
        else
            write_reading(&readings[plan.slot], options, out);
        fputc('\n', out);
    }
}

void write_column_warning(const char *file, const struct column_reading *reading, FILE *out)
{
    if (reading->alike[0] == reading->alike[1])
        return;
    fprintf(out, "%s: ", file);
    if (reading->name)
        fprintf(out, "column %s: ", show_name(reading->name).text);
    fprintf(out, "%s and %s look alike, and are kept apart; if they are one, spell them alike\n",
            show_name(reading->names.names[reading->alike[0]]).text,
            show_name(reading->names.names[reading->alike[1]]).text);
}
