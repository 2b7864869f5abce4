/* The CPU backend against plain references, in each instruction set that this processor has. */
#include <float.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/test_problem.h"
#include "check.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "reference.h"

/* Odd counts, so that every panel, group and chunk has a ragged end. */
static const struct {
    size_t rows, columns;
    double density;
} SHAPES[] = {{1, 3, 1}, {139, 5, 1}, {139, 40, 0.2}, {45, 130, 0.9}, {139, 900, 0.02}};

static struct table *open_table(const struct test_problem *problem, size_t cache_bytes,
                                const uint32_t *part, double small_block_entries)
{
    struct table_setup setup = {.geometry = &problem->geometry,
                                .samples = &problem->samples,
                                .total_rows = problem->samples.count,
                                .largest_diagonal = problem->magnitude * problem->magnitude,
                                .part = part,
                                .cache_bytes = cache_bytes,
                                .cached = cache_bytes > 0,
                                .coarse = problem->plan.precision == COARSE,
                                .small_block_entries = small_block_entries,
                                .local = problem->plan.local};
    return cpu_backend.table_open(NULL, &setup, NULL);
}

static double entry_tolerance(const struct test_problem *problem)
{
    static const double roundoff[] = {
        [COARSE] = 1 / 0x1p18, [FLOAT32] = FLT_EPSILON, [FLOAT64] = DBL_EPSILON};
    return 16 * roundoff[problem->plan.precision] *
           greater(problem->magnitude * problem->magnitude, 1);
}

static double entry(const struct test_problem *problem, size_t i, size_t j)
{
    return reference_kernel(&problem->plan.kernel, &problem->samples, i, &problem->samples, j);
}

static double entry_in(const struct test_problem *problem, const void *block, size_t k)
{
    return problem->plan.precision == FLOAT64 ? ((const double *)block)[k]
                                              : ((const float *)block)[k];
}

static void check_block(const struct test_problem *problem, struct table *table,
                        const double *expected)
{
    size_t count = problem->samples.count;
    size_t stride = round_up(count, BLOCK_ALIGNMENT);
    void *block = allocate(count * stride, sizeof(double));
    cpu_backend.kernel_block(table, all_rows(&problem->samples), problem->plan.precision, block);
    for (size_t k = 0; k < count * stride; k++) {
        double got = entry_in(problem, block, k);
        double wanted = k % stride < count ? expected[k % stride * count + k / stride] : got;
        CHECK(fabs(got - wanted) <= entry_tolerance(problem), "%s on %zu columns: %.17g, not %.17g",
              kernel_name(problem->plan.kernel.type), problem->plan.columns, got, wanted);
    }
    struct block_rows *rows = problem->plan.precision == COARSE
                                  ? NULL
                                  : cpu_backend.block_rows_open(table, all_rows(&problem->samples),
                                                                problem->plan.precision);
    for (size_t j = 0; rows && j < count; j++) {
        rows->compute(rows, j, block);
        for (size_t i = 0; i < count; i++)
            CHECK(fabs(entry_in(problem, block, i) - expected[i * count + j]) <=
                      entry_tolerance(problem),
                  "%s: row %zu alone", kernel_name(problem->plan.kernel.type), j);
    }
    if (rows)
        rows->close(rows);
    release(block);
}

/* Every third row against all. */
static void check_rectangle(const struct test_problem *problem, struct table *table,
                            const double *expected)
{
    size_t count = problem->samples.count, targets = divide_up(count, 3);
    size_t stride = round_up(targets, BLOCK_ALIGNMENT);
    uint32_t *index = allocate(targets, sizeof *index);
    for (size_t i = 0; i < targets; i++)
        index[i] = (uint32_t)(3 * i);
    void *block = allocate(count * stride, sizeof(double));
    cpu_backend.kernel_rectangle(table, (struct rows){&problem->samples, index, targets},
                                 all_rows(&problem->samples), problem->plan.precision, block);
    for (size_t k = 0; k < count * targets; k++) {
        size_t i = k % targets, j = k / targets;
        CHECK(fabs(entry_in(problem, block, j * stride + i) - expected[3 * i * count + j]) <=
                  entry_tolerance(problem),
              "%s: target %zu and source %zu", kernel_name(problem->plan.kernel.type), i, j);
    }
    release(block);
    release(index);
}

