/* svm_predict's command line. */
#ifndef WIDEMARGIN_SRC_CLI_PREDICT_OPTIONS_H
#define WIDEMARGIN_SRC_CLI_PREDICT_OPTIONS_H

#include "cli/options.h"
#include "cli/table/table_flags.h"
#include "core/scores.h"

struct predict_options {
    bool probabilities, values;
    const char *confusion, *positive;
    bool metrics[METRIC_COUNT];
    const char *metric_flag; /* if it was given */
    struct table_options table;

    bool psvm_form;
    const char *data_path, *model_path, *output_path;
};

extern const struct command predict_command;

/* After the flags have been parsed. NULL if they do not fit each other, or the operands. */
const struct predict_options *predict_options_resolve(const struct arguments *arguments,
                                                      struct error *err);

#endif
