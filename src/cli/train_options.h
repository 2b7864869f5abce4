/* svm_train's command line. LIBSVM's dialect and PSVM's fill the same struct. */
#ifndef WIDEMARGIN_CLI_TRAIN_OPTIONS_H
#define WIDEMARGIN_CLI_TRAIN_OPTIONS_H

#include "cli/options.h"
#include "cli/table/table_options.h"
#include "core/settings.h"

/* A class as the user named it. */
struct named_weight {
    char *name;
    double weight;
};

struct train_options {
    wm_settings settings;
    const char *data;
    struct table_options table;
    const char *weights, *folds_file, *positive;
    size_t class_weight_count;
    struct named_weight *class_weights;
    uint64_t row_limit;
    const char *model; /* a file or, for PSVM, a directory; NULL if none is to be written */
    uint64_t folds;    /* 0 without -v */

    bool search;
    wm_search_settings grid;
    bool fixed[WM_PARAMETERS]; /* the parameter's own flag was given, so a search leaves it alone */
    const char *csv, *plot;

    const char *checkpoint;
    double checkpoint_interval;

    bool psvm;
    bool verbose;
    double rank_ratio;
    double positive_weight, negative_weight;
};

extern const struct command train_command;

/* Before parsing. */
void train_options_reset(void);
/* After parsing: checks the flags against one another, and applies the dialect's defaults. Returns
 * NULL on failure. */
struct train_options *train_options_resolve(const struct arguments *arguments, struct error *err);
void train_options_free(void);

#endif
