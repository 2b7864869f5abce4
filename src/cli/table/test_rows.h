/* svm_predict's rows, in any format, as the raw rows that a model takes. */
#ifndef WIDEMARGIN_CLI_TABLE_TEST_ROWS_H
#define WIDEMARGIN_CLI_TABLE_TEST_ROWS_H

#include <stdio.h>

#include "cli/table/table_options.h"
#include "core/model.h"
#include "io/data_file.h"

struct test_rows;

/* Collective. Borrows its arguments. `longest_turn` is as in struct data_options. NULL on failure.
 */
struct test_rows *test_rows_open(const char *path, const struct table_options *options,
                                 const struct model *model, size_t longest_turn, struct comm *comm,
                                 struct error *err);
void test_rows_close(struct test_rows *rows); /* accepts NULL */

/* Whether the rows come with labels. In a table or a matrix a missing one is NAN, and one that is
 * none of the model's classes is no whole number. */
bool test_rows_have_labels(const struct test_rows *rows);

/* Collective. As data_stream_next(). From a pipe, a batch is the rows that have arrived. */
bool test_rows_next(struct test_rows *rows, struct data_batch *batch, struct error *err);

/* The number in the file, from 0, of one of this rank's rows of the last batch. */
size_t test_rows_number(const struct test_rows *rows, size_t own_row);

/* Collective. What the user should hear of the rows so far, one warning a line. */
void test_rows_write_warnings(const struct test_rows *rows, FILE *out);

#endif
