#include "model.h"

#include "arrays.h"
#include "context.h"
#include "table.h"

static const char MODEL_CAPSULE[] = "widemargin.model";

static void destroy_model(PyObject *capsule)
{
    wm_model_free(PyCapsule_GetPointer(capsule, MODEL_CAPSULE));
}

PyObject *wrap_model(wm_model *model, bool succeeded)
{
    PyObject *capsule = succeeded ? PyCapsule_New(model, MODEL_CAPSULE, destroy_model) : NULL;
    if (!capsule)
        wm_model_free(model);
    return capsule;
}

int to_model(PyObject *capsule, void *model)
{
    return (*(const wm_model **)model = PyCapsule_GetPointer(capsule, MODEL_CAPSULE)) != NULL;
}

static size_t entries_of(const wm_rows *vectors)
{
    return vectors->count ? (size_t)vectors->starts[vectors->count] : 0;
}

/* As in svm_train's `#iter` lines. */
static PyObject *iteration_counts(const wm_model_info *info)
{
    Py_ssize_t pairs = info->summaries ? (Py_ssize_t)info->pairs : 0;
    PyObject *counts = PyList_New(pairs);
    for (Py_ssize_t pair = 0; counts && pair < pairs; pair++) {
        const wm_summary *summary = &info->summaries[pair];
        PyObject *count = PyLong_FromUnsignedLongLong(summary->iterations + summary->steps);
        if (!count || PyList_SetItem(counts, pair, count) < 0)
            Py_CLEAR(counts);
    }
    return counts;
}

static void set_text(PyObject **tuple, size_t place, const char *text)
{
    PyObject *item = PyUnicode_FromString(text);
    if (!item || PyTuple_SetItem(*tuple, (Py_ssize_t)place, item) < 0)
        Py_CLEAR(*tuple);
}

static PyObject *class_names(const wm_model_info *info)
{
    size_t count = info->class_names ? info->classes : 0;
    PyObject *names = PyTuple_New((Py_ssize_t)count);
    for (size_t k = 0; names && k < count; k++)
        set_text(&names, k, info->class_names[k]);
    return names;
}

static PyObject *column_names(const wm_model *model, const wm_model_info *info)
{
    size_t count = wm_model_column(model, 0).name ? info->prepared_columns : 0;
    PyObject *names = PyTuple_New((Py_ssize_t)count);
    for (size_t k = 0; names && k < count; k++)
        set_text(&names, k, wm_model_column(model, k).name);
    return names;
}

static PyObject *list_text_columns(const wm_model *model, const wm_model_info *info)
{
    PyObject *is_text = PyTuple_New((Py_ssize_t)info->prepared_columns);
    for (size_t k = 0; is_text && k < info->prepared_columns; k++)
        PyTuple_SetItem(is_text, (Py_ssize_t)k, PyBool_FromLong(wm_model_column(model, k).is_text));
    return is_text;
}

PyObject *py_model_describe(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const wm_model *model;
    if (!to_model(capsule, &model))
        return NULL;
    wm_model_info info = wm_model_describe(model);
    size_t vectors = info.vectors.count;
    /* clang-format off */
    return Py_BuildValue("{si s(iidd) sn sn sn sn sn sI sN sN sN sN sN sN sN sN sN sN sN}",
        "formulation", (int)info.formulation,
        "kernel", (int)info.kernel.type, info.kernel.degree, info.kernel.gamma, info.kernel.coef0,
        "classes", (Py_ssize_t)info.classes,
        "count", (Py_ssize_t)vectors,
        "columns", (Py_ssize_t)info.vectors.columns,
        "entries", (Py_ssize_t)entries_of(&info.vectors),
        "required_columns", (Py_ssize_t)info.columns,
        "warnings", info.warnings,
        "class_names", class_names(&info),
        "column_names", column_names(model, &info),
        "is_text_column", list_text_columns(model, &info),
        "iterations", iteration_counts(&info),
        "labels", copy_array(info.labels, info.classes, sizeof(int)),
        "class_sizes", copy_array(info.class_sizes, info.classes, sizeof(size_t)),
        "vector_rows", copy_array(info.vector_rows, vectors, sizeof(uint32_t)),
        "coefficients", copy_array(info.coefficients, vectors * (info.classes - 1), sizeof(double)),
        "rho", copy_array(info.rho, info.pairs, sizeof(double)),
        "probability_a", copy_array(info.probability_a, info.pairs, sizeof(double)),
        "probability_b", copy_array(info.probability_b, info.pairs, sizeof(double)));
    /* clang-format on */
}

