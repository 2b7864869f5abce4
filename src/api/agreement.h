/* Checks that every rank passed the same arguments to a collective function. */
#ifndef WIDEMARGIN_API_AGREEMENT_H
#define WIDEMARGIN_API_AGREEMENT_H

#include "api/handles.h"

/* Both are collective, and fail on every rank with the name of the first argument that differs. */

/* `search` and `validation` may be nullptr. `memory` and `least_memory` may differ. */
[[nodiscard]] bool check_same_settings(struct comm *comm, const wm_settings *settings,
                                       const wm_search_settings *search,
                                       const wm_validation *validation, bool trains_model,
                                       struct error *err);

/* `path` and `options` may be nullptr. */
[[nodiscard]] bool check_same_file(struct comm *comm, const char *path,
                                   const wm_file_options *options, struct error *err);

#endif
