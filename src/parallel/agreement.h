/* Compares the ranks' arguments. Ranks that disagree on them would hang, or mix two problems. */
#ifndef WIDEMARGIN_PARALLEL_AGREEMENT_H
#define WIDEMARGIN_PARALLEL_AGREEMENT_H

#include "parallel/comm.h"

/* Alternating names and values, each terminated by a null. A zeroed struct is empty. */
struct named_values {
    char *text;
    size_t size;
};

[[gnu::format(printf, 3, 4)]] void named_values_add(struct named_values *values, const char *name,
                                                    const char *format, ...);

/* Collective. Releases `values`. Unless all ranks have the same list, it fails on all of them, and
 * names the first value in which the lowest such rank differs from rank 0. */
[[nodiscard]] bool comm_check_agreement(struct comm *comm, struct named_values *values,
                                        struct error *err);

#endif
