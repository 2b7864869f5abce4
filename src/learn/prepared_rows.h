/* Training rows that are prepared by statistics of their own: means, spreads and categories. A fold
 * fits those again, so that its held-out rows have no part in its model. */
#ifndef WIDEMARGIN_LEARN_PREPARED_ROWS_H
#define WIDEMARGIN_LEARN_PREPARED_ROWS_H

#include "core/preparation.h"
#include "parallel/comm.h"

/* The caller fills in the first three, which are borrowed, and zeroes the rest. */
struct prepared_rows {
    const struct samples *raw;        /* this rank's, compacted */
    const struct preparation *layout; /* a table's columns, or NULL for LIBSVM's features */
    bool scales;

    struct preparation *fitted;
    struct samples samples; /* all of the raw rows, prepared and compacted */
    size_t features;        /* the largest that they could have */
};

/* Collective. Fits the preparation to the rows whose weight is not 0, or to all if `weights` is
 * NULL, and prepares every row afresh. */
bool prepared_rows_fit(struct prepared_rows *rows, struct comm *comm, const double *weights,
                       struct error *err);

void prepared_rows_free(struct prepared_rows *rows);

#endif
