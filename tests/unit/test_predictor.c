/* Every way of predicting, held against a plain evaluation on every instruction set. */
#include <dirent.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/test_problem.h"
#include "check.h"
#include "learn/coarse_vote.h"
#include "learn/hyperplanes.h"
#include "learn/predict.h"
#include "reference.h"

struct shape {
    wm_kernel_type kernel;
    size_t classes, vectors, columns;
    double density;
    size_t rows;
};

/* A made-up model and rows, with the plain decision values. */
struct example {
    struct model model;
    struct samples rows;
    double *values;
    double scale; /* of the terms of a value */
};

static struct samples make_rows(struct shape shape, size_t count, size_t columns, uint32_t first)
{
    struct test_problem problem = test_problem_make(&(struct test_plan){
        {.type = WM_LINEAR}, .rows = count, .columns = columns, .density = shape.density});
    geometry_free(&problem.geometry);
    for (size_t e = 0; e < samples_entries(&problem.samples); e++)
        problem.samples.column[e] += first;
    problem.samples.columns += first;
    return problem.samples;
}

static void make_model(struct model *model, struct shape shape)
{
    size_t width = shape.classes - 1, pairs = pair_count(shape.classes);
    *model = (struct model){
        WM_C_SVC,
        {.type = shape.kernel, .degree = 3, .gamma = 0.3, .coef0 = 0.5},
        shape.classes,
        allocate(shape.classes, sizeof(int)),
        allocate_zeroed(shape.classes, sizeof(size_t)),
        make_rows(shape, shape.vectors, shape.kernel == WM_PRECOMPUTED ? 2 : shape.columns, 1),
        test_problem_numbers(1, shape.vectors * width, 0),
        test_problem_numbers(2, pairs, -1),
        test_problem_numbers(3, pairs, -3),
        .probability_b = test_problem_numbers(4, pairs, -1)};
    /* The classes are of uneven sizes, and one of several has no vectors. */
    for (size_t v = 0; v < shape.vectors; v++)
        model->class_sizes[random_bits(5, v) % (shape.classes - (shape.classes > 3))]++;
    for (size_t c = 0, v = 0; c < shape.classes; c++) {
        model->labels[c] = 100 - (int)c;
        for (size_t end = v + model->class_sizes[c]; v < end; v++)
            for (size_t w = 0; w < c; w++)
                model->coefficients[v * width + w] *= -1;
    }
    for (size_t v = 0; shape.kernel == WM_PRECOMPUTED && v < shape.vectors; v++) {
        model->vectors.start[v + 1] = v + 1;
        model->vectors.column[v] = 0;
        model->vectors.value[v] = (double)(1 + 7 * v % shape.columns);
    }
}

static void find_sums(struct example *example)
{
    const struct model *model = &example->model;
    size_t width = model->classes - 1, pairs = pair_count(model->classes);
    example->values = allocate_zeroed(example->rows.count * pairs, sizeof(double));
    for (size_t row = 0; row < example->rows.count; row++) {
        double size = 1;
        for (size_t c = 0, v = 0; c < model->classes; c++) {
            for (size_t end = v + model->class_sizes[c]; v < end; v++) {
                double entry =
                    reference_kernel(&model->kernel, &example->rows, row, &model->vectors, v);
                size += fabs(entry);
                for (size_t w = 0; w < width; w++)
                    example->values[row * pairs + pair_of_column(model->classes, c, w)] +=
                        model->coefficients[v * width + w] * entry;
            }
        }
        example->scale = greater(size, example->scale);
    }
}

static bool is_near_tie(size_t row)
{
    return row % 4 == 1;
}

/* Every fourth row is the first one, moved by between 1e-8 and 1e-2. */
static struct samples rows_around_first(const struct samples *from)
{
    uint32_t *index = allocate(from->count, sizeof *index);
    for (size_t row = 0; row < from->count; row++)
        index[row] = is_near_tie(row) ? 0 : (uint32_t)row;
    struct samples rows = samples_copy((struct rows){from, index, from->count});
    for (size_t row = 0; row < rows.count; row++)
        for (size_t e = rows.start[row]; e < rows.start[row + 1]; e++)
            rows.value[e] *=
                1 + (random_uniform(6, e) - 0.5) *
                        (is_near_tie(row) ? pow(10, -2 - 6 * random_uniform(7, row)) : 1);
    release(index);
    return rows;
}

