#include "table.h"

#include <string.h>

const char *const *borrow_texts(struct borrowed *borrowed, PyObject *tuple, size_t count)
{
    if (!borrowed->failed && PyTuple_Size(tuple) != (Py_ssize_t)count)
        refuse_borrowing(borrowed, "a tuple of texts has the wrong length");
    const char **texts = borrow_scratch(borrowed, count, sizeof *texts);
    for (size_t k = 0; k < count && !borrowed->failed; k++) {
        PyObject *text = PyTuple_GetItem(tuple, (Py_ssize_t)k);
        Py_ssize_t length;
        if (text == Py_None)
            continue;
        if (!(texts[k] = PyUnicode_AsUTF8AndSize(text, &length)))
            borrowed->failed = true;
        else if (strlen(texts[k]) != (size_t)length)
            refuse_borrowing(borrowed, "a name or a cell holds a null character");
    }
    return texts;
}

wm_table borrow_table(struct borrowed *borrowed, PyObject *tuple)
{
    int count, impute;
    PyObject *name_tuple, *number_array, *text_tuple;
    if (borrowed->failed || !PyArg_ParseTuple(tuple, "iO!OO!p", &count, &PyTuple_Type, &name_tuple,
                                              &number_array, &PyTuple_Type, &text_tuple, &impute)) {
        borrowed->failed = true;
        return (wm_table){0};
    }
    size_t rows = (size_t)count, columns = (size_t)PyTuple_Size(name_tuple);
    size_t numeric = columns - (size_t)PyTuple_Size(text_tuple);
    if (count < 0 || numeric > columns)
        refuse_borrowing(borrowed, "the table's shape is impossible");
    const char *const *names = borrow_texts(borrowed, name_tuple, columns);
    const double *numbers = borrow(borrowed, number_array, ARRAY_FLOAT64, numeric * rows);
    wm_cells *cells = borrow_scratch(borrowed, columns, sizeof *cells);
    for (size_t c = 0; c < columns && !borrowed->failed; c++) {
        cells[c].name = names[c];
        if (c < numeric)
            cells[c].numbers = numbers ? numbers + c * rows : NULL;
        else
            cells[c].texts = borrow_texts(
                borrowed, PyTuple_GetItem(text_tuple, (Py_ssize_t)(c - numeric)), rows);
    }
    return (wm_table){.count = rows, .column_count = columns, .columns = cells, .impute = impute};
}
