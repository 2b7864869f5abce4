#include "cli/train_report.h"

#include <math.h>

#include "cli/tool.h"
#include "core/numbers.h"
#include "report/grid_table.h"
#include "report/psvm_lines.h"

/* Progress lines come at a tenth of the time so far, within these bounds in seconds, so that a
 * short run shows none and a long one fills no log. */
static const double SHORTEST_PAUSE = 0.5, LONGEST_PAUSE = 60, PAUSE_SHARE = 0.1;

static void report_parameters(const struct run *run, const wm_settings *settings, double gamma)
{
    const wm_kernel *kernel = &settings->kernel;
    if (kernel_has_gamma(kernel->type))
        run_say(run, ", gamma %g", gamma);
    if (kernel_has_degree(kernel->type))
        run_say(run, ", degree %d", kernel->degree);
    if (kernel_has_coef0(kernel->type))
        run_say(run, ", coef0 %g", kernel->coef0);
    if (uses_parameter(settings->formulation, WM_COST))
        run_say(run, ", C %g", settings->cost);
    if (uses_parameter(settings->formulation, WM_NU))
        run_say(run, ", nu %g", settings->nu);
    if (uses_parameter(settings->formulation, WM_EPSILON))
        run_say(run, ", tube %g", settings->epsilon);
}

void report_problem(const struct run *run, const struct train_options *options,
                    const wm_facts *facts)
{
    const wm_settings *settings = &options->settings;
    if (facts->unused_class_weights && settings->formulation != WM_C_SVC)
        tool_warn(run->world, "class weights have no effect: only C-SVC (-s 0) takes them");
    else if (facts->unused_class_weights)
        tool_warn(run->world, "-w%d has no effect: no class has that label%s",
                  facts->first_unused_label,
                  facts->unused_class_weights > 1 ? ", and it is not the only such flag" : "");
    run_say(run, "Data: %zu row%s, %zu feature%s", facts->rows, plural(facts->rows),
            facts->features, plural(facts->features));
    if (is_classification(settings->formulation))
        run_say(run, ", %zu classes", facts->classes);
    if (settings->scale)
        run_say(run, "; numbers are standardised");
    run_say(run, "\nProblem: %s, %s kernel", formulation_name(settings->formulation),
            kernel_name(settings->kernel.type));
    if (!options->search)
        report_parameters(run, settings, facts->gamma);
    run_say(run, "\n");
    fflush(run->console);
}

bool is_progress_line_due(double now, double *due)
{
    if (now < greater(*due, SHORTEST_PAUSE))
        return false;
    *due = now + lesser(greater(PAUSE_SHARE * now, SHORTEST_PAUSE), LONGEST_PAUSE);
    return true;
}

void report_progress(const struct run *run, const wm_progress *progress, bool every_step,
                     double *due)
{
    static const char *const activities[] = {
        [WM_TRAINING] = "training",
        [WM_CROSS_VALIDATION] = "validation",
        [WM_GRID_SEARCH] = "grid search",
    };
    static const struct {
        const char *step, *distance;
    } stages[] = {
        [WM_FACTOR] = {"factor column", "residual"},
        [WM_INTERIOR_POINT] = {"interior-point iteration", "gap"},
        [WM_DECOMPOSITION] = {"finish round", "violation"},
    };
    double now = tool_get_elapsed_seconds();
    if (!is_progress_line_due(now, due) && !every_step)
        return;

    run_say(run, "%7.1f s  %s", now, activities[progress->activity]);
    if (progress->total > 1)
        run_say(run, ", %zu of %zu problems done", progress->done, progress->total);
    if (progress->stage != WM_NO_STAGE)
        run_say(run, ", %s %zu", stages[progress->stage].step, progress->step);
    if (progress->stage != WM_NO_STAGE && !isnan(progress->distance))
        run_say(run, ", %s %.3g", stages[progress->stage].distance, progress->distance);
    run_say(run, "\n");
    fflush(run->console);
}

static void report_libsvm_lines(const struct run *run, const wm_settings *settings,
                                const wm_model *training)
{
    static const char *const twin_parameter[FORMULATION_COUNT] = {
        [WM_C_SVC] = "nu", [WM_NU_SVC] = "C", [WM_EPSILON_SVR] = "nu", [WM_NU_SVR] = "epsilon"};
    const struct model *model = &training->model;
    for (size_t pair = 0; pair < pair_count(model->classes); pair++) {
        const wm_summary *problem = &training->summaries[pair];
        bool stopped =
            training->warnings & WM_STOPPED_EARLY && !(problem->violation < settings->tolerance);
        run_say(run, "optimization %s, #iter = %zu\n", stopped ? "stopped" : "finished",
                problem->iterations + problem->steps);
        if (!isnan(problem->equivalent))
            run_say(run, "%s = %f\n", twin_parameter[model->formulation], problem->equivalent);
        run_say(run, "obj = %f, rho = %f\nnSV = %u, nBSV = %u\n", problem->objective, problem->rho,
                problem->vectors, problem->bounded_vectors);
    }
    if (is_classification(model->formulation))
        run_say(run, "Total nSV = %zu\n", vector_count(model));
    if (is_regression(model->formulation) && model->probability_a)
        run_say_laplace_scale(run, " ", model->probability_a[0]);
}