/* The offsets put the first row just off every pair's boundary, so that those near it try the error
 * bounds. With `foreign` features, the rows have some on either side that the vectors lack. */
static struct example make_example(struct shape shape, bool foreign)
{
    struct example example = {0};
    make_model(&example.model, shape);
    struct samples rows = make_rows(shape, shape.rows, shape.columns + (foreign ? 3 : 0), !foreign);
    example.rows = rows_around_first(&rows);
    samples_free(&rows);
    find_sums(&example);
    size_t pairs = pair_count(shape.classes);
    for (size_t pair = 0; pair < pairs; pair++) {
        double *rho = &example.model.rho[pair];
        *rho = example.values[pair] + 1e-9 * *rho;
        for (size_t row = 0; row < shape.rows; row++)
            example.values[row * pairs + pair] -= *rho;
    }
    return example;
}

static void free_example(struct example *example)
{
    model_free(&example->model);
    samples_free(&example->rows);
    release(example->values);
}

/* NaN if float64's own rounding could change a sign. */
static double plain_label(const struct example *example, size_t row)
{
    size_t classes = example->model.classes, pairs = pair_count(classes);
    const double *values = example->values + row * pairs;
    for (size_t pair = 0; pair < pairs; pair++)
        if (fabs(values[pair]) < 1e-15 * example->scale)
            return NAN;
    return example->model.labels[predict_vote(classes, values)];
}

static void check_rows(struct predictor *predictor, const struct example *example, struct rows rows)
{
    const struct model *model = &example->model;
    size_t classes = model->classes, pairs = pair_count(classes), compared = 0;
    double *labels = allocate(rows.count * (1 + pairs + classes) + classes, sizeof(double));
    double *values = labels + rows.count, *odds = values + rows.count * pairs;
    double *wanted_odds = odds + rows.count * classes;
    struct error err;
    REQUIRE(predictor_run(predictor, NULL, NULL, rows, false, &(wm_output){.predictions = labels},
                          &err) &&
                predictor_run(predictor, NULL, NULL, rows, true, &(wm_output){NULL, values, odds},
                              &err),
            "%s", err.message);
    for (size_t k = 0; k < rows.count; k++) {
        const double *wanted = example->values + row_at(rows, k) * pairs;
        double label = plain_label(example, row_at(rows, k)), worst = 0;
        compared += !isnan(label);
        CHECK(isnan(label) || labels[k] == label, "%s, %zu classes, row %zu: %g, not %g",
              kernel_name(model->kernel.type), classes, row_at(rows, k), labels[k], label);
        for (size_t pair = 0; pair < pairs; pair++)
            worst += fabs(values[k * pairs + pair] - wanted[pair]) / (double)pairs;
        predict_probabilities(classes, wanted, model->probability_a, model->probability_b,
                              wanted_odds);
        for (size_t c = 0; c < classes; c++)
            worst += fabs(odds[k * classes + c] - wanted_odds[c]);
        CHECK(worst < 1e-13 * example->scale, "%s, %zu classes, row %zu: off by %g",
              kernel_name(model->kernel.type), classes, row_at(rows, k), worst);
    }
    CHECK(4 * compared >= 3 * rows.count, "only %zu labels were compared", compared);
    release(labels);
}

/* All the rows, some listed ones, and one alone. */
static void check_shape(struct shape shape, bool foreign)
{
    static const uint32_t some[] = {7, 2, 4, 3, 8};
    struct example example = make_example(shape, foreign);
    struct error err;
    struct predictor *predictor = predictor_open(&example.model, &err);
    REQUIRE(predictor, "%s", err.message);
    check_rows(predictor, &example, all_rows(&example.rows));
    check_rows(predictor, &example, (struct rows){&example.rows, some, COUNT_OF(some)});
    check_rows(predictor, &example, (struct rows){&example.rows, some, 1});
    predictor_close(predictor);
    free_example(&example);
}

