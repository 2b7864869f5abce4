#include "cli/table/cell_names.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"

enum {
    LONGEST_NUMBER = 400 /* bytes: the largest double, written out */
};

char *name_of_cell(struct cell_text cell, struct error *err)
{
    while (cell.length > 0 && cell.text[cell.length - 1] == '\0') /* a fixed width's padding */
        cell.length--;
    char *name = normalize_name(cell.text, cell.length);
    bool whole = !memchr(cell.text, '\0', cell.length);
    if (whole && (!*name || is_valid_name(name)))
        return name;
    if (strlen(name) > LONGEST_NAME)
        fail(err, "the text is longer than the limit of %d bytes", LONGEST_NAME);
    else
        fail(err, "%s holds a control code, or is not UTF-8; save the file as UTF-8",
             show_name(name).text);
    release(name);
    return NULL;
}

char *loose_key(const char *name)
{
    char *key = fold_compatible_forms(name);
    size_t length = strlen(key);
    if (length > 1 && key[length - 1] == '.')
        key[length - 1] = '\0';
    return key;
}

bool number_of_cell(struct cell_text cell, enum decimal_mark mark, double *value)
{
    char copy[LONGEST_NUMBER + 1 + DECIMAL_OVERREAD];
    if (cell.length > LONGEST_NUMBER)
        return false;
    for (size_t k = 0; k < cell.length; k++) {
        char c = cell.text[k];
        if ((c == '.' && mark == MARK_COMMA) || (c > '9' && c != 'e' && c != 'E'))
            return false;
        copy[k] = (char)(c == ',' && mark != MARK_POINT ? '.' : c);
    }
    memset(copy + cell.length, 0, 1 + DECIMAL_OVERREAD);
    return parse_decimal(copy, value) == copy + cell.length;
}

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (fnmatch(patterns[k], name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return true;
    return false;
}

#define ONE_OR_TWO "[0-9]?([0-9])"
#define YEAR "[12][0-9][0-9][0-9]"
#define MONTH "@(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"

bool looks_like_date(const char *name)
{
    static const char *const patterns[] = {
        YEAR "[-/.]" ONE_OR_TWO "[-/.][0-9]*",
        ONE_OR_TWO "[-/.]" ONE_OR_TWO "[-/.]" YEAR "*",
        ONE_OR_TWO "[-/]" ONE_OR_TWO "[-/][0-9][0-9]?( *)",
        ONE_OR_TWO "?(.)[- ]" MONTH "*[- ][0-9][0-9]*",
        MONTH "* " ONE_OR_TWO ", " YEAR "*",
    };
    return matches_any(name, patterns, COUNT_OF(patterns));
}

bool looks_like_amount(const char *name)
{
    static const char *const signs[] = {"€", "£", "¥", "₹", "−", "’", "\u202f"};
    bool digits = false, dressed = false;
    for (const char *at = name; *at;) {
        bool leads = at == name && (*at == '-' || *at == '+');
        size_t length = leads || strchr("0123456789. $%,'()", *at) ? 1 : 0;
        for (size_t k = 0; k < COUNT_OF(signs); k++)
            length = strncmp(at, signs[k], strlen(signs[k])) == 0 ? strlen(signs[k]) : length;
        if (length == 0)
            return false;
        digits |= is_digit(*at);
        dressed |= !leads && !is_digit(*at) && *at != '.';
        at += length;
    }
    return digits && dressed;
}

bool looks_like_measure(const char *name)
{
    const char *digits = name + (*name == '-'), *unit = digits + strspn(digits, "0123456789.,");
    return is_digit(*digits) && *unit && !strpbrk(unit, "0123456789");
}
