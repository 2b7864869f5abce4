#include "cli/train_options.h"

#include <stdlib.h>
#include <string.h>

#include "api/settings.h"
#include "cli/grid_values.h"
#include "cli/run.h"
#include "cli/table/table_flags.h"
#include "cli/tool.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/scores.h"
#include "io/psvm_model.h"

enum {
    GRID_FOLDS = 5,
    CHECKPOINT_SECONDS = 60,
    PSVM_CHECKPOINT_SECONDS = 600,
    MEGABYTE = 1 << 20,
    NOT_CHOSEN = -1,
};

static struct train_options options;

/* Values that are translated before they reach the options. */
static struct {
    int formulation, libsvm_kernel, psvm_kernel, metric;
    const char *kernel, *model_path;
    double megabytes, gamma, poly_coef, poly_const, unused;
    int unused_count;
    bool failsafe, scale, no_scale;
    char *default_model;
} typed = {
    .libsvm_kernel = WM_RBF,
    .psvm_kernel = NOT_CHOSEN,
    .metric = NOT_CHOSEN,
    .model_path = ".",
    .gamma = 1,
    .poly_coef = 1,
    .poly_const = 1,
};

/* The name of a flag of each kind, if one was given. */
static struct {
    const char *libsvm, *psvm, *kernel_number, *rank, *interval, *needs_grid;
    const char *parameter[WM_PARAMETERS], *range[WM_PARAMETERS];
} given;

static bool parse_gamma(char *const *words, struct error *err)
{
    wm_settings *settings = &options.settings;
    if (strcmp(words[1], "scale") == 0) {
        settings->gamma_rule = WM_GAMMA_SCALE;
        return true;
    }
    if (!options_real(words[1], UP_TO_INFINITY, &settings->kernel.gamma, err))
        return fail(err, "expected a number, or scale, not '%s'", words[1]);
    settings->gamma_rule = settings->kernel.gamma != 0 ? WM_GAMMA_GIVEN : WM_GAMMA_DEFAULT;
    return true;
}

static bool add_class_weight(const char *name, size_t length, const char *weight, struct error *err)
{
    options.class_weights = reallocate(options.class_weights, options.class_weight_count + 1,
                                       sizeof *options.class_weights);
    struct named_weight *entry = &options.class_weights[options.class_weight_count++];
    *entry = (struct named_weight){.name = normalize_name(name, length)};
    return options_real(weight, POSITIVE, &entry->weight, err) ||
           fail(err, "the weight of class %s must be a number above 0, not '%s'", entry->name,
                weight);
}

static bool parse_label_weight(char *const *words, struct error *err)
{
    const char *label = words[0] + strlen("-w");
    return options_integer(label, ANY_NUMBER, &(int){0}, err) &&
           add_class_weight(label, strlen(label), words[1], err);
}

static bool parse_class_weight(char *const *words, struct error *err)
{
    const char *sign = strrchr(words[1], '=');
    if (sign)
        return add_class_weight(words[1], (size_t)(sign - words[1]), sign + 1, err);
    options.settings.balanced = true;
    return strcmp(words[1], "balanced") == 0 ||
           fail(err, "expected balanced, or CLASS=WEIGHT, not '%s'", words[1]);
}

static bool parse_range(char *const *words, struct error *err)
{
    static const struct {
        const char *flag;
        enum bounds bounds;
    } axes[WM_PARAMETERS] = {
        [WM_COST] = {"--grid-c", POSITIVE},
        [WM_GAMMA] = {"--grid-gamma", POSITIVE},
        [WM_NU] = {"--grid-nu", FRACTION},
        [WM_EPSILON] = {"--grid-tube", NOT_NEGATIVE},
    };
    wm_parameter axis = WM_COST;
    while (axis + 1 < WM_PARAMETERS && strcmp(words[0], axes[axis].flag) != 0)
        axis++;
    options.search = true;
    return grid_values_parse(words[1], axes[axis].bounds, &options.grid.axes[axis], err);
}