static void every_kernel_agrees_with_a_plain_evaluation(void)
{
    check_use_threads(3);
    for (wm_kernel_type type = 0; type < KERNEL_TYPE_COUNT; type++) {
        check_shape((struct shape){type, 2, 40, 9, 1, 140}, type % 2);
        check_shape((struct shape){type, 5, 70, 30, 0.3, 140}, true);
        check_shape((struct shape){type, 26, 90, 6, 1, 60}, false);
        check_shape((struct shape){type, 2 + type % 2, 50, 900, 0.02, 30}, true);
    }
}

static void wide_rows_and_long_batches_agree_too(void)
{
    check_use_threads(2);
    check_shape((struct shape){WM_RBF, 2, 30, 201, 1, 700}, false);
    check_shape((struct shape){WM_RBF, 4, 70, 170, 0.8, 150}, true);
    check_shape((struct shape){WM_RBF, 2, 20, 4, 1, 1100}, false);
    check_shape((struct shape){WM_LINEAR, 10, 200, 8, 1, 20}, true);
}

static void hyperplanes_are_for_few_pairs(void)
{
    for (size_t classes = 10; classes <= 40; classes += 30) {
        struct model model;
        make_model(&model, (struct shape){WM_LINEAR, classes, 200, 8, .density = 1});
        struct support_vectors *vectors = support_vectors_open(&model, &(struct error){0});
        CHECK(hyperplanes_suit(vectors) == (classes == 10), "%zu classes", classes);
        support_vectors_close(vectors);
        model_free(&model);
    }
}

/* After a change to a model of two classes. */
static void put_first_row_on_boundary(struct example *example)
{
    struct model *model = &example->model;
    release(example->values);
    find_sums(example);
    model->rho[0] = example->values[0] + 1e-9;
    for (size_t row = 0; row < example->rows.count; row++)
        example->values[row] -= model->rho[0];
}

/* The vectors of each class are all alike, so that the terms of the gradient do not cancel, and
 * rounding to the nearest would give them all the same error. */
static void make_classes_tight(struct example *example)
{
    struct model *model = &example->model;
    size_t length = model->vectors.start[1];
    for (size_t v = 0; v < model->vectors.count; v++)
        memmove(model->vectors.value + v * length,
                model->vectors.value +
                    (v < model->class_sizes[0] ? 0 : model->class_sizes[0]) * length,
                length * sizeof(double));
    put_first_row_on_boundary(example);
}

static void coarse_entries_settle_most_rows_and_none_wrongly(void)
{
    for (int tight = 0; tight < 2; tight++) {
        struct example example = make_example((struct shape){WM_RBF, 2, 300, 160, 1, 120}, false);
        if (tight)
            make_classes_tight(&example);
        struct support_vectors *vectors = support_vectors_open(&example.model, &(struct error){0});
        REQUIRE(coarse_vote_suits(vectors), "the rows are wide and dense");
        struct coarse_vectors *coarse = coarse_vectors_make(vectors);
        double labels[120];
        coarse_vote_run(coarse, example.model.coefficients, all_rows(&example.rows),
                        &(struct answers){&example.model, .output.predictions = labels});
        size_t settled = 0;
        for (size_t row = 0; row < COUNT_OF(labels); row++) {
            settled += !isnan(labels[row]);
            CHECK(isnan(labels[row]) || labels[row] == plain_label(&example, row),
                  "row %zu has the value %g", row, example.values[row]);
        }
        CHECK(settled >= 80 && isnan(labels[0]), "%zu rows were settled", settled);
        coarse_vectors_free(coarse);
        support_vectors_close(vectors);
        free_example(&example);
    }
}

/* Under a nearly flat kernel, with equal weights, float32 rounds all of a class's terms alike.
 * Under a narrow one, most terms are left out. */
