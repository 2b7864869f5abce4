#include "io/json.h"

#include <math.h>

#include "core/unicode.h"

/* JSON's escapes are UTF-16. */
enum {
    FIRST_PAIRED = 0x10000,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_RANGE = 0x400,
};

void json_write_text(FILE *out, const char *text)
{
    fputc('"', out);
    while (*text) {
        int32_t code = decode_code_point(&text, REPLACEMENT_CHARACTER);
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", code);
        else if (code >= ' ' && code <= '~')
            fputc(code, out);
        else if (code < FIRST_PAIRED)
            fprintf(out, "\\u%04x", code);
        else
            fprintf(out, "\\u%04x\\u%04x", HIGH_SURROGATE + (code - FIRST_PAIRED) / SURROGATE_RANGE,
                    LOW_SURROGATE + code % SURROGATE_RANGE);
    }
    fputc('"', out);
}

void json_write_number(FILE *out, double value)
{
    if (isfinite(value))
        fprintf(out, "%.*g", value == rint(value) ? 17 : 9, value);
    else
        fputs("null", out);
}
