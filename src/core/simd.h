/* The vector vocabulary of *.simd.c files.
 *
 * The Makefile compiles each such file once for every instruction set and precision, so one source
 * gives plain, AVX2 and AVX-512 code in float32 and float64. Arithmetic is the compiler's vector
 * extension; intrinsics appear only here, where the extension has no spelling for an operation. */
#ifndef WIDEMARGIN_CORE_SIMD_H
#define WIDEMARGIN_CORE_SIMD_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIMD_JOIN(a, b) a##_##b
#define SIMD_EXPAND(a, b) SIMD_JOIN(a, b)
#define SIMD_NAME(name) SIMD_EXPAND(name, SIMD_VARIANT)

/* Inlined and unrolled so that small arrays of vectors live in registers, and branches on constant
 * arguments vanish. */
#define SIMD_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#if REAL_BITS == 32
typedef float real;
typedef uint32_t real_bits;
#define REAL_EPSILON FLT_EPSILON
#define REAL_FRACTION_BITS 23
#define REAL_SUFFIX ps
#else
typedef double real;
typedef uint64_t real_bits;
#define REAL_EPSILON DBL_EPSILON
#define REAL_FRACTION_BITS 52
#define REAL_SUFFIX pd
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define VECTOR_REGISTERS 32
#define INTRINSIC(name) SIMD_EXPAND(_mm512_##name, REAL_SUFFIX)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define VECTOR_REGISTERS 16
#define INTRINSIC(name) SIMD_EXPAND(_mm256_##name, REAL_SUFFIX)
#else
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 16
#endif

#ifdef INTRINSIC
#include <immintrin.h>
#include <stdbool.h>
#endif

enum {
    LANES = VECTOR_BYTES / sizeof(real)
};

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits bit_vec __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned_vec __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

SIMD_INLINE vec splat(real x)
{
    return x - (vec){0};
}

SIMD_INLINE vec load(const real *source)
{
    return *(const unaligned_vec *)source;
}

SIMD_INLINE void store(real *target, vec x)
{
    *(unaligned_vec *)target = x;
}

/* a > b ? x : y, lane by lane. */
SIMD_INLINE vec if_greater(vec a, vec b, vec x, vec y)
{
#if defined(__AVX512F__)
    return INTRINSIC(mask_blend)(SIMD_EXPAND(INTRINSIC(cmp), mask)(a, b, _CMP_GT_OQ), y, x);
#elif defined(__AVX2__)
    return INTRINSIC(blendv)(y, x, (vec)(a > b));
#else
    bit_vec mask = (bit_vec)(a > b);
    return (vec)((mask & (bit_vec)x) | (~mask & (bit_vec)y));
#endif
}

/* b, if either is NaN. */
SIMD_INLINE vec vector_max(vec a, vec b)
{
#ifdef INTRINSIC
    return INTRINSIC(max)(a, b);
#else
    return if_greater(a, b, a, b);
#endif
}

SIMD_INLINE vec vector_abs(vec x)
{
    return (vec)((bit_vec)x & ~(bit_vec)splat((real)-0.0));
}

/* a / b to at least four digits. */
SIMD_INLINE vec rough_quotient(vec a, vec b)
{
#ifdef __AVX512F__
    return a * INTRINSIC(rcp14)(b);
#else
    return a / b;
#endif
}

SIMD_INLINE real lane_sum(vec x)
{
#ifdef __AVX512F__
    return INTRINSIC(reduce_add)(x);
#else
    real sum = 0;
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        sum += x[lane];
    return sum;
#endif
}

/* x.y, in an order that depends on nothing but the count. */
SIMD_INLINE real vector_dot(const real *x, const real *y, size_t count)
{
    vec sums[4] = {0};
    size_t k = 0;
    for (; k + 4 * (size_t)LANES <= count; k += 4 * (size_t)LANES) {
        UNROLLED
        for (size_t v = 0; v < 4; v++)
            sums[v] += load(x + k + v * LANES) * load(y + k + v * LANES);
    }
    for (; k + LANES <= count; k += LANES)
        sums[0] += load(x + k) * load(y + k);
    real sum = lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; k < count; k++)
        sum += x[k] * y[k];
    return sum;
}

SIMD_INLINE real lane_max(vec x)
{
#ifdef __AVX512F__
    return INTRINSIC(reduce_max)(x);
#else
    real largest = x[0];
    UNROLLED
    for (size_t lane = 1; lane < LANES; lane++)
        largest = x[lane] > largest ? x[lane] : largest;
    return largest;
#endif
}

/* Each lane holds two 16-bit integers. Adds the two products to the lane's sum, modulo 2^32. With
 * `fused`, the processor must have AVX-512 VNNI. */
typedef uint32_t pair_vec __attribute__((vector_size(VECTOR_BYTES)));

SIMD_INLINE pair_vec add_pair_products(bool fused, pair_vec sum, pair_vec x, pair_vec z)
{
    (void)fused;
#if defined(__AVX512F__)
    if (!fused)
        return sum + (pair_vec)_mm512_madd_epi16((__m512i)x, (__m512i)z);
    /* Spelt out, because the intrinsic cannot be named where VNNI is not enabled for the file. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(z));
    return sum;
#elif defined(__AVX2__)
    return sum + (pair_vec)_mm256_madd_epi16((__m256i)x, (__m256i)z);
#else
    typedef int32_t signed_vec __attribute__((vector_size(VECTOR_BYTES)));
    return sum + (pair_vec)(((signed_vec)(x << 16) >> 16) * ((signed_vec)(z << 16) >> 16)) +
           (pair_vec)(((signed_vec)x >> 16) * ((signed_vec)z >> 16));
#endif
}

/* 2^t = 2^n 2^f, with n the nearest integer and 2^f a near-minimax polynomial on [-1/2, 1/2], good
 * to a unit in the last place. Results have a floor far below any tolerance, because products with
 * subnormal numbers are many times slower. */
SIMD_INLINE vec vector_exp2(vec t)
{
#if REAL_BITS == 32
    static const real terms[] = {0.00132647291F, 0.00967151264F, 0.0555073374F,
                                 0.240222421F,   0.693146978F,   1};
    const real least_exponent = -64;
#else
    static const real terms[] = {
        4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07,
        1.321544258792169e-06,  1.525273382983612e-05, 0.0001540353044173605,
        0.0013333558146416936,  0.009618129107606888,  0.0555041086648216,
        0.24022650695910097,    0.6931471805599453,    1};
    const real least_exponent = -512;
#endif
    /* Adding this pushes the fraction out, and leaves n in the lowest bits. */
    const real rounder = (real)(3ULL << (REAL_FRACTION_BITS - 1));
    t = vector_max(splat(least_exponent), t);
    vec rounded = t + rounder;
    vec fraction = t - (rounded - rounder);
    vec power = splat(terms[0]);
    UNROLLED
    for (size_t k = 1; k < sizeof terms / sizeof *terms; k++)
        power = power * fraction + terms[k];
    return (vec)((bit_vec)power + ((bit_vec)rounded << REAL_FRACTION_BITS));
}

#endif