static const char *const zero_to_four[] = {"0", "1", "2", "3", "4", NULL};
static const char *const zero_to_three[] = {"0", "1", "2", "3", NULL};
static const char *kernel_names[KERNEL_TYPE_COUNT + 1];

static const struct flag libsvm_flags[] = {
    {"-s", "TYPE", "0 C-SVC, 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR (0)",
     .choice = &typed.formulation, .choices = zero_to_four},
    {"-t", "KERNEL", "0 linear, 1 polynomial, 2 RBF, 3 sigmoid, 4 precomputed (2)",
     .choice = &typed.libsvm_kernel, .choices = zero_to_four, .given = &given.kernel_number},
    {"-c", "COST", "C, in C-SVC and regression; inf for a hard margin (1)",
     .real = &options.settings.cost, .bounds = UP_TO_INFINITY, .given = &given.parameter[WM_COST]},
    {"-g", "GAMMA",
     "the kernel's gamma, or 'scale' to fit it to the variance (1 / features; scale for tables, "
     ".npy and --scale)",
     .parse = parse_gamma, .given = &given.parameter[WM_GAMMA]},
    {"-d", "DEGREE", "the polynomial's degree (3)", .integer = &options.settings.kernel.degree},
    {"-r", "COEF0", "the constant in the polynomial and sigmoid (0)",
     .real = &options.settings.kernel.coef0},
    {"-n", "NU", "nu, in nu-SVC, one-class and nu-SVR (0.5)", .real = &options.settings.nu,
     .bounds = UP_TO_INFINITY, .given = &given.parameter[WM_NU]},
    {"-p", "TUBE", "the tube's half-width, in epsilon-SVR (0.1)", .real = &options.settings.epsilon,
     .bounds = UP_TO_INFINITY, .given = &given.parameter[WM_EPSILON]},
    {"-wLABEL", "WEIGHT", "multiply C for one class, as in -w-1 5", .parse = parse_label_weight,
     .has_suffix = true},
    {"-b", "0|1", "fit probabilities (0)", .on = &options.settings.probability},
    {"-h", "0|1", "set aside rows that look settled (1)", .on = &options.settings.shrinking},
    {"-v", "FOLDS", "cross-validate, and write no model; with --grid, its folds (5)",
     .count = &options.folds, .bounds = AT_LEAST_TWO},
    {0},
};

static const struct flag training_flags[] = {
    {"-e", "TOLERANCE", "stop at this violation of optimality (0.001)",
     .real = &options.settings.tolerance, .bounds = POSITIVE},
    {"-m", "MB", "working memory per rank (a part of the rank's share of the host's)",
     .real = &typed.megabytes, .bounds = POSITIVE, .is_per_rank = true},
    {"--kernel", "NAME", "the kernel, by name (rbf)", .text = &typed.kernel,
     .choices = kernel_names},
    {"--weights", "FILE", "multiply C for each row: one number a line", .text = &options.weights},
    {"--class-weight", "RULE",
     "balanced weighs each class by the inverse of its share; CLASS=WEIGHT weighs one",
     .parse = parse_class_weight},
    {"--scale", NULL, "standardise the features, and keep how in the model (for tables and .npy)",
     .on = &typed.scale},
    {"--no-scale", NULL, "take a table's or a matrix's numbers as they are", .on = &typed.no_scale},
    {"--rank", "N", "columns of the kernel's factor; 0 uses none (chosen by cost)",
     .integer = &options.settings.factor_rank, .bounds = NOT_NEGATIVE, .given = &given.rank},
    {"--approximate", NULL, "solve on the factor alone: linear time, and a small model",
     .on = &options.settings.approximate},
    {"--rows", "N", "use only the first N rows", .count = &options.row_limit, .bounds = POSITIVE},
    {"--seed", "N", "for the folds and the factor's pivots", .count = &options.settings.seed},
    {"--max-time", "SECONDS", "stop this long after the start, with the model so far",
     .real = &options.settings.max_seconds, .bounds = POSITIVE},
    {"--checkpoint", "DIR", "save progress here; the same command then resumes",
     .text = &options.checkpoint},
    {"--checkpoint-interval", "SECONDS", "time between saves; SIGUSR1 saves at once (60)",
     .real = &options.checkpoint_interval, .bounds = NOT_NEGATIVE, .given = &given.interval},
    {0},
};

