#include "io/format.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/decimal.h"

enum {
    MOST_DIGITS = DBL_DECIMAL_DIG,
    FRACTION_BITS = DBL_MANT_DIG - 1,
    LEAST_PLAIN_EXPONENT = -4, /* below this, %g writes an exponent */
    EIGHT_DIGITS = 100000000,
};

/* A positive value rounded to `precision` digits, the first of which stands for 10^exponent. */
struct rounded {
    uint64_t digits;
    int precision;
    int exponent;
};

/* The eight digit values of a number below 10^8, the first in the lowest byte. Each step halves
 * the groups, dividing by 100 or 10 with a multiplication that is exact over their range. */
static inline uint64_t split_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007fU;
    uint64_t pairs = high | (fours - 100 * high) << 16;
    high = (pairs * 103 >> 10) & 0x000f000f000f000fU;
    return high | (pairs - 10 * high) << 8;
}

static void put_digits(char *out, uint64_t word)
{
    word = htole64(word + EACH_BYTE('0'));
    memcpy(out, &word, sizeof word);
}

char *format_unsigned(char *out, uint64_t value)
{
    if (value >= EIGHT_DIGITS)
        return out + snprintf(out, NUMBER_ROOM, "%llu", (unsigned long long)value);
    uint64_t word = split_digits(value);
    int zeros = __builtin_ctzll(word | UINT64_C(1) << 56) / 8;
    put_digits(out, word >> 8 * zeros);
    return out + 8 - zeros;
}

/* mantissa 2^twos 10^tens, rounded to a whole number, with ties to even. */
static uint64_t scale_exactly(uint64_t mantissa, int twos, int tens)
{
    __uint128_t product = (__uint128_t)mantissa * power_of_five[tens];
    int shift = -(twos + tens);
    if (shift <= 0)
        return (uint64_t)product << -shift;
    __uint128_t half = (__uint128_t)1 << (shift - 1);
    return (uint64_t)((product + half - 1 + (product >> shift & 1)) >> shift);
}

/* Fails for a value too large or too small for 128-bit arithmetic. */
static bool round_to(double size, int precision, struct rounded *rounded)
{
    uint64_t bits, leading_one = UINT64_C(1) << FRACTION_BITS;
    memcpy(&bits, &size, sizeof bits);
    uint64_t mantissa = bits % leading_one + leading_one;
    int log2 = (int)(bits >> FRACTION_BITS) - (DBL_MAX_EXP - 1);
    /* 78913 / 2^18 is log10(2), so this starts at the decimal exponent or one below. */
    for (int exponent = log2 * 78913 >> 18;; exponent++) {
        int tens = precision - 1 - exponent;
        if (tens < 0 || tens > LARGEST_FIVE)
            return false;
        uint64_t digits = scale_exactly(mantissa, log2 - FRACTION_BITS, tens);
        *rounded = (struct rounded){digits, precision, exponent};
        if (digits < whole_power_of_ten(precision))
            return true;
    }
}

/* Spells all MOST_DIGITS digits, and returns how many are left without the trailing zeros. */
static inline int spell(char *text, struct rounded number)
{
    uint64_t digits = number.digits * whole_power_of_ten(MOST_DIGITS - number.precision);
    uint64_t high = split_digits(digits / EIGHT_DIGITS % EIGHT_DIGITS);
    uint64_t low = split_digits(digits % EIGHT_DIGITS);
    text[0] = (char)('0' + digits / EIGHT_DIGITS / EIGHT_DIGITS);
    put_digits(text + 1, high);
    put_digits(text + 9, low);
    if (low)
        return MOST_DIGITS - __builtin_clzll(low) / 8;
    return high ? 9 - __builtin_clzll(high) / 8 : 1;
}

/* As %g does. Copies have a fixed length, which is quicker, and NUMBER_ROOM allows for it. */
static char *lay_out(char *out, bool negative, struct rounded number)
{
    *out = '-';
    out += negative;
    bool plain = number.exponent >= LEAST_PLAIN_EXPONENT && number.exponent < number.precision;
    if (plain && number.exponent < 0) {
        memset(out, '0', sizeof(uint64_t));
        out[1] = '.';
        out += 1 - number.exponent;
        return out + spell(out, number);
    }
    int count = spell(out, number), whole = plain ? number.exponent + 1 : 1;
    memmove(out + whole + 1, out + whole, MOST_DIGITS - 1);
    out[whole] = '.';
    out += count > whole ? count + 1 : whole;
    if (plain)
        return out;
    *out++ = 'e';
    *out++ = number.exponent < 0 ? '-' : '+';
    *out++ = (char)('0' + abs(number.exponent) / 10);
    *out++ = (char)('0' + abs(number.exponent) % 10);
    return out;
}

static bool is_short_whole(double size, int precision)
{
    return size < power_of_ten[precision] && size == (double)(int64_t)size;
}

static char *format_whole(char *out, double value)
{
    *out = '-';
    return format_unsigned(out + (signbit(value) != 0), (uint64_t)(int64_t)fabs(value));
}

char *format_general(char *out, double value, int precision)
{
    struct rounded number;
    if (is_short_whole(fabs(value), precision))
        return format_whole(out, value);
    if (round_to(fabs(value), precision, &number))
        return lay_out(out, value < 0, number);
    return out + snprintf(out, NUMBER_ROOM, "%.*g", precision, value);
}

char *format_exact(char *out, double value)
{
    double size = fabs(value);
    if (is_short_whole(size, DOUBLE_DIGITS))
        return format_whole(out, value);
    for (int precision = DOUBLE_DIGITS; precision < MOST_DIGITS; precision++) {
        struct rounded number;
        if (!round_to(size, precision, &number)) {
            int length = snprintf(out, NUMBER_ROOM, "%.*g", precision, value);
            if (strtod(out, NULL) == value)
                return out + length;
        } else if (decimal_value(number.digits, number.exponent + 1 - precision) == size) {
            return lay_out(out, value < 0, number);
        }
    }
    return format_general(out, value, MOST_DIGITS);
}

struct number_text exact_text(double value)
{
    struct number_text number;
    *format_exact(number.text, value) = '\0';
    return number;
}
