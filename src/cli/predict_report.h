/* What svm_predict says once its rows are answered. */
#ifndef WIDEMARGIN_SRC_CLI_PREDICT_REPORT_H
#define WIDEMARGIN_SRC_CLI_PREDICT_REPORT_H

#include "cli/predict_options.h"
#include "cli/run.h"
#include "cli/slips.h"
#include "cli/table/test_rows.h"
#include "cli/test_scores.h"
#include "report/predictions.h"

struct predict_run {
    const struct predict_options *options;
    struct run run;
    struct output *output, *confusion_output;
    const wm_model *loaded;
    const struct model *model; /* its inside */

    struct test_rows *input;
    struct row_watch *watch; /* for LIBSVM's format, and for a matrix */

    struct result_layout layout;
    struct class_list classes;
    struct vocabulary output_names;   /* see format_class_names() */
    struct class_list output_classes; /* with those */

    size_t rows;       /* over all ranks */
    size_t unlabelled; /* of this rank's rows */
    struct test_scores scores;
};

/* Collective. The scores, the timing and the warnings. */
bool report_predictions(struct predict_run *job, struct error *err);

#endif
