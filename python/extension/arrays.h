/* Python's arrays, borrowed in place for the length of a call. Types and lengths are checked here,
 * since the library can only trust them. */
#ifndef WIDEMARGIN_PYTHON_ARRAYS_H
#define WIDEMARGIN_PYTHON_ARRAYS_H

#include <Python.h>

#include "widemargin.h"

enum array_type {
    ARRAY_FLOAT64,
    ARRAY_FLOAT32,
    ARRAY_INT32,
    ARRAY_INT64,
};

enum {
    MAX_BORROWED = 12 /* a model has the most: ten arrays */
};

/* Starts zeroed. After a failure an exception is set and further borrowing does nothing, so a
 * caller tests `failed` once, after its last array. */
struct borrowed {
    Py_buffer views[MAX_BORROWED];
    int count;
    struct scratch *scratch;
    bool failed;
};

/* A contiguous array of `count` elements. None gives NULL. */
const void *borrow(struct borrowed *borrowed, PyObject *array, enum array_type type, size_t count);
double *borrow_output(struct borrowed *borrowed, PyObject *array, size_t count);
/* Of any length. */
wm_axis borrow_axis(struct borrowed *borrowed, PyObject *array);
/* From the tuple that _rows.py calls Rows. */
wm_rows borrow_rows(struct borrowed *borrowed, PyObject *tuple);

/* Zeroed memory that lasts until give_back(). */
void *borrow_scratch(struct borrowed *borrowed, size_t count, size_t size);

/* Fails with a ValueError. */
void refuse_borrowing(struct borrowed *borrowed, const char *message);

void give_back(struct borrowed *borrowed);

/* A bytearray with a copy of the elements, or None for NULL. */
PyObject *copy_array(const void *elements, size_t count, size_t size);

#endif
