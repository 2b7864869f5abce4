#include "solver/prepare.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "backend/cpu/quantized.h"
#include "core/call.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/phase.h"
#include "solver/probe.h"

enum {
    TREE_MIN_ROWS = 4096,      /* fewer make too few panels for any to be far apart */
    ROWS_PER_TREE_ROW = 16,    /* a leaf then holds less than a panel */
    TREE_MAX_SAMPLE = 32768,   /* every rank grows the tree, in some milliseconds */
    DENSE_ROWS_IN_GRAM = 1024, /* larger problems on dense rows are solved sooner in 16 bits */
    COPY_SHARE = 4, /* all ranks' rounded rows may take one part in this many of the cache */
};

/* Limits on a row's squared magnitude. For a distance kernel that is 1 + gamma |x|^2, and float32
 * keeps four digits of an entry up to the first limit. Other kernels need room for their range. */
static const double FLOAT32_DISTANCE_LIMIT = 1e3;
static const double FLOAT32_RANGE = 1e12;
static const double FLOAT64_RANGE = 1e250;

/* Below this mean entry, rows interact mostly with their neighbours. */
static const double LOCAL_OVERLAP = 0.15;
/* Bounding boxes find only some of the negligible entries, so skipping needs this share of them. */
static const double LOCAL_NEGLIGIBLE = 0.8;
/* From this many multiply-adds an entry, reading one from memory is much the cheaper. */
static const double CACHE_COST = 150;
/* The COARSE columns of so few rows are read from the processor's cache, and so pay sooner: on
 * 8,000 rows of 50 features they took two thirds of the time. */
static const double FEW_ROWS = 16384;
static const double FEW_ROWS_DISCOUNT = 0.6;
/* With more rows than this for each feature, a linear problem has a cheap factor or few rounds. */
static const double LINEAR_ROWS_PER_COST = 8;

/* COARSE entries are half the size and half the work, and so worth keeping sooner. They keep three
 * digits up to this squared magnitude, and say too little of a kernel that is flatter than this. */
static const double COARSE_COST = 100;
static const double COARSE_DISTANCE_LIMIT = 32;
static const double COARSE_OVERLAP = 0.9;

/* The entries are counted in fixed shares, so that the sums owe nothing to the threads. */
struct column_count {
    const struct samples *samples;
    size_t shares;
    double *totals; /* for each share, per column, the nonzeros and then the sums */
};

static void count_shares(void *context, size_t first, size_t end)
{
    const struct column_count *count = context;
    const struct samples *samples = count->samples;
    size_t entries = samples_entries(samples);
    for (size_t share = first; share < end; share++) {
        double *own = count->totals + 2 * samples->columns * share;
        for (size_t e = entries * share / count->shares,
                    last = entries * (share + 1) / count->shares;
             e < last; e++) {
            own[samples->column[e]] += samples->value[e] != 0;
            own[samples->columns + samples->column[e]] += samples->value[e];
        }
    }
}

/* Collective. Per column, the nonzeros and then the sums. */
static double *summarize_columns(struct comm *comm, const struct samples *samples)
{
    /* A share has at least a hundred entries for each total that it adds. */
    size_t columns = samples->columns;
    size_t shares =
        min_size(1 + samples_entries(samples) / (200 * columns + (1 << 16)), MAX_THREADS);
    double *totals = allocate_zeroed(2 * columns * shares, sizeof(double));
    parallel_for(shares, 1, count_shares, &(struct column_count){samples, shares, totals});
    for (size_t share = 1; share < shares; share++)
        add_multiple(1, totals + 2 * columns * share, totals, 2 * columns);
    comm_allreduce(comm, totals, totals, 2 * columns, ELEMENT_FLOAT64, REDUCE_SUM);
    return totals;
}

static void measure_range(void *context, size_t first, size_t end)
{
    struct kernel_matrix *matrix = context;
    struct encoded_row scratch = encoded_row_make(&matrix->geometry);
    for (size_t row = first; row < end; row++)
        geometry_measure(&matrix->geometry, matrix->samples, row, &scratch, &matrix->diagonal[row],
                         &matrix->magnitude[row]);
    encoded_row_free(&scratch);
}

static void measure_rows(struct kernel_matrix *matrix, struct comm *comm)
{
    parallel_for(matrix->samples->count, ROW_GRAIN, measure_range, matrix);
    double sum = 0, largest = 0;
    for (size_t row = 0; row < matrix->samples->count; row++) {
        sum += matrix->magnitude[row];
        largest = greater(matrix->magnitude[row], largest);
    }
    matrix->typical_magnitude = comm_sum(comm, sum) / (double)max_size(matrix->total_rows, 1);
    matrix->largest_magnitude = comm_max(comm, largest);
}

