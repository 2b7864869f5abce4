#include "backend/geometry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

/* The time of a sparse row's multiply-add against a dense row's, which runs at the processor's
 * peak: where the other side's columns fit the first-level cache, where they do not, and where they
 * are scattered. */
enum {
    NARROW_COLUMNS = 96
};
static const double NARROW_COST = 1.25;
static const double WIDE_COST = 2;
static const double SCATTERED_COST = 4;

/* The multiply-adds in the terms, the map and the weighted sum. */
static const double MAP_COST = 8;

static double sparse_cost(size_t columns)
{
    return columns <= NARROW_COLUMNS ? NARROW_COST : WIDE_COST;
}

static enum map choose_map(wm_kernel_type type)
{
    if (kernel_is_distance(type))
        return MAP_EXP2;
    if (kernel_has_degree(type))
        return MAP_POWER;
    return type == WM_SIGMOID ? MAP_TANH : MAP_IDENTITY;
}

static enum metric choose_metric(wm_kernel_type type, bool dense, bool subtract)
{
    if (type == WM_LAPLACIAN)
        return dense ? METRIC_DISTANCE : METRIC_SPARSE_DISTANCE;
    if (subtract)
        return dense ? METRIC_SQUARED_DIFFERENCE : METRIC_CHECKED_PRODUCT;
    return METRIC_PRODUCT;
}

/* In a column that is at least half zeros the squared mean is at most the variance, so centring
 * would gain at most one bit. */
static bool worth_centring(const wm_kernel *kernel, const struct column_summary *summary,
                           size_t column)
{
    return kernel_is_distance(kernel->type) &&
           2 * summary->nonzeros[column] > (double)summary->rows;
}

struct geometry geometry_make(const wm_kernel *kernel, const struct column_summary *summary,
                              bool subtract)
{
    size_t columns = summary->columns;
    double rows = (double)max_size(summary->rows, 1);
    double entries = 0;
    for (size_t c = 0; c < columns; c++)
        entries += worth_centring(kernel, summary, c) ? 1 : summary->nonzeros[c] / rows;
    bool dense =
        kernel->type != WM_PRECOMPUTED && entries * sparse_cost(columns) >= (double)columns;

    struct geometry geometry = {
        .kernel = *kernel,
        .metric = choose_metric(kernel->type, dense, subtract),
        .map = choose_map(kernel->type),
        .columns = columns,
        .dense = dense,
        .mean_entries = dense ? (double)columns : entries,
        .centred_column = allocate(columns, sizeof(uint32_t)),
        .centre = allocate(columns, sizeof(double)),
        .centre_of = allocate(columns, sizeof(uint32_t)),
    };
    /* Differences are left uncentred: an outlier may have dragged the mean far from every row. */
    bool movable = kernel_is_distance(kernel->type) && !(subtract && dense);
    for (size_t c = 0; c < columns; c++) {
        geometry.centre_of[c] = UINT32_MAX;
        if (dense || worth_centring(kernel, summary, c)) {
            geometry.centred_column[geometry.centred] = (uint32_t)c;
            geometry.centre[geometry.centred] = movable ? summary->sum[c] / rows : 0;
            geometry.centre_of[c] = (uint32_t)geometry.centred++;
        }
    }
    return geometry;
}

void geometry_free(struct geometry *geometry)
{
    release(geometry->centred_column);
    release(geometry->centre);
    release(geometry->centre_of);
}

struct encoded_row encoded_row_make(const struct geometry *geometry)
{
    struct encoded_row encoded = {
        .column = allocate(geometry->columns + 1, sizeof(uint32_t)),
        .value = allocate(geometry->columns + 1, sizeof(double)),
    };
    memcpy(encoded.column, geometry->centred_column, geometry->centred * sizeof(uint32_t));
    return encoded;
}

void encoded_row_free(struct encoded_row *encoded)
{
    release(encoded->column);
    release(encoded->value);
}

size_t geometry_row_size(const struct geometry *geometry, const struct samples *samples, size_t row)
{
    size_t entries = samples->start[row + 1] - samples->start[row];
    return min_size(geometry->centred + entries, geometry->columns);
}

