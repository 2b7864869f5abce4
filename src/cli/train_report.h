/* What svm_train prints. Scripts read these lines: svm-grid takes the first one with "Cross" in it,
 * so no other has that word, or a file's name. */
#ifndef WIDEMARGIN_CLI_TRAIN_REPORT_H
#define WIDEMARGIN_CLI_TRAIN_REPORT_H

#include "cli/run.h"
#include "cli/train_options.h"

void report_problem(const struct run *run, const struct train_options *options,
                    const wm_facts *facts);

/* True if `now` has reached *due, which starts as 0 and is then advanced. */
bool is_progress_line_due(double now, double *due);

/* Prints a line if one is due. */
void report_progress(const struct run *run, const wm_progress *progress, bool every_step,
                     double *due);

void report_training(const struct run *run, const struct train_options *options,
                     const wm_model *training);

/* Even with -q. */
void report_validation(const struct run *run, const struct train_options *options,
                       const wm_validation *validation);

/* False if training ended before the first step of the solver did. */
bool has_made_progress(const wm_model *training);

/* Warnings, on standard error. */
void report_warnings(const struct run *run, const struct train_options *options, unsigned warnings,
                     bool has_progressed);

#endif
