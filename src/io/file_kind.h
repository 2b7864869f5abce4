/* Recognizes the files that the tools write, so that an output replaces only its own kind. */
#ifndef WIDEMARGIN_IO_FILE_KIND_H
#define WIDEMARGIN_IO_FILE_KIND_H

#include "core/vocabulary.h"

enum file_kind {
    FILE_MODEL,
    FILE_PREDICTIONS,
    FILE_CONFUSION_MATRIX,
    FILE_GRID_TABLE,
    FILE_PLOT,
    FILE_PAGE,
    FILE_TIMINGS,
    FILE_RANGES,
    FILE_ROWS, /* in LIBSVM's format */
};

/* False unless `path` is a readable regular file. Predictions may begin with any single word, or
 * with one of `class_names`, which may be nullptr. */
bool is_file_of_kind(const char *path, enum file_kind kind, const struct vocabulary *class_names);

/* For a message, with its article. */
const char *describe_file_kind(enum file_kind kind);

#endif