static const struct flag grid_flags[] = {
    {"--grid", NULL, "search the parameters that no flag fixes, then train the best",
     .on = &options.search},
    {"--grid-c", "VALUES", "values of C, as 1,10,100 or 2^-5:2^15:x4 or 1:9:+2",
     .parse = parse_range, .given = &given.range[WM_COST]},
    {"--grid-gamma", "VALUES", "values of gamma", .parse = parse_range,
     .given = &given.range[WM_GAMMA]},
    {"--grid-nu", "VALUES", "values of nu", .parse = parse_range, .given = &given.range[WM_NU]},
    {"--grid-tube", "VALUES", "values of the tube's half-width", .parse = parse_range,
     .given = &given.range[WM_EPSILON]},
    {"--metric", "NAME",
     "the score of -v and --grid (accuracy; mse for regression; auc for a one-class grid)",
     .choice = &typed.metric, .choices = metric_names},
    {"--positive", "CLASS", "the class that F1 and average precision judge",
     .text = &options.positive},
    {"--folds", "FILE", "cross-validate on these: each row's fold on a line, or -1 for none",
     .text = &options.folds_file},
    {"--csv", "FILE", "write the grid's table as CSV", .text = &options.csv,
     .given = &given.needs_grid},
    {"--plot", "FILE", "draw the grid as an SVG heat map", .text = &options.plot,
     .given = &given.needs_grid},
    {0},
};

static const char NO_EFFECT[] = "accepted, with no effect";

static const struct flag psvm_flags[] = {
    {"-kernel_type", "KERNEL", "0 cosine, 1 normalized polynomial, 2 RBF, 3 Laplacian (2)",
     .choice = &typed.psvm_kernel, .choices = zero_to_three, .given = &given.kernel_number},
    {"-hyper_parm", "COST", "C (1)", .real = &options.settings.cost, .bounds = POSITIVE,
     .given = &given.parameter[WM_COST]},
    {"-gamma", "GAMMA", "for kernels 2 and 3 (1)", .real = &typed.gamma, .bounds = NOT_NEGATIVE,
     .given = &given.parameter[WM_GAMMA]},
    {"-poly_degree", "DEGREE", "the polynomial's degree (3)",
     .integer = &options.settings.kernel.degree, .bounds = NOT_NEGATIVE},
    {"-poly_coef", "SCALE", "its scale (1)", .real = &typed.poly_coef},
    {"-poly_const", "CONSTANT", "its constant (1)", .real = &typed.poly_const},
    {"-positive_weight", "WEIGHT", "multiply C for the positive class (1)",
     .real = &options.positive_weight, .bounds = POSITIVE},
    {"-negative_weight", "WEIGHT", "multiply C for the negative class (1)",
     .real = &options.negative_weight, .bounds = POSITIVE},
    {"-rank_ratio", "RATIO", "under 1, --approximate at a rank of rows x RATIO (1)",
     .real = &options.rank_ratio, .bounds = FRACTION},
    {"-model_path", "DIR", "where the model goes (.)", .text = &typed.model_path},
    {"-verbose", "true|false", "show every step (false)", .on = &options.verbose},
    {"-failsafe", "true|false", "--checkpoint in the model's directory (false)",
     .on = &typed.failsafe},
    {"-save_interval", "SECONDS", "--checkpoint-interval (600)",
     .real = &options.checkpoint_interval, .bounds = POSITIVE, .given = &given.interval},
    {"-fact_threshold", "X", NO_EFFECT, .real = &typed.unused, .bounds = FRACTION},
    {"-max_iteration", "N", NO_EFFECT, .integer = &typed.unused_count, .bounds = POSITIVE},
    {"-feasible_threshold", "X", NO_EFFECT, .real = &typed.unused, .bounds = NOT_NEGATIVE},
    {"-surrogate_gap_threshold", "X", NO_EFFECT, .real = &typed.unused, .bounds = NOT_NEGATIVE},
    {"-mu_factor", "X", NO_EFFECT, .real = &typed.unused},
    {"-zero_threshold", "X", NO_EFFECT, .real = &typed.unused, .bounds = POSITIVE},
    {"-sv_threshold", "X", NO_EFFECT, .real = &typed.unused, .bounds = POSITIVE},
    {0},
};

