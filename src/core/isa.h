/* Choosing, at run time, among the compiled variants of a *.simd.c file. */
#ifndef WIDEMARGIN_CORE_ISA_H
#define WIDEMARGIN_CORE_ISA_H

#include <stddef.h>

enum precision {
    FLOAT32,
    FLOAT64,
    /* The CPU's cheapest entries, from 16-bit integers, good to about five digits. They are handed
     * over as float32. */
    COARSE,
    PRECISION_COUNT,
};

enum isa {
    ISA_PLAIN,
    ISA_AVX2,
    ISA_AVX512,
    ISA_AVX512_VNNI, /* the same code, but for one instruction that it asks about */
};

/* The best that the processor has, or a lesser one named by WIDEMARGIN_ISA. */
enum isa isa_in_use(void);
const char *isa_name(enum isa isa);

static inline size_t precision_bytes(enum precision precision)
{
    return precision == FLOAT64 ? sizeof(double) : sizeof(float);
}

/* A *.simd.c file defines one constant, SIMD_NAME(name). This declares all its variants, and a
 * function name(precision) that returns the one to use. */
#ifdef __x86_64__
#define SIMD_VARIANTS(type, name)                                                                  \
    extern const type name##_plain_32, name##_plain_64, name##_avx2_32, name##_avx2_64,            \
        name##_avx512_32, name##_avx512_64;                                                        \
    static inline const type *name(enum precision precision)                                       \
    {                                                                                              \
        const type *variants[][2] = {{&name##_plain_32, &name##_plain_64},                         \
                                     {&name##_avx2_32, &name##_avx2_64},                           \
                                     {&name##_avx512_32, &name##_avx512_64}};                      \
        return variants[isa_in_use() < ISA_AVX512 ? isa_in_use() : ISA_AVX512]                     \
                       [precision == FLOAT64];                                                     \
    }
#else
#define SIMD_VARIANTS(type, name)                                                                  \
    extern const type name##_plain_32, name##_plain_64;                                            \
    static inline const type *name(enum precision precision)                                       \
    {                                                                                              \
        return precision == FLOAT64 ? &name##_plain_64 : &name##_plain_32;                         \
    }
#endif

#endif
