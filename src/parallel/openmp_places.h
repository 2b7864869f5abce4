/* The cores of a process whose threads an OpenMP runtime has bound. */
#ifndef WIDEMARGIN_PARALLEL_OPENMP_PLACES_H
#define WIDEMARGIN_PARALLEL_OPENMP_PLACES_H

#include <sched.h>

/* Under OMP_PLACES or OMP_PROC_BIND, an OpenMP runtime binds the initial thread to its first place,
 * and only its list of places still shows the process's cores. Adds the places of every loaded
 * runtime to `cores`, and returns whether that changed it. */
bool add_openmp_places(cpu_set_t *cores);

#endif
