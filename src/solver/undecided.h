/* The problem on the factor among some variables, while the others are held at their bounds. Those
 * add a constant to w = H'b, which moves into the linear term, the sums and the objective. */
#ifndef WIDEMARGIN_SOLVER_UNDECIDED_H
#define WIDEMARGIN_SOLVER_UNDECIDED_H

#include "solver/low_rank.h"
#include "solver/problem.h"

struct undecided {
    const struct low_rank *h;
    struct problem problem; /* its rows are places in the factor */
    struct row_list rows;
    uint32_t *variable; /* of the whole problem */
    bool is_whole;      /* no rank holds any variable at a bound */
    bool has_interior;  /* the sums leave room to move */
    double *held_w;
    double held_objective;
};

/* Collective. Takes the flagged variables, and holds the others at b. Until it is closed, the
 * factor's products are over its rows alone. */
void undecided_open(struct undecided *u, const struct problem *whole, const struct row_list *rows,
                    const struct low_rank *h, const bool *flags, const double *b);
void undecided_close(struct undecided *u);

/* out = Hw on all the factor's rows, and not only on these. */
void undecided_apply_to_all(const struct undecided *u, const double *w, double *out);

#endif