static void check_mutual_sums(const struct test_problem *problem, struct table *table,
                              const double *expected)
{
    size_t count = problem->samples.count;
    double *weights = test_problem_numbers(1, count, -1);
    double *sums = allocate_zeroed(count, sizeof *sums);
    /* Two parts, each with itself and then with the other. */
    uint32_t *index = allocate(count, sizeof *index);
    for (size_t i = 0; i < count; i++)
        index[i] = (uint32_t)i;
    size_t cut = count / 3;
    struct mutual_side a = {{&problem->samples, index, cut}, weights, sums};
    struct mutual_side b = {
        {&problem->samples, index + cut, count - cut}, weights + cut, sums + cut};
    cpu_backend.add_mutual_sums(table, problem->plan.precision, &a, &a);
    cpu_backend.add_mutual_sums(table, problem->plan.precision, &b, &b);
    cpu_backend.add_mutual_sums(table, problem->plan.precision, &b, &a);
    release(index);
    for (size_t i = 0; i < count; i++)
        CHECK(fabs(sums[i] - dot_product(expected + i * count, weights, count)) <=
                  2 * sqrt((double)count) * entry_tolerance(problem),
              "%s: row %zu", kernel_name(problem->plan.kernel.type), i);
    release(sums);
    release(weights);
}

/* Returns the number of entries that were computed. */
static double check_sums(const struct test_problem *problem, struct table *table,
                         const double *expected, size_t width, bool reused, double negligible)
{
    struct rows rows = all_rows(&problem->samples);
    double *weights = test_problem_numbers(1, rows.count * width, -1);
    double *sums = test_problem_numbers(2, rows.count * width, -1);
    double *before = allocate_copy(sums, rows.count * width, sizeof(double));
    struct targets *targets =
        cpu_backend.targets_open(table, rows, problem->plan.precision, reused);
    double entries = cpu_backend.add_sums(targets, rows, weights, width, negligible, sums);
    double tolerance =
        2 * sqrt((double)rows.count) * entry_tolerance(problem) + (double)rows.count * negligible;
    for (size_t k = 0; k < rows.count * width; k++) {
        double wanted = before[k];
        for (size_t j = 0; j < rows.count; j++)
            wanted += expected[k / width * rows.count + j] * weights[j * width + k % width];
        CHECK(fabs(sums[k] - wanted) <= tolerance, "%s on %zu columns: %.17g, not %.17g",
              kernel_name(problem->plan.kernel.type), problem->plan.columns, sums[k], wanted);
    }
    cpu_backend.targets_close(targets);
    release(before);
    release(sums);
    release(weights);
    return entries;
}

/* The sources come in three packets, as if from three ranks, and the first is empty. */
static void check_packed_sums(const struct test_problem *problem, struct table *table,
                              const double *expected, double negligible)
{
    size_t count = problem->samples.count, bytes, first[] = {0, 0, count / 3, count};
    double *weights = test_problem_numbers(1, count, -1);
    double *sums = allocate_zeroed(count, sizeof *sums);
    uint32_t *index = allocate(count, sizeof *index);
    for (size_t i = 0; i < count; i++)
        index[i] = (uint32_t)i;
    void *packets[COUNT_OF(first) - 1];
    for (size_t p = 0; p < COUNT_OF(packets); p++) {
        struct rows part = {&problem->samples, index + first[p], first[p + 1] - first[p]};
        void *packet = cpu_backend.pack_terms(table, part, weights + first[p],
                                              problem->plan.precision, &bytes);
        packets[p] = memcpy(allocate_aligned(bytes, 1), packet, bytes);
        release(packet);
    }
    struct targets *targets =
        cpu_backend.targets_open(table, all_rows(&problem->samples), problem->plan.precision, true);
    cpu_backend.add_packed_sums(targets, (const void *const *)packets, COUNT_OF(packets),
                                negligible, sums);
    double tolerance =
        2 * sqrt((double)count) * entry_tolerance(problem) + (double)count * negligible;
    for (size_t i = 0; i < count; i++)
        CHECK(fabs(sums[i] - dot_product(expected + i * count, weights, count)) <= tolerance,
              "%s: row %zu", kernel_name(problem->plan.kernel.type), i);
    cpu_backend.targets_close(targets);
    for (size_t p = 0; p < COUNT_OF(packets); p++)
        release(packets[p]);
    release(index);
    release(sums);
    release(weights);
}

