#include "report/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "report/markup.h"

enum {
    HEADING_ROWS = 2,
    CELL_ROOM = 256,
};

struct text_table table_begin(const char *const *titles, size_t columns, size_t text_columns)
{
    struct text_table table = {.columns = columns, .text_columns = text_columns};
    for (size_t c = 0; c < columns; c++) {
        const char *newline = strchr(titles[c], '\n');
        table_add(&table, "%.*s", newline ? (int)(newline - titles[c]) : 0, titles[c]);
    }
    for (size_t c = 0; c < columns; c++) {
        const char *newline = strchr(titles[c], '\n');
        table_add(&table, "%s", newline ? newline + 1 : titles[c]);
    }
    return table;
}

void table_add(struct text_table *table, const char *format, ...)
{
    char text[CELL_ROOM];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if ((table->count & (table->count + 1)) == 0) /* one short of a power of two */
        table->cells = reallocate(table->cells, 2 * table->count + 1, sizeof *table->cells);
    table->cells[table->count++] = allocate_copy(text, strlen(text) + 1, 1);
}

static void add_scaled(struct text_table *table, double value)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    const double rounds_to_1000 = 999.5;
    size_t step = 0;
    for (; value >= rounds_to_1000 && step + 1 < COUNT_OF(prefixes); step++)
        value /= 1000;
    table_add(table, "%.3g%s", value, prefixes[step]);
}

void table_add_number(struct text_table *table, enum cell_style style, double value)
{
    if (!isfinite(value))
        table_add(table, "-");
    else if (style == CELL_SCALED)
        add_scaled(table, value);
    else if (style == CELL_PERCENT)
        table_add(table, "%.1f%%", fabs(value) < 1e-9 ? 0 : 100 * value); /* never -0.0% */
    else
        table_add(table, "%.*f", style == CELL_SECONDS ? 3 : style == CELL_RATIO ? 2 : 0, value);
}

static void table_free(struct text_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        release(table->cells[i]);
    release(table->cells);
    *table = (struct text_table){0};
}

void table_end_as_text(struct text_table *table, FILE *out)
{
    size_t *widths = allocate_zeroed(table->columns, sizeof *widths);
    for (size_t i = 0; i < table->count; i++)
        widths[i % table->columns] = max_size(widths[i % table->columns], strlen(table->cells[i]));
    size_t blanks = 0; /* owed, and written only before more text */
    for (size_t i = 0; i < table->count; i++) {
        size_t c = i % table->columns, padding = widths[c] - strlen(table->cells[i]);
        blanks += c < table->text_columns ? 0 : padding;
        if (*table->cells[i]) {
            fprintf(out, "%*s%s", (int)blanks, "", table->cells[i]);
            blanks = 0;
        }
        blanks += 2 + (c < table->text_columns ? padding : 0);
        if (c + 1 == table->columns) {
            fputc('\n', out);
            blanks = 0;
        }
    }
    release(widths);
    table_free(table);
}

void table_end_as_html(struct text_table *table, FILE *out)
{
    fputs("<div class=\"table\"><table>", out);
    for (size_t i = table->columns; i < table->count; i++) {
        size_t c = i % table->columns;
        bool heading = i < HEADING_ROWS * table->columns;
        fprintf(out, "%s<%s%s>", c ? "" : "\n<tr>", heading ? "th" : "td",
                c < table->text_columns ? " class=\"text\"" : "");
        if (heading && *table->cells[c]) {
            markup_text(out, table->cells[c]);
            fputs("<br>", out);
        }
        markup_text(out, table->cells[i]);
        fprintf(out, "</%s>%s", heading ? "th" : "td", c + 1 < table->columns ? "" : "</tr>");
    }
    fputs("\n</table></div>\n", out);
    table_free(table);
}
