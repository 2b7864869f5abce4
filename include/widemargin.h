/* WideMargin: kernel support vector machines, with LIBSVM's formulations and results.
 *
 *     wm_context_create(NULL, &context, &error);
 *     wm_data_read(context, "train.svm", NULL, &data, &error);
 *     wm_train(context, data, &settings, &model, &error);
 *     wm_predict(context, model, &rows, &(wm_output){.predictions = labels}, &error);
 *
 * A function that can fail returns a status, fills the wm_error if it is given one, and leaves
 * nothing to free. Arguments are borrowed only during the call, and every wm_..._free() accepts
 * NULL. In a context from widemargin_mpi.h, every rank must call the functions that are marked
 * "Collective", in the same order; all ranks get the same status. See widemargin(3). */
#ifndef WIDEMARGIN_H
#define WIDEMARGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *wm_version(void);

/* ---- Errors ---- */

typedef enum {
    WM_OK,
    WM_INVALID,    /* bad data, settings or file contents */
    WM_NOT_SOLVED, /* the problem has no solution, or float64 cannot reach it */
    WM_SYSTEM,     /* a file, a library or the network failed */
    WM_NO_MEMORY,
    WM_DEVICE_FAULT,
    WM_CANCELLED
} wm_status;

typedef struct {
    wm_status status;
    char message[1024]; /* names the place and the cause; a setting's name is in `backquotes` */
} wm_error;

/* ---- Contexts: the threads, the device, the ranks, the timers and the callbacks ---- */

typedef struct wm_context wm_context; /* for one thread at a time */
typedef struct wm_grid wm_grid;

typedef enum {
    WM_DEVICE_AUTO,
    WM_DEVICE_CPU,
    WM_DEVICE_CUDA
} wm_device;
typedef enum {
    WM_TRAINING,
    WM_CROSS_VALIDATION,
    WM_GRID_SEARCH
} wm_activity;
typedef enum {
    WM_FACTOR,
    WM_INTERIOR_POINT,
    WM_DECOMPOSITION,
    WM_NO_STAGE
} wm_stage;

typedef struct {
    wm_activity activity;
    size_t done, total;  /* binary problems: class pairs, times folds and grid points */
    wm_stage stage;      /* WM_NO_STAGE between problems, and while they run side by side */
    size_t step;         /* the factor's columns, the iteration or the round; a long one repeats */
    double distance;     /* the factor's residual, the duality gap or the violation; or NAN */
    const wm_grid *grid; /* set once, between a search and the training at its best point */
} wm_progress;

/* All zeros are the defaults. The callbacks run on the thread that called the library. */
typedef struct {
    int threads; /* 0 takes this process's share of the cores */
    wm_device device;
    void (*progress)(void *user, const wm_progress *progress); /* on rank 0 only */
    bool (*cancelled)(void *user); /* asked about 50 times a second; true ends the call */
    void *user;
} wm_options;

/* The cores that this process may use, under its affinity and its cgroup's quota. It includes those
 * that OMP_PLACES or OMP_PROC_BIND has taken from the calling thread. */
int wm_count_cores(void);

wm_status wm_context_create(const wm_options *options, wm_context **context, wm_error *error);
void wm_context_free(wm_context *context); /* Collective. */

/* Collective. Where the context's time has gone, as a timing file for svm_report. Ranks other than
 * 0 get NULL. */
wm_status wm_timings(wm_context *context, char **json, wm_error *error);

void wm_free(void *text); /* for the texts of wm_timings() and wm_model_to_memory() */

/* ---- Data ---- */

typedef enum {
    WM_FLOAT64,
    WM_FLOAT32
} wm_real;

/* A matrix in the caller's memory. Column j is the feature that LIBSVM's files call j + 1. */
typedef struct {
    size_t count, columns;
    wm_real type;
    const void *values; /* dense: count x columns, by rows */
    const int64_t
        *starts; /* NULL if dense; else row i is the entries from starts[i] to starts[i+1] */
    const int32_t *indices; /* the entries' columns, ascending within each row */
    bool one_based;         /* the indices are those of LIBSVM's files, and may pass `columns` */
    bool precomputed;       /* column j holds the kernel against training row j */
} wm_rows;

typedef struct {
    bool real_labels;    /* for regression or one class; otherwise labels must be whole */
    bool precomputed;    /* rows are `label 0:serial 1:K 2:K ...` */
    size_t row_limit;    /* read only the first rows; 0 reads all */
    const char *weights; /* a file with one weight for each row, or NULL */
} wm_file_options;

typedef struct wm_data wm_data; /* training rows, spread over the context's ranks; read-only */

