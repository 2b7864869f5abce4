/* Training data, settings, training and grid search. */
#ifndef WIDEMARGIN_PYTHON_TRAINING_H
#define WIDEMARGIN_PYTHON_TRAINING_H

#include <Python.h>

PyObject *py_data_create(PyObject *module, PyObject *arguments);
PyObject *py_gamma(PyObject *module, PyObject *arguments);
PyObject *py_train(PyObject *module, PyObject *arguments);
PyObject *py_search(PyObject *module, PyObject *arguments);

#endif
