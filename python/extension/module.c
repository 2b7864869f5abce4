/* widemargin._core: widemargin.h for Python, nearly one function for one. _core.pyi has the types.
 */
#include "context.h"
#include "model.h"
#include "training.h"

static PyMethodDef functions[] = {
    {"context_create", py_context_create, METH_VARARGS, NULL},
    {"context_free", py_context_free, METH_O, NULL},
    {"count_cores", py_count_cores, METH_NOARGS, NULL},
    {"timings", py_timings, METH_O, NULL},
    {"data_create", py_data_create, METH_VARARGS, NULL},
    {"gamma", py_gamma, METH_VARARGS, NULL},
    {"train", py_train, METH_VARARGS, NULL},
    {"search", py_search, METH_VARARGS, NULL},
    {"model_describe", py_model_describe, METH_O, NULL},
    {"model_vectors", py_model_vectors, METH_O, NULL},
    {"model_create", (PyCFunction)(void (*)(void))py_model_create, METH_VARARGS | METH_KEYWORDS,
     NULL},
    {"model_weights", py_model_weights, METH_VARARGS, NULL},
    {"model_save", py_model_save, METH_VARARGS, NULL},
    {"model_load", py_model_load, METH_VARARGS, NULL},
    {"model_to_memory", py_model_to_memory, METH_O, NULL},
    {"model_from_memory", py_model_from_memory, METH_O, NULL},
    {"predict", py_predict, METH_VARARGS, NULL},
    {"predict_table", py_predict_table, METH_VARARGS, NULL},
    {0},
};

/* clang-format off */
#define CONSTANTS(X)                                                                               \
    X(DEVICE_AUTO) X(DEVICE_CPU) X(DEVICE_CUDA)                                                    \
    X(GRID_SEARCH) X(FACTOR) X(INTERIOR_POINT) X(DECOMPOSITION)                                    \
    X(C_SVC) X(NU_SVC) X(ONE_CLASS) X(EPSILON_SVR) X(NU_SVR)                                       \
    X(LINEAR) X(POLYNOMIAL) X(RBF) X(SIGMOID) X(PRECOMPUTED) X(COSINE) X(NORMALIZED_POLYNOMIAL)    \
    X(LAPLACIAN)                                                                                   \
    X(GAMMA_DEFAULT) X(GAMMA_SCALE) X(GAMMA_GIVEN) X(AUTOMATIC)                                    \
    X(STOPPED_EARLY) X(BADLY_SCALED)                                                               \
    X(METRIC_ACCURACY) X(METRIC_BALANCED_ACCURACY) X(METRIC_AUC) X(METRIC_MSE)                     \
    X(METRIC_F1) X(METRIC_AVERAGE_PRECISION) X(METRIC_MATTHEWS) X(METRIC_MAE) X(METRIC_R_SQUARED)  \
    X(COST) X(GAMMA) X(EPSILON) X(PARAMETERS)                                                      \
    X(LIBSVM_FILE) X(PSVM_FOLDER)
/* clang-format on */

/* NOLINTNEXTLINE(misc-use-internal-linkage): the interpreter finds it with dlsym(). */
PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "widemargin._core",
                                     .m_methods = functions};
    static const struct {
        const char *name;
        int value;
    } constants[] = {
#define CONSTANT(name) {#name, WM_##name},
        CONSTANTS(CONSTANT)
#undef CONSTANT
    };
    PyObject *module = PyModule_Create(&definition);
    bool ok = module && PyModule_AddStringConstant(module, "VERSION", wm_version()) == 0;
    for (size_t k = 0; ok && k < sizeof constants / sizeof *constants; k++)
        ok = PyModule_AddIntConstant(module, constants[k].name, constants[k].value) == 0;
    if (!ok)
        Py_CLEAR(module);
    return module;
}