/* Collective. Copies the rows. Each rank brings its own, and they count in rank order. `labels` may
 * be NULL for one class, and `weights`, which multiply C, for equal ones. */
wm_status wm_data_create(wm_context *context, const wm_rows *rows, const double *labels,
                         const double *weights, wm_data **data, wm_error *error);
/* Collective. Reads a file in LIBSVM's format. `options` may be NULL. */
wm_status wm_data_read(wm_context *context, const char *path, const wm_file_options *options,
                       wm_data **data, wm_error *error);
/* The number of rows that this rank holds. With P ranks, row i is held by rank i mod P. */
size_t wm_data_count(const wm_data *data);
const double *wm_data_labels(const wm_data *data);
void wm_data_free(wm_data *data);

/* ---- Settings ---- */

typedef enum {
    WM_C_SVC,
    WM_NU_SVC,
    WM_ONE_CLASS,
    WM_EPSILON_SVR,
    WM_NU_SVR
} wm_formulation;

typedef enum {
    WM_LINEAR,                /* x.z */
    WM_POLYNOMIAL,            /* p(x, z) = (gamma x.z + coef0)^degree */
    WM_RBF,                   /* exp(-gamma |x - z|^2) */
    WM_SIGMOID,               /* tanh(gamma x.z + coef0) */
    WM_PRECOMPUTED,           /* given with the rows */
    WM_COSINE,                /* x.z / (|x| |z|), and 0 for a zero row */
    WM_NORMALIZED_POLYNOMIAL, /* p(x, z) / sqrt(p(x, x) p(z, z)) */
    WM_LAPLACIAN              /* exp(-gamma |x - z|_1) */
} wm_kernel_type;

typedef struct {
    wm_kernel_type type;
    int degree;
    double gamma, coef0;
} wm_kernel;

typedef enum {
    WM_GAMMA_DEFAULT, /* kernel.gamma or, if that is 0, 1 / features */
    WM_GAMMA_SCALE,   /* 1 / (features x the variance of all values) */
    WM_GAMMA_GIVEN    /* kernel.gamma, even if it is 0 */
} wm_gamma_rule;

typedef struct {
    int label;
    double weight; /* multiplies C */
} wm_class_weight;

typedef struct wm_model wm_model; /* read-only: any number of threads may use one at once */
typedef struct wm_checkpoint wm_checkpoint;

enum {
    WM_AUTOMATIC = -1
};

typedef struct {
    wm_formulation formulation;
    wm_kernel kernel;
    wm_gamma_rule gamma_rule;
    double cost; /* C; INFINITY asks for a hard margin */
    double nu;
    double epsilon;   /* regression ignores errors up to this size */
    double tolerance; /* on the violation of the optimality conditions, as LIBSVM's -e */
    const wm_class_weight *class_weights;
    size_t class_weight_count;
    bool balanced;       /* also weighs each class by the inverse of its share of the rows */
    bool sorted_classes; /* orders classes by label, and not by first appearance */
    bool probability;
    bool shrinking;
    bool approximate; /* solves on the kernel's low-rank factor alone */
    int factor_rank;  /* that factor's columns; 0 for no factor, or WM_AUTOMATIC */
    size_t memory;    /* bytes of working memory on each rank; 0 takes half of what it has left */
    size_t least_memory; /* raises the default for `memory`, within the job's limits */
    uint64_t seed;
    double max_seconds;         /* from the start of the call, stops with the result so far; or 0 */
    size_t max_steps;           /* likewise, after about so many steps of each binary problem */
    const wm_model *warm_start; /* the rows that were its support vectors start as they ended */
    wm_checkpoint *checkpoint;
    bool scale; /* standardises the features, in each fold by its own rows; the model keeps how */
    /* NULL, or for each row that this rank holds its fold, from 0, or -1 never to hold it out. */
    const int32_t *row_folds;
    /* The class that F1 and average precision judge. NULL takes the label 1 if it is one of two,
     * and otherwise the mean over the classes. */
    const int *positive_label;
} wm_settings;

wm_settings wm_default_settings(void); /* LIBSVM's */

/* Collective. Locks a folder, in which the call that is given the checkpoint saves its progress
 * every `interval` seconds. If the folder holds that same job's progress, the call resumes. */
wm_status wm_checkpoint_open(wm_context *context, const char *folder, double interval,
                             wm_checkpoint **checkpoint, wm_error *error);
void wm_checkpoint_request(wm_checkpoint *checkpoint); /* saves soon; safe in a signal handler */
/* Set `finished`, which deletes the saved progress, only once the result is safely stored. */
void wm_checkpoint_close(wm_checkpoint *checkpoint, bool finished);

/* ---- Training, cross-validation and grid search ---- */

