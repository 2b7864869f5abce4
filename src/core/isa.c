#include "core/isa.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static enum isa chosen;

static enum isa best_supported(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return __builtin_cpu_supports("avx512vnni") ? ISA_AVX512_VNNI : ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return ISA_AVX2;
#endif
    return ISA_PLAIN;
}

static void choose(void)
{
    const char *wanted = getenv("WIDEMARGIN_ISA");
    chosen = best_supported();
    for (enum isa isa = ISA_PLAIN; wanted && isa < chosen; isa++)
        if (strcmp(wanted, isa_name(isa)) == 0)
            chosen = isa;
}

enum isa isa_in_use(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return chosen;
}

const char *isa_name(enum isa isa)
{
    static const char *const names[] = {"plain", "avx2", "avx512", "avx512vnni"};
    return names[isa];
}
