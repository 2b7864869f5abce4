/* The kernel's gamma, where the data decides it. */
#ifndef WIDEMARGIN_LEARN_GAMMA_H
#define WIDEMARGIN_LEARN_GAMMA_H

#include "learn/data.h"
#include "parallel/comm.h"

/* Collective. For a rule other than WM_GAMMA_GIVEN. */
double gamma_from_data(struct comm *comm, const struct training_data *data, wm_gamma_rule rule);

#endif