static const struct flag_group *const groups[] = {
    &(const struct flag_group){"The problem, in LIBSVM's terms", libsvm_flags, &given.libsvm},
    &(const struct flag_group){"Training", training_flags, NULL},
    &(const struct flag_group){"Validation and grid search", grid_flags, NULL},
    &training_table_flags,
    &run_flags,
    &tool_rank_flags,
    &(const struct flag_group){"The problem, in PSVM's terms", psvm_flags, &given.psvm},
    NULL,
};

const struct command train_command = {
    .name = "svm_train",
    .usage = "[options] data [model]\n[PSVM's options] data",
    .summary =
        "Trains a support vector machine, alone or under mpirun. The model's default name is "
        "the data's, plus .model, in the current directory. Defaults are in parentheses.",
    .groups = groups,
};

void train_options_reset(void)
{
    options = (struct train_options){
        .settings = wm_default_settings(),
        .checkpoint_interval = CHECKPOINT_SECONDS,
        .rank_ratio = 1,
        .positive_weight = 1,
        .negative_weight = 1,
    };
    for (wm_kernel_type type = 0; type < KERNEL_TYPE_COUNT; type++)
        kernel_names[type] = kernel_name(type);
}

static bool exclude(const char *first, const char *second, const char *reason, struct error *err)
{
    return !first || !second || fail(err, "%s and %s cannot be mixed: %s", first, second, reason);
}

static bool check_combinations(struct error *err)
{
    if (!exclude(given.libsvm, given.psvm, "one is LIBSVM's flag and the other PSVM's", err) ||
        !exclude(given.kernel_number, typed.kernel ? "--kernel" : NULL, "both choose the kernel",
                 err) ||
        !exclude(given.rank, options.rank_ratio < 1 ? "-rank_ratio" : NULL, "both set the rank",
                 err))
        return false;
    if (!exclude(typed.scale ? "--scale" : NULL, typed.no_scale ? "--no-scale" : NULL,
                 "they are opposites", err) ||
        !exclude(given.psvm, typed.scale ? "--scale" : NULL, "PSVM's models keep no scaling",
                 err) ||
        !exclude(given.psvm, options.folds_file && !options.search ? "--folds" : NULL,
                 "PSVM's flags always train a model", err))
        return false;
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        if (!exclude(given.parameter[axis], given.range[axis], "both set one parameter", err))
            return false;
    if (given.needs_grid && !options.search)
        return fail(err, "%s needs --grid", given.needs_grid);
    if (typed.metric != NOT_CHOSEN && !options.search && !options.folds && !options.folds_file)
        return fail(err, "--metric needs -v or --grid");
    if (options.positive &&
        !metric_takes_positive_class(WM_METRIC_ACCURACY + (wm_metric)typed.metric))
        return fail(err, "--positive needs --metric f1 or average-precision");
    if (given.interval && !given.psvm && !options.checkpoint)
        return fail(err, "%s needs --checkpoint DIR", given.interval);
    return true;
}

