/* Classes as flags name them. */
#ifndef WIDEMARGIN_CLI_CLASS_NAMES_H
#define WIDEMARGIN_CLI_CLASS_NAMES_H

#include "core/preparation.h"

/* The label of the class with this name or, where the classes are numbers, this number. The
 * preparation may be NULL. */
bool label_of_class(const struct preparation *preparation, const char *name, int *label,
                    struct error *err);

#endif
