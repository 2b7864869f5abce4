#include "backend/crosscheck.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

/* Two results may differ by this many roundings of the largest, times m(x) m(z). */
static const double ROUNDINGS = 64;
/* Far enough above float64's rounding that leaving out a larger entry shows. */
static const double NEGLIGIBLE = 1e-10;

enum {
    WIDTH = 3,  /* of the sums that have several weights to a source */
    PIVOTS = 5, /* at most, in each extension of the factor */
    EXTENSIONS = 2,
    VECTORS = 2,
};

enum argument_seed {
    SEED_WEIGHTS,
    SEED_START,
    SEED_PREVIOUS,
    SEED_INVERSE,
    SEED_VECTORS,
};

/* One backend's side of a comparison. The rows overlap, and neither list is the whole in order. */
struct contestant {
    const struct backend_ops *ops;
    struct table *table;
    const struct test_problem *problem;
    struct rows targets, sources;
};

struct checked_values {
    double *values; /* NULL if the device could not hold the problem */
    size_t count;
    enum precision precision;
    double left_out; /* at most, from each value */
};

static struct checked_values try_block(const struct contestant *side, struct error *err)
{
    (void)err;
    enum precision precision = side->problem->plan.precision;
    size_t count = side->sources.count;
    size_t stride = round_up(count, BLOCK_ALIGNMENT);
    void *block = allocate_aligned(count * stride, precision_bytes(precision));
    side->ops->kernel_block(side->table, side->sources, precision, block);
    double *values = allocate(count * stride, sizeof(double));
    for (size_t k = 0; k < count * stride; k++) {
        double entry = precision == FLOAT32 ? ((float *)block)[k] : ((double *)block)[k];
        /* The padding need only be finite. */
        values[k] = k % stride < count || !isfinite(entry) ? entry : 0;
    }
    release(block);
    return (struct checked_values){values, count * stride, precision, 0};
}

static struct checked_values sums_at(const struct contestant *side, struct rows rows,
                                     struct rows sources, size_t width)
{
    enum precision precision = side->problem->plan.precision;
    double *weights = test_problem_numbers(SEED_WEIGHTS, sources.count * width, -1);
    double *sums = test_problem_numbers(SEED_START, rows.count * width, -1);
    struct targets *targets = side->ops->targets_open(side->table, rows, precision, true);
    side->ops->add_sums(targets, sources, weights, width, NEGLIGIBLE, sums);
    side->ops->targets_close(targets);
    release(weights);
    double left_out = side->problem->plan.local ? NEGLIGIBLE * (double)sources.count : 0;
    return (struct checked_values){sums, rows.count * width, precision, left_out};
}

static struct checked_values try_sums(const struct contestant *side, struct error *err)
{
    (void)err;
    return sums_at(side, side->targets, side->sources, 1);
}

/* As in training on several ranks. */
static struct checked_values try_new_sources(const struct contestant *side, struct error *err)
{
    (void)err;
    struct samples copy = samples_copy(side->sources);
    struct checked_values result =
        sums_at(side, all_rows(&side->problem->samples), all_rows(&copy), 1);
    samples_free(&copy);
    return result;
}

/* As in prediction with several classes. */
static struct checked_values try_new_targets(const struct contestant *side, struct error *err)
{
    (void)err;
    struct samples copy = samples_copy(all_rows(&side->problem->samples));
    struct rows rows = {&copy, side->targets.index, side->targets.count};
    struct checked_values result = sums_at(side, rows, side->sources, WIDTH);
    samples_free(&copy);
    return result;
}

/* The number of a factor's products: H w, then H'v for each vector, and then H'DH. */
static size_t product_count(size_t rows, size_t rank)
{
    return rows + (VECTORS + rank) * rank;
}

