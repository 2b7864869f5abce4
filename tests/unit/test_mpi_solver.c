/* The solver on seeded problems. Every rank makes the whole problem, so that it can check the
 * optimality conditions at its own variables with the plain kernel. */
#include <string.h>

#include "backend/test_problem.h"
#include "check.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "ranks.h"
#include "reference.h"
#include "solver/prepare.h"
#include "solver/shared_rows.h"
#include "solver/solver.h"

static struct comm *world;
static struct device *device;

enum form {
    CLASSES,     /* one group */
    TWO_GROUPS,  /* as nu-SVC */
    TWO_PER_ROW, /* as regression */
};

struct setting {
    struct test_plan data;
    enum form form;
    double cost;
    struct solver_settings solver;
};

struct fixture {
    struct test_problem trial;
    struct samples own;
    struct kernel_matrix *matrix;
    struct problem problem;
    uint32_t *row;
    double *linear, *lower, *upper;
    uint8_t *group;
};

static void pose(struct fixture *f, const struct setting *setting)
{
    size_t per_row = setting->form == TWO_PER_ROW ? 2 : 1;
    size_t count = f->own.count * per_row;
    f->row = allocate(count, sizeof(uint32_t));
    f->linear = allocate(3 * count, sizeof(double));
    f->lower = f->linear + count;
    f->upper = f->lower + count;
    f->group = allocate(count, 1);
    for (size_t i = 0; i < count; i++) {
        size_t row = f->row[i] = (uint32_t)(i / per_row);
        double last =
            f->own.start[row + 1] > f->own.start[row] ? f->own.value[f->own.start[row + 1] - 1] : 0;
        double target = sin(5 * last) + random_uniform(7, f->own.id[row]) - 0.5;
        bool negative = per_row == 2 ? i % 2 : target < 0;
        f->group[i] = negative;
        f->lower[i] = negative ? -setting->cost : 0;
        f->upper[i] = negative ? 0 : setting->cost;
        f->linear[i] = setting->form == TWO_GROUPS ? 0 : negative ? 1 : -1;
        if (per_row == 2)
            f->linear[i] = -target - 0.2 * f->linear[i];
    }
    f->problem = (struct problem){count, f->row, f->linear, f->lower, f->upper, .groups = 1};
    if (setting->form == TWO_GROUPS) {
        f->problem.group = f->group;
        f->problem.groups = 2;
        f->problem.sum[0] = 0.15 * setting->cost * (double)setting->data.rows;
        f->problem.sum[1] = -f->problem.sum[0];
    }
}

static void set_up(struct fixture *f, const struct setting *setting)
{
    f->trial = test_problem_make(&setting->data);
    size_t count = comm_local_count(world, setting->data.rows);
    uint32_t *index = allocate(count, sizeof(uint32_t));
    for (size_t k = 0; k < count; k++)
        index[k] = (uint32_t)comm_to_global(world, k);
    f->own = samples_copy((struct rows){&f->trial.samples, index, count});
    release(index);
    struct error err;
    struct kernel_matrix_settings settings = {.kernel = setting->data.kernel, .memory = 1 << 26};
    f->matrix = kernel_matrix_open(world, device, &f->own, &settings, &err);
    REQUIRE(f->matrix, "%s", err.message);
    pose(f, setting);
}

static void tear_down(struct fixture *f)
{
    kernel_matrix_close(f->matrix);
    samples_free(&f->own);
    test_problem_free(&f->trial);
    release(f->row);
    release(f->linear);
    release(f->group);
}

/* Per row of the whole problem, its weight in the solution. */
static double *gather_weights(const struct fixture *f, const struct solution *solution)
{
    size_t rows = f->trial.samples.count;
    double *weights = allocate_zeroed(rows, sizeof(double));
    for (size_t k = 0; k < solution->f.count; k++)
        weights[f->own.id[solution->f.row[k]]] = solution->f.weight[k];
    comm_allreduce(world, weights, weights, rows, ELEMENT_FLOAT64, REDUCE_SUM);
    return weights;
}

