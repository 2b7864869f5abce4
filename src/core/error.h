/* Errors are values: a function that can fail returns false and fills a struct error. What can
 * strike anywhere, such as running out of memory, unwinds the whole call instead: see call.h. */
#ifndef WIDEMARGIN_CORE_ERROR_H
#define WIDEMARGIN_CORE_ERROR_H

#include "widemargin.h"

/* One message that names the place and the cause: "train.svm:12: index 3 appears twice". It names
 * a setting by its field of wm_settings in backquotes, which each front end puts in its own terms.
 */
struct error {
    wm_status status;
    char message[sizeof(wm_error){0}.message];
};

/* Both fill err and return false, so that a caller can `return fail(err, ...)`. The first gives the
 * status WM_INVALID. */
bool fail(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool fail_as(wm_status status, struct error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void error_export(const struct error *err, wm_error *to);

#endif
