/* svm_report --model. */
#ifndef WIDEMARGIN_CLI_MODEL_REPORT_H
#define WIDEMARGIN_CLI_MODEL_REPORT_H

#include "cli/tool.h"

/* Collective. Describes the model on standard output or, with `as_csv`, writes its weights there.
 */
bool report_model(const struct tool *tool, const char *path, bool as_csv, struct error *err);

#endif
