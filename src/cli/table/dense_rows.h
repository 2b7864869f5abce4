/* Rows that have a value in every column, as tables and matrices do, on their way to the ranks. */
#ifndef WIDEMARGIN_CLI_TABLE_DENSE_ROWS_H
#define WIDEMARGIN_CLI_TABLE_DENSE_ROWS_H

#include "core/samples.h"
#include "parallel/comm.h"

/* Starts zeroed, but for the width. */
struct dense_rows {
    size_t width, count, room;
    double *values; /* by rows */
    double *labels;
};

/* Makes room for `more` rows. If it has to grow, it makes room for `expected` after those. */
void dense_rows_reserve(struct dense_rows *rows, size_t more, size_t expected);
void dense_rows_free(struct dense_rows *rows);

/* Where the ranks' runs of new rows lie, when they follow one another in rank order. */
struct run_places {
    size_t before; /* this rank's */
    size_t total, longest;
};
struct run_places place_runs(struct comm *comm, size_t count); /* Collective. */

/* Collective. This rank's rows from `from` on are a run, whose first has this number. Replaces them
 * by the rows of all ranks' runs for which number / turn mod P is this rank. */
void dense_rows_deal(struct dense_rows *rows, struct comm *comm, size_t from, size_t number,
                     size_t turn);

/* Collective. For rows that are dealt in turns of 1: leaves out those that are marked, and deals
 * the rest afresh. Each of the `extras`, unless it is NULL, has a number for each row. Returns how
 * many were left out over all ranks. */
size_t dense_rows_drop(struct dense_rows *rows, struct comm *comm, const bool *dropped,
                       double **extras, size_t extra_count);

/* Takes over the rows. Their columns count from `first_column`, and they have no ids. */
struct samples dense_rows_as_samples(struct dense_rows *rows, uint32_t first_column);

#endif