PyObject *py_model_vectors(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const wm_model *model;
    if (!to_model(capsule, &model))
        return NULL;
    wm_rows vectors = wm_model_describe(model).vectors;
    return Py_BuildValue("NNN", copy_array(vectors.values, entries_of(&vectors), sizeof(double)),
                         copy_array(vectors.count ? vectors.starts : &(int64_t){0},
                                    vectors.count + 1, sizeof(int64_t)),
                         copy_array(vectors.indices, entries_of(&vectors), sizeof(int32_t)));
}

/* Numeric columns that are not scaled. */
static const wm_column *borrow_columns(struct borrowed *borrowed, PyObject *name_tuple,
                                       PyObject *fill_array, size_t count)
{
    const char *const *names = borrow_texts(borrowed, name_tuple, count);
    const double *fills = borrow(borrowed, fill_array, ARRAY_FLOAT64, count);
    wm_column *columns =
        names && fills ? borrow_scratch(borrowed, count, sizeof *columns) : nullptr;
    for (size_t c = 0; columns && c < count; c++)
        columns[c] = (wm_column){.name = names[c], .scale = 1, .fill = fills[c]};
    return columns;
}

PyObject *py_model_create(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {
        "formulation",  "kernel", "classes",       "vectors",       "labels",      "class_sizes",
        "coefficients", "rho",    "probability_a", "probability_b", "class_names", "column_names",
        "fills",        NULL};
    wm_model_info info = {0};
    int classes;
    PyObject *vectors, *labels, *class_sizes, *coefficients, *rho, *a, *b,
        *texts = NULL, *column_texts = nullptr, *fills = Py_None;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "i(iidd)iOOOOOOO|OO!O", names,
                                     &info.formulation, &info.kernel.type, &info.kernel.degree,
                                     &info.kernel.gamma, &info.kernel.coef0, &classes, &vectors,
                                     &labels, &class_sizes, &coefficients, &rho, &a, &b, &texts,
                                     &PyTuple_Type, &column_texts, &fills))
        return NULL;
    info.classes = (size_t)classes;
    info.pairs = info.classes * (info.classes - 1) / 2;
    struct borrowed borrowed = {0};
    info.vectors = borrow_rows(&borrowed, vectors);
    info.labels = borrow(&borrowed, labels, ARRAY_INT32, info.classes);
    info.class_sizes = borrow(&borrowed, class_sizes, ARRAY_INT64, info.classes);
    info.coefficients =
        borrow(&borrowed, coefficients, ARRAY_FLOAT64, info.vectors.count * (info.classes - 1));
    info.rho = borrow(&borrowed, rho, ARRAY_FLOAT64, info.pairs);
    info.probability_a = borrow(&borrowed, a, ARRAY_FLOAT64, info.pairs);
    info.probability_b = borrow(&borrowed, b, ARRAY_FLOAT64, info.pairs);
    info.class_names = texts ? borrow_texts(&borrowed, texts, info.classes) : NULL;
    size_t column_count = column_texts ? (size_t)PyTuple_Size(column_texts) : 0;
    const wm_column *columns =
        column_texts ? borrow_columns(&borrowed, column_texts, fills, column_count) : nullptr;
    PyObject *capsule = NULL;
    if (!borrowed.failed) {
        struct python_context alone = {0};
        wm_model *model;
        call_begin(&alone);
        wm_status status =
            wm_model_create_with_columns(&info, columns, column_count, &model, &alone.error);
        capsule = wrap_model(model, call_end(&alone, status));
    }
    give_back(&borrowed);
    return capsule;
}