/* Of the factor's selected rows. The weights have both signs, and some are zero. */
static void take_products(const struct backend_ops *ops, struct factor *factor, size_t rows,
                          size_t rank, double *values)
{
    double *projections = values + rows;
    double *gram = projections + VECTORS * rank;
    double *vectors = test_problem_numbers(SEED_VECTORS, VECTORS * rows, -1);
    double *weights = test_problem_numbers(SEED_WEIGHTS, rows + rank, -1);
    for (size_t i = 2; i < rows; i += 3)
        weights[i] = 0;
    ops->factor_apply(factor, weights + rows, values);
    ops->factor_reduce(factor, vectors, VECTORS, projections, weights, gram, 0);
    /* Sums over the rows become means, so that all the results are of one size. */
    for (double *sum = projections; sum < gram + rank * rank; sum++)
        *sum /= (double)max_size(rows, 1);
    for (size_t r = 0; r < rank; r++)
        for (size_t c = r + 1; c < rank; c++)
            gram[r * rank + c] = 0;
    release(weights);
    release(vectors);
}

/* Closes the factor. The result is the products of every other row and of all rows and, if it was
 * made by extension, its residuals and some of its rows. */
static struct checked_values study_factor(const struct contestant *side, struct factor *factor,
                                          size_t rank, const double *residual,
                                          enum precision precision)
{
    const struct backend_ops *ops = side->ops;
    size_t rows = side->targets.count, picked = rows / 2;
    size_t count = product_count(picked, rank) + product_count(rows, rank) + rows + picked * rank;
    double *values = allocate_zeroed(count, sizeof(double));
    double *of_all = values + product_count(picked, rank);
    double *residuals = of_all + product_count(rows, rank);
    uint32_t *index = allocate(picked, sizeof(uint32_t));
    for (size_t k = 0; k < picked; k++)
        index[k] = (uint32_t)(2 * k + 1);
    ops->factor_select(factor, index, picked);
    take_products(ops, factor, picked, rank, values);
    ops->factor_select(factor, NULL, 0);
    take_products(ops, factor, rows, rank, of_all);
    if (residual) {
        memcpy(residuals, residual, rows * sizeof(double));
        ops->factor_rows(factor, index, picked, residuals + rows);
    }
    ops->factor_close(factor);
    release(index);
    return (struct checked_values){values, count, precision, 0};
}

/* An extension is defined for any two matrices, so they need not come from a real factorization. */
static struct checked_values try_factor(const struct contestant *side, struct error *err)
{
    size_t added = min_size(PIVOTS, side->sources.count / EXTENSIONS);
    struct factor *factor = side->ops->factor_open(
        side->table, side->targets, side->problem->plan.precision, EXTENSIONS * added + 1, err);
    if (!factor)
        return (struct checked_values){0};
    double *residual = test_problem_numbers(SEED_START, side->targets.count, 0);
    double *previous = test_problem_numbers(SEED_PREVIOUS, EXTENSIONS * added * added, -1);
    double *inverse = test_problem_numbers(SEED_INVERSE, added * added, -1);
    for (size_t step = 0; step < EXTENSIONS && added > 0; step++) {
        struct rows pivots = {side->sources.samples, side->sources.index + step * added, added};
        side->ops->factor_extend(factor, &(struct pivot_block){pivots, previous, inverse},
                                 residual);
    }
    struct checked_values result =
        study_factor(side, factor, EXTENSIONS * added, residual, FLOAT32);
    release(inverse);
    release(previous);
    release(residual);
    return result;
}

/* Both sides hold the very same H, so its products must agree as float64's do. */
static struct checked_values try_factor_of_data(const struct contestant *side, struct error *err)
{
    struct factor *factor = side->ops->factor_of_data(side->table, side->targets, err);
    return factor ? study_factor(side, factor, side->problem->samples.columns, NULL, FLOAT64)
                  : (struct checked_values){0};
}

static bool is_linear(const wm_kernel *kernel)
{
    return kernel->type == WM_LINEAR;
}

static const struct operation {
    const char *name;
    struct checked_values (*run)(const struct contestant *side, struct error *err);
    bool (*suits)(const wm_kernel *kernel); /* NULL if any does */
} operations[] = {
    {"a kernel block", try_block, NULL},
    {"a sum of kernels", try_sums, NULL},
    {"a sum over new rows", try_new_sources, NULL},
    {"a sum at new rows", try_new_targets, NULL},
    {"the factor", try_factor, kernel_is_semidefinite},
    {"the data's factor", try_factor_of_data, is_linear},
};

