/* The timing report at the end of svm_train and svm_predict. */
#ifndef WIDEMARGIN_REPORT_TIMING_TABLE_H
#define WIDEMARGIN_REPORT_TIMING_TABLE_H

#include <stdio.h>

#include "core/timing.h"

/* The three times for each top-level phase, and the efficiencies. */
void timing_print_table(const struct timing *timing, FILE *out);

#endif
