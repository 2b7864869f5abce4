/* Calls into the library: without the GIL, open to Ctrl-C, and with failures as exceptions. */
#ifndef WIDEMARGIN_PYTHON_CONTEXT_H
#define WIDEMARGIN_PYTHON_CONTEXT_H

#include <Python.h>

#include "widemargin.h"

/* Starts zeroed, which stands for the calling thread alone. */
struct python_context {
    wm_context *library;
    PyObject *on_progress; /* or NULL */
    double next_signal_check, next_progress;
    PyThreadState *thread; /* during a call */
    bool raised;           /* by a callback, whose exception waits in `thread` */
    wm_error error;
};

/* For PyArg_ParseTuple()'s O&, into a struct python_context *. None leaves that as it is. */
int to_context(PyObject *capsule, void *context);

/* Gives up the GIL. */
void call_begin(struct python_context *context);
/* Takes it back. Returns false with an exception set if the call failed or was interrupted. */
bool call_end(struct python_context *context, wm_status status);

PyObject *py_context_create(PyObject *module, PyObject *arguments);
PyObject *py_context_free(PyObject *module, PyObject *capsule);
PyObject *py_timings(PyObject *module, PyObject *capsule);
PyObject *py_count_cores(PyObject *module, PyObject *arguments);

#endif
