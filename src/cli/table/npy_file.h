/* NumPy's .npy files: a matrix or a vector of numbers, in C's order or Fortran's.
 *
 * If the ranks share the file, each reads a run of every block's rows. Otherwise rank 0 reads all.
 */
#ifndef WIDEMARGIN_CLI_TABLE_NPY_FILE_H
#define WIDEMARGIN_CLI_TABLE_NPY_FILE_H

#include "cli/table/dense_rows.h"
#include "io/shared_file.h"

struct npy_shape {
    size_t rows, columns; /* a vector is one column */
    size_t dimensions;
    bool by_columns;
    char kind; /* NumPy's f, i, u or b */
    size_t item_bytes;
    bool big_endian;
    size_t offset; /* of the first value */
};

struct npy_file {
    struct comm *comm;
    const char *name;
    struct npy_shape shape;
    size_t rows_wanted, next_row;
    bool allows_nan; /* for the caller to set */
    size_t nans;     /* that this rank has met */
    struct shared_file *shared;
    struct input *input; /* rank 0's */
    char *whole;         /* the values of a stream that comes by columns */
};

/* Collective. A row limit of 0 is none. Call npy_close() even on failure. */
bool npy_open(struct npy_file *file, const char *path, size_t row_limit, struct comm *comm,
              struct error *err);
void npy_close(struct npy_file *file);

/* Collective. Adds this rank's run of the next block, with labels of 0, and with room for its
 * share of the rest if the rows are `kept`. Their width must be the file's. The caller goes on
 * while next_row < rows_wanted. */
bool npy_read(struct npy_file *file, bool kept, struct dense_rows *rows, struct error *err);

#endif
