#include "arrays.h"

#include <string.h>

static const size_t ANY_COUNT = SIZE_MAX;

/* The codes are those of Python's struct module. */
static const struct {
    const char *name, *codes;
    size_t size;
} array_types[] = {
    [ARRAY_FLOAT64] = {"float64", "d", 8},
    [ARRAY_FLOAT32] = {"float32", "f", 4},
    [ARRAY_INT32] = {"int32", "i", 4},
    [ARRAY_INT64] = {"int64", "lq", 8},
};

static const Py_buffer *view_of(struct borrowed *borrowed, PyObject *array, int flags)
{
    if (borrowed->failed || array == Py_None)
        return NULL;
    Py_buffer *view = &borrowed->views[borrowed->count];
    borrowed->failed = PyObject_GetBuffer(array, view, flags | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT);
    borrowed->count += !borrowed->failed;
    return borrowed->failed ? NULL : view;
}

static size_t length_of(const Py_buffer *view)
{
    return view && view->itemsize ? (size_t)(view->len / view->itemsize) : 0;
}

static bool has_type(const Py_buffer *view, enum array_type type)
{
    const char *code = view->format + strspn(view->format, "@=");
    return strlen(code) == 1 && strchr(array_types[type].codes, *code) &&
           (size_t)view->itemsize == array_types[type].size;
}

void refuse_borrowing(struct borrowed *borrowed, const char *message)
{
    if (!borrowed->failed)
        PyErr_SetString(PyExc_ValueError, message);
    borrowed->failed = true;
}

static void *elements_of(struct borrowed *borrowed, const Py_buffer *view, enum array_type type,
                         size_t count)
{
    if (!view || borrowed->failed)
        return NULL;
    if (!has_type(view, type) || (view->len && (uintptr_t)view->buf % array_types[type].size))
        PyErr_Format(PyExc_TypeError, "an aligned array of %s is needed", array_types[type].name);
    else if (count != ANY_COUNT && length_of(view) != count)
        PyErr_Format(PyExc_ValueError, "an array has %zu elements, and should have %zu",
                     length_of(view), count);
    else
        return view->buf;
    borrowed->failed = true;
    return NULL;
}

const void *borrow(struct borrowed *borrowed, PyObject *array, enum array_type type, size_t count)
{
    return elements_of(borrowed, view_of(borrowed, array, 0), type, count);
}

double *borrow_output(struct borrowed *borrowed, PyObject *array, size_t count)
{
    return elements_of(borrowed, view_of(borrowed, array, PyBUF_WRITABLE), ARRAY_FLOAT64, count);
}

wm_axis borrow_axis(struct borrowed *borrowed, PyObject *array)
{
    const Py_buffer *view = view_of(borrowed, array, 0);
    return (wm_axis){length_of(view), elements_of(borrowed, view, ARRAY_FLOAT64, ANY_COUNT)};
}

wm_rows borrow_rows(struct borrowed *borrowed, PyObject *tuple)
{
    Py_ssize_t count, columns;
    PyObject *values, *starts, *indices;
    int one_based, precomputed;
    if (borrowed->failed || !PyArg_ParseTuple(tuple, "nnOOOpp", &count, &columns, &values, &starts,
                                              &indices, &one_based, &precomputed)) {
        borrowed->failed = true;
        return (wm_rows){0};
    }
    wm_rows rows = {(size_t)count, (size_t)columns, .one_based = one_based,
                    .precomputed = precomputed};
    size_t entries = 0;
    if (count < 0 || columns < 0 || __builtin_mul_overflow(rows.count, rows.columns, &entries))
        refuse_borrowing(borrowed, "the matrix's shape is impossible");
    /* The library checks that the starts never fall, so the last one bounds them all. */
    rows.starts = borrow(borrowed, starts, ARRAY_INT64, rows.count + 1);
    if (rows.starts && rows.starts[count] < 0)
        refuse_borrowing(borrowed, "a sparse matrix's last row ends before its first entry");
    if (rows.starts) {
        entries = (size_t)rows.starts[count];
        rows.indices = borrow(borrowed, indices, ARRAY_INT32, entries);
    }
    const Py_buffer *view = view_of(borrowed, values, 0);
    rows.type = view && has_type(view, ARRAY_FLOAT32) ? WM_FLOAT32 : WM_FLOAT64;
    rows.values = elements_of(borrowed, view,
                              rows.type == WM_FLOAT32 ? ARRAY_FLOAT32 : ARRAY_FLOAT64, entries);
    return rows;
}

struct scratch {
    struct scratch *older;
    max_align_t memory[];
};

void *borrow_scratch(struct borrowed *borrowed, size_t count, size_t size)
{
    if (borrowed->failed)
        return NULL;
    /* The count is that of a tuple or a list, so the product cannot overflow. */
    struct scratch *scratch = PyMem_Calloc(1, sizeof *scratch + count * size);
    if (!scratch) {
        borrowed->failed = true;
        return PyErr_NoMemory();
    }
    scratch->older = borrowed->scratch;
    borrowed->scratch = scratch;
    return scratch->memory;
}

void give_back(struct borrowed *borrowed)
{
    while (borrowed->scratch) {
        struct scratch *older = borrowed->scratch->older;
        PyMem_Free(borrowed->scratch);
        borrowed->scratch = older;
    }
    while (borrowed->count > 0)
        PyBuffer_Release(&borrowed->views[--borrowed->count]);
}

PyObject *copy_array(const void *elements, size_t count, size_t size)
{
    return elements ? PyByteArray_FromStringAndSize(elements, (Py_ssize_t)(count * size))
                    : Py_NewRef(Py_None);
}