/* Over the class pairs: sums of the objective and the work, and the worst of the rest. */
static wm_summary summarise(const wm_model *training)
{
    wm_summary all = {.captured = 1};
    for (size_t pair = 0; pair < pair_count(training->model.classes); pair++) {
        const wm_summary *problem = &training->summaries[pair];
        all.objective += problem->objective;
        all.iterations += problem->iterations;
        all.rounds += problem->rounds;
        all.violation = greater(all.violation, problem->violation);
        all.factor_rank = (uint32_t)max_size(all.factor_rank, problem->factor_rank);
        if (problem->factor_rank > 0)
            all.captured = lesser(all.captured, problem->captured);
    }
    return all;
}

void report_training(const struct run *run, const struct train_options *options,
                     const wm_model *training)
{
    if (!run->talks)
        return;
    const wm_settings *settings = &options->settings;
    if (options->psvm)
        print_psvm_solution(&training->model, run->console);
    else
        report_libsvm_lines(run, settings, training);

    wm_summary all = summarise(training);
    size_t vectors = vector_count(&training->model);
    run_say(run, "Stages: ");
    if (all.factor_rank > 0)
        run_say(run, "factor of rank %u, %u interior-point iteration%s, ", all.factor_rank,
                all.iterations, plural(all.iterations));
    if (settings->approximate)
        run_say(run,
                "no finish\nThe model is approximate: the factor captured %.4g%% of the "
                "kernel's "
                "trace%s\n",
                100 * all.captured, training->model.classes > 2 ? " in the worst class pair" : "");
    else
        run_say(run, "%zu round%s of the finish\n", all.rounds, plural(all.rounds));
    /* The objective comes from a gradient that is partly float32, which leaves it five digits. */
    run_say(run, isnan(all.objective) ? "Result: objective unknown" : "Result: objective %.5g",
            all.objective);
    run_say(run, ", %zu support vector%s, ", vectors, plural(vectors));
    if (isinf(all.violation))
        run_say(run, "some class pairs from a sample of their rows\n");
    else if (settings->approximate)
        run_say(run, "relative duality gap %.3g on the factor\n", all.violation);
    else
        run_say(run, "violation %.3g\n", all.violation);
}

static const char *how_to_go_on(const struct train_options *options)
{
    return options->checkpoint ? "; the same command goes on from the checkpoint" : "";
}

void report_validation(const struct run *run, const struct train_options *options,
                       const wm_validation *validation)
{
    const wm_settings *settings = &options->settings;
    if (!run->is_root)
        return;
    if (validation->metric == WM_METRIC_MSE)
        fprintf(run->console,
                "Cross Validation Mean squared error = %g\n"
                "Cross Validation Squared correlation coefficient = %g\n",
                validation->score, validation->squared_correlation);
    else if (validation->metric != WM_METRIC_ACCURACY)
        fprintf(run->console, "Cross Validation %s = %s\n", metric_title(validation->metric),
                score_text(validation->metric, validation->score, SCORE_DIGITS).text);
    else
        fprintf(run->console, "Cross Validation Accuracy = %g%%\n", 100 * validation->score);
    if (validation->warnings & WM_STOPPED_EARLY)
        tool_warn(run->world, "--max-time stopped the run, so the score is from only %zu fold%s%s",
                  validation->folds, plural(validation->folds), how_to_go_on(options));
    if (settings->approximate)
        run_say(run, "The folds' models are approximate.\n");
}

bool has_made_progress(const wm_model *training)
{
    wm_summary all = summarise(training);
    return all.iterations + all.rounds > 0;
}

void report_warnings(const struct run *run, const struct train_options *options, unsigned warnings,
                     bool has_progressed)
{
    if (warnings & WM_BADLY_SCALED)
        tool_warn(
            run->world,
            "the kernel is nearly the identity on this data, so the model will "
            "only recall its training rows; %s",
            options->settings.scale
                ? "use a smaller gamma, or search for one with --grid"
                : "scale the features with --scale, or use a smaller gamma, such as -g scale");
    if (warnings & WM_NO_PROBABILITIES)
        tool_warn(run->world, "too few rows lie on one side of the boundary to fit probabilities, "
                              "so the model has none");
    if (warnings & WM_STOPPED_EARLY && options->model)
        tool_warn(
            run->world,
            "--max-time stopped the run short of the tolerance of %g, so the result is not "
            "optimal%s",
            options->settings.tolerance,
            options->checkpoint && !has_progressed
                ? "; no step was completed, so raise --max-time to continue from the checkpoint"
                : how_to_go_on(options));
}
