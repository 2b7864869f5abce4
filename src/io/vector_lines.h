/* The lines that hold the support vectors, alike in LIBSVM's models and PSVM's. */
#ifndef WIDEMARGIN_IO_VECTOR_LINES_H
#define WIDEMARGIN_IO_VECTOR_LINES_H

#include <stdio.h>

#include "core/model.h"
#include "io/row_parser.h"
#include "io/shared_file.h"

/* Opens a file of a model: its lines may be very long, and the last must be whole. */
struct text *model_text_open(struct input *input);

/* An empty parser for the model's vectors. */
struct row_parser vector_lines_parser(const struct model *model);

/* Appends the rest of the file to the parser. It must be just `count` vectors, and with a
 * precomputed kernel each must be a serial. */
bool vector_lines_read(struct text *text, struct row_parser *parser, size_t count, bool precomputed,
                       struct error *err);

/* Collective. The same for an empty parser, but each rank parses a part of the file, and then all
 * get every vector. If anything is amiss it only returns false: vector_lines_read() says why. */
bool vector_lines_read_shared(struct shared_file *file, struct row_parser *parser, size_t count,
                              bool precomputed, struct comm *comm);

/* Moves the parser's rows into the model's vectors and coefficients. */
void vector_lines_finish(struct row_parser *parser, struct model *model);

/* With values that read back exactly.  */
void vector_lines_write(FILE *stream, struct rows vectors, const double *coefficients,
                        size_t width);

#endif