static double plain_value(const struct fixture *f, const double *weights, const struct samples *xs,
                          size_t row)
{
    double sum = 0;
    for (size_t j = 0; j < f->trial.samples.count; j++)
        if (weights[j] != 0)
            sum +=
                weights[j] * reference_kernel(&f->trial.plan.kernel, xs, row, &f->trial.samples, j);
    return sum;
}

/* Each gradient is on the right side of its group's level, and the sums hold. Only one variable in
 * `step` is looked at. */
static void check_optimal(const struct fixture *f, const struct solution *solution,
                          double tolerance, size_t step)
{
    const struct problem *problem = &f->problem;
    double *weights = gather_weights(f, solution);
    double sums[MAX_GROUPS] = {0};
    for (size_t i = 0; i < problem->count; i++) {
        int g = problem->group ? problem->group[i] : 0;
        double b = solution->b[i];
        sums[g] += b;
        CHECK(f->lower[i] <= b && b <= f->upper[i], "b[%zu] = %g is out of bounds", i, b);
        if (i % step != 0)
            continue;
        double excess =
            plain_value(f, weights, &f->own, f->row[i]) + f->linear[i] - solution->level[g];
        CHECK(b == f->upper[i] || excess >= -tolerance, "%zu should rise: %g", i, excess);
        CHECK(b == f->lower[i] || excess <= tolerance, "%zu should fall: %g", i, excess);
    }
    for (int g = 0; g < problem->groups; g++) {
        double error = comm_sum(world, sums[g]) - problem->sum[g];
        double range = comm_max(world, problem->count ? f->upper[0] - f->lower[0] : 0);
        CHECK(fabs(error) < 1e-9 * range, "group %d's sum is off by %g", g, error);
    }
    release(weights);
}

static struct solution solve_or_stop(const struct fixture *f, struct solver_settings settings)
{
    struct solution solution;
    struct error err;
    settings.tolerance = settings.tolerance > 0 ? settings.tolerance : 1e-3;
    settings.memory = 1 << 28;
    settings.shrinking = true;
    REQUIRE(solve(f->matrix, world, &f->problem, &settings, &solution, &err), "%s", err.message);
    return solution;
}

/* Returns the solution's counts, without its arrays. */
static struct solution solve_and_check(struct setting setting, size_t step)
{
    struct fixture f;
    set_up(&f, &setting);
    struct solution solution = solve_or_stop(&f, setting.solver);
    check_optimal(&f, &solution, setting.solver.tolerance > 0 ? setting.solver.tolerance : 1e-3,
                  step);
    solution_free(&solution);
    tear_down(&f);
    return solution;
}

static const struct test_plan SMOOTH = {
    .kernel = {.type = WM_RBF, .gamma = 0.3}, .rows = 700, .columns = 4, .density = 1};

static void every_form_is_solved_with_and_without_the_factor(void)
{
    for (enum form form = CLASSES; form <= TWO_PER_ROW; form++) {
        struct solution plain =
            solve_and_check((struct setting){SMOOTH, form, 5, {.tolerance = 1e-7}}, 3);
        struct solution started = solve_and_check(
            (struct setting){SMOOTH, form, 5, {.tolerance = 1e-7, .factor_rank = 40}}, 3);
        CHECK(plain.iterations == 0 && started.iterations > 0 && started.iterations <= 40,
              "%zu iterations", started.iterations);
        CHECK(started.captured > 0.99, "the factor holds %g of the kernel", started.captured);
        CHECK(fabs(plain.objective - started.objective) < 1e-4 * fabs(plain.objective) + 1e-4,
              "objectives %.10g and %.10g", plain.objective, started.objective);
    }
}

static void spatial_blocks_reach_the_optimum(void)
{
    struct test_plan local = {
        .kernel = {.type = WM_RBF, .gamma = 30}, .rows = 4500, .columns = 3, .density = 1};
    solve_and_check((struct setting){local, CLASSES, 1, {.factor_rank = 0}}, 41);
    solve_and_check((struct setting){local, TWO_GROUPS, 1, {.factor_rank = 0}}, 41);
}

