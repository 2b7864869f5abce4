/* Small arithmetic that every layer needs. */
#ifndef WIDEMARGIN_CORE_NUMBERS_H
#define WIDEMARGIN_CORE_NUMBERS_H

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Unlike fmin and fmax these ignore NaN's rules, and so compile to one instruction. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t step)
{
    return (count + step - 1) / step;
}

static inline size_t round_up(size_t count, size_t step)
{
    return divide_up(count, step) * step;
}

/* x.y, in an order that depends on nothing but the count. */
static inline double dot_product(const double *x, const double *y, size_t count)
{
    enum {
        WAYS = 8
    };
    double sums[WAYS] = {0}, sum = 0;
    size_t i = 0;
    for (; i + WAYS <= count; i += WAYS) {
#pragma GCC unroll 8
        for (size_t way = 0; way < WAYS; way++)
            sums[way] += x[i + way] * y[i + way];
    }
    for (; i < count; i++)
        sum += x[i] * y[i];
    for (size_t way = 0; way < WAYS; way++)
        sum += sums[way];
    return sum;
}

/* y += a x. */
static inline void add_multiple(double a, const double *x, double *y, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        y[i] += a * x[i];
}

/* A power of two near the largest size. Divided by it, the numbers suit float32 whatever C is. */
static inline double scale_of_largest(const double *numbers, size_t count)
{
    double largest = 0;
    for (size_t k = 0; k < count; k++)
        largest = greater(fabs(numbers[k]), largest);
    return largest >= DBL_MIN ? ldexp(1, ilogb(largest)) : 1;
}

static inline double absolute_sum(const double *numbers, size_t count)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += fabs(numbers[k]);
    return sum;
}

/* The ending of a noun that follows the count. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Random bits as a function of a seed and a key (the SplitMix64 mixer). Keyed by global row, a draw
 * is the same on any number of ranks. */
static inline uint64_t random_bits(uint64_t seed, uint64_t key)
{
    uint64_t bits = seed * 0xd1342543de82ef95U + (key + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* A digest of words. A step is one-to-one in each argument, so no single changed word is missed. */
static inline uint64_t digest_add(uint64_t digest, uint64_t word)
{
    return random_bits(digest, word);
}

static inline uint64_t bits_of(double value)
{
    union {
        double value;
        uint64_t bits;
    } word = {value};
    return word.bits;
}

/* Uniform on the open interval (0, 1). */
static inline double random_uniform(uint64_t seed, uint64_t key)
{
    return ((double)(int64_t)(random_bits(seed, key) >> 12) + 0.5) * 0x1p-52;
}

#endif
