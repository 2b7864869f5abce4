#include "context.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "communicator.h"

static const char CONTEXT_CAPSULE[] = "widemargin.context";

/* A callback takes the GIL, and a busy Python thread keeps it waiting for 5 ms. At this period that
 * costs little, and Ctrl-C and the progress bar still seem prompt. */
static const double CALLBACK_SECONDS = 0.1;

/* The library's names for settings, and the estimators' where they differ. */
static const char *const parameter_names[][2] = {
    {"`cost`", "`C`"},
    {"`memory`", "`max_memory`"},
    {"`tolerance`", "`tol`"},
    {"`threads`", "`n_jobs`"},
    {"`metric`", "`scoring`"},
    {"`positive_label`", "`pos_label`"},
    {"`row_folds`", "`cv`"},
    {"`factor_rank`", "`approximate`"},
    {"`scale`", "with `StandardScaler`"},
};

static PyObject *exception_type(wm_status status)
{
    switch (status) {
    case WM_INVALID:
    case WM_NOT_SOLVED:
        return PyExc_ValueError;
    case WM_SYSTEM:
        return PyExc_OSError;
    case WM_NO_MEMORY:
        return PyExc_MemoryError;
    case WM_CANCELLED:
        return PyExc_KeyboardInterrupt;
    default:
        return PyExc_RuntimeError;
    }
}

static void raise_error(wm_status status, const char *text)
{
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    for (size_t k = 0; message && k < sizeof parameter_names / sizeof *parameter_names; k++) {
        PyObject *renamed = PyObject_CallMethod(message, "replace", "ss", parameter_names[k][0],
                                                parameter_names[k][1]);
        Py_DECREF(message);
        message = renamed;
    }
    if (message)
        PyErr_SetObject(exception_type(status), message);
    Py_XDECREF(message);
}

void call_begin(struct python_context *context)
{
    context->raised = false;
    context->thread = PyEval_SaveThread();
}

bool call_end(struct python_context *context, wm_status status)
{
    PyEval_RestoreThread(context->thread);
    context->thread = NULL;
    if (status != WM_OK && !context->raised)
        raise_error(status, context->error.message);
    return status == WM_OK && !context->raised;
}

static bool is_due(double *next)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now < *next)
        return false;
    *next = now + CALLBACK_SECONDS;
    return true;
}

static bool has_raised(void *user)
{
    return ((struct python_context *)user)->raised;
}

/* As the interpreter ends, it makes any other thread that wants the GIL exit. The library's threads
 * still use this one's stack, so it stays until the process goes. */
static void wait_for_exit(void *unused)
{
    (void)unused;
    for (;;)
        pause();
}

static bool has_raised_or_signal_does(void *user)
{
    struct python_context *context = user;
    if (!context->raised && is_due(&context->next_signal_check)) {
        pthread_cleanup_push(wait_for_exit, NULL);
        PyEval_RestoreThread(context->thread);
        context->raised = PyErr_CheckSignals() < 0;
        context->thread = PyEval_SaveThread();
        pthread_cleanup_pop(false);
    }
    return context->raised;
}

static void report_progress(void *user, const wm_progress *progress)
{
    struct python_context *context = user;
    if (context->raised || !is_due(&context->next_progress))
        return;
    pthread_cleanup_push(wait_for_exit, NULL);
    PyEval_RestoreThread(context->thread);
    PyObject *result = PyObject_CallFunction(
        context->on_progress, "inniKd", (int)progress->activity, (Py_ssize_t)progress->done,
        (Py_ssize_t)progress->total, (int)progress->stage, (unsigned long long)progress->step,
        progress->distance);
    context->raised = !result;
    Py_XDECREF(result);
    context->thread = PyEval_SaveThread();
    pthread_cleanup_pop(false);
}

int to_context(PyObject *capsule, void *context)
{
    if (capsule == Py_None)
        return 1;
    struct python_context *found = PyCapsule_GetPointer(capsule, CONTEXT_CAPSULE);
    if (!found)
        return 0;
    if (!found->library || found->thread) {
        PyErr_SetString(PyExc_RuntimeError, "the context is closed, or is in use");
        return 0;
    }
    *(struct python_context **)context = found;
    return 1;
}

/* The library's context is not freed here: that is collective, so it cannot wait for the garbage
 * collector. */
static void destroy_context(PyObject *capsule)
{
    struct python_context *context = PyCapsule_GetPointer(capsule, CONTEXT_CAPSULE);
    Py_XDECREF(context->on_progress);
    PyMem_Free(context);
}

PyObject *py_context_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int threads, device, takes_signals, communicator;
    PyObject *on_progress, *mpi_capsule;
    if (!PyArg_ParseTuple(arguments, "iipOOi", &threads, &device, &takes_signals, &on_progress,
                          &mpi_capsule, &communicator))
        return NULL;
    const struct mpi_functions *mpi = NULL;
    if (mpi_capsule != Py_None && !(mpi = PyCapsule_GetPointer(mpi_capsule, MPI_CAPSULE)))
        return NULL;
    struct python_context *context = PyMem_Calloc(1, sizeof *context);
    if (!context)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(context, CONTEXT_CAPSULE, destroy_context);
    if (!capsule) {
        PyMem_Free(context);
        return NULL;
    }
    context->on_progress = on_progress == Py_None ? NULL : Py_NewRef(on_progress);
    wm_options options = {.threads = threads,
                          .device = (wm_device)device,
                          .progress = context->on_progress ? report_progress : NULL,
                          .cancelled = takes_signals ? has_raised_or_signal_does : has_raised,
                          .user = context};
    call_begin(context);
    wm_status status =
        mpi ? mpi->context_create(communicator, &options, &context->library, &context->error)
            : wm_context_create(&options, &context->library, &context->error);
    if (!call_end(context, status))
        Py_CLEAR(capsule);
    return capsule;
}

PyObject *py_context_free(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    struct python_context alone = {0}, *context = &alone;
    if (!to_context(capsule, &context))
        return NULL;
    call_begin(context);
    wm_context_free(context->library);
    context->library = NULL;
    return call_end(context, WM_OK) ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_timings(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    struct python_context alone = {0}, *context = &alone;
    if (!to_context(capsule, &context))
        return NULL;
    char *json;
    call_begin(context);
    wm_status status = wm_timings(context->library, &json, &context->error);
    PyObject *text = call_end(context, status) ? Py_BuildValue("y", json) : NULL;
    wm_free(json);
    return text;
}

PyObject *py_count_cores(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    return PyLong_FromLong(wm_count_cores());
}