static void float32_gives_no_wrong_label_at_either_extreme(void)
{
    static const double gammas[] = {1e-5, 1e-2, 30};
    for (size_t k = 0; k < COUNT_OF(gammas); k++) {
        struct example example = make_example((struct shape){WM_RBF, 2, 0, 3, 1, 140}, false);
        struct model *model = &example.model;
        model_free(model);
        make_model(model, (struct shape){WM_RBF, 2, gammas[k] > 1 ? 4200 : 500, 3, .density = 1});
        model->kernel.gamma = gammas[k];
        for (size_t v = 0; v < model->vectors.count; v++)
            model->coefficients[v] = copysign(1, model->coefficients[v]);
        put_first_row_on_boundary(&example);
        struct predictor *predictor = predictor_open(model, &(struct error){0});
        check_rows(predictor, &example, all_rows(&example.rows));
        predictor_close(predictor);
        free_example(&example);
    }
}

/* Most kernel values here are far below 1e-154, and many underflow to zero. */
static void without_an_offset_the_tiniest_entries_decide(void)
{
    for (wm_kernel_type type = WM_RBF; type <= WM_LAPLACIAN; type += WM_LAPLACIAN - WM_RBF) {
        struct example example = make_example((struct shape){type, 2, 30, 12, 0.7, 140}, true);
        struct model *model = &example.model;
        model->kernel.gamma = type == WM_RBF ? 500 : 170;
        model->rho[0] = 0;
        release(example.values);
        find_sums(&example);
        double labels[140];
        struct error err;
        REQUIRE(predict_once(model, NULL, NULL, all_rows(&example.rows), false,
                             &(wm_output){.predictions = labels}, &err),
                "%s", err.message);
        size_t tiny = 0;
        for (size_t row = 0; row < COUNT_OF(labels); row++) {
            double value = example.values[row];
            tiny += value != 0 && fabs(value) < 1e-160;
            CHECK(labels[row] == model->labels[!(value > 0)], "row %zu has the value %g", row,
                  value);
        }
        CHECK(tiny >= 10, "only %zu values are tiny", tiny);
        free_example(&example);
    }
}

static size_t running_threads(void)
{
    size_t count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

static void one_row_starts_no_thread(void)
{
    struct example example = make_example((struct shape){WM_RBF, 3, 2000, 120, 1, 3}, false);
    struct error err;
    struct predictor *predictor = predictor_open(&example.model, &err);
    REQUIRE(predictor, "%s", err.message);
    check_use_threads(2);
    size_t before = running_threads();
    check_rows(predictor, &example, (struct rows){&example.rows, (uint32_t[]){2}, 1});
    CHECK(running_threads() == before, "one row started a thread");
    check_rows(predictor, &example, (struct rows){&example.rows, (uint32_t[]){2, 2}, 2});
    CHECK(running_threads() > before, "two rows of this model are worth threads");
    predictor_close(predictor);
    free_example(&example);
}

static void a_model_without_vectors_gives_its_offsets(void)
{
    for (wm_kernel_type type = WM_LINEAR; type <= WM_RBF; type++) {
        struct example example =
            make_example((struct shape){type, 2 + type % 2, 0, 3, 1, 140}, true);
        struct error err;
        struct predictor *predictor = predictor_open(&example.model, &err);
        REQUIRE(predictor, "%s", err.message);
        check_rows(predictor, &example, all_rows(&example.rows));
        check_rows(predictor, &example, (struct rows){&example.rows, NULL, 1});
        predictor_close(predictor);
        free_example(&example);
    }
}

int main(void)
{
    /* A process chooses its instruction set once. */
    int failed = 0;
    for (enum isa isa = ISA_PLAIN; isa <= ISA_AVX512_VNNI; isa++) {
        if (fork() == 0) {
            setenv("WIDEMARGIN_ISA", isa_name(isa), 1);
            if (isa_in_use() != isa)
                return EXIT_SUCCESS;
            RUN(one_row_starts_no_thread);
            RUN(every_kernel_agrees_with_a_plain_evaluation);
            RUN(wide_rows_and_long_batches_agree_too);
            RUN(hyperplanes_are_for_few_pairs);
            RUN(coarse_entries_settle_most_rows_and_none_wrongly);
            RUN(float32_gives_no_wrong_label_at_either_extreme);
            RUN(without_an_offset_the_tiniest_entries_decide);
            RUN(a_model_without_vectors_gives_its_offsets);
            return check_status();
        }
        int status;
        failed |= wait(&status) < 0 || status != 0;
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