/* Returns the share of the entries that a sum computed. */
static double check_plan(struct test_plan plan)
{
    struct test_problem problem = test_problem_make(&plan);
    double *expected = allocate(plan.rows * plan.rows, sizeof(double));
    for (size_t k = 0; k < plan.rows * plan.rows; k++)
        expected[k] = entry(&problem, k / plan.rows, k % plan.rows);
    double entries = 0;
    for (problem.plan.precision = FLOAT32; problem.plan.precision <= FLOAT64;
         problem.plan.precision++) {
        struct table *table = open_table(&problem, 0, NULL, 0);
        check_block(&problem, table, expected);
        check_rectangle(&problem, table, expected);
        if (geometry_is_symmetric(&problem.geometry) && !geometry_is_scattered(&problem.geometry))
            check_mutual_sums(&problem, table, expected);
        if (terms_can_be_packed(&problem.geometry))
            check_packed_sums(&problem, table, expected, plan.local ? 1e-3 : 0);
        check_sums(&problem, table, expected, 3, true, 0);
        entries = check_sums(&problem, table, expected, 1, false, plan.local ? 1e-3 : 0);
        cpu_backend.table_close(table);
    }
    /* For many small problems: from rows that are encoded once, and from their Gram matrix. */
    problem.plan.precision = FLOAT64;
    for (size_t gram_bytes = 0; gram_bytes <= 1 << 24; gram_bytes += 1 << 24) {
        struct table *table = open_table(&problem, gram_bytes, NULL, 1e9);
        check_block(&problem, table, expected);
        check_sums(&problem, table, expected, 1, false, 0);
        cpu_backend.table_close(table);
    }
    if (plan.kernel.type == WM_RBF && problem.geometry.metric == METRIC_PRODUCT &&
        !geometry_is_scattered(&problem.geometry) && !plan.local) {
        problem.plan.precision = COARSE;
        struct table *table = open_table(&problem, 1 << 24, NULL, 0);
        check_block(&problem, table, expected);
        check_rectangle(&problem, table, expected);
        check_sums(&problem, table, expected, 1, true, 0);
        cpu_backend.table_close(table);
    }
    release(expected);
    test_problem_free(&problem);
    return entries / (double)(plan.rows * plan.rows);
}

static void every_kernel_matches_its_definition(void)
{
    for (size_t s = 0; s < COUNT_OF(SHAPES); s++) {
        struct test_plan plan = {
            .rows = SHAPES[s].rows, .columns = SHAPES[s].columns, .density = SHAPES[s].density};
        for (wm_kernel_type type = 0; type < KERNEL_TYPE_COUNT; type++) {
            plan.kernel = (wm_kernel){type, 3 + (int)s % 2, 0.7, 0.4};
            check_plan(plan);
        }
        plan.kernel.type = WM_RBF;
        plan.subtract = true;
        check_plan(plan);
    }
}

static void skipped_tiles_stay_within_their_bound(void)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        for (int laplacian = 0; laplacian < 2; laplacian++) {
            double share = check_plan((struct test_plan){
                .kernel = {.type = laplacian ? WM_LAPLACIAN : WM_RBF, .gamma = 4},
                .rows = 401,
                .columns = 12,
                .density = sparse ? 0.3 : 1,
                .local = true});
            CHECK(share < 0.9, "%g of the entries were computed", share);
        }
    }
}

/* Two sums that share some sources, then a block of all the rows. */
static void *cached_results(const struct test_problem *problem, size_t cache_bytes, size_t *bytes,
                            double *entries)
{
    struct rows rows = all_rows(&problem->samples);
    uint32_t *part = allocate(rows.count, sizeof(uint32_t));
    for (size_t i = 0; i < rows.count; i++)
        part[i] = (uint32_t)(i % 3);
    *bytes = rows.count * (sizeof(double) + round_up(rows.count, BLOCK_ALIGNMENT) * sizeof(float));
    double *results = allocate_zeroed(*bytes, 1);
    double *weights = test_problem_numbers(3, rows.count, -1);
    struct table *table = open_table(problem, cache_bytes, part, 0);
    struct targets *targets = cpu_backend.targets_open(table, rows, FLOAT32, true);
    *entries = 0;
    for (size_t count = rows.count / 2; count < rows.count; count += rows.count / 3)
        *entries += cpu_backend.add_sums(targets, (struct rows){rows.samples, NULL, count}, weights,
                                         1, 0, results);
    cpu_backend.kernel_block(table, rows, FLOAT32, results + rows.count);
    cpu_backend.targets_close(targets);
    cpu_backend.table_close(table);
    release(weights);
    release(part);
    return results;
}

