/* Which kernel, and its parameters. */
#ifndef WIDEMARGIN_CORE_KERNEL_H
#define WIDEMARGIN_CORE_KERNEL_H

#include <stdbool.h>

#include "widemargin.h"

#define KERNEL_TYPE_COUNT (WM_LAPLACIAN + 1)

/* A precomputed kernel is K(x, z) = x[z[0]]: columns stay the file's indices, and 0 is the serial.
 */

/* The name in model files and after --kernel. */
const char *kernel_name(wm_kernel_type type);
bool kernel_from_name(const char *name, wm_kernel_type *type);

bool kernel_has_gamma(wm_kernel_type type);
bool kernel_has_degree(wm_kernel_type type);
bool kernel_has_coef0(wm_kernel_type type);

/* Whether it depends on x - z alone, so that the data may be moved. */
bool kernel_is_distance(wm_kernel_type type);

/* Whether it is positive semidefinite for all data, as the factor needs. */
bool kernel_is_semidefinite(const wm_kernel *kernel);

#endif
