/* Rows that all ranks need: pivots, working sets, and the terms of a sum. */
#ifndef WIDEMARGIN_SOLVER_SHARED_ROWS_H
#define WIDEMARGIN_SOLVER_SHARED_ROWS_H

#include "parallel/packet.h"
#include "solver/kernel_matrix.h"

/* The start of each record that travels with a row. */
struct row_tag {
    uint32_t key;  /* by which rows are put in order: a leaf, an id, or 0 */
    uint32_t home; /* the rank that holds the row */
};

/* The rows that ranks have sent, by key and then by sender. */
struct shared_rows {
    struct rows rows;
    /* Row k was origin[k]-th to arrive: the order of comm_allgather_list(), and of the records. */
    uint32_t *origin;
    void *records;
    size_t first_own; /* the origin of the first whose home is this rank */
    uint32_t *index;  /* owned: rows.index */
    struct samples *received;
};

enum row_order {
    BY_SPACE, /* spatial if the matrix has a tree, else by rank */
    BY_ID,    /* which does not depend on the rank count */
};

static inline struct row_tag tag_by_space(const struct kernel_matrix *matrix, int rank, size_t row)
{
    return (struct row_tag){matrix->leaf ? matrix->leaf[row] : 0, (uint32_t)rank};
}

/* Collective. Sends counts[r] of the rows to each rank r or, if that is NULL, all to all. It takes
 * over their records, each of which starts with a tag. One rank alone copies no row. */
struct shared_rows send_rows(struct comm *comm, struct outgoing_rows outgoing,
                             const size_t *counts);

/* Collective. The same, to all, for some of the matrix's rows with bare tags. */
struct shared_rows share_rows(const struct kernel_matrix *matrix, struct comm *comm,
                              const uint32_t *rows, size_t count, enum row_order order);
void shared_rows_free(struct shared_rows *shared);

#endif
