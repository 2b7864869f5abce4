/* Reads svm_train's data, in any format, and the settings that depend on it. */
#ifndef WIDEMARGIN_CLI_TRAIN_DATA_H
#define WIDEMARGIN_CLI_TRAIN_DATA_H

#include "cli/run.h"
#include "cli/train_options.h"

/* What the options' settings point to. Starts zeroed. */
struct data_settings {
    int32_t *row_folds;
    wm_class_weight *class_weights;
    int positive_label;
};

/* Collective. Says how a table was read. The caller frees the data and `settled` even on failure.
 */
bool train_data_read(const struct run *run, struct train_options *options, wm_data **data,
                     struct data_settings *settled, struct error *err);
void data_settings_free(struct data_settings *settled);

#endif
