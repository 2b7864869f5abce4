/* The CUDA backend against the CPU's. It finds its module as the tools do, so suite.sh runs it. */
#include <math.h>
#include <string.h>

#include "backend/crosscheck.h"
#include "backend/device.h"
#include "check.h"
#include "core/memory.h"
#include "core/numbers.h"

static struct backend gpu;

static const wm_kernel RBF = {WM_RBF, .gamma = 1};

static const wm_kernel kernels[] = {
    {WM_LINEAR, 0, 0, 0},
    {WM_POLYNOMIAL, 3, 0.5, 1},
    {WM_POLYNOMIAL, 2, -0.5, -1},
    {WM_POLYNOMIAL, 0, 1, 0},
    {WM_RBF, 0, 0.7, 0},
    {WM_SIGMOID, 0, 0.8, -0.3},
    {WM_PRECOMPUTED, 0, 0, 0},
    {WM_COSINE, 0, 0, 0},
    {WM_NORMALIZED_POLYNOMIAL, 3, 0.5, 1},
    {WM_NORMALIZED_POLYNOMIAL, 2, 4, -0.01},
    {WM_LAPLACIAN, 0, 0.15, 0},
};

/* Narrow and wide, dense and sparse; the last has entries enough for its blocks to be sent. */
static const struct {
    size_t columns;
    double density;
} shapes[] = {{17, 1}, {45, 0.15}, {263, 1}, {270, 0.3}, {400, 0.02}, {1200, 0.04}};

static void check_plan(struct test_plan plan)
{
    for (plan.precision = FLOAT32; plan.precision <= FLOAT64; plan.precision++) {
        struct error err;
        CHECK(crosscheck(gpu, &plan, &err), "density %g: %s", plan.density, err.message);
    }
}

static void every_kernel_on_every_shape(void)
{
    for (size_t k = 0; k < COUNT_OF(kernels); k++)
        for (size_t s = 0; s < COUNT_OF(shapes); s++)
            check_plan((struct test_plan){kernels[k], 27, shapes[s].columns,
                                          .density = shapes[s].density});
}

static void differences_in_place_of_products(void)
{
    check_plan((struct test_plan){RBF, 75, 9, 1, .subtract = true});
    check_plan((struct test_plan){RBF, 31, 300, 0.9, .subtract = true});
}

/* Targets are 6/7 of the rows and sources half, so these lie on and beside the tiles' edges. */
static void sizes_about_the_tiles(void)
{
    const size_t rows[] = {0, 1, 2, 126, 128, 129, 149, 150, 513, 1100};
    const size_t columns[] = {0, 1, 15, 16, 32, 33, 256, 257};
    for (size_t k = 0; k < COUNT_OF(rows); k++)
        check_plan((struct test_plan){RBF, rows[k], 5, .density = 1});
    for (size_t k = 0; k < COUNT_OF(columns); k++)
        check_plan((struct test_plan){RBF, 40, columns[k], .density = 1});
}

static void no_rows_or_one_of_any_shape(void)
{
    for (size_t s = 0; s < COUNT_OF(shapes); s++)
        for (size_t rows = 0; rows <= 1; rows++)
            for (size_t k = 0; k < 2; k++)
                check_plan((struct test_plan){kernels[k], rows, shapes[s].columns,
                                              .density = shapes[s].density});
}

static void many_wide_rows(void)
{
    check_plan((struct test_plan){RBF, 300, 300, .density = 1});
    check_plan((struct test_plan){RBF, 300, 600, .density = 0.02});
    check_plan((struct test_plan){kernels[0], 700, 40, .density = 1});
}

static void a_factor_wide_enough_for_syrk(void)
{
    check_plan((struct test_plan){kernels[0], 20, 1030, .density = 1});
}

static void local_kernels(void)
{
    const wm_kernel laplacian = {WM_LAPLACIAN, .gamma = 4};
    check_plan((struct test_plan){RBF, 700, 3, 1, .local = true});
    check_plan((struct test_plan){RBF, 400, 3, 1, .local = true, .subtract = true});
    check_plan((struct test_plan){RBF, 400, 20, 0.1, .local = true});
    check_plan((struct test_plan){laplacian, 400, 3, 1, .local = true});
    check_plan((struct test_plan){laplacian, 400, 20, 0.1, .local = true});
}

struct bench {
    struct test_problem problem;
    struct table *table;
    double *weights;
};

static void bench_open(struct bench *bench, size_t rows)
{
    bench->problem = test_problem_make(&(struct test_plan){RBF, rows, 3, 1, .local = true});
    struct table_setup setup = {.geometry = &bench->problem.geometry,
                                .samples = &bench->problem.samples,
                                .total_rows = rows,
                                .local = true};
    struct error err;
    bench->table = gpu.ops->table_open(gpu.context, &setup, &err);
    REQUIRE(bench->table, "%s", err.message);
    bench->weights = test_problem_numbers(0, rows, 0);
}

