/* What svm_predict writes: its rows, and its scores. */
#ifndef WIDEMARGIN_REPORT_PREDICTIONS_H
#define WIDEMARGIN_REPORT_PREDICTIONS_H

#include <stdio.h>

#include "core/model.h"
#include "core/scores.h"

/* A row's result is a record of numbers. It begins with these, then come its probabilities (one per
 * class; for one-class, of normal and of outlier) and then its decision values (one per pair). */
enum {
    COLUMN_TRUTH,      /* the row's own label */
    COLUMN_PREDICTION, /* a class's label, +1 or -1 for one-class, or the regression value */
    COLUMN_DETAILS,
};

struct result_layout {
    size_t probabilities, values;
    size_t width;
    size_t written; /* of those numbers, after the prediction */
};

/* The classes' names, as the confusion matrix orders them. The caller releases the list. */
struct class_list {
    size_t count;
    const int *labels;  /* ascending */
    const char **names; /* NULL if they have none */
    size_t longest;     /* in bytes */
    char gap;           /* before a row's numbers: a space or, if a name has one, a tab */
};

/* The model's class names, which may be none, as predictions format them. For a spreadsheet, a name
 * that would be a formula or several cells is quoted. */
struct vocabulary format_class_names(const struct model *model, bool is_for_spreadsheet);

/* Borrows the labels and `names`, which are in the model's order and may be nullptr. */
struct class_list class_list_of(const struct model *model, const int *ascending_labels,
                                const struct vocabulary *names);

/* LIBSVM's line before the rows, when they have probabilities. */
void write_probability_header(const struct model *model, const struct class_list *classes,
                              bool is_for_spreadsheet, FILE *out);
/* LIBSVM's rows: the prediction, then any probabilities and decision values. Uses all threads. */
void write_libsvm_rows(const double *results, size_t count, struct result_layout layout,
                       const struct class_list *classes, FILE *out);
/* PSVM's rows: the true label, then the one decision value times `sign`. */
void write_psvm_rows(const double *results, size_t count, struct result_layout layout, double sign,
                     FILE *out);

/* LIBSVM's result lines. */
void print_accuracy(const struct confusion *confusion, FILE *out);
void print_regression_score(const struct score_sums *score, FILE *out);

/* Precision and recall per class, beside the matrix unless that is too wide to read. */
void print_confusion(const struct confusion *confusion, const struct class_list *classes,
                     FILE *out);
void write_confusion_csv(const struct confusion *confusion, const struct class_list *classes,
                         FILE *out);

#endif
