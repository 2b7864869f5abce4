#include "io/decimal.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Any exponent beyond this goes to strtod, so its digits need not be followed further. */
static const long EXPONENT_CAP = 1L << 40;

const double power_of_ten[LARGEST_TEN + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

#define FOUR_POWERS(first) (first), (first) * 5, (first) * 25, (first) * 125
const uint64_t power_of_five[LARGEST_FIVE + 1] = {
    FOUR_POWERS(UINT64_C(1)),
    FOUR_POWERS(UINT64_C(625)),
    FOUR_POWERS(UINT64_C(390625)),
    FOUR_POWERS(UINT64_C(244140625)),
    FOUR_POWERS(UINT64_C(152587890625)),
    FOUR_POWERS(UINT64_C(95367431640625)),
    FOUR_POWERS(UINT64_C(59604644775390625)),
};

/* digits / 10^k = (digits 2^s / 5^k) 2^-(s + k), with s chosen for a quotient of 62 or 63 bits. A
 * remainder sets the quotient's last bit, which is all that rounding to 53 bits needs to know. */
static double long_quotient(uint64_t digits, int k)
{
    uint64_t divisor = power_of_five[k];
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    __uint128_t dividend = (__uint128_t)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (__uint128_t)quotient * divisor != dividend;
    return ldexp((double)(int64_t)quotient, -(shift + k));
}

double decimal_value(uint64_t digits, int exponent)
{
    if (digits >> DBL_MANT_DIG == 0 && abs(exponent) <= LARGEST_TEN) {
        double exact = (double)(int64_t)digits;
        return exponent <= 0 ? exact / power_of_ten[-exponent] : exact * power_of_ten[exponent];
    }
    if (exponent >= 0)
        return ldexp((double)((__uint128_t)digits * power_of_five[exponent]), exponent);
    return digits ? long_quotient(digits, -exponent) : 0;
}

static bool fits_word(const char *first, const char *end)
{
    if (end - first <= WORD_DIGITS)
        return true;
    while (first < end && (*first == '0' || *first == '.'))
        first++;
    return end - first <= WORD_DIGITS + (memchr(first, '.', (size_t)(end - first)) != NULL);
}

/* Reads e[+-]digits if it is there. */
static const char *take_exponent(const char *at, long *exponent)
{
    *exponent = 0;
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    for (; is_digit(*digit); digit++)
        if (*exponent < EXPONENT_CAP)
            *exponent = *exponent * 10 + (*digit - '0');
    if (at[1] == '-')
        *exponent = -*exponent;
    return digit;
}

const char *finish_decimal(const char *first, const char *at, uint64_t digits, long decimals,
                           double *value)
{
    long exponent;
    const char *end = take_exponent(at, &exponent);
    exponent -= decimals;
    if (labs(exponent) <= LARGEST_FIVE && fits_word(first, at))
        *value = decimal_value(digits, (int)exponent);
    else if (memchr(first, ',', (size_t)(at - first)))
        *value = NAN;
    else
        *value = strtod(first, NULL); /* a call runs in the C locale */
    return isfinite(*value) ? end : NULL;
}
