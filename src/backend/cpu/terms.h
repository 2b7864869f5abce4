/* The terms of a sum: sources with their weights, ready for the fused kernel. As one run of bytes
 * they can go to other ranks, which then need not lay them out again. */
#ifndef WIDEMARGIN_SRC_BACKEND_CPU_TERMS_H
#define WIDEMARGIN_SRC_BACKEND_CPU_TERMS_H

#include "backend/cpu/sources.h"

struct terms {
    struct sources sources; /* without their rows, if they came from a packet */
    real *weights;          /* over the scale */
    double scale;
    uint32_t *order; /* of the rows, if it was changed */
};

#define terms_make SIMD_NAME(terms_make)
#define terms_free SIMD_NAME(terms_free)
#define pack_terms SIMD_NAME(pack_terms)
#define terms_in SIMD_NAME(terms_in)

/* Each row has `width` weights. The terms may come in another order, unless the kernel is local. */
struct terms terms_make(const struct geometry *geometry, struct rows rows, const double *weights,
                        size_t width, bool local);
void terms_free(struct terms *terms);

/* See struct tile_ops. */
void *pack_terms(const struct geometry *geometry, struct rows rows, const double *weights,
                 bool local, size_t *bytes);
/* Borrows the packet. */
struct terms terms_in(const struct geometry *geometry, const void *packet);

#endif
