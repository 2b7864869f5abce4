/* svm_train's data from a table or a matrix, and the files that go with its rows. */
#ifndef WIDEMARGIN_CLI_TABLE_TRAINING_INPUT_H
#define WIDEMARGIN_CLI_TABLE_TRAINING_INPUT_H

#include "cli/table/dense_rows.h"
#include "cli/table/table_options.h"
#include "core/model.h"
#include "parallel/comm.h"

struct training_files {
    const char *data;
    const char *weights, *folds; /* or NULL */
    struct table_options table;
    wm_formulation formulation;
};

/* Row i is on rank i mod P. */
struct training_input {
    struct samples samples; /* raw and compacted, with labels and ids */
    size_t total_rows;
    struct preparation *layout;
    double *weights; /* or NULL */
    double *folds;   /* likewise; from 0, or -1 */
    char *summary;   /* of how it was read */
    char *warnings;  /* one a line */
};

/* Collective. Call training_input_free() even on failure. */
bool training_input_read(struct training_input *input, const struct training_files *files,
                         struct comm *comm, struct error *err);
void training_input_free(struct training_input *input);

/* Collective. The folds of this rank's rows, which the caller releases; NULL on failure. */
double *folds_file_read(const char *path, size_t total_rows, size_t row_limit,
                        enum letter_case letter_case, struct comm *comm, struct error *err);

/* Fails unless a file has one entry for each row. */
bool check_row_count(const char *path, const char *entries, size_t count, size_t rows,
                     struct error *err);

/* Collective. The numbers of a .npy vector, dealt in turns of 1, as the rows' labels. The caller
 * frees the rows even on failure. */
bool npy_labels_read(const char *path, size_t row_limit, bool allows_nan, struct comm *comm,
                     struct dense_rows *rows, size_t *total, struct error *err);

#endif
