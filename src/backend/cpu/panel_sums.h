/* Weighted sums of entries at targets that lie in panels. See struct tile_ops. */
#ifndef WIDEMARGIN_SRC_BACKEND_CPU_PANEL_SUMS_H
#define WIDEMARGIN_SRC_BACKEND_CPU_PANEL_SUMS_H

#include "backend/cpu/panel.h"

#define panel_add_sums SIMD_NAME(panel_add_sums)
#define panel_add_packed_sums SIMD_NAME(panel_add_packed_sums)
#define panel_add_mutual_sums SIMD_NAME(panel_add_mutual_sums)

double panel_add_sums(const void *layout, struct rows rows, const double *weights, size_t width,
                      double negligible, double *sums);
double panel_add_packed_sums(const void *layout, const void *const *packets, size_t count,
                             double negligible, double *sums);
double panel_add_mutual_sums(const void *layout, const struct mutual_side *targets,
                             const struct mutual_side *sources);

#endif
