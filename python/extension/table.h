/* A data frame's cells, borrowed for the length of a call. */
#ifndef WIDEMARGIN_PYTHON_TABLE_H
#define WIDEMARGIN_PYTHON_TABLE_H

#include "arrays.h"

/* A tuple of `count` texts, of which any may be None, as UTF-8. */
const char *const *borrow_texts(struct borrowed *borrowed, PyObject *tuple, size_t count);

/* From the tuple that _table.py calls Table. */
wm_table borrow_table(struct borrowed *borrowed, PyObject *tuple);

#endif
