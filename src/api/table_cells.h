/* The caller's tables, read as the raw rows of a model's preparation. */
#ifndef WIDEMARGIN_API_TABLE_CELLS_H
#define WIDEMARGIN_API_TABLE_CELLS_H

#include "core/preparation.h"

/* The table's column for each of the model's, which the caller releases; or NULL on failure. */
const wm_cells **table_match_columns(const struct preparation *preparation, const wm_table *table,
                                     struct error *err);

/* Copies some rows, and adds their cells of unseen categories to *unseen. The caller frees the
 * samples, even on failure. */
bool table_copy(const struct preparation *preparation, const wm_table *table,
                const wm_cells *const *columns, size_t first, size_t count, struct samples *raw,
                size_t *unseen, struct error *err);

#endif
