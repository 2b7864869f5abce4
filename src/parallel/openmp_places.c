#include "parallel/openmp_places.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static constexpr size_t MAX_RUNTIME_COUNT = 16; /* each Python wheel may bundle its own */

struct runtime_list {
    size_t count;
    const char *paths[MAX_RUNTIME_COUNT];
};

static int collect_runtime(struct dl_phdr_info *object, size_t, void *context)
{
    struct runtime_list *runtimes = context;
    const char *name = basename(object->dlpi_name);
    if (strstr(name, "libgomp") || strstr(name, "libomp") || strstr(name, "libiomp"))
        runtimes->paths[runtimes->count++] = object->dlpi_name;
    return runtimes->count == MAX_RUNTIME_COUNT;
}

static void add_runtime_places(void *library, cpu_set_t *cores)
{
    int (*get_place_count)(void) = dlsym(library, "omp_get_num_places");
    int (*get_processor_count)(int) = dlsym(library, "omp_get_place_num_procs");
    void (*get_processor_ids)(int, int *) = dlsym(library, "omp_get_place_proc_ids");
    if (!get_place_count || !get_processor_count || !get_processor_ids)
        return;
    for (int place = 0; place < get_place_count(); place++) {
        int processor_count = get_processor_count(place), ids[processor_count + 1];
        get_processor_ids(place, ids);
        for (int k = 0; k < processor_count; k++)
            CPU_SET(ids[k], cores);
    }
}

bool add_openmp_places(cpu_set_t *cores)
{
    cpu_set_t affinity;
    if (!(getenv("OMP_PLACES") || getenv("OMP_PROC_BIND") || getenv("GOMP_CPU_AFFINITY")) ||
        sched_getaffinity(0, sizeof affinity, &affinity) != 0)
        return false;
    int initial_count = CPU_COUNT(cores);
    /* dlopen() inside the callback would take the loader's locks in the wrong order. */
    struct runtime_list runtimes = {};
    dl_iterate_phdr(collect_runtime, &runtimes);
    for (size_t k = 0; k < runtimes.count; k++) {
        void *library = dlopen(runtimes.paths[k], RTLD_LAZY | RTLD_NOLOAD);
        if (library) {
            add_runtime_places(library, cores);
            dlclose(library);
        }
    }
    sched_setaffinity(0, sizeof affinity, &affinity); /* LLVM's runtime binds at its first call */
    return CPU_COUNT(cores) > initial_count;
}
