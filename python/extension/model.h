/* Models: their arrays, their files and their predictions. */
#ifndef WIDEMARGIN_PYTHON_MODEL_H
#define WIDEMARGIN_PYTHON_MODEL_H

#include <Python.h>

#include "widemargin.h"

/* A capsule that owns the model. If the call that made it did not succeed, frees it instead. */
PyObject *wrap_model(wm_model *model, bool succeeded);
/* For PyArg_ParseTuple()'s O&, into a const wm_model *. */
int to_model(PyObject *capsule, void *model);

PyObject *py_model_describe(PyObject *module, PyObject *capsule);
PyObject *py_model_vectors(PyObject *module, PyObject *capsule);
PyObject *py_model_create(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *py_model_weights(PyObject *module, PyObject *arguments);
PyObject *py_model_save(PyObject *module, PyObject *arguments);
PyObject *py_model_load(PyObject *module, PyObject *arguments);
PyObject *py_model_to_memory(PyObject *module, PyObject *capsule);
PyObject *py_model_from_memory(PyObject *module, PyObject *bytes);
PyObject *py_predict(PyObject *module, PyObject *arguments);
PyObject *py_predict_table(PyObject *module, PyObject *arguments);

#endif