static void bench_close(struct bench *bench)
{
    release(bench->weights);
    gpu.ops->table_close(bench->table);
    test_problem_free(&bench->problem);
}

/* The sums of all rows at the first `count`. The caller frees them. */
static double *bench_sums(const struct bench *bench, size_t count, double negligible,
                          double *entries)
{
    const struct samples *samples = &bench->problem.samples;
    double *sums = allocate_zeroed(count, sizeof(double));
    struct targets *targets =
        gpu.ops->targets_open(bench->table, (struct rows){samples, NULL, count}, FLOAT32, false);
    *entries = gpu.ops->add_sums(targets, all_rows(samples), bench->weights, 1, negligible, sums);
    gpu.ops->targets_close(targets);
    return sums;
}

static void far_sources_are_skipped_and_not_counted(void)
{
    struct bench bench;
    double all;
    double near;
    bench_open(&bench, 1500);
    release(bench_sums(&bench, 300, 0, &all));
    release(bench_sums(&bench, 300, 1e-6, &near));
    CHECK(all == 1500 * 300, "%g entries", all);
    CHECK(near > all / 4 && near < all / 2, "%g of %g entries", near, all);
    bench_close(&bench);
}

static void weights_may_lie_outside_float32(void)
{
    enum {
        ROWS = 50
    };
    struct bench bench;
    double entries;
    bench_open(&bench, ROWS);
    double *plain = bench_sums(&bench, ROWS, 0, &entries);
    const int exponents[] = {-600, 600};
    for (size_t e = 0; e < COUNT_OF(exponents); e++) {
        struct bench scaled = bench;
        scaled.weights = allocate(ROWS, sizeof(double));
        for (size_t k = 0; k < ROWS; k++)
            scaled.weights[k] = ldexp(bench.weights[k], exponents[e]);
        double *sums = bench_sums(&scaled, ROWS, 0, &entries);
        for (size_t k = 0; k < ROWS; k++)
            CHECK(sums[k] == ldexp(plain[k], exponents[e]), "%g for %g", sums[k], plain[k]);
        release(sums);
        release(scaled.weights);
    }
    release(plain);
    bench_close(&bench);
}

struct repetition {
    struct bench *bench;
    size_t targets;
    const double *expected;
    atomic_int different;
};

static void repeat_sums(void *context, size_t first, size_t end)
{
    struct repetition *repetition = context;
    for (double entries; first < end; first++) {
        double *sums = bench_sums(repetition->bench, repetition->targets, 1e-6, &entries);
        for (size_t k = 0; k < repetition->targets; k++)
            repetition->different += sums[k] != repetition->expected[k];
        release(sums);
    }
}

/* More threads than there are streams. */
static void threads_that_share_a_table_get_the_same_bits(void)
{
    enum {
        TARGETS = 130,
        THREADS = 20
    };
    struct bench bench;
    double entries;
    bench_open(&bench, 600);
    double *alone = bench_sums(&bench, TARGETS, 1e-6, &entries);
    struct repetition repetition = {&bench, TARGETS, alone, 0};
    check_use_threads(THREADS);
    parallel_for(THREADS, 1, repeat_sums, &repetition);
    CHECK(repetition.different == 0, "%d sums differ", repetition.different);
    release(alone);
    bench_close(&bench);
}

static void a_factor_too_large_for_any_card_is_refused(void)
{
    struct bench bench;
    struct error err = {0};
    bench_open(&bench, 10);
    CHECK(!gpu.ops->factor_open(bench.table, all_rows(&bench.problem.samples), FLOAT32, 1 << 20,
                                &err),
          "it opened");
    CHECK(strstr(err.message, "cannot hold the factor") &&
              strstr(err.message, "lower `factor_rank`"),
          "%s", err.message);
    bench_close(&bench);
}

int main(void)
{
    struct error err;
    struct device *device = device_start(WM_DEVICE_CUDA, 1);
    REQUIRE(device_wait(device, &err), "%s", err.message);
    gpu = device_backend(device, 0);
    REQUIRE(gpu.ops != &cpu_backend, "the CPU would be compared with itself");
    RUN(every_kernel_on_every_shape);
    RUN(differences_in_place_of_products);
    RUN(sizes_about_the_tiles);
    RUN(no_rows_or_one_of_any_shape);
    RUN(many_wide_rows);
    RUN(a_factor_wide_enough_for_syrk);
    RUN(local_kernels);
    RUN(far_sources_are_skipped_and_not_counted);
    RUN(weights_may_lie_outside_float32);
    RUN(threads_that_share_a_table_get_the_same_bits);
    RUN(a_factor_too_large_for_any_card_is_refused);
    device_stop(device);
    return check_status();
}
