/* svm_predict's scores. Each rank scores its own rows, and rank 0 pools them. */
#ifndef WIDEMARGIN_CLI_TEST_SCORES_H
#define WIDEMARGIN_CLI_TEST_SCORES_H

#include <stdio.h>

#include "core/scores.h"
#include "parallel/comm.h"

struct test_scores {
    const struct model *model;
    size_t positive; /* see choose_positive_class() */
    struct confusion confusion;
    struct score_sums squares, absolutes;
    double centre; /* of regression's moments: a label, the same on every rank */

    /* Only for the metrics that order rows: for each row its class, and then its decision values
     * against the others. */
    bool keeps_values;
    size_t kept, room;
    double *records;
};

struct test_scores test_scores_begin(const struct model *model, bool keeps_values, size_t positive);
void test_scores_free(struct test_scores *scores); /* accepts zeroed ones */

/* `values` are the row's decision values, if those are kept. */
void test_scores_add(struct test_scores *scores, double truth, double prediction,
                     const double *values);

void test_scores_pool(struct test_scores *scores, struct comm *comm); /* Collective. */

/* Of the pooled rows; NAN where they give nothing to judge by. */
double test_score(const struct test_scores *scores, wm_metric metric);

/* The labels that the model predicts: its classes', or 1 and -1. */
const int *predicted_labels(const struct model *model);

#endif
