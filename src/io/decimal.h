/* Decimal text to double, correctly rounded, and several times faster than strtod. */
#ifndef WIDEMARGIN_IO_DECIMAL_H
#define WIDEMARGIN_IO_DECIMAL_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    DECIMAL_OVERREAD = 8, /* bytes past a number's end that must be readable */
    WORD_DIGITS = 19,     /* so many always fit 64 bits */
    DOUBLE_DIGITS = 15,   /* so many are always exact in a double */
    LARGEST_TEN = 22,     /* 10^22 is exact in a double */
    LARGEST_FIVE = 27,    /* 5^27 fits 63 bits */
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

extern const double power_of_ten[LARGEST_TEN + 1];
extern const uint64_t power_of_five[LARGEST_FIVE + 1];

static inline uint64_t whole_power_of_ten(int exponent)
{
    return power_of_five[exponent] << exponent;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The double nearest to digits * 10^exponent, for |exponent| <= LARGEST_FIVE. */
double decimal_value(uint64_t digits, int exponent);

/* The rest of parse_decimal(), for a number with an exponent or many digits. Those up to `at` spell
 * `digits`, modulo 2^64, and `decimals` of them follow the point. */
const char *finish_decimal(const char *first, const char *at, uint64_t digits, long decimals,
                           double *value);

/* The number spelt by eight digit values, the first in the lowest byte. Each step joins neighbours:
 * into pairs, then fours, then all eight. */
static inline uint64_t join_digits(uint64_t word)
{
    word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ffU;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffffU;
    return word * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* Appends a run of digits to *digits, eight at a time, so that no branch hangs on its length. */
static inline const char *take_digits(const char *at, uint64_t *digits)
{
    for (;; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ EACH_BYTE('0');
        uint64_t above_nine = (word | (word + EACH_BYTE(0x7f - 9))) & EACH_BYTE(0x80);
        if (above_nine) {
            int count = __builtin_ctzll(above_nine) / 8;
            word = word << (56 - 8 * count) << 8;
            *digits = *digits * whole_power_of_ten(count) + join_digits(word);
            return at + count;
        }
        *digits = *digits * whole_power_of_ten(8) + join_digits(word);
    }
}

/* Reads [+-]digits[.digits][e[+-]digits], where either run of digits around the point may be empty.
 * Returns its end, or NULL if there is no such number or it is too large for a double. Either
 * of two marks may be the point; with a comma, a number of extreme length or size is NULL too. */
static inline __attribute__((always_inline)) const char *
parse_marked_decimal(const char *at, char mark, char other_mark, double *value)
{
    static const double signs[] = {1, -1};
    bool negative = *at == '-';
    at += negative | (*at == '+');
    const char *first = at;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    long whole = at - first, decimals = 0;
    if (*at == mark || *at == other_mark) {
        const char *fraction = at + 1;
        at = take_digits(fraction, &digits);
        decimals = at - fraction;
    }
    if (whole + decimals == 0)
        return NULL;
    /* Both operands are exact, so the one rounding of the quotient is the right one. */
    double size;
    if (whole + decimals <= DOUBLE_DIGITS && *at != 'e' && *at != 'E')
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `whole` is not negative. */
        size = (double)(int64_t)digits / power_of_ten[decimals];
    else
        at = finish_decimal(first, at, digits, decimals, &size);
    *value = size * signs[negative];
    return at;
}

static inline __attribute__((always_inline)) const char *parse_decimal(const char *at,
                                                                       double *value)
{
    return parse_marked_decimal(at, '.', '.', value);
}

#endif
