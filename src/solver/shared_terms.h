/* The terms of a sum of kernels, on their way to all ranks. Where it can, each rank lays out its
 * own for the backend, so that the others need only read them. */
#ifndef WIDEMARGIN_SRC_SOLVER_SHARED_TERMS_H
#define WIDEMARGIN_SRC_SOLVER_SHARED_TERMS_H

#include "solver/shared_rows.h"

struct own_terms {
    struct rows rows; /* any rank's, in spatial order if the matrix has one */
    const double *weights;
    const void *notes; /* about the terms, for all ranks to get; NULL on all of them, or on none */
    size_t note_bytes;
};

struct shared_terms {
    double total_size; /* of the weights */
    char *notes;       /* in rank order */
    size_t note_bytes;

    /* They have come as the backend's packets, or else as rows. */
    const void **packets;
    size_t packet_count;
    char *messages;
    struct rows rows;
    double *weights;
    struct shared_rows received;
};

/* Collective. The terms are for targets of this precision. */
struct shared_terms share_terms(const struct kernel_matrix *matrix, struct comm *comm,
                                enum precision precision, struct own_terms own);
/* The same for terms that every rank has already. It borrows their rows. */
struct shared_terms keep_terms(struct own_terms all);
void shared_terms_free(struct shared_terms *terms);

/* sums[i] += their sum at target i. Entries below `negligible` may be left out. */
void add_shared_terms(const struct kernel_matrix *matrix, struct comm *comm,
                      const struct shared_terms *terms, struct targets *targets, double negligible,
                      double *sums);

#endif