static void wide_rows_are_solved_through_the_cache(void)
{
    struct test_plan wide = {
        .kernel = {.type = WM_RBF, .gamma = 1}, .rows = 600, .columns = 170, .density = 1};
    solve_and_check((struct setting){wide, CLASSES, 3, {.factor_rank = 0}}, 29);
}

static void a_huge_cost_takes_a_bounded_number_of_steps(void)
{
    struct test_plan small = SMOOTH;
    small.rows = 250;
    struct solution solution =
        solve_and_check((struct setting){small, CLASSES, 1e7, {.factor_rank = 0}}, 1);
    CHECK(solution.steps < 500000, "%zu steps", solution.steps);
}

static void a_start_at_the_optimum_takes_no_round(void)
{
    struct fixture f;
    set_up(&f, &(struct setting){SMOOTH, CLASSES, 5, {.factor_rank = 0}});
    struct solution first = solve_or_stop(&f, (struct solver_settings){.tolerance = 1e-5});
    struct iterate start = {.stage = WM_DECOMPOSITION, .b = first.b};
    struct solution second = solve_or_stop(&f, (struct solver_settings){.start = &start});
    CHECK(first.rounds > 0 && second.rounds == 0, "%zu rounds", second.rounds);
    solution_free(&first);
    solution_free(&second);
    tear_down(&f);
}

/* A linear kernel's factor is exact at a rank of the column count, and so is the approximate model.
 */
static void a_full_rank_approximation_is_the_exact_function(void)
{
    struct setting setting = {SMOOTH, CLASSES, 5, {.factor_rank = 0}};
    setting.data.kernel.type = WM_LINEAR;
    struct fixture f;
    set_up(&f, &setting);
    struct solution exact = solve_or_stop(&f, (struct solver_settings){.tolerance = 1e-6});
    struct solution rough =
        solve_or_stop(&f, (struct solver_settings){.factor_rank = 20, .approximate = true});
    CHECK(comm_total(world, rough.f.count) == 4, "it has %zu pivots", rough.rank);
    double *weights[2] = {gather_weights(&f, &exact), gather_weights(&f, &rough)};
    for (size_t row = 0; row < f.own.count; row += 10) {
        double wanted = plain_value(&f, weights[0], &f.own, row) - exact.level[0];
        double got = plain_value(&f, weights[1], &f.own, row) - rough.level[0];
        CHECK(fabs(got - wanted) < 0.01, "row %zu: %g, not %g", row, got, wanted);
    }
    release(weights[0]);
    release(weights[1]);
    solution_free(&exact);
    solution_free(&rough);
    tear_down(&f);
}

/* What the interior-point method reported: how many variables had multipliers, and one iterate. */
struct iterates_seen {
    size_t count;
    size_t first_undecided, last_undecided;
    double *arrays;
    struct iterate second;
};

static bool note_iterate(void *context, const struct solver_progress *progress)
{
    struct iterates_seen *seen = context;
    const struct iterate *iterate = &progress->iterate;
    if (iterate->stage != WM_INTERIOR_POINT)
        return true;
    size_t count = seen->count, undecided = 0;
    for (size_t i = 0; i < count; i++)
        undecided += iterate->lower_multiplier[i] > 0;
    seen->last_undecided = comm_total(world, undecided);
    if (progress->step == 1)
        seen->first_undecided = seen->last_undecided;
    if (progress->step == 2) {
        size_t bytes = count * sizeof(double);
        seen->second = *iterate;
        seen->second.b = memcpy(seen->arrays, iterate->b, bytes);
        seen->second.lower_multiplier =
            memcpy(seen->arrays + count, iterate->lower_multiplier, bytes);
        seen->second.upper_multiplier =
            memcpy(seen->arrays + 2 * count, iterate->upper_multiplier, bytes);
    }
    return true;
}

