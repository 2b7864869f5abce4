/* The caller's matrices, checked and put in the library's own form. */
#ifndef WIDEMARGIN_API_MATRIX_H
#define WIDEMARGIN_API_MATRIX_H

#include "core/error.h"
#include "core/samples.h"

/* Checks what does not depend on the values. */
bool matrix_check(const wm_rows *rows, struct error *err);

/* Copies some rows, uncompacted and without their zeros, so that dense and sparse forms of the same
 * numbers give the same samples. With a `first_serial`, the rows are a precomputed kernel's for
 * training: they keep their zeros, and begin with their serials. The caller frees the samples, even
 * on failure. */
bool matrix_copy(const wm_rows *rows, size_t first, size_t count, size_t first_serial,
                 struct samples *samples, struct error *err);

#endif