/* Returns the squared norm of the centred row. */
static double centre_row(const struct geometry *geometry, const struct samples *samples, size_t row,
                         struct encoded_row *encoded)
{
    double *value = encoded->value;
    size_t count = geometry->centred;
#pragma omp simd
    for (size_t k = 0; k < geometry->centred; k++)
        value[k] = -geometry->centre[k];
    size_t e = samples->start[row], end = samples->start[row + 1];
    if (geometry->dense && e < end &&
        samples->column[end - 1] - samples->column[e] == end - 1 - e) {
        add_multiple(1, samples->value + e, value + samples->column[e], end - e);
        e = end;
    }
    for (; geometry->dense && e < end; e++)
        value[samples->column[e]] += samples->value[e];
    for (; e < end; e++) {
        uint32_t place = geometry->centre_of[samples->column[e]];
        if (place != UINT32_MAX) {
            value[place] = samples->value[e] - geometry->centre[place];
        } else if (samples->value[e] != 0) {
            encoded->column[count] = samples->column[e];
            value[count++] = samples->value[e];
        }
    }
    encoded->count = count;
    double squared_norm = 0;
#pragma omp simd reduction(+ : squared_norm)
    for (size_t k = 0; k < count; k++)
        squared_norm += value[k] * value[k];
    return squared_norm;
}

/* Splits a coefficient evenly between the two sides, to keep the kernel symmetric. */
static double root_for(enum side side, double coefficient)
{
    return side == SIDE_SOURCE ? copysign(sqrt(fabs(coefficient)), coefficient)
                               : sqrt(fabs(coefficient));
}

/* With s = |gamma x.x + coef0|^(-1/2), the normalised polynomial is
 * (gamma (s x).(s' z) + coef0 s s')^degree. */
static double normalizer(const wm_kernel *kernel, double squared_norm)
{
    double base = kernel->gamma * squared_norm + kernel->coef0;
    return base > 0 || (base < 0 && kernel->degree % 2 == 0) ? 1 / sqrt(fabs(base)) : 0;
}

/* Sets the term and the factor, and returns the row's scale. */
static double set_terms(const struct geometry *geometry, enum side side, double squared_norm,
                        struct encoded_row *encoded)
{
    const wm_kernel *kernel = &geometry->kernel;
    double rate = kernel->gamma * M_LOG2E;
    encoded->term = 0;
    encoded->factor = 1;
    switch (kernel->type) {
    case WM_RBF:
        if (geometry->metric != METRIC_SQUARED_DIFFERENCE)
            encoded->term = -rate * squared_norm;
        return sqrt(2 * rate);
    case WM_LAPLACIAN:
        if (geometry->metric == METRIC_SPARSE_DISTANCE && side == SIDE_TARGET)
            encoded->term = -rate * absolute_sum(encoded->value, encoded->count);
        return rate;
    case WM_POLYNOMIAL:
    case WM_SIGMOID:
        if (side == SIDE_SOURCE)
            encoded->term = kernel->coef0;
        return root_for(side, kernel->gamma);
    case WM_NORMALIZED_POLYNOMIAL: {
        double s = normalizer(kernel, squared_norm);
        *(side == SIDE_TARGET ? &encoded->term : &encoded->factor) =
            s * root_for(side, kernel->coef0);
        return s * root_for(side, kernel->gamma);
    }
    case WM_COSINE:
        return squared_norm > 0 ? 1 / sqrt(squared_norm) : 0;
    default:
        return 1;
    }
}

static uint32_t serial_number(const struct samples *samples, size_t row)
{
    return (uint32_t)samples->value[samples->start[row]];
}

void geometry_encode(const struct geometry *geometry, enum side side, const struct samples *samples,
                     size_t row, struct encoded_row *encoded)
{
    if (geometry->kernel.type == WM_PRECOMPUTED && side == SIDE_SOURCE) {
        /* Looking up an entry is a product with a unit vector. */
        *encoded = (struct encoded_row){1, encoded->column, encoded->value, 0, 1};
        encoded->column[0] = serial_number(samples, row);
        encoded->value[0] = 1;
        return;
    }
    double scale = set_terms(geometry, side, centre_row(geometry, samples, row, encoded), encoded);
    double *value = encoded->value;
    size_t count = encoded->count;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        value[k] *= scale;
}

