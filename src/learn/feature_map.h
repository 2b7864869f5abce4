/* Puts new rows in the columns of a model's vectors. */
#ifndef WIDEMARGIN_LEARN_FEATURE_MAP_H
#define WIDEMARGIN_LEARN_FEATURE_MAP_H

#include "core/samples.h"

/* The vectors' features become the columns 1 .. count. The vectors are zero in all the others, so
 * only the norm of those matters, and column 0 stands for them all. */
struct feature_map {
    size_t count;
    uint32_t *features;  /* ascending; NULL if each is its own column, as dense data's are */
    bool absolute_norm;  /* rather than the Euclidean one */
    uint32_t *column_of; /* by index, below `indexed`, to spare most searches */
    size_t indexed;
};

struct feature_map feature_map_make(const struct samples *vectors, bool absolute_norm);
void feature_map_free(struct feature_map *map);

/* Rows in a map's columns, without labels or ids. */
struct mapped_rows {
    struct samples samples;
    bool borrowed; /* they needed no change, and are still the caller's arrays */
};

/* The rows may be compacted or not. */
struct mapped_rows feature_map_apply(const struct feature_map *map, struct rows rows);
void mapped_rows_free(struct mapped_rows *rows);

#endif
