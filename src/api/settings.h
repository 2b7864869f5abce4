/* Checks of the caller's settings that need no data. A setting that is not in use is not checked.
 */
#ifndef WIDEMARGIN_API_SETTINGS_H
#define WIDEMARGIN_API_SETTINGS_H

#include "core/error.h"

/* `search` is NULL outside a grid search. */
bool check_settings(const wm_settings *settings, const wm_search_settings *search,
                    struct error *err);

#endif