/* Collective. Chooses the geometry and the precision. */
static bool fit_geometry(struct kernel_matrix *matrix, struct comm *comm, const wm_kernel *kernel,
                         struct error *err)
{
    size_t columns = matrix->samples->columns;
    double *totals = summarize_columns(comm, matrix->samples);
    struct column_summary summary = {columns, matrix->total_rows, totals, totals + columns};
    matrix->geometry = geometry_make(kernel, &summary, false);
    measure_rows(matrix, comm);
    double size = matrix->largest_magnitude * matrix->largest_magnitude;
    if (kernel->type == WM_RBF && size > LARGEST_SAFE_NORM) {
        geometry_free(&matrix->geometry);
        matrix->geometry = geometry_make(kernel, &summary, true);
        measure_rows(matrix, comm);
    }
    release(totals);
    double limit = kernel_is_distance(kernel->type) ? FLOAT32_DISTANCE_LIMIT : FLOAT32_RANGE;
    matrix->precision = size < limit && size > 1 / FLOAT32_RANGE ? FLOAT32 : FLOAT64;
    return matrix->largest_magnitude < sqrt(FLOAT64_RANGE) ||
           fail(err, "the %s kernel overflows on this data; scale the features (`scale`)%s",
                kernel_name(kernel->type),
                kernel_has_degree(kernel->type) ? ", or lower gamma or the degree" : "");
}

/* A linear kernel's sums need no entries, but pass over the rows in every round. Over many rounds
 * columns are quicker, so long as they all fit. */
static bool suits_cache(const struct kernel_matrix *matrix, enum precision precision)
{
    const struct geometry *geometry = &matrix->geometry;
    double rows = (double)matrix->total_rows, cost = geometry_entry_cost(geometry);
    double least_cost = precision == COARSE ? COARSE_COST : CACHE_COST;
    bool all_fit = rows * rows * sizeof(float) <= matrix->cache_room;
    if (geometry->map == MAP_IDENTITY && !(all_fit && rows <= LINEAR_ROWS_PER_COST * cost))
        return false;
    return matrix->cache_room > 0 && matrix->precision == FLOAT32 &&
           geometry_is_symmetric(geometry) &&
           cost >= (all_fit && precision == COARSE && geometry->dense && rows <= FEW_ROWS
                        ? FEW_ROWS_DISCOUNT
                        : 1) *
                       least_cost;
}

/* Whether to try COARSE entries. Their error grows with the rows' norms. */
static bool may_be_coarse(const struct kernel_matrix *matrix)
{
    const struct geometry *geometry = &matrix->geometry;
    return suits_cache(matrix, COARSE) && geometry->kernel.type == WM_RBF &&
           geometry->metric == METRIC_PRODUCT && !geometry_is_scattered(geometry) &&
           geometry->columns <= MOST_QUANTIZED_COLUMNS &&
           matrix->largest_magnitude * matrix->largest_magnitude < COARSE_DISTANCE_LIMIT;
}

static bool may_be_local(const struct kernel_matrix *matrix)
{
    return kernel_is_distance(matrix->geometry.kernel.type) &&
           matrix->total_rows >= TREE_MIN_ROWS && matrix->geometry.columns <= MOST_LOCAL_COLUMNS;
}

/* Spatial order and the cache exclude each other. Dear entries are better kept, unless most can be
 * skipped. */
static bool is_local(const struct kernel_matrix *matrix)
{
    return may_be_local(matrix) && matrix->probe.overlap < LOCAL_OVERLAP &&
           (matrix->probe.negligible > LOCAL_NEGLIGIBLE || !suits_cache(matrix, COARSE));
}

/* Collective. */
static void order_rows(struct kernel_matrix *matrix, struct comm *comm)
{
    size_t count = min_size(matrix->total_rows / ROWS_PER_TREE_ROW, TREE_MAX_SAMPLE);
    struct shared_rows sample = share_sample(matrix, comm, count);
    repeated_begin(comm);
    matrix->tree = tree_grow(sample.rows);
    repeated_end(comm);
    shared_rows_free(&sample);
    matrix->leaf = tree_leaves(matrix->tree, matrix->samples);
}

struct table_setup kernel_matrix_setup(const struct kernel_matrix *matrix)
{
    return (struct table_setup){.geometry = &matrix->geometry,
                                .largest_diagonal = matrix->largest_diagonal,
                                .samples = matrix->samples,
                                .total_rows = matrix->total_rows,
                                .local = matrix->tree};
}

struct kernel_counts kernel_matrix_counts(const struct kernel_matrix *matrix)
{
    return (struct kernel_counts){.rows = (double)matrix->total_rows,
                                  .entry_cost = geometry_entry_cost(&matrix->geometry),
                                  .linear = matrix->geometry.map == MAP_IDENTITY,
                                  .local = matrix->tree,
                                  .cached = matrix->cached};
}

/* The checked product needs the rows as they were read, which only the host has. */
struct backend backend_for(const struct kernel_matrix *matrix, struct device *device,
                           double seconds_saved)
{
    return device_backend(matrix->geometry.metric == METRIC_CHECKED_PRODUCT ? NULL : device,
                          seconds_saved);
}

static void *gather_list(void *comm, const void *own, size_t count, size_t size, size_t *total)
{
    return comm_allgather_list(comm, own, count, size, total, NULL);
}

