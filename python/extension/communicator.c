/* widemargin._mpi, which is built only where there is an MPI. */
#include <Python.h>

#include "communicator.h"
#include "widemargin_mpi.h"

#ifdef OPEN_MPI
static const bool IS_OPEN_MPI = true;
#else
static const bool IS_OPEN_MPI = false;
#endif

static wm_status context_create(int communicator, const wm_options *options, wm_context **context,
                                wm_error *error)
{
    /* MPI_Comm_f2c() would abort outside MPI's lifetime. The library reports that case. */
    int initialized, finalized;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    MPI_Comm comm = initialized && !finalized ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL;
    return wm_context_create_mpi(comm, options, context, error);
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): the interpreter finds it with dlsym(). */
PyMODINIT_FUNC PyInit__mpi(void);

PyMODINIT_FUNC PyInit__mpi(void)
{
    static struct mpi_functions functions = {context_create};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "widemargin._mpi"};
    PyObject *module = PyModule_Create(&definition);
    PyObject *capsule = module ? PyCapsule_New(&functions, MPI_CAPSULE, NULL) : NULL;
    if (!capsule || PyModule_AddObjectRef(module, "functions", capsule) < 0 ||
        PyModule_AddObjectRef(module, "IS_OPEN_MPI", IS_OPEN_MPI ? Py_True : Py_False) < 0)
        Py_CLEAR(module);
    Py_XDECREF(capsule);
    return module;
}