/* Bits of the `warnings` in results. */
enum {
    WM_STOPPED_EARLY = 1,   /* by max_seconds or max_steps */
    WM_BADLY_SCALED = 2,    /* the kernel is nearly the identity on this data */
    WM_NO_PROBABILITIES = 4 /* a one-class model has too few rows on one side to fit them */
};

typedef struct {
    size_t rows, features, classes; /* without rows of weight 0; 2 classes unless it classifies */
    double gamma;
    size_t unused_class_weights; /* those for no class of the data, or outside C-SVC */
    int first_unused_label;
} wm_facts;

/* Collective. Checks the settings against the data without training. */
wm_status wm_check(wm_context *context, const wm_data *data, const wm_settings *settings,
                   wm_facts *facts, wm_error *error);

/* Collective. Every rank gets the model. */
wm_status wm_train(wm_context *context, const wm_data *data, const wm_settings *settings,
                   wm_model **model, wm_error *error);

typedef enum {
    WM_METRIC_AUTOMATIC, /* MSE for regression, otherwise accuracy; AUC in a one-class search */
    WM_METRIC_ACCURACY,
    WM_METRIC_BALANCED_ACCURACY,
    WM_METRIC_AUC,
    WM_METRIC_MSE,
    WM_METRIC_F1,
    WM_METRIC_AVERAGE_PRECISION,
    WM_METRIC_MATTHEWS,
    WM_METRIC_MAE,
    WM_METRIC_R_SQUARED
} wm_metric;

typedef struct {
    size_t folds; /* those that were scored */
    wm_metric metric;
    double score;               /* over all held-out rows together */
    double squared_correlation; /* for regression */
    unsigned warnings;
} wm_validation;

/* Collective. Unless `row_folds` gives them, the folds are stratified by class and drawn by the
 * settings' seed. */
wm_status wm_cross_validate(wm_context *context, const wm_data *data, const wm_settings *settings,
                            size_t folds, wm_metric metric, wm_validation *validation,
                            wm_error *error);

typedef enum {
    WM_COST,
    WM_GAMMA,
    WM_NU,
    WM_EPSILON,
    WM_PARAMETERS
} wm_parameter;

typedef struct {
    size_t count;
    const double *values;
} wm_axis;

typedef struct {
    size_t folds;
    wm_metric metric;
    wm_axis axes[WM_PARAMETERS]; /* one with no values takes its default range, if it is in use */
} wm_search_settings;

typedef struct {
    double value[WM_PARAMETERS];
    double score;  /* NAN if it could not be had */
    double spread; /* the standard deviation of the folds' own scores */
} wm_grid_point;

struct wm_grid {
    size_t folds;
    wm_metric metric;
    wm_axis axes[WM_PARAMETERS]; /* ascending; no values for a parameter that is not in use */
    size_t count;
    wm_grid_point *points;       /* by gamma, then epsilon, then nu, then C */
    size_t best;                 /* ties go to the smaller C, then to the earlier point */
    bool on_edge[WM_PARAMETERS]; /* the best point is at an end of an axis with several values */
    wm_error skipped;            /* why one of the points has no score, if any has none */
    unsigned warnings;
};

/* Collective. Cross-validates every point and, unless `model` is NULL, trains at the best. */
wm_status wm_search(wm_context *context, const wm_data *data, const wm_settings *settings,
                    const wm_search_settings *search, wm_grid **grid, wm_model **model,
                    wm_error *error);
void wm_grid_free(wm_grid *grid);

/* ---- Models ---- */

/* One binary problem's solution, in the terms of LIBSVM's result lines. */
typedef struct {
    double objective, rho; /* the former is NAN if `max_seconds` expired before it was known */
    double equivalent;     /* the twin formulation's nu, C or epsilon; NAN where there is none */
    double violation;      /* or, if the solution is approximate, its relative duality gap;
                            * INFINITY if `max_seconds` left time only for a sample of the rows */
    double captured;       /* the share of the kernel's trace that the factor holds */
    uint32_t vectors, bounded_vectors, factor_rank;
    uint32_t iterations;    /* of the interior-point method */
    uint64_t rounds, steps; /* of the decomposition, and of pairs within those */
} wm_summary;

/* The class pairs are (0,1), (0,2), ..., (1,2), ...; one class and regression have one pair. Each
 * has a decision value, sum of coefficient K(vector, x) - rho, that is positive for its first
 * class. The arrays last as long as the model, and are NULL where they do not apply. */
