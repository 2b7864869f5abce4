/* Mistakes that are likely but cannot be proved, and so get a warning. */
#ifndef WIDEMARGIN_CLI_SLIPS_H
#define WIDEMARGIN_CLI_SLIPS_H

#include "core/model.h"
#include "parallel/comm.h"

/* Collective. Warns if these labels, of so many classes, look like a quantity. */
void warn_of_regression_target(const struct samples *samples, size_t classes, struct comm *comm);

/* Compares test rows with a model's support vectors: their indices, and their values' range. */
struct row_watch;

struct row_watch *row_watch_open(const struct model *model);
void row_watch_close(struct row_watch *watch); /* accepts NULL */

enum {
    WATCHED_ROWS = 1000 /* the first of a file, whose values are looked at */
};

/* The rows are uncompacted, and so many of the first are among the watched ones. */
void row_watch_add(struct row_watch *watch, const struct samples *rows, size_t watched);

void row_watch_warn(const struct row_watch *watch, struct comm *comm); /* Collective. */

#endif
