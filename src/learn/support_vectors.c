#include "learn/support_vectors.h"

#include "core/memory.h"
#include "solver/prepare.h"

enum {
    /* Classes whose coefficients share the cache lines of a vector's. */
    CLASS_GRAIN = 16
};

/* Beside an offset of more than this share of a coefficient, what float64 sums leave out is
 * rounding. */
static const double TINY_OFFSET = 1e-9;

static bool has_tiny_offset(const struct model *model)
{
    double least = INFINITY;
    for (size_t pair = 0; pair < pair_count(model->classes); pair++)
        least = lesser(fabs(model->rho[pair]), least);
    return least <= TINY_OFFSET * scale_of_largest(model->coefficients,
                                                   model->vectors.count * (model->classes - 1));
}

/* A precomputed kernel's vectors name, by their serial number, the one feature that each needs. */
static struct samples serials_as_features(const struct samples *vectors)
{
    struct samples units = samples_copy(all_rows(vectors));
    for (size_t v = 0; v < units.count; v++) {
        units.column[v] = (uint32_t)units.value[units.start[v]];
        units.value[v] = 1;
        units.start[v] = v;
    }
    units.start[units.count] = units.count;
    return units;
}

static void map_vectors(struct support_vectors *vectors)
{
    const struct model *model = vectors->model;
    bool precomputed = model->kernel.type == WM_PRECOMPUTED;
    struct samples own = precomputed ? serials_as_features(&model->vectors) : model->vectors;
    vectors->map = feature_map_make(&own, model->kernel.type == WM_LAPLACIAN);
    vectors->mapped = feature_map_apply(&vectors->map, all_rows(&own));
    vectors->samples = vectors->mapped.samples;
    if (precomputed && vectors->mapped.borrowed)
        vectors->mapped = (struct mapped_rows){own, false};
    else if (precomputed)
        samples_free(&own);
    vectors->samples.id = allocate(model->vectors.count, sizeof(uint32_t));
    for (size_t v = 0; v < model->vectors.count; v++)
        vectors->samples.id[v] = (uint32_t)v;
}

struct support_vectors *support_vectors_open(const struct model *model, struct error *err)
{
    struct support_vectors *vectors =
        allocate_zeroed(1, sizeof *vectors + (model->classes + 1) * sizeof(size_t));
    vectors->model = model;
    for (size_t c = 0; c < model->classes; c++)
        vectors->first[c + 1] =
            model->labels ? vectors->first[c] + model->class_sizes[c] : model->vectors.count;
    vectors->tiny_entries_count = kernel_is_distance(model->kernel.type) && has_tiny_offset(model);
    map_vectors(vectors);
    struct kernel_matrix_settings settings = {.kernel = model->kernel, .for_prediction = true};
    if (model->kernel.type == WM_PRECOMPUTED)
        settings.kernel.type = WM_LINEAR;
    struct comm *alone = comm_alone(NULL);
    vectors->matrix = kernel_matrix_open(alone, NULL, &vectors->samples, &settings, err);
    comm_free(alone);
    if (vectors->matrix)
        return vectors;
    support_vectors_close(vectors);
    return NULL;
}

void support_vectors_close(struct support_vectors *vectors)
{
    if (!vectors)
        return;
    kernel_matrix_close(vectors->matrix);
    release(vectors->samples.id);
    mapped_rows_free(&vectors->mapped);
    feature_map_free(&vectors->map);
    release(vectors);
}

struct pair_arrangement {
    const struct support_vectors *vectors;
    double *out;
};

/* The pairs whose first classes are these. */
static void arrange_pairs(void *context, size_t begin, size_t end)
{
    const struct pair_arrangement *arrangement = context;
    const struct support_vectors *vectors = arrangement->vectors;
    const double *coefficients = vectors->model->coefficients;
    size_t classes = vectors->model->classes, width = classes - 1;
    for (; begin < end; begin += CLASS_GRAIN) {
        for (size_t j = begin + 1; j < classes; j++) {
            for (size_t i = begin; i < min_size(min_size(begin + CLASS_GRAIN, end), j); i++) {
                double *out = arrangement->out + pair_offset(vectors, i, j);
                for (size_t v = vectors->first[i]; v < vectors->first[i + 1]; v++)
                    *out++ = coefficients[v * width + coefficient_column(i, j)];
                for (size_t v = vectors->first[j]; v < vectors->first[j + 1]; v++)
                    *out++ = coefficients[v * width + coefficient_column(j, i)];
            }
        }
    }
}

double *coefficients_by_pair(const struct support_vectors *vectors)
{
    size_t width = vectors->model->classes - 1;
    struct pair_arrangement arrangement = {
        vectors, allocate(vectors->samples.count * width, sizeof(double))};
    parallel_for(width, CLASS_GRAIN, arrange_pairs, &arrangement);
    return arrangement.out;
}