typedef struct {
    wm_formulation formulation;
    wm_kernel kernel;
    size_t classes, pairs;
    const int *labels;           /* per class */
    const size_t *class_sizes;   /* per class: its vectors, which are grouped in that order */
    wm_rows vectors;             /* float64, sparse and one-based */
    const uint32_t *vector_rows; /* per vector: its training row, from 0; NULL in a loaded model */
    /* classes - 1 for each vector. Class i's against class j is number j if j < i, else j - 1. */
    const double *coefficients;
    const double *rho;                           /* per pair: minus the intercept */
    const double *probability_a, *probability_b; /* per pair, as in LIBSVM's model file */
    bool has_probabilities;
    const wm_summary *summaries; /* per pair; NULL in a loaded model */
    unsigned warnings;
    const char *const *class_names; /* per class, if the classes have names */
    size_t prepared_columns;        /* see wm_model_column(); 0 if rows are taken as they come */
    size_t columns;                 /* that a matrix of rows must have; 0 if any number will do */
} wm_model_info;

wm_model_info wm_model_describe(const wm_model *model);
/* The inverse of wm_model_describe(), for a model that was kept as arrays. Copies them, and takes
 * neither `summaries`, `warnings`, prepared columns, nor a one-class model's probabilities. */
wm_status wm_model_create(const wm_model_info *info, wm_model **model, wm_error *error);

/* A model that was trained on a table, or with `scale`, prepares the rows that it predicts. Its
 * vectors and weights are in terms of the features that come of that. */
typedef struct {
    const char *name; /* NULL unless it is a table's */
    size_t column;    /* in the rows as they come, from 1 */
    size_t feature;   /* the first that it becomes, from 1 */
    bool is_text;     /* it becomes one feature for each category, of which one is 1 */
    size_t category_count;
    const char *const *categories; /* a matrix gives a category by its place here, from 1 */
    double centre, scale;          /* a number x becomes (x - centre) / scale; 0 for a scale of 0 */
    double fill;                   /* stands in for a missing value, where those are imputed */
} wm_column;

wm_column wm_model_column(const wm_model *model, size_t which);
/* As wm_model_create(), for a model that takes a table of numeric columns: column j becomes feature
 * j + 1. It reads each column's `name`, `centre`, `scale` and `fill`. */
wm_status wm_model_create_with_columns(const wm_model_info *info, const wm_column *columns,
                                       size_t column_count, wm_model **model, wm_error *error);
/* For the linear kernel: weights[pair * columns + j] multiplies column j. */
wm_status wm_model_weights(const wm_model *model, size_t columns, double *weights, wm_error *error);
void wm_model_free(wm_model *model);

typedef enum {
    WM_LIBSVM_FILE,
    WM_PSVM_FOLDER
} wm_model_format;

/* For these four, and for prediction, a NULL context means the calling thread alone. The first two
 * are collective, with rank 0's files. A file is replaced whole or not at all. */
wm_status wm_model_save(wm_context *context, const wm_model *model, const char *path,
                        wm_model_format format, wm_error *error);
wm_status wm_model_load(wm_context *context, const char *path, wm_model **model, wm_error *error);
/* The same text as in the file. */
wm_status wm_model_to_memory(wm_context *context, const wm_model *model, char **text, size_t *size,
                             wm_error *error);
wm_status wm_model_from_memory(wm_context *context, const char *text, size_t size, wm_model **model,
                               wm_error *error);

/* ---- Prediction ---- */

/* Where the results go, by rows. Any may be NULL. */
typedef struct {
    double
        *predictions; /* a label, +1 or -1 for one class, or a value; NAN if the kernel overflows */
    double *decision_values; /* one for each pair */
    /* One for each class; for one class, of normal and of outlier. The prediction is then the most
     * probable class, and not the one with the most votes. */
    double *probabilities;
} wm_output;

/* Labels equal those of a float64 evaluation. Each rank predicts its own rows. */
wm_status wm_predict(wm_context *context, const wm_model *model, const wm_rows *rows,
                     const wm_output *output, wm_error *error);
wm_status wm_predict_data(wm_context *context, const wm_model *model, const wm_data *data,
                          const wm_output *output, wm_error *error);

/* One column of a table: numbers or UTF-8 texts, with NAN or NULL for a missing value. */
typedef struct {
    const char *name;
    const double *numbers;
    const char *const *texts;
} wm_cells;

typedef struct {
    size_t count, column_count;
    const wm_cells *columns; /* matched by name; those that the model lacks are ignored */
    bool impute;             /* fills in missing values even if training did not */
} wm_table;

/* For a model that was trained on a table. `unseen`, which may be NULL, receives the number of
 * cells whose category training never saw; all of such a cell's features are 0. */
wm_status wm_predict_table(wm_context *context, const wm_model *model, const wm_table *table,
                           const wm_output *output, size_t *unseen, wm_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