PyObject *py_model_weights(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const wm_model *model;
    unsigned columns;
    PyObject *array;
    if (!PyArg_ParseTuple(arguments, "O&IO", to_model, &model, &columns, &array))
        return NULL;
    struct borrowed borrowed = {0};
    double *weights = borrow_output(&borrowed, array, wm_model_describe(model).pairs * columns);
    bool ok = !borrowed.failed;
    if (weights) {
        struct python_context alone = {0};
        call_begin(&alone);
        ok = call_end(&alone, wm_model_weights(model, columns, weights, &alone.error));
    }
    give_back(&borrowed);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_model_save(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const wm_model *model;
    const char *path;
    int format;
    if (!PyArg_ParseTuple(arguments, "O&yi", to_model, &model, &path, &format))
        return NULL;
    struct python_context alone = {0};
    call_begin(&alone);
    wm_status status = wm_model_save(NULL, model, path, (wm_model_format)format, &alone.error);
    return call_end(&alone, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_model_load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct python_context alone = {0}, *context = &alone;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "O&y", to_context, &context, &path))
        return NULL;
    wm_model *model;
    call_begin(context);
    wm_status status = wm_model_load(context->library, path, &model, &context->error);
    return wrap_model(model, call_end(context, status));
}

PyObject *py_model_to_memory(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const wm_model *model;
    if (!to_model(capsule, &model))
        return NULL;
    struct python_context alone = {0};
    char *text;
    size_t size;
    call_begin(&alone);
    wm_status status = wm_model_to_memory(NULL, model, &text, &size, &alone.error);
    PyObject *bytes =
        call_end(&alone, status) ? PyBytes_FromStringAndSize(text, (Py_ssize_t)size) : NULL;
    wm_free(text);
    return bytes;
}

PyObject *py_model_from_memory(PyObject *Py_UNUSED(module), PyObject *bytes)
{
    char *text;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(bytes, &text, &size) < 0)
        return NULL;
    struct python_context alone = {0};
    wm_model *model;
    call_begin(&alone);
    wm_status status = wm_model_from_memory(NULL, text, (size_t)size, &model, &alone.error);
    return wrap_model(model, call_end(&alone, status));
}

static wm_output borrow_outputs(struct borrowed *borrowed, PyObject *const arrays[3],
                                const wm_model *model, size_t rows)
{
    wm_model_info info = wm_model_describe(model);
    wm_output output;
    output.predictions = borrow_output(borrowed, arrays[0], rows);
    output.decision_values = borrow_output(borrowed, arrays[1], rows * info.pairs);
    output.probabilities = borrow_output(borrowed, arrays[2], rows * info.classes);
    return output;
}

PyObject *py_predict(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct python_context alone = {0}, *context = &alone;
    const wm_model *model;
    PyObject *tuple, *arrays[3];
    if (!PyArg_ParseTuple(arguments, "O&O&OOOO", to_context, &context, to_model, &model, &tuple,
                          &arrays[0], &arrays[1], &arrays[2]))
        return NULL;
    struct borrowed borrowed = {0};
    wm_rows rows = borrow_rows(&borrowed, tuple);
    wm_output output = borrow_outputs(&borrowed, arrays, model, rows.count);
    bool ok = !borrowed.failed;
    if (ok) {
        call_begin(context);
        ok =
            call_end(context, wm_predict(context->library, model, &rows, &output, &context->error));
    }
    give_back(&borrowed);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_predict_table(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct python_context alone = {0}, *context = &alone;
    const wm_model *model;
    PyObject *tuple, *arrays[3];
    if (!PyArg_ParseTuple(arguments, "O&O&OOOO", to_context, &context, to_model, &model, &tuple,
                          &arrays[0], &arrays[1], &arrays[2]))
        return NULL;
    struct borrowed borrowed = {0};
    wm_table table = borrow_table(&borrowed, tuple);
    wm_output output = borrow_outputs(&borrowed, arrays, model, table.count);
    size_t unseen = 0;
    bool ok = !borrowed.failed;
    if (ok) {
        call_begin(context);
        ok = call_end(context, wm_predict_table(context->library, model, &table, &output, &unseen,
                                                &context->error));
    }
    give_back(&borrowed);
    return ok ? PyLong_FromSize_t(unseen) : NULL;
}
