/* Finds and loads the CUDA module. */
#ifndef WIDEMARGIN_BACKEND_LOADER_H
#define WIDEMARGIN_BACKEND_LOADER_H

#include "backend/cuda/interface.h"

/* NULL if there is no driver, or no module of this release. */
const struct cuda_module *cuda_module_load(struct error *err);

#endif
