/* PSVM's model directory: model.header and the shards model.0, model.1, ...
 *
 * In memory it is a C-SVC model with labels 1 and -1 and rho = -b. Nothing here is collective:
 * rank 0 reads and writes, and model_file_load() shares what it read. */
#ifndef WIDEMARGIN_IO_PSVM_MODEL_H
#define WIDEMARGIN_IO_PSVM_MODEL_H

#include "core/error.h"
#include "core/model.h"

enum {
    PSVM_KERNEL_COUNT = 4,
};

extern const wm_kernel_type psvm_kernels[PSVM_KERNEL_COUNT]; /* by PSVM's numbers */
size_t psvm_kernel_number(wm_kernel_type type); /* PSVM_KERNEL_COUNT if it has no such kernel */

/* Turns a two-class model's decision values into PSVM's, which are positive for the larger label.
 */
double psvm_sign(const struct model *model);

/* On failure the model is left zeroed. */
bool psvm_model_read(struct model *model, const char *directory, struct error *err);

struct psvm_output;

/* Like output_open(), to be called before the long work. The directory must exist, and its name is
 * borrowed. PSVM's own svm_predict must run on as many ranks as there are shards. Returns NULL on
 * failure. */
struct psvm_output *psvm_output_open(const char *directory, size_t shards, struct error *err);

/* Writes a two-class model with one of PSVM's four kernels; the larger label becomes 1. Ends the
 * output and frees it, whatever the result. It waits for the disk. */
bool psvm_output_commit(struct psvm_output *output, const struct model *model, struct error *err);
void psvm_output_discard(struct psvm_output *output); /* accepts NULL */

#endif
