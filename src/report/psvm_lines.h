/* The console lines that scripts written for PSVM read. */
#ifndef WIDEMARGIN_REPORT_PSVM_LINES_H
#define WIDEMARGIN_REPORT_PSVM_LINES_H

#include <stdio.h>

#include "core/scores.h"
#include "core/settings.h"
#include "core/timing.h"

/* How far the lines have followed the solver. Starts zeroed, but for the rows and the two times. */
struct psvm_progress {
    size_t rows, rank;
    size_t last_iteration; /* a long one is reported several times */
    double factor_began, factor_ended;
    bool factor_reported;
};

/* The factor's time and shape, and a heading for each interior-point iteration. `solver` is NULL
 * at the end. */
void print_psvm_progress(struct psvm_progress *state, const wm_progress *solver, double now,
                         FILE *out);
void print_psvm_solution(const struct model *model, FILE *out);

void print_psvm_training_times(const struct timing *timing, FILE *out);
void print_psvm_predicting_times(const struct timing *timing, FILE *out);

/* The closing block, for two classes; the larger label is the positive one. */
void print_psvm_scores(const struct confusion *confusion, FILE *out);

#endif
