#include "solver/plan.h"

#include <math.h>

#include "core/blas.h"
#include "core/numbers.h"

enum {
    RANK_STEP = 32,
    MOST_AUTOMATIC_RANK = 512,
    /* Room costs time even where it stays empty, and most factors are settled within this. */
    FIRST_CAPACITY = 128,
    FEWEST_ROWS = 1000,  /* below this the finish alone takes milliseconds */
    ROWS_PER_COLUMN = 8, /* at least, or the small system is not small */
};

/* A start is good once the residual is down to the first share. Past the second it does harm: what
 * the factor misses leaves a gradient that takes more work to mend than to build from zero. */
static const double GOOD_RESIDUAL = 8e-4;
static const double WORST_RESIDUAL = 1.2e-3;
/* A kernel whose mean entry is under this has no factor of low rank. */
static const double LEAST_OVERLAP = 0.3;
/* H is float32, and so are sums of its squares. */
static const double LARGEST_MAGNITUDE = 1e15;

/* Stages 1 and 2 take about this many multiply-adds' time for each row: the work on the variables,
 * some 20 passes over H, and the making of H and of Gram matrices. It is fitted to flights, cod-rna
 * and covtype, with 128 to 1,024 columns. */
static double cost_per_row(double rank)
{
    return 30000 + rank * (450 + 2.8 * rank);
}

/* Collective. A guess. The positive and negative coefficients must balance, so the scarcer sign
 * sets the number; and sums that are not zero take enough variables at their bounds to make them
 * up. */
static double expected_vectors(const struct problem *problem, struct comm *comm)
{
    enum {
        POSITIVE,
        NEGATIVE,
        RANGE,
        TOTALS
    };
    const double vectors_per_scarce_variable = 1.2;
    double totals[TOTALS] = {0};
    for (size_t i = 0; i < problem->count; i++) {
        totals[problem->upper[i] > 0 ? POSITIVE : NEGATIVE]++;
        totals[RANGE] += problem->upper[i] - problem->lower[i];
    }
    comm_allreduce(comm, totals, totals, TOTALS, ELEMENT_FLOAT64, REDUCE_SUM);
    double mean_range = totals[RANGE] / (totals[POSITIVE] + totals[NEGATIVE]);
    double forced = 0;
    for (int g = 0; g < problem->groups; g++)
        forced += fabs(problem->sum[g]) / mean_range;
    return forced > 0 ? forced
                      : vectors_per_scarce_variable * lesser(totals[POSITIVE], totals[NEGATIVE]);
}

/* The stages save about one pass over the support vectors. */
static size_t affordable_rank(const struct kernel_matrix *matrix, double vectors)
{
    double saving = vectors * geometry_entry_cost(&matrix->geometry);
    size_t rank = 0;
    while (rank < MOST_AUTOMATIC_RANK && cost_per_row((double)(rank + RANK_STEP)) <= saving)
        rank += RANK_STEP;
    return rank;
}

/* The linear kernel's factor is exact and costs nothing to make, and it spares the finish its many
 * rounds. Only its Gram matrix and the Cholesky factor of that can be too dear. */
static bool data_is_affordable(const struct geometry *geometry, size_t rows)
{
    size_t most =
        geometry_has_sparse_factor(geometry) ? 2 * MOST_AUTOMATIC_RANK : MOST_AUTOMATIC_RANK;
    return geometry->columns <= min_size(most, rows / ROWS_PER_COLUMN);
}

static size_t automatic_rank(const struct kernel_matrix *matrix, double vectors, size_t rows)
{
    const struct geometry *geometry = &matrix->geometry;
    if (rows < FEWEST_ROWS)
        return 0;
    if (geometry->kernel.type == WM_LINEAR)
        return data_is_affordable(geometry, rows) ? geometry->columns : 0;
    if (matrix->cached) /* the finish then computes hardly more than one pass anyway */
        return 0;
    if (geometry->map == MAP_EXP2 && matrix->probe.overlap < LEAST_OVERLAP)
        return 0;
    return min_size(affordable_rank(matrix, lesser(vectors, (double)rows)), rows / ROWS_PER_COLUMN);
}

