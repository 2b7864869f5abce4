#include "report/markup.h"

#include <string.h>

#include "core/unicode.h"

void markup_text(FILE *out, const char *text)
{
    while (*text) {
        int32_t code = decode_code_point(&text, REPLACEMENT_CHARACTER);
        if (code < ' ' || code == 0xfffe || code == 0xffff) /* XML forbids these, even escaped */
            code = REPLACEMENT_CHARACTER;
        if (code <= '~' && !strchr("<>&\"'", code))
            fputc(code, out);
        else
            fprintf(out, "&#%d;", code);
    }
}
