/* What svm_report --model says of a model. */
#ifndef WIDEMARGIN_REPORT_MODEL_DESCRIPTION_H
#define WIDEMARGIN_REPORT_MODEL_DESCRIPTION_H

#include <stdio.h>

#include "core/model.h"

/* Its settings, classes, support vectors and columns, and a linear model's weights. Long lists are
 * abridged. */
void model_description_print(const struct model *model, FILE *out);

/* All of a linear model's weights. Fails for any other. */
bool model_weights_write_csv(const struct model *model, FILE *out, struct error *err);

#endif
