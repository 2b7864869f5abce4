#include "solver/probe.h"

#include <float.h>
#include <math.h>

#include "backend/cpu/quantized.h"
#include "core/memory.h"
#include "parallel/phase.h"

/* The first gives over 10,000 entries, and so their means to a few percent. */
enum {
    PROBE_ROWS = 160,
    LEAST_PROBE_ROWS = 32,
};

/* Below this, float64's error in a sigmoid kernel is too small to be worth measuring. */
static constexpr double MIN_SATURATING_MAGNITUDE = 100;

struct shared_rows share_sample(const struct kernel_matrix *matrix, struct comm *comm, size_t count)
{
    const struct samples *samples = matrix->samples;
    double share = (double)count / (double)matrix->total_rows;
    uint32_t *rows = allocate(samples->count, sizeof(uint32_t));
    size_t drawn = 0;
    for (size_t row = 0; row < samples->count; row++)
        if (random_uniform(0, samples->id[row]) < share)
            rows[drawn++] = (uint32_t)row;
    struct shared_rows shared = share_rows(matrix, comm, rows, drawn, BY_ID);
    release(rows);
    return shared;
}

/* A sample's block in float64, and per row 1 / sqrt(K(x, x)) and 1 / m(x). */
struct probe_block {
    struct table *table;
    struct rows rows;
    size_t stride;
    double *exact, *inverse_norm, *inverse_magnitude;
};

static void measure_overlap(struct kernel_matrix *matrix, const struct probe_block *block)
{
    size_t count = block->rows.count;
    double overlap = 0, negligible = 0, similarity = 0;
    for (size_t i = 0; i < count; i++) {
        double nearest = 0;
        for (size_t j = 0; j < count; j++) {
            double cosine =
                j == i ? 0 : fabs(block->exact[i * block->stride + j]) * block->inverse_norm[j];
            overlap += cosine * block->inverse_norm[i];
            negligible += j != i && cosine * block->inverse_norm[i] < FLT_EPSILON;
            nearest = greater(cosine, nearest);
        }
        similarity += nearest * block->inverse_norm[i];
    }
    matrix->probe.overlap = overlap / ((double)count * (double)(count - 1));
    matrix->probe.negligible = negligible / ((double)count * (double)(count - 1));
    matrix->probe.similarity = similarity / (double)count;
}

static double measure_error(const struct probe_block *block, enum precision precision)
{
    size_t count = block->rows.count;
    float *rounded = allocate(count * block->stride, sizeof(float));
    cpu_backend.kernel_block(block->table, block->rows, precision, rounded);
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            double error = (rounded[i * block->stride + j] - block->exact[i * block->stride + j]) *
                           block->inverse_magnitude[i] * block->inverse_magnitude[j];
            squares += 2 * error * error;
        }
    }
    release(rounded);
    return sqrt(squares / ((double)count * (double)(count - 1)));
}

static long double compute_precise_dot_product(const struct samples *samples, size_t a, size_t b)
{
    long double sum = 0;
    size_t i = samples->start[a], j = samples->start[b];
    while (i < samples->start[a + 1] && j < samples->start[b + 1]) {
        uint32_t left = samples->column[i], right = samples->column[j];
        if (left == right)
            sum += (long double)samples->value[i] * samples->value[j];
        i += left <= right;
        j += right <= left;
    }
    return sum;
}

/* A row's magnitude bounds the error of tanh's argument, but a saturated tanh hides that error. So
 * float64's is measured against long double. The floor covers unsaturated values that the sample
 * misses: of arguments up to m^2, about one in m^2 is, so their RMS error is about m and not m^2.
 */
static double measure_sigmoid_error(const struct kernel_matrix *matrix,
                                    const struct probe_block *block)
{
    const wm_kernel *kernel = &matrix->geometry.kernel;
    struct rows rows = block->rows;
    double squares = 0;
    for (size_t i = 0; i < rows.count; i++) {
        for (size_t j = 0; j < i; j++) {
            long double product =
                compute_precise_dot_product(rows.samples, row_at(rows, i), row_at(rows, j));
            double error = block->exact[i * block->stride + j] -
                           tanh((double)(kernel->gamma * product + kernel->coef0));
            squares += 2 * error * error;
        }
    }
    double magnitude = matrix->typical_magnitude;
    double rms_error = sqrt(squares / ((double)rows.count * (double)(rows.count - 1)));
    return greater(rms_error, DBL_EPSILON * magnitude) / (magnitude * magnitude);
}

static void study_sample(struct kernel_matrix *matrix, struct rows rows, bool coarse)
{
    size_t count = rows.count, stride = round_up(count, BLOCK_ALIGNMENT);
    struct table_setup setup = {.geometry = &matrix->geometry, .samples = matrix->samples};
    double *numbers = allocate((count + 2) * stride, sizeof(double));
    struct probe_block block = {cpu_backend.table_open(NULL, &setup, NULL),
                                rows,
                                stride,
                                numbers + 2 * stride,
                                numbers,
                                numbers + stride};
    struct encoded_row scratch = encoded_row_make(&matrix->geometry);
    for (size_t i = 0; i < count; i++) {
        double diagonal, magnitude;
        geometry_measure(&matrix->geometry, rows.samples, row_at(rows, i), &scratch, &diagonal,
                         &magnitude);
        block.inverse_norm[i] = diagonal != 0 ? 1 / sqrt(fabs(diagonal)) : 0;
        block.inverse_magnitude[i] = magnitude > 0 ? 1 / magnitude : 0;
    }
    encoded_row_free(&scratch);
    cpu_backend.kernel_block(block.table, rows, FLOAT64, block.exact);
    measure_overlap(matrix, &block);
    /* Entries that happen to be exact still leave the rounding of their sum, or of the cache. */
    if (matrix->precision == FLOAT32)
        matrix->probe.error[FLOAT32] =
            greater(measure_error(&block, FLOAT32), FLT_EPSILON / 8 * matrix->probe.overlap);
    if (matrix->geometry.kernel.type == WM_SIGMOID &&
        matrix->typical_magnitude > MIN_SATURATING_MAGNITUDE)
        matrix->probe.error[FLOAT64] =
            lesser(measure_sigmoid_error(matrix, &block), matrix->probe.error[FLOAT64]);
    if (coarse)
        matrix->probe.error[COARSE] = hypot(
            measure_error(&block, COARSE),
            1 / (sqrt(12) * FIXED_ONE * matrix->typical_magnitude * matrix->typical_magnitude));
    cpu_backend.table_close(block.table);
    release(numbers);
}

void probe_kernel(struct kernel_matrix *matrix, struct comm *comm, bool coarse)
{
    /* Of a small set it takes a share, so as to cost little beside the solution. */
    struct shared_rows sample = share_sample(
        matrix, comm, min_size(PROBE_ROWS, LEAST_PROBE_ROWS + matrix->total_rows / 16));
    matrix->probe.overlap = matrix->probe.similarity = 1;
    matrix->probe.error[FLOAT32] = FLT_EPSILON;
    matrix->probe.error[FLOAT64] = DBL_EPSILON / 4;
    repeated_begin(comm);
    if (sample.rows.count > 1)
        study_sample(matrix, sample.rows, coarse);
    repeated_end(comm);
    /* Hosts may round differently, and all must decide alike. */
    comm_broadcast(comm, &matrix->probe, sizeof matrix->probe, ELEMENT_BYTE, 0);
    shared_rows_free(&sample);
}
