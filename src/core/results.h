/* What a run has worked out so far. It owes nothing to the rank count or the device, so a
 * checkpoint is a list of these. The numbers of the kinds are part of that file's format. */
#ifndef WIDEMARGIN_CORE_RESULTS_H
#define WIDEMARGIN_CORE_RESULTS_H

#include "core/numbers.h"
#include "core/scores.h"
#include "widemargin.h"

enum result_kind {
    RESULT_IDENTITY,  /* the run's data and settings */
    RESULT_SOLUTION,  /* of a finished job */
    RESULT_VALUES,    /* its held-out rows */
    RESULT_ITERATE,   /* of an unfinished job */
    RESULT_SCORECARD, /* a finished fold's score, which replaces its jobs' results */
    RESULT_KIND_COUNT,
};

struct result_key {
    uint64_t activity;
    uint64_t job;
    uint64_t kind;
};

/* The rows of the results' tables. Each is an id, and then doubles. */
struct trait_row {
    uint64_t id;
    double value;
};

struct term_row {
    uint64_t id;
    double coefficient;
};

struct held_out_row {
    uint64_t id;
    double decision_value, label;
};

/* The scorecard of a metric that is no ratio of sums has one for each class. */
struct tally_row {
    uint64_t id;
    struct class_tally tally;
};

/* b for each of a row's variables and then, in the interior-point stage, each kind of multiplier.
 */
struct iterate_row {
    uint64_t id;
    double variables[];
};

struct result {
    struct result_key key;
    union {
        wm_summary summary; /* of a solution */
        struct {
            wm_stage stage;
            double level[2];
        } iterate;
        struct score_sums score;
    };
    size_t rows, row_bytes;
    union { /* by ascending id */
        void *table;
        struct trait_row *traits;
        struct term_row *terms;
        struct held_out_row *held_out;
        struct tally_row *tallies;
    };
};

/* A zeroed struct is an empty list. */
struct results {
    size_t count, capacity;
    struct result *items;
};

struct checkpoint {
    uint64_t run_id;        /* of the run that saved it */
    struct results results; /* in the order of their keys */
};

struct result result_create(struct result_key key, size_t rows, size_t row_bytes);

/* Any table's row, in that general form. */
static inline struct iterate_row *result_row(const struct result *result, size_t row)
{
    return (struct iterate_row *)((char *)result->table + row * result->row_bytes);
}

/* For qsort() and bsearch(), on keys or on results. */
int compare_result_keys(const void *left, const void *right);

void results_append(struct results *results, struct result result); /* takes over its table */
void results_free(struct results *results);                         /* leaves it zeroed */
void checkpoint_free(struct checkpoint *checkpoint);                /* likewise */

#endif
