/* Loading a model, in either format of docs/formats.md, onto every rank. */
#ifndef WIDEMARGIN_IO_MODEL_FILE_H
#define WIDEMARGIN_IO_MODEL_FILE_H

#include "core/model.h"
#include "parallel/comm.h"

/* Collective. Reads rank 0's model, on all the ranks if they share the file, and gives each all of
 * it. On failure the model is left zeroed. */
bool model_file_load(struct model *model, wm_model_format *format, const char *path,
                     struct comm *comm, struct error *err);

#endif
