/* Decoding of users' text, such as a file name, which need not be valid UTF-8. */
#ifndef WIDEMARGIN_CORE_UNICODE_H
#define WIDEMARGIN_CORE_UNICODE_H

#include <stdint.h>

constexpr int32_t INVALID_CODE_POINT = -1;
constexpr int32_t REPLACEMENT_CHARACTER = 0xfffd;

/* Returns the code point at `*text`, which is not the terminator, and advances past it. A byte that
 * begins no valid sequence is consumed alone, and gives `fallback`. */
int32_t decode_code_point(const char **text, int32_t fallback);

#endif