static bool resolve_psvm(const struct arguments *arguments, struct error *err)
{
    wm_kernel *kernel = &options.settings.kernel;
    if (arguments->count > 1)
        return fail(err, "%s is PSVM's flag, so the model goes in -model_path DIR, not in '%s'",
                    given.psvm, arguments->operands[1]);
    if (typed.psvm_kernel != NOT_CHOSEN)
        kernel->type = psvm_kernels[typed.psvm_kernel];
    if (psvm_kernel_number(kernel->type) == PSVM_KERNEL_COUNT)
        return fail(err, "%s is PSVM's flag, and its models have no %s kernel", given.psvm,
                    kernel_name(kernel->type));
    bool polynomial = kernel_has_degree(kernel->type);
    kernel->gamma = polynomial ? typed.poly_coef : typed.gamma;
    kernel->coef0 = polynomial ? typed.poly_const : 0;
    options.settings.gamma_rule = WM_GAMMA_GIVEN;
    /* PSVM does not call the polynomial's scale gamma, so it is searched only on request. */
    options.fixed[WM_GAMMA] |= polynomial && !given.range[WM_GAMMA];

    options.psvm = true;
    options.model = typed.model_path;
    if (typed.failsafe && !options.checkpoint)
        options.checkpoint = typed.model_path;
    if (!given.interval)
        options.checkpoint_interval = PSVM_CHECKPOINT_SECONDS;
    return true;
}

static bool resolve_libsvm(const struct arguments *arguments, struct error *err)
{
    if ((options.folds || options.folds_file) && !options.search)
        return true;
    if (arguments->count > 1) {
        options.model = arguments->operands[1];
        return true;
    }
    if (strcmp(options.data, "-") == 0)
        return fail(err, "data from standard input needs a name for the model: svm_train - MODEL");
    const char *base = basename(options.data);
    size_t size = strlen(base) + sizeof ".model";
    options.model = typed.default_model = allocate(size, 1);
    snprintf(typed.default_model, size, "%s.model", base);
    return true;
}

/* No script for LIBSVM depends on tables, matrices or --scale, so they get better defaults. */
static bool resolve_format(struct error *err)
{
    wm_settings *settings = &options.settings;
    if (!table_flags_resolve(options.data, options.folds_file, &options.table, err))
        return false;
    options.table.row_limit = options.row_limit;
    bool is_libsvm = options.table.format == FORMAT_LIBSVM;
    settings->scale = typed.scale || (!is_libsvm && !typed.no_scale);
    if ((!is_libsvm || typed.scale) && !given.parameter[WM_GAMMA])
        settings->gamma_rule = WM_GAMMA_SCALE;
    if (!is_libsvm && given.psvm)
        return fail(err, "%s is PSVM's flag, and its data is in LIBSVM's format", given.psvm);
    return is_libsvm || settings->kernel.type != WM_PRECOMPUTED ||
           fail(err, "a precomputed kernel must be in LIBSVM's format");
}

struct train_options *train_options_resolve(const struct arguments *arguments, struct error *err)
{
    if (!check_combinations(err) || !options_expect_operands(&train_command, arguments, 1, 2, err))
        return NULL;
    options.data = arguments->operands[0];

    wm_settings *settings = &options.settings;
    settings->formulation = (wm_formulation)typed.formulation;
    settings->kernel.type = (wm_kernel_type)typed.libsvm_kernel;
    if (typed.kernel)
        kernel_from_name(typed.kernel, &settings->kernel.type);
    if (typed.megabytes > 0)
        settings->memory = (size_t)greater(1, lesser(typed.megabytes * MEGABYTE, 0x1p62));

    options.grid.folds = options.folds ? options.folds : GRID_FOLDS;
    options.grid.metric = typed.metric == NOT_CHOSEN ? WM_METRIC_AUTOMATIC
                                                     : WM_METRIC_ACCURACY + (wm_metric)typed.metric;
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        options.fixed[axis] = given.parameter[axis] != NULL;

    /* The ranges are checked now, and not after the data has been read. */
    return resolve_format(err) && (given.psvm ? resolve_psvm : resolve_libsvm)(arguments, err) &&
                   check_settings(settings, NULL, err)
               ? &options
               : NULL;
}

void train_options_free(void)
{
    for (wm_parameter axis = 0; axis < WM_PARAMETERS; axis++)
        release(options.grid.axes[axis].values);
    for (size_t w = 0; w < options.class_weight_count; w++)
        release(options.class_weights[w].name);
    release(options.class_weights);
    table_flags_free();
    release(typed.default_model);
}
