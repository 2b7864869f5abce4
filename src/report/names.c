#include "report/names.h"

#include <string.h>
#include <utf8proc.h>

#include "core/numbers.h"
#include "core/unicode.h"

size_t name_width(const char *name)
{
    size_t width = 0;
    while (*name)
        width += (size_t)utf8proc_charwidth(decode_code_point(&name, REPLACEMENT_CHARACTER));
    return width;
}

static int padding(const char *name, size_t width)
{
    return (int)(width - min_size(width, name_width(name)));
}

void write_name_left(const char *name, size_t width, FILE *out)
{
    fprintf(out, "%s%*s", name, padding(name, width), "  ");
}

void write_name_right(const char *name, size_t width, FILE *out)
{
    fprintf(out, "%*s%s", padding(name, width), "", name);
}

bool is_spreadsheet_formula(const char *text)
{
    return strspn(text + strspn(text, " "), "=+-@") > 0;
}

/* A leading apostrophe makes a formula text. */
void write_csv_name(const char *name, FILE *out)
{
    fputs(is_spreadsheet_formula(name) ? "\"'" : "\"", out);
    for (; *name; name++)
        fprintf(out, *name == '"' ? "\"%c" : "%c", *name);
    fputc('"', out);
}