static bool agree(const struct test_problem *problem, const char *name,
                  const struct checked_values *got, const struct checked_values *wanted,
                  struct error *err)
{
    double largest = 1;
    for (size_t k = 0; k < wanted->count; k++)
        largest = greater(fabs(wanted->values[k]), largest);
    double epsilon = wanted->precision == FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    double tolerance =
        ROUNDINGS * epsilon * largest * problem->magnitude * problem->magnitude + wanted->left_out;
    for (size_t k = 0; k < wanted->count; k++)
        if (!(fabs(got->values[k] - wanted->values[k]) <= tolerance))
            return fail(err, "%s (%s, %zu x %zu, float%zu) has %.17g for %.17g, as value %zu", name,
                        kernel_name(problem->plan.kernel.type), problem->samples.count,
                        problem->samples.columns, 8 * precision_bytes(problem->plan.precision),
                        got->values[k], wanted->values[k], k);
    return true;
}

static bool run_operations(const struct contestant *tested, const struct contestant *reference,
                           struct error *err)
{
    bool ok = true;
    for (const struct operation *o = operations; ok && o < operations + COUNT_OF(operations); o++) {
        if (o->suits && !o->suits(&tested->problem->plan.kernel))
            continue;
        struct checked_values got = o->run(tested, err);
        struct checked_values wanted = o->run(reference, err);
        ok = got.values && agree(tested->problem, o->name, &got, &wanted, err);
        release(wanted.values);
        release(got.values);
    }
    return ok;
}

/* All the rows but every `gap`-th, from the last to the first. */
static struct rows rows_without(const struct samples *samples, size_t gap, uint32_t *index)
{
    size_t count = 0;
    for (size_t row = samples->count; row-- > 0;)
        if (row % gap != gap - 1)
            index[count++] = (uint32_t)row;
    return (struct rows){samples, index, count};
}

bool crosscheck(struct backend backend, const struct test_plan *plan, struct error *err)
{
    enum {
        TARGET_GAP = 7,
        SOURCE_GAP = 2
    };
    struct test_problem problem = test_problem_make(plan);
    struct table_setup setup = {.geometry = &problem.geometry,
                                .samples = &problem.samples,
                                .total_rows = plan->rows,
                                .local = plan->local};
    uint32_t *index = allocate(2 * plan->rows, sizeof(uint32_t));
    struct contestant reference = {&cpu_backend, cpu_backend.table_open(NULL, &setup, err),
                                   &problem, rows_without(&problem.samples, TARGET_GAP, index),
                                   rows_without(&problem.samples, SOURCE_GAP, index + plan->rows)};
    struct contestant tested = reference;
    tested.ops = backend.ops;
    tested.table = backend.ops->table_open(backend.context, &setup, err);
    bool ok = tested.table && run_operations(&tested, &reference, err);
    if (tested.table)
        backend.ops->table_close(tested.table);
    cpu_backend.table_close(reference.table);
    release(index);
    test_problem_free(&problem);
    return ok;
}

bool crosscheck_briefly(struct backend backend, struct error *err)
{
    static const struct test_plan plans[] = {
        {{WM_RBF, .gamma = 1}, .rows = 1030, .columns = 3, .density = 1, .local = true},
        {{WM_RBF, .gamma = 1}, .rows = 21, .columns = 3, .density = 1, .subtract = true},
        {{WM_LAPLACIAN, .gamma = 0.1}, .rows = 21, .columns = 101, .density = 1},
        {{WM_POLYNOMIAL, 3, 0.5, 1}, .rows = 37, .columns = 301, .density = 1},
        {{WM_SIGMOID, 0, 0.5, -0.1}, .rows = 21, .columns = 301, .density = 0.03},
        {{WM_LAPLACIAN, .gamma = 0.2}, .rows = 21, .columns = 301, .density = 0.03},
        {{WM_LINEAR, 0, 0, 0}, .rows = 21, .columns = 7, .density = 1},
    };
    for (size_t k = 0; k < 2 * COUNT_OF(plans); k++) {
        struct test_plan plan = plans[k / 2];
        plan.precision = k % 2 == 0 ? FLOAT32 : FLOAT64;
        if (!crosscheck(backend, &plan, err))
            return false;
    }
    return true;
}
