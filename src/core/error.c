#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fail(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->status = WM_INVALID;
    return false;
}

bool fail_as(wm_status status, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->status = status;
    return false;
}

void error_export(const struct error *err, wm_error *to)
{
    to->status = err->status;
    memcpy(to->message, err->message, strlen(err->message) + 1);
}
