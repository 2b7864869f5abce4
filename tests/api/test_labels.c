/* Prediction finds most labels in float32, yet each must be float64's. The hard cases are flat
 * kernels, whose decision values are tiny differences of large sums, and rows near a boundary. */
#include <float.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reference_model.h"

enum {
    TRIALS = 280, /* 8 for each of the 5 formulations and 7 kernels */
    MOST_ROWS = 300,
    TEST_ROWS = 80,
    NEAR_ROWS = 10, /* each is 8 times as near to a boundary as the last */
};

static unsigned short seed[3];

static double between(double low, double high)
{
    return low + (high - low) * erand48(seed);
}

static double power_of_ten(double low, double high)
{
    return pow(10, between(low, high));
}

static wm_settings draw_settings(int trial, double scale)
{
    wm_settings settings = wm_default_settings();
    settings.formulation = (wm_formulation)(trial % 5);
    settings.kernel.type = (wm_kernel_type)(trial % 7 + (trial % 7 >= WM_PRECOMPUTED));
    bool flat = trial / 35 % 4 != 0;
    settings.kernel.gamma = (flat ? power_of_ten(-10, -3) : power_of_ten(-3, 3)) /
                            (settings.kernel.type == WM_LAPLACIAN ? scale : scale * scale);
    settings.kernel.degree = (int)between(1, 6);
    settings.kernel.coef0 = settings.kernel.type == WM_SIGMOID ? between(-1, 1) : between(0.1, 2);
    settings.cost = power_of_ten(-5, 7);
    settings.nu = between(0, 1) < 0.5 ? power_of_ten(-2, 0) : 1 - power_of_ten(-2, -0.3);
    settings.max_steps = 3000; /* any model will do */
    return settings;
}

/* Moves some test rows ever closer to where the first decision value changes its sign. */
static void approach_a_boundary(const wm_model_info *info, double *rows, size_t columns)
{
    double *ends[2] = {NULL, NULL};
    for (size_t i = NEAR_ROWS; i < TEST_ROWS && !(ends[0] && ends[1]); i++)
        ends[evaluate(info, rows + i * columns, columns).value[0] > 0] = rows + i * columns;
    for (size_t step = 0; ends[0] && ends[1] && step < 3 * (size_t)NEAR_ROWS; step++) {
        double *middle = rows + step / 3 * columns;
        for (size_t j = 0; j < columns; j++)
            middle[j] = (ends[0][j] + ends[1][j]) / 2;
        memcpy(ends[evaluate(info, middle, columns).value[0] > 0], middle,
               columns * sizeof *middle);
    }
}

struct coverage {
    size_t models, rows, beyond_float32;
};

static void compare_labels(wm_context *context, const wm_model *model, wm_rows rows, int trial,
                           struct coverage *coverage)
{
    /* Within this share of its terms' sizes, float64 itself leaves a value in doubt. */
    const double doubt = 256 * DBL_EPSILON;
    wm_model_info info = wm_model_describe(model);
    double together[TEST_ROWS], alone;
    MUST(wm_predict(context, model, &rows, &(wm_output){.predictions = together}, &error));
    for (size_t i = 0; i < rows.count; i++) {
        wm_rows row = {1, rows.columns, .values = (const double *)rows.values + i * rows.columns};
        MUST(wm_predict(NULL, model, &row, &(wm_output){.predictions = &alone}, &error));
        struct reference reference = evaluate(&info, row.values, row.columns);
        long double margin = INFINITY, allowance = 0;
        for (size_t pair = 0; pair < info.pairs; pair++)
            margin = fminl(margin, fabsl(reference.value[pair]) / reference.size[pair]);
        if (info.formulation >= WM_EPSILON_SVR)
            allowance = 1e-10 * reference.size[0];
        else if (!(margin > doubt))
            continue;
        coverage->rows++;
        coverage->beyond_float32 += allowance == 0 && margin < FLT_EPSILON;
        CHECK(fabs(together[i] - reference.prediction) <= allowance &&
                  fabs(alone - reference.prediction) <= allowance,
              "trial %d (formulation %d, kernel %d, gamma %g), row %zu: %.17g, or %.17g alone, for "
              "%.17g at a margin of %Lg",
              trial, info.formulation, info.kernel.type, info.kernel.gamma, i, together[i], alone,
              reference.prediction, margin);
    }
}

static void run_trial(wm_context *context, int trial, struct coverage *coverage)
{
    memcpy(seed, (unsigned short[]){7, (unsigned short)trial, (unsigned short)(trial * 31)},
           sizeof seed);
    size_t count = (size_t)between(20, MOST_ROWS), columns = (size_t)power_of_ten(0.3, 1.8);
    size_t classes = trial % 5 <= WM_NU_SVC ? (size_t)between(2, MOST_CLASSES + 1) : 0;
    struct clouds clouds = clouds_make(count + TEST_ROWS, columns, classes);
    double scale = power_of_ten(-3, 3), offset = between(0, 1) < 0.3 ? power_of_ten(0, 2) : 0;
    bool sparse = between(0, 1) < 0.25;
    for (size_t e = 0; e < clouds.count * columns; e++)
        clouds.values[e] = sparse && between(0, 1) < 0.9 ? 0 : scale * (clouds.values[e] + offset);
    wm_settings settings = draw_settings(trial, scale * (1 + offset));
    clouds.count = count;
    wm_data *data = data_of(context, &clouds);
    wm_model *model;
    wm_status status = wm_train(context, data, &settings, &model, &error);
    CHECK(status == WM_OK || status == WM_NOT_SOLVED || strstr(error.message, "infeasible"),
          "trial %d: %s", trial, error.message);
    if (status == WM_OK) {
        wm_model_info info = wm_model_describe(model);
        approach_a_boundary(&info, clouds.values + count * columns, columns);
        compare_labels(context, model, some_rows(&clouds, count, TEST_ROWS), trial, coverage);
        coverage->models++;
    }
    wm_model_free(model);
    wm_data_free(data);
    clouds_free(&clouds);
}

/* The library reads the variable once, so each set of instructions gets a process. */
static void compare_under(const char *instructions)
{
    pid_t child = fork();
    if (child == 0) {
        setenv("WIDEMARGIN_ISA", instructions, true);
        check_state.failures = check_state.failures_before_case = 0;
        wm_context *context = context_with((wm_options){.threads = 2});
        struct coverage coverage = {0};
        for (int trial = 0; trial < TRIALS; trial++)
            run_trial(context, trial, &coverage);
        CHECK(coverage.models > TRIALS * 3 / 4 && coverage.beyond_float32 > coverage.rows / 20,
              "%zu models and %zu rows, of which only %zu were hard", coverage.models,
              coverage.rows, coverage.beyond_float32);
        wm_context_free(context);
        exit(check_status());
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0, "under %s", instructions);
}

static void labels_are_float64s_in_plain_c(void)
{
    compare_under("plain");
}

static void labels_are_float64s_in_avx2(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        compare_under("avx2");
        return;
    }
#endif
    SKIP("no AVX2");
}

static void labels_are_float64s_in_avx512(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl")) {
        compare_under("avx512");
        return;
    }
#endif
    SKIP("no AVX-512");
}

int main(void)
{
    RUN_AS_USER(labels_are_float64s_in_plain_c);
    RUN_AS_USER(labels_are_float64s_in_avx2);
    RUN_AS_USER(labels_are_float64s_in_avx512);
    return check_status();
}
