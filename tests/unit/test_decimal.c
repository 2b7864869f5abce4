/* Our conversions between text and doubles, against the C library's. */
#include <float.h>
#include <math.h>

#include "check.h"
#include "core/numbers.h"
#include "io/decimal.h"
#include "io/format.h"

enum {
    TRIALS = 200000
};

static uint64_t draw(uint64_t below)
{
    static uint64_t key;
    return random_bits(1, key++) % below;
}

static bool identical(double a, double b)
{
    return a == b && !signbit(a) == !signbit(b);
}

static void check_parse(const char *text)
{
    char padded[128] = {0}, *expected_end;
    snprintf(padded, sizeof padded - DECIMAL_OVERREAD, "%s", text);
    double value = NAN, expected = strtod(padded, &expected_end);
    const char *end = parse_decimal(padded, &value);
    if (expected_end == padded || !isfinite(expected))
        CHECK(!end, "%s was read as %g", text, value);
    else
        CHECK(end == expected_end && identical(value, expected), "%s: %a, not %a", text, value,
              expected);
}

static void hard_numbers_parse_as_strtod_does(void)
{
    char numbers[] =
        "0 -0 +0.0 .5 5. . - +. e5 1e 1e+ 1.5E-2x --1 nan -inf 0e999999999999999999999 1e23 1e22 "
        "9007199254740993 9007199254740992.5 9007199254740993.001 18446744073709551616 1e-400 "
        "9999999999999999999 9999999999999999999e27 9999999999999999999e-27 0.00000000000000000000 "
        "1.7976931348623157e308 1.7976931348623159e308 4.9e-324 2.2250738585072011e-308 0e-27 "
        "0.000000000018446744073709551617 1844674407.3709551617 000000000000000000000001.5";
    for (const char *text = strtok(numbers, " "); text; text = strtok(NULL, " "))
        check_parse(text);
}

static char *add_digits(char *out, uint64_t count)
{
    bool mostly_zeros = draw(4) == 0;
    while (count--)
        *out++ = (char)(mostly_zeros && draw(8) ? '0' : '0' + draw(10));
    return out;
}

static void random_numbers_parse_as_strtod_does(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[80] = {"+-0"[draw(3)]};
        char *out = add_digits(text + 1, draw(draw(2) ? 3 : 22));
        if (draw(4)) {
            *out = '.';
            out = add_digits(out + 1, draw(22));
        }
        if (draw(2))
            snprintf(out, sizeof "e-99", "e%d", (int)draw(80) - 40);
        check_parse(text);
    }
}

/* An odd 54-bit number over a power of two lies halfway between two doubles. */
static void ties_and_their_neighbours_round_correctly(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        int halvings = (int)draw(4);
        uint64_t tie = (UINT64_C(1) << 53 | draw(UINT64_C(1) << 53) | 1) * power_of_five[halvings];
        char text[NUMBER_ROOM];
        snprintf(text, sizeof text, "%llue-%d", (unsigned long long)(tie + draw(3) - 1), halvings);
        check_parse(text);
    }
}

/* Any bits, short decimals, binary fractions (which give ties), and neighbours of powers of ten. */
static double draw_double(void)
{
    double sign = draw(2) ? 1 : -1, ten = pow(10, (double)draw(50) - 30);
    switch (draw(5)) {
    case 0:
        return sign * ldexp((double)draw(UINT64_C(1) << 53), (int)draw(2090) - 1120);
    case 1:
        return sign * (double)draw(10000000) / power_of_ten[draw(LARGEST_TEN)];
    case 2:
        return sign * ldexp((double)draw(100000), -(int)draw(20));
    case 3:
        return sign * nextafter(ten, ten * (double)draw(3));
    default:
        return sign * ten * random_uniform(2, draw(UINT64_MAX));
    }
}

static void general_format_matches_printf(void)
{
    const double special[] = {0, -0.0, INFINITY, -INFINITY, NAN, DBL_MAX, DBL_TRUE_MIN, 999999.5};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double value = trial < 100 ? special[trial % COUNT_OF(special)] : draw_double();
        int precision = 1 + (int)draw(17);
        char text[NUMBER_ROOM], expected[NUMBER_ROOM];
        *format_general(text, value, precision) = '\0';
        snprintf(expected, sizeof expected, "%.*g", precision, value);
        CHECK(strcmp(text, expected) == 0, "%s, not %s", text, expected);
    }
}

static void exact_format_is_the_first_that_reads_back(void)
{
    CHECK(strcmp(exact_text(0.1).text, "0.1") == 0, "%s", exact_text(0.1).text);
    for (int trial = 0; trial < TRIALS; trial++) {
        double value = draw_double();
        char expected[NUMBER_ROOM];
        for (int precision = 15; precision <= 17; precision++) {
            snprintf(expected, sizeof expected, "%.*g", precision, value);
            if (strtod(expected, NULL) == value)
                break;
        }
        CHECK(strcmp(exact_text(value).text, expected) == 0, "%s, not %s", exact_text(value).text,
              expected);
    }
}

static void unsigned_format_matches_printf(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t value = draw(UINT64_MAX) >> draw(64);
        char text[NUMBER_ROOM], expected[NUMBER_ROOM];
        *format_unsigned(text, value) = '\0';
        snprintf(expected, sizeof expected, "%llu", (unsigned long long)value);
        CHECK(strcmp(text, expected) == 0, "%s, not %s", text, expected);
    }
}

int main(void)
{
    RUN(hard_numbers_parse_as_strtod_does);
    RUN(random_numbers_parse_as_strtod_does);
    RUN(ties_and_their_neighbours_round_correctly);
    RUN(general_format_matches_printf);
    RUN(exact_format_is_the_first_that_reads_back);
    RUN(unsigned_format_matches_printf);
    return check_status();
}