double geometry_exact_exponent(const struct geometry *geometry, const struct samples *xs, size_t i,
                               const struct samples *zs, size_t j)
{
    double squared_distance = 0;
    for (size_t a = xs->start[i], b = zs->start[j]; a < xs->start[i + 1] || b < zs->start[j + 1];) {
        uint32_t x_column = a < xs->start[i + 1] ? xs->column[a] : UINT32_MAX;
        uint32_t z_column = b < zs->start[j + 1] ? zs->column[b] : UINT32_MAX;
        double difference = x_column <= z_column ? xs->value[a++] : 0;
        difference -= z_column <= x_column ? zs->value[b++] : 0;
        squared_distance += difference * difference;
    }
    return -geometry->kernel.gamma * M_LOG2E * squared_distance;
}

double geometry_linear_scale(const struct geometry *geometry, const struct samples *samples,
                             size_t row)
{
    if (geometry->kernel.type != WM_COSINE)
        return 1;
    double squared_norm = 0;
    for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++)
        squared_norm += samples->value[e] * samples->value[e];
    return set_terms(geometry, SIDE_TARGET, squared_norm, &(struct encoded_row){0});
}

bool geometry_is_scattered(const struct geometry *geometry)
{
    enum {
        FEW_COLUMNS = 256,
        COLUMNS_PER_ENTRY = 12
    };
    return geometry->columns > FEW_COLUMNS &&
           (double)geometry->columns > COLUMNS_PER_ENTRY * geometry->mean_entries;
}

double geometry_entry_flops(const struct geometry *geometry)
{
    return 2 * (geometry->mean_entries + (geometry->map == MAP_IDENTITY ? 0 : MAP_COST));
}

double geometry_entry_cost(const struct geometry *geometry)
{
    double cost = geometry_is_scattered(geometry) ? SCATTERED_COST : sparse_cost(geometry->columns);
    return geometry->mean_entries * (geometry->dense ? 1 : cost) + MAP_COST;
}

/* A scattered multiply-add costs about 25 dense ones, and the counts go with the squares. */
bool geometry_has_sparse_factor(const struct geometry *geometry)
{
    return 5 * geometry->mean_entries < (double)geometry->columns;
}

bool geometry_is_symmetric(const struct geometry *geometry)
{
    return geometry->metric != METRIC_SPARSE_DISTANCE && geometry->kernel.type != WM_PRECOMPUTED;
}

static double precomputed_diagonal(const struct samples *samples, size_t row)
{
    for (size_t e = samples->start[row] + 1; e < samples->start[row + 1]; e++)
        if (samples->column[e] == serial_number(samples, row))
            return samples->value[e];
    return 0;
}

/* The error of the sum is in proportion to the size of its terms, and the map's slope carries it
 * into K. */
void geometry_measure(const struct geometry *geometry, const struct samples *samples, size_t row,
                      struct encoded_row *scratch, double *diagonal, double *magnitude)
{
    const wm_kernel *kernel = &geometry->kernel;
    double squared_norm = centre_row(geometry, samples, row, scratch);
    double base = kernel->gamma * squared_norm + kernel->coef0;
    double size = fabs(kernel->gamma) * squared_norm + fabs(kernel->coef0);
    double error = 1;
    *diagonal = 1;
    switch (kernel->type) {
    case WM_RBF:
        if (geometry->metric != METRIC_SQUARED_DIFFERENCE)
            error += kernel->gamma * squared_norm;
        if (geometry->metric == METRIC_CHECKED_PRODUCT && error > LARGEST_SAFE_NORM)
            error = LARGEST_SAFE_NORM;
        break;
    case WM_LAPLACIAN:
        error += kernel->gamma * absolute_sum(scratch->value, scratch->count);
        break;
    case WM_POLYNOMIAL:
        *diagonal = pow(base, kernel->degree);
        error = fmax(kernel->degree, 1) * pow(size, kernel->degree);
        break;
    case WM_SIGMOID:
        *diagonal = tanh(base);
        error += size;
        break;
    case WM_NORMALIZED_POLYNOMIAL:
        *diagonal = normalizer(kernel, squared_norm) > 0 || kernel->degree == 0;
        error += kernel->degree;
        break;
    case WM_COSINE:
        *diagonal = squared_norm > 0;
        break;
    case WM_PRECOMPUTED:
        *diagonal = precomputed_diagonal(samples, row);
        error = fabs(*diagonal);
        break;
    default:
        *diagonal = error = squared_norm;
    }
    *magnitude = isfinite(squared_norm) ? sqrt(error) : INFINITY;
}
