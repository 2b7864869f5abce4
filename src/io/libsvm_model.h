/* LIBSVM's model file, after a preparation's lines if the model has one. model_file_load() reads
 * one onto every rank. */
#ifndef WIDEMARGIN_IO_LIBSVM_MODEL_H
#define WIDEMARGIN_IO_LIBSVM_MODEL_H

#include <stdio.h>

#include "core/error.h"
#include "core/model.h"
#include "io/row_parser.h"
#include "parallel/comm.h"

/* From a file, or from text in memory. On failure the model is left zeroed. */
bool libsvm_model_read(struct model *model, const char *path, struct error *err);
bool libsvm_model_parse(struct model *model, const char *text, size_t size, struct error *err);

/* Reads as far as the support vectors, and gives their number. The caller frees the model even on
 * failure. */
bool libsvm_model_read_header(struct model *model, size_t *vectors, struct text *text,
                              struct error *err);

/* Writes on all threads, with values that read back exactly. A failure to write
 * stays in the stream, for output_commit() to find. */
void libsvm_model_write(const struct model *model, FILE *stream);
/* Collective. The same to rank 0's stream (the others pass NULL). All ranks help to format
 * its long lists and, if the model is divided, its vectors. */
void libsvm_model_write_together(const struct model *model, FILE *stream, struct comm *comm);

#endif