/* Working memory of stages 1 and 2 on a rank with this many rows. */
static double bytes_needed(const struct kernel_matrix *matrix, const struct plan *plan, size_t rows)
{
    bool stored = !plan->of_data || !geometry_has_sparse_factor(&matrix->geometry);
    double factor = sizeof(float) * (double)plan->capacity * (double)round_up(rows, FACTOR_CHUNK);
    /* Three and a half matrices: the pivots' rows, the system, and three triangles. Each thread has
     * one more, padded, and a batch of rows. */
    double order = (double)plan->capacity + MAX_GROUPS, padded = order + RANK_STEP;
    double threads = (double)factor_threads(rows, plan->capacity);
    return (stored ? factor : 0) +
           sizeof(double) *
               (3.5 * order * order + threads * padded * (padded + FACTOR_CHUNK / 2.0));
}

/* Collective. */
static bool fit_in_memory(struct plan *plan, const struct kernel_matrix *matrix, struct comm *comm,
                          size_t rows, size_t memory, struct error *err)
{
    const double megabyte = 1 << 20;
    size_t most_rows = (size_t)comm_max(comm, (double)rows);
    double allowed = -comm_max(comm, -(double)memory);
    double needed = comm_max(comm, bytes_needed(matrix, plan, most_rows));
    while (plan->automatic && plan->capacity > 0 && needed > allowed) {
        plan->capacity = plan->of_data ? 0 : (plan->capacity - 1) / RANK_STEP * RANK_STEP;
        needed = comm_max(comm, bytes_needed(matrix, plan, most_rows));
    }
    /* A factor that is only an optimization must not make the job fail. The threads' stacks and
     * the solver's own arrays take address space too. */
    if (plan->automatic && comm_total(comm, !blas_fits_address_space(2 * (size_t)needed)) > 0)
        plan->capacity = 0;
    return plan->capacity == 0 || needed <= allowed ||
           fail(err,
                "a factor of rank %zu needs %.0f MB on each process, and `memory` leaves it %.6g; "
                "raise "
                "`memory`, lower `factor_rank`, or use more processes",
                plan->capacity, ceil(needed / megabyte), allowed / megabyte);
}

bool plan_make(struct plan *plan, const struct kernel_matrix *matrix, struct comm *comm,
               const struct problem *problem, size_t rows, const struct solver_settings *settings,
               struct error *err)
{
    const struct geometry *geometry = &matrix->geometry;
    *plan =
        (struct plan){.automatic = settings->factor_rank == WM_AUTOMATIC && !settings->approximate};
    if (!kernel_is_semidefinite(&geometry->kernel))
        return !settings->approximate ||
               fail(err, "`approximate` needs a positive semidefinite kernel");
    if (matrix->largest_magnitude > LARGEST_MAGNITUDE)
        return !settings->approximate || fail(err, "`approximate` cannot hold kernel values this "
                                                   "large; scale the features (`scale`)");

    size_t total_rows = comm_total(comm, rows);
    if (plan->automatic)
        plan->capacity = automatic_rank(matrix, expected_vectors(problem, comm), total_rows);
    else if (settings->factor_rank == WM_AUTOMATIC)
        plan->capacity = (size_t)ceil(sqrt((double)total_rows));
    else
        plan->capacity = min_size((size_t)settings->factor_rank, total_rows);
    plan->of_data = geometry->kernel.type == WM_LINEAR && !settings->approximate &&
                    geometry->columns <= plan->capacity;
    if (plan->of_data)
        plan->capacity = geometry->columns;
    if (plan->capacity > 0 && !fit_in_memory(plan, matrix, comm, rows, settings->memory, err))
        return false;
    plan->first_capacity = plan->automatic && !plan->of_data
                               ? min_size(plan->capacity, FIRST_CAPACITY)
                               : plan->capacity;
    return true;
}

/* Small blocks at first, so that a factor that is already good, or hopeless, stops early. */
size_t plan_next_block(size_t rank)
{
    return rank < 4 * (size_t)RANK_STEP ? RANK_STEP : 2 * RANK_STEP;
}

/* Residuals fall as a power of the columns. That power is seldom over 3, or much over the one that
 * the last block showed. */
bool plan_wants_more(const struct plan *plan, struct factor_quality before,
                     struct factor_quality now)
{
    const double most_power = 3, hoped_gain = 0.3;
    if (!plan->automatic)
        return true;
    double power = most_power;
    if (before.columns > 0)
        power = lesser(hoped_gain + log(before.residual / now.residual) /
                                        log((double)now.columns / (double)before.columns),
                       most_power);
    double best_hope = now.residual * pow((double)now.columns / (double)plan->capacity, power);
    return now.residual > GOOD_RESIDUAL && best_hope <= WORST_RESIDUAL;
}

bool plan_accepts(const struct plan *plan, double residual)
{
    return !plan->automatic || residual <= WORST_RESIDUAL;
}
