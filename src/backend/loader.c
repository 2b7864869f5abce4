#include "backend/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MODULE_NAME[] = "widemargin/cuda.so";

static bool exists_at(char path[PATH_MAX], const char *folder, const char *within)
{
    return snprintf(path, PATH_MAX, "%s/%s%s", folder, within, MODULE_NAME) < PATH_MAX &&
           access(path, F_OK) == 0;
}

static void cut_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* It lies beside the shared object that holds this code or, as for a program in bin/, in the lib/
 * beside that one's folder. */
static bool find_module(char path[PATH_MAX], struct error *err)
{
    char folder[PATH_MAX];
    Dl_info self;
    struct link_map *object = NULL;
    dladdr1(MODULE_NAME, &self, (void **)&object, RTLD_DL_LINKMAP);
    /* The program's own name may be relative to a folder that it has left. */
    bool is_program = !object || !*object->l_name;
    if (!realpath(is_program ? "/proc/self/exe" : object->l_name, folder))
        return fail(err, "the library cannot find its own file: %s", strerror(errno));
    cut_last_name(folder);
    if (exists_at(path, folder, ""))
        return true;
    char above[PATH_MAX];
    cut_last_name(memcpy(above, folder, strlen(folder) + 1));
    return exists_at(path, above, "lib/") ||
           fail(err, "there is no CUDA module at %s/%s%s; make builds it where nvcc is on the PATH",
                is_program ? above : folder, is_program ? "lib/" : "", MODULE_NAME);
}

/* The driver comes first: without it the module's large libraries are not worth loading. Neither is
 * ever unloaded, since CUDA keeps threads and exit handlers of its own. */
const struct cuda_module *cuda_module_load(struct error *err)
{
    char path[PATH_MAX];
    if (!dlopen("libcuda.so.1", RTLD_LAZY)) {
        fail(err, "no NVIDIA driver is installed (%s)", dlerror());
        return NULL;
    }
    if (!find_module(path, err))
        return NULL;
    void *library = dlopen(path, RTLD_NOW);
    const struct cuda_module *module = library ? dlsym(library, CUDA_MODULE_SYMBOL) : NULL;
    if (!module)
        fail(err, "the CUDA module does not load: %s", dlerror());
    else if (strcmp(module->abi, CUDA_MODULE_ABI) != 0)
        fail(err, "%s is of version %s, and this program needs %s; install the two together", path,
             module->abi, CUDA_MODULE_ABI);
    else
        return module;
    return NULL;
}