/* Minus the primal objective of the function that was found, which is under the optimum. */
static double primal_bound(const struct fixture *f, const struct solution *solution)
{
    const struct problem *problem = &f->problem;
    double *weights = gather_weights(f, solution), bound = 0;
    for (size_t i = 0; i < problem->count; i++) {
        double g = plain_value(f, weights, &f->own, f->row[i]) + f->linear[i] -
                   solution->level[group_of(problem, i)];
        bound += lesser(g * f->lower[i], g * f->upper[i]);
    }
    for (size_t k = 0; k < solution->f.count; k++)
        bound -= solution->f.weight[k] * plain_value(f, weights, &f->own, solution->f.row[k]) / 2;
    release(weights);
    return comm_sum(world, bound) + dot_product(solution->level, problem->sum, MAX_GROUPS);
}

static void check_approximation(const struct fixture *f, struct solver_settings settings,
                                double optimum)
{
    struct solution solution = solve_or_stop(f, settings);
    double bound = primal_bound(f, &solution);
    CHECK(fabs(solution.objective / optimum - 1) < 3e-5 && fabs(bound / optimum - 1) < 1e-4,
          "objective %.9g and bound %.9g, not %.9g", solution.objective, bound, optimum);
    solution_free(&solution);
}

/* The optimum comes from a start in which every variable has multipliers, as in the checkpoints of
 * release 1.0.0, so that none is held. */
static void holding_variables_leaves_the_approximation_as_it_is(void)
{
    size_t let_go = 0;
    const struct {
        enum form form;
        double cost;
    } cases[] = {{CLASSES, 300}, {CLASSES, 1e-4}, {TWO_GROUPS, 300}, {TWO_PER_ROW, 300}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        enum form form = cases[k].form;
        struct setting setting = {
            SMOOTH, form, cases[k].cost, {.factor_rank = 45, .approximate = true}};
        setting.data.kernel.gamma = 8;
        setting.data.rows = 3000;
        struct fixture f;
        set_up(&f, &setting);
        if (form == TWO_GROUPS) /* smaller sums leave no margin in these noisy classes */
            f.problem.sum[1] = -(f.problem.sum[0] *= 2);
        size_t count = f.problem.count, total = comm_total(world, count);
        struct iterates_seen seen = {count, .arrays = allocate(3 * count, sizeof(double))};
        for (size_t i = 0; i < count; i++) {
            seen.arrays[i] = (f.lower[i] + f.upper[i]) / 2;
            seen.arrays[count + i] = 10;
        }
        struct iterate middle = {WM_INTERIOR_POINT, seen.arrays, seen.arrays + count,
                                 .upper_multiplier = seen.arrays + count};
        struct solver_settings settings = setting.solver;
        settings.on_progress = note_iterate;
        settings.context = &seen;
        settings.start = &middle;
        struct solution whole = solve_or_stop(&f, settings);
        CHECK(seen.first_undecided == total, "%zu were undecided", seen.first_undecided);

        settings.start = NULL;
        check_approximation(&f, settings, whole.objective);
        CHECK(seen.last_undecided < total / 2 || setting.cost < 1, "%zu were undecided",
              seen.last_undecided);
        let_go += seen.last_undecided - seen.first_undecided;

        setting.solver.start = &seen.second;
        check_approximation(&f, setting.solver, whole.objective);
        solution_free(&whole);
        release(seen.arrays);
        tear_down(&f);
    }
    CHECK(let_go > 0, "no held variable was let go");
}

int main(void)
{
    struct error err;
    world = ranks_start(0);
    device = device_start(WM_DEVICE_CPU, 0);
    REQUIRE(device_wait(device, &err), "%s", err.message);
    RUN(every_form_is_solved_with_and_without_the_factor);
    RUN(spatial_blocks_reach_the_optimum);
    RUN(wide_rows_are_solved_through_the_cache);
    RUN(a_huge_cost_takes_a_bounded_number_of_steps);
    RUN(a_start_at_the_optimum_takes_no_round);
    RUN(a_full_rank_approximation_is_the_exact_function);
    RUN(holding_variables_leaves_the_approximation_as_it_is);
    device_stop(device);
    ranks_stop();
    return check_status();
}
