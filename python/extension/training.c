#include "training.h"

#include "arrays.h"
#include "context.h"
#include "model.h"

static const char DATA_CAPSULE[] = "widemargin.data";

static void destroy_data(PyObject *capsule)
{
    wm_data_free(PyCapsule_GetPointer(capsule, DATA_CAPSULE));
}

PyObject *py_data_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct python_context alone = {0}, *context = &alone;
    PyObject *tuple, *label_array, *weight_array, *capsule = NULL;
    if (!PyArg_ParseTuple(arguments, "O&OOO", to_context, &context, &tuple, &label_array,
                          &weight_array))
        return NULL;
    struct borrowed borrowed = {0};
    wm_rows rows = borrow_rows(&borrowed, tuple);
    const double *labels = borrow(&borrowed, label_array, ARRAY_FLOAT64, rows.count);
    const double *weights = borrow(&borrowed, weight_array, ARRAY_FLOAT64, rows.count);
    wm_data *data = NULL;
    if (!borrowed.failed) {
        call_begin(context);
        wm_status status =
            wm_data_create(context->library, &rows, labels, weights, &data, &context->error);
        capsule =
            call_end(context, status) ? PyCapsule_New(data, DATA_CAPSULE, destroy_data) : NULL;
    }
    if (!capsule)
        wm_data_free(data);
    give_back(&borrowed);
    return capsule;
}

/* The arguments that every function below begins with. */
struct problem_arguments {
    struct python_context alone, *context;
    const wm_data *data;
    wm_settings settings;
    struct borrowed borrowed; /* for the caller to give back */
};

static bool parse_class_weights(PyObject *list, struct problem_arguments *problem)
{
    size_t count = (size_t)PyList_Size(list);
    wm_class_weight *weights = borrow_scratch(&problem->borrowed, count, sizeof *weights);
    if (!weights)
        return false;
    for (size_t k = 0; k < count; k++) {
        PyObject *pair = PyList_GetItem(list, (Py_ssize_t)k);
        if (!pair || !PyArg_ParseTuple(pair, "id", &weights[k].label, &weights[k].weight))
            return false;
    }
    problem->settings.class_weights = weights;
    problem->settings.class_weight_count = count;
    return true;
}

/* From the tuple that _training.py calls Settings. */
static bool parse_settings(PyObject *tuple, struct problem_arguments *problem)
{
    wm_settings *settings = &problem->settings;
    *settings = wm_default_settings();
    int probability, shrinking, approximate;
    Py_ssize_t memory, least_memory, max_steps;
    unsigned long long seed;
    PyObject *class_weights, *warm_start;
    if (!PyArg_ParseTuple(tuple, "i(iidd)iddddO!pppinnKnO", &settings->formulation,
                          &settings->kernel.type, &settings->kernel.degree, &settings->kernel.gamma,
                          &settings->kernel.coef0, &settings->gamma_rule, &settings->cost,
                          &settings->nu, &settings->epsilon, &settings->tolerance, &PyList_Type,
                          &class_weights, &probability, &shrinking, &approximate,
                          &settings->factor_rank, &memory, &least_memory, &seed, &max_steps,
                          &warm_start))
        return false;
    settings->sorted_classes = true;
    settings->probability = probability;
    settings->shrinking = shrinking;
    settings->approximate = approximate;
    settings->memory = (size_t)memory;
    settings->least_memory = (size_t)least_memory;
    settings->seed = seed;
    settings->max_steps = (size_t)max_steps;
    return (warm_start == Py_None || to_model(warm_start, &settings->warm_start)) &&
           parse_class_weights(class_weights, problem);
}

/* For PyArg_ParseTuple()'s O&, from a tuple of the context, the data and the settings. */
static int to_problem(PyObject *tuple, void *address)
{
    struct problem_arguments *problem = address;
    PyObject *data, *settings;
    problem->context = &problem->alone;
    return PyArg_ParseTuple(tuple, "O&OO", to_context, &problem->context, &data, &settings) &&
           (problem->data = PyCapsule_GetPointer(data, DATA_CAPSULE)) &&
           parse_settings(settings, problem);
}

PyObject *py_gamma(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct problem_arguments problem = {0};
    PyObject *gamma = NULL;
    if (PyArg_ParseTuple(arguments, "O&", to_problem, &problem)) {
        struct python_context *context = problem.context;
        wm_facts facts;
        call_begin(context);
        wm_status status =
            wm_check(context->library, problem.data, &problem.settings, &facts, &context->error);
        gamma = call_end(context, status) ? PyFloat_FromDouble(facts.gamma) : NULL;
    }
    give_back(&problem.borrowed);
    return gamma;
}

PyObject *py_train(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct problem_arguments problem = {0};
    PyObject *capsule = NULL;
    if (PyArg_ParseTuple(arguments, "O&", to_problem, &problem)) {
        struct python_context *context = problem.context;
        wm_model *model;
        call_begin(context);
        wm_status status =
            wm_train(context->library, problem.data, &problem.settings, &model, &context->error);
        capsule = wrap_model(model, call_end(context, status));
    }
    give_back(&problem.borrowed);
    return capsule;
}

static PyObject *describe_grid(const wm_grid *grid)
{
    _Static_assert(sizeof(wm_grid_point) == (WM_PARAMETERS + 2) * sizeof(double),
                   "Python reads the points as a matrix");
    return Py_BuildValue("{sN sn sn sy}", "points",
                         copy_array(grid->points, grid->count, sizeof *grid->points), "best",
                         (Py_ssize_t)grid->best, "folds", (Py_ssize_t)grid->folds, "skipped",
                         grid->skipped.message);
}

PyObject *py_search(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct problem_arguments problem = {0};
    wm_search_settings search = {0};
    Py_ssize_t folds = 0;
    PyObject *row_folds, *costs, *gammas, *epsilons, *positive, *result = NULL;
    bool ok = PyArg_ParseTuple(arguments, "O&nOiOOOO", to_problem, &problem, &folds, &row_folds,
                               &search.metric, &positive, &costs, &gammas, &epsilons);
    if (ok) {
        struct borrowed *borrowed = &problem.borrowed;
        search.folds = (size_t)folds;
        search.axes[WM_COST] = borrow_axis(borrowed, costs);
        search.axes[WM_GAMMA] = borrow_axis(borrowed, gammas);
        search.axes[WM_EPSILON] = borrow_axis(borrowed, epsilons);
        problem.settings.positive_label = borrow(borrowed, positive, ARRAY_INT32, 1);
        problem.settings.row_folds =
            borrow(borrowed, row_folds, ARRAY_INT32, wm_data_count(problem.data));
    }
    if (ok && !problem.borrowed.failed) {
        struct python_context *context = problem.context;
        wm_grid *grid;
        wm_model *model;
        call_begin(context);
        wm_status status = wm_search(context->library, problem.data, &problem.settings, &search,
                                     &grid, &model, &context->error);
        PyObject *capsule = wrap_model(model, call_end(context, status));
        result = capsule ? Py_BuildValue("NN", capsule, describe_grid(grid)) : NULL;
        wm_grid_free(grid);
    }
    give_back(&problem.borrowed);
    return result;
}
