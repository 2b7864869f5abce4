/* What turns the user's rows into the features that a model was trained on, and its labels back
 * into the user's words.
 *
 * In raw rows a table's text column holds its category's place, from 1, or 0 for one that is
 * unknown. A missing value is NAN. */
#ifndef WIDEMARGIN_CORE_PREPARATION_H
#define WIDEMARGIN_CORE_PREPARATION_H

#include "core/error.h"
#include "core/samples.h"
#include "core/vocabulary.h"

enum {
    MAX_COLUMNS = 100000,   /* of a table */
    MAX_CATEGORIES = 10000, /* of one of them */
};

/* What to do with texts that differ only in letter case. */
enum letter_case {
    CASE_UNDECIDED, /* refuse them */
    CASE_FOLD,
    CASE_KEEP,
};

struct column {
    uint32_t index;   /* in the raw rows */
    uint32_t feature; /* the first that it becomes */
    bool is_text;
    struct vocabulary categories;
    /* If the raw rows number more categories than the fit has seen: the place of each here. */
    uint32_t *renumbered;
    double centre, scale; /* a number x becomes (x - centre) / scale, or nothing for a scale of 0 */
    double fill;          /* the raw value that stands in for a missing one */
};

struct preparation {
    bool maps_rows; /* or else it only names the classes */
    size_t width;   /* the columns of a table or matrix; 0 for LIBSVM's format */
    size_t count;
    struct column *columns;  /* by ascending index */
    struct vocabulary names; /* of the columns; empty unless they are a table's */
    char *target;            /* the name of a table's label column, or NULL */

    struct vocabulary classes; /* empty if they have no names */
    int *labels;               /* for each of those */
    bool text_classes;         /* the labels only number the names, which are not numbers */

    bool imputes;
    enum letter_case letter_case;

    size_t centred_count;
    uint32_t *centred; /* the columns whose 0 does not stay 0 */
};

struct preparation *preparation_new(size_t columns); /* zeroed, like its columns */
/* Numbers the features and lists the centred columns, once all else is filled in. */
void preparation_finish(struct preparation *preparation);
void preparation_free(struct preparation *preparation); /* accepts NULL */

/* One that does no more than name the classes with these labels. */
struct preparation *preparation_of_classes(const char *const *names, const int *labels,
                                           size_t classes, struct error *err);

/* The raw rows may be compacted. The result is not, and has their labels and ids. */
struct samples preparation_apply(const struct preparation *preparation, const struct samples *raw);

/* For each of the model's columns, finds the place of its name among a table's. Letter case is
 * overlooked where that leaves no doubt. */
bool preparation_match_columns(const struct preparation *preparation,
                               const struct vocabulary *given, size_t *places, struct error *err);

/* How a cell of a table is read for a trained model. */
struct cell_rules {
    bool imputes;
    enum letter_case letter_case;
};

/* The raw value of a tidy text in a text column, which is 0 for a category that was never seen. */
bool preparation_read_category(const struct column *column, struct cell_rules rules,
                               const char *text, double *value, struct error *err);
bool preparation_read_missing(const struct column *column, struct cell_rules rules, double *value,
                              struct error *err);

/* The name of the class with this label, or NULL. The preparation may be NULL. */
const char *class_name(const struct preparation *preparation, int label);

/* A class as the user knows it: by its name or, if it has none, by its label. */
struct class_text {
    char text[LONGEST_NAME + 1];
};
struct class_text class_text(const struct preparation *preparation, int label);

#endif
