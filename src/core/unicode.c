#include "core/unicode.h"

#include <string.h>
#include <utf8proc.h>

int32_t decode_code_point(const char **text, int32_t fallback)
{
    constexpr size_t MAX_SEQUENCE_BYTES = 4;
    utf8proc_int32_t code_point;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)*text,
                         (utf8proc_ssize_t)strnlen(*text, MAX_SEQUENCE_BYTES), &code_point);
    *text += length > 0 ? length : 1;
    return length > 0 ? code_point : fallback;
}