/* Collective. One more than the largest. */
static size_t id_limit(const struct samples *samples, struct comm *comm)
{
    uint32_t largest = 0;
    for (size_t row = 0; row < samples->count; row++)
        largest = samples->id[row] > largest ? samples->id[row] : largest;
    return (size_t)comm_max(comm, largest) + 1;
}

/* Past SMALL_PROBLEM, it takes a Gram matrix to gain. On dense rows that has to beat 16-bit
 * columns, which it does if folds read it again and again, or if the rows are so unlike that nearly
 * all will be support vectors. */
static bool jobs_are_small(const struct kernel_matrix *matrix, struct small_jobs jobs)
{
    const double unlike = 0.3, readings = 2;
    double rows = (double)matrix->total_rows;
    if (jobs.most_rows <= SMALL_PROBLEM || geometry_is_scattered(&matrix->geometry))
        return true;
    return matrix->geometry.columns > MOST_ENCODED_COLUMNS &&
           jobs.most_rows <= DENSE_ROWS_IN_GRAM &&
           (matrix->probe.similarity < unlike || jobs.entries > readings * rows * rows);
}

static bool open_table(struct kernel_matrix *matrix, struct comm *comm, struct device *device,
                       const struct kernel_matrix_settings *settings, struct error *err)
{
    const struct geometry *geometry = &matrix->geometry;
    bool suits_coarse = matrix->probe.error[COARSE] > 0 && matrix->probe.overlap < COARSE_OVERLAP;
    matrix->cached = !matrix->tree && (suits_coarse || suits_cache(matrix, FLOAT32));
    for (size_t row = 0; row < matrix->samples->count; row++)
        matrix->largest_diagonal = greater(matrix->diagonal[row], matrix->largest_diagonal);
    struct table_setup setup = kernel_matrix_setup(matrix);
    setup.part = settings->part;
    bool wide = geometry->columns > MOST_ENCODED_COLUMNS;
    if (jobs_are_small(matrix, settings->small_jobs))
        setup.small_block_entries = settings->small_jobs.entries;
    setup.total_rows = id_limit(matrix->samples, comm);
    setup.cached = matrix->cached;
    struct backend backend =
        backend_for(matrix, device,
                    training_saving(kernel_matrix_counts(matrix), settings->jobs, host_speed()));
    matrix->ops = backend.ops;
    /* Ranks may have different devices, and must work in one precision. */
    matrix->all_on_host = comm_total(comm, backend.ops != &cpu_backend) == 0;
    setup.coarse = matrix->cached && suits_coarse && matrix->all_on_host;
    matrix->round_precision = setup.coarse ? COARSE : matrix->precision;
    size_t copy_bytes = matrix->total_rows * geometry->columns * sizeof(int16_t);
    bool replicates = setup.coarse && comm_size(comm) > 1 &&
                      comm_total(comm, copy_bytes > settings->memory / COPY_SHARE) == 0;
    setup.cache_bytes = settings->memory - (replicates ? copy_bytes : 0);
    matrix->small_problem = matrix->all_on_host && wide && gram_is_worthwhile(&setup)
                                ? SMALL_PROBLEM_IN_GRAM
                                : SMALL_PROBLEM;
    matrix->table = backend.ops->table_open(backend.context, &setup, err);
    if (!comm_all_ok(comm, matrix->table, err))
        return false;
    matrix->replicated =
        replicates && backend.ops->table_replicate(matrix->table, gather_list, comm);
    return true;
}

struct kernel_matrix *kernel_matrix_open(struct comm *comm, struct device *device,
                                         const struct samples *samples,
                                         const struct kernel_matrix_settings *settings,
                                         struct error *err)
{
    phase_begin(comm, "prepare");
    struct kernel_matrix *matrix = allocate_zeroed(1, sizeof *matrix);
    matrix->samples = samples;
    matrix->total_rows = comm_total(comm, samples->count);
    matrix->cache_room = comm_sum(comm, (double)settings->memory);
    matrix->diagonal = allocate(samples->count, sizeof(double));
    matrix->magnitude = allocate(samples->count, sizeof(double));
    bool ok = fit_geometry(matrix, comm, &settings->kernel, err);
    if (ok) {
        if (!settings->for_prediction || may_be_local(matrix))
            probe_kernel(matrix, comm, may_be_coarse(matrix));
        if (is_local(matrix))
            order_rows(matrix, comm);
        ok = open_table(matrix, comm, device, settings, err);
    }
    phase_end(comm);
    if (ok)
        return matrix;
    kernel_matrix_close(matrix);
    return NULL;
}

void kernel_matrix_close(struct kernel_matrix *matrix)
{
    if (!matrix)
        return;
    if (matrix->table)
        matrix->ops->table_close(matrix->table);
    tree_free(matrix->tree);
    geometry_free(&matrix->geometry);
    release(matrix->leaf);
    release(matrix->diagonal);
    release(matrix->magnitude);
    release(matrix);
}
