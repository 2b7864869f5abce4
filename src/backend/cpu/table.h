/* The CPU backend's table. */
#ifndef WIDEMARGIN_BACKEND_CPU_TABLE_H
#define WIDEMARGIN_BACKEND_CPU_TABLE_H

#include "backend/cpu/coarse.h"
#include "backend/cpu/small_blocks.h"

struct table {
    struct table_setup setup;
    struct cache *cache; /* or NULL */
    struct coarse_table coarse;
    struct small_blocks small;
};

#endif
