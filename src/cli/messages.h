/* Errors and warnings, on standard error, with the library's settings named by their flags. */
#ifndef WIDEMARGIN_CLI_MESSAGES_H
#define WIDEMARGIN_CLI_MESSAGES_H

#include "core/error.h"

void set_tool_name(const char *name);

/* "TOOL: ..." */
void print_error(const struct error *err);
/* "TOOL: warning: ..." */
void print_warning(const char *message);

void name_flags(char *message, size_t room);

#endif
