/* Says why the parser refused a word, in terms of what the user probably did. */
#ifndef WIDEMARGIN_IO_ROW_FAULTS_H
#define WIDEMARGIN_IO_ROW_FAULTS_H

#include <stddef.h>

#include "core/error.h"
#include "io/row_kind.h"

/* For a word that should have been one of a line's `leading` numbers. */
void explain_bad_start(enum row_kind kind, size_t leading, const char *word, struct error *cause);

/* For a word that should have been index:value. */
void explain_bad_entry(const char *word, struct error *cause);

/* For a '#' that starts one (io/spreadsheet.h). Returns false, like fail(). */
bool explain_spreadsheet_error(const char *at, struct error *cause);

#endif