static void a_small_cache_gives_the_same_bits_as_a_large_one(void)
{
    struct test_problem problem = test_problem_make(&(struct test_plan){
        .kernel = {.type = WM_RBF, .gamma = 0.5}, .rows = 301, .columns = 200, .density = 0.8});
    size_t bytes;
    double all_entries, evicted_entries, plain_entries;
    double *all = cached_results(&problem, 1 << 24, &bytes, &all_entries);
    double *evicted = cached_results(&problem, 1 << 17, &bytes, &evicted_entries);
    double *plain = cached_results(&problem, 0, &bytes, &plain_entries);
    CHECK(all_entries == 250 * 301, "%g entries: each column should be computed once", all_entries);
    CHECK(evicted_entries > all_entries, "nothing was evicted");
    CHECK(memcmp((char *)all, (char *)evicted, bytes) == 0,
          "the results depend on the cache's size");
    for (size_t i = 0; i < 301; i++)
        CHECK(fabs(all[i] - plain[i]) < 1e-4, "row %zu: %g, not %g", i, all[i], plain[i]);
    CHECK(memcmp((char *)(all + 301), (char *)(plain + 301), 301 * sizeof(float)) == 0,
          "the block's first row differs");
    release(plain);
    release(evicted);
    release(all);
    test_problem_free(&problem);
}

/* With H = X, every product with the factor has a plain counterpart in the kernel. */
static void check_factor_of_data(size_t columns, double density, double gram_error)
{
    const size_t count = 601;
    struct test_problem problem = test_problem_make(&(struct test_plan){
        .kernel = {.type = WM_LINEAR}, .rows = count, .columns = columns, .density = density});
    const struct samples *x = &problem.samples;
    struct table *table = open_table(&problem, 0, NULL, 0);
    struct factor *factor = cpu_backend.factor_of_data(table, all_rows(x), NULL);
    double *v = test_problem_numbers(4, count, -1);
    double *weights = test_problem_numbers(5, count, 0);
    double *w = allocate(columns, sizeof(double));
    double *gram = allocate(columns * columns, sizeof(double));
    double *product = allocate(count, sizeof(double));
    cpu_backend.factor_reduce(factor, v, 1, w, weights, gram, gram_error);
    cpu_backend.factor_apply(factor, w, product);

    /* w'(H'DH)w = sum_i D_i (Hw)_i^2, and Hw = Kv. */
    double form = 0;
    double wanted_form = 0;
    for (size_t r = 0; r < columns; r++)
        for (size_t c = 0; c <= r; c++)
            form += (r == c ? 1 : 2) * w[r] * gram[r * columns + c] * w[c];
    for (size_t i = 0; i < count; i++) {
        double wanted = 0;
        for (size_t j = 0; i % 50 == 0 && j < count; j++)
            wanted += entry(&problem, i, j) * v[j];
        CHECK(i % 50 || fabs(product[i] - wanted) < 1e-5, "%g, not %g", product[i], wanted);
        wanted_form += weights[i] * product[i] * product[i];
    }
    CHECK(fabs(form / wanted_form - 1) < (gram_error == 0 ? 1e-12 : 1e-6), "%.17g, not %.17g", form,
          wanted_form);
    release(product);
    release(gram);
    release(w);
    release(weights);
    release(v);
    cpu_backend.factor_close(factor);
    cpu_backend.table_close(table);
    test_problem_free(&problem);
}

static void factor_products_match_plain_sums(void)
{
    check_factor_of_data(21, 1, 1);
    check_factor_of_data(21, 1, 0);
    check_factor_of_data(90, 0.05, 0);
}

/* The instruction set is chosen once in a process, so each gets its own. */
int main(void)
{
    int failures = 0;
    for (enum isa isa = ISA_PLAIN; isa <= ISA_AVX512; isa++) {
        if (fork() == 0) {
            setenv("WIDEMARGIN_ISA", isa_name(isa), 1);
            if (isa_in_use() != isa)
                return EXIT_SUCCESS;
            RUN(every_kernel_matches_its_definition);
            RUN(skipped_tiles_stay_within_their_bound);
            RUN(a_small_cache_gives_the_same_bits_as_a_large_one);
            RUN(factor_products_match_plain_sums);
            return check_status();
        }
        int status = 0;
        failures += wait(&status) < 0 || status != 0;
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
