/* The fused kernel's arithmetic: one panel of targets against one group of sources. */
#ifndef WIDEMARGIN_SRC_BACKEND_CPU_PANEL_GROUP_H
#define WIDEMARGIN_SRC_BACKEND_CPU_PANEL_GROUP_H

#include "backend/cpu/panel.h"
#include "backend/cpu/sources.h"

enum {
    WHOLE_PANEL = (1 << QUARTERS) - 1 /* as a set of quarters */
};

/* Where a panel's entries go: into weighted sums or, without weights, into a matrix. */
struct sink {
    const real *weights;
    size_t width;
    real *out;      /* width x PANEL_ROWS sums, or the panel's part of the matrix's first row */
    size_t stride;  /* of the matrix */
    size_t vectors; /* that fit in its rows */
    /* For mutual sums: the sources before `mirrored` get the panel's weighted entries too. */
    size_t mirrored;
    const real *target_weights;
    double *source_sums;
};

#define run_group SIMD_NAME(run_group)
#define run_source SIMD_NAME(run_source)
#define add_group SIMD_NAME(add_group)

/* Hands the group's entries to the sink. */
void run_group(const struct geometry *geometry, const struct panel *panel,
               const struct sources *sources, size_t group, const struct sink *sink);
/* The same for source j alone, under METRIC_PRODUCT. */
void run_source(const struct geometry *geometry, const struct panel *panel,
                const struct sources *sources, size_t j, const struct sink *sink);

/* For a sink with weights, whose `out` holds a group's sums, which are zero between calls, and then
 * the running ones. Adds the group to the latter, in at least these quarters. Returns the quarters
 * that it took. */
unsigned add_group(const struct geometry *geometry, const struct panel *panel,
                   const struct sources *sources, size_t group, unsigned quarters,
                   const struct sink *sink);

#endif
