/* A cache of float32 or COARSE kernel entries, for wide data, shared by all the problems on a
 * table.
 *
 * The unit is a column: one source against one part of the table's rows. An entry has the same bits
 * whether it is found or computed, so no result depends on what the cache happens to hold. */
#ifndef WIDEMARGIN_BACKEND_CPU_CACHE_H
#define WIDEMARGIN_BACKEND_CPU_CACHE_H

#include "backend/cpu/coarse.h"

struct cache;

/* NULL if the setup's bytes are too few to be of use. Borrows the coarse table, which is NULL for
 * float32. */
struct cache *cache_open(const struct table_setup *setup, const struct coarse_table *coarse);
void cache_close(struct cache *cache); /* accepts NULL */

/* As the backend's add_sums with a width of one, for targets that are the table's own rows. */
double cache_add_sums(struct cache *cache, struct rows targets, struct rows sources,
                      const double *weights, double *sums);

/* For a float32 kernel block of the table's own rows: writes each row of the block that the cache
 * holds in full, lists the others in `missing`, and returns their number. */
size_t cache_fill_block(struct cache *cache, struct rows rows, float *block, size_t stride,
                        uint32_t *missing);

#endif
