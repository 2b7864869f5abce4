#include "learn/warm_start.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/quantile.h"

static size_t arrays_in(wm_stage stage)
{
    return stage == WM_DECOMPOSITION ? 1 : 3;
}

static size_t row_bytes(const struct dual *dual, wm_stage stage)
{
    return sizeof(struct iterate_row) + arrays_in(stage) * dual->per_row * sizeof(double);
}

struct result save_iterate(struct result_key key, const struct dual *dual,
                           const struct samples *samples, const struct iterate *iterate)
{
    const double *arrays[] = {iterate->b, iterate->lower_multiplier, iterate->upper_multiplier};
    size_t per_row = dual->per_row;
    struct result saved = result_create(key, dual->rows, row_bytes(dual, iterate->stage));
    saved.iterate.stage = iterate->stage;
    memcpy(saved.iterate.level, iterate->level, sizeof iterate->level);
    for (size_t v = 0; v < dual->problem.count; v++) {
        struct iterate_row *row = result_row(&saved, v / per_row);
        row->id = samples->id[dual->problem.row[v]];
        for (size_t a = 0; a < arrays_in(iterate->stage); a++)
            row->variables[a * per_row + v % per_row] = arrays[a][v];
    }
    return saved;
}

struct iterate restore_iterate(const struct result *saved, const struct dual *dual,
                               const struct samples *samples, double scale)
{
    wm_stage stage = saved->iterate.stage;
    size_t per_row = dual->per_row, count = dual->problem.count;
    if (saved->row_bytes != row_bytes(dual, stage))
        return (struct iterate){.stage = WM_FACTOR};
    double *block = allocate_zeroed(count, arrays_in(stage) * sizeof *block);
    for (size_t v = 0, next = 0; v < count; v++) {
        uint64_t id = samples->id[dual->problem.row[v]];
        while (next < saved->rows && result_row(saved, next)->id < id)
            next++;
        if (next < saved->rows && result_row(saved, next)->id == id)
            for (size_t a = 0; a < arrays_in(stage); a++)
                block[a * count + v] =
                    scale * result_row(saved, next)->variables[a * per_row + v % per_row];
    }
    struct iterate iterate = {.stage = stage, .b = block};
    if (stage == WM_INTERIOR_POINT) {
        iterate.lower_multiplier = block + count;
        iterate.upper_multiplier = block + 2 * count;
    }
    memcpy(iterate.level, saved->iterate.level, sizeof iterate.level);
    return iterate;
}

struct vector_digest {
    uint64_t digest; /* first, for compare_uint64() */
    uint32_t vector;
    uint32_t taken; /* in the first of those with one digest: how many have been matched */
};

/* A precomputed kernel's vector is just its serial, the row's first entry. */
static uint64_t digest_of(const struct model *model, const struct samples *samples, size_t row,
                          int label)
{
    uint64_t digest = digest_add(0, (uint64_t)label);
    size_t end =
        model->kernel.type == WM_PRECOMPUTED ? samples->start[row] + 1 : samples->start[row + 1];
    for (size_t e = samples->start[row]; e < end; e++)
        if (samples->value[e] != 0)
            digest = digest_add(digest_add(digest, feature_index(samples, e)),
                                bits_of(samples->value[e]));
    return digest;
}

void match_start_vectors(struct training_set *set, const struct model *model)
{
    size_t count = model->vectors.count;
    struct vector_digest *digests = allocate(count, sizeof *digests);
    for (size_t v = 0, class = 0, class_end = 0; v < count; v++) {
        while (model->labels && v >= class_end)
            class_end += model->class_sizes[class++];
        digests[v] = (struct vector_digest){
            digest_of(model, &model->vectors, v, model->labels ? model->labels[class - 1] : 0),
            (uint32_t)v, 0};
    }
    qsort(digests, count, sizeof *digests, compare_uint64);
    for (size_t row = 0; row < set->samples->count; row++) {
        uint64_t digest =
            digest_of(model, set->samples, row, model->labels ? (int)set->samples->label[row] : 0);
        size_t first = 0;
        for (size_t end = count; first < end;) {
            size_t middle = (first + end) / 2;
            if (digests[middle].digest < digest)
                first = middle + 1;
            else
                end = middle;
        }
        size_t next = first < count ? first + digests[first].taken : count;
        if (next < count && digests[next].digest == digest) {
            set->members[row].start_vector = digests[next].vector + 1;
            digests[first].taken++;
        }
    }
    release(digests);
}

static size_t class_in(const struct model *model, int label)
{
    size_t class = 0;
    while (class < model->classes && model->labels[class] != label)
        class++;
    return class;
}

struct iterate iterate_from_model(const struct model *model, const int labels[2],
                                  const struct dual *dual, const struct training_set *set,
                                  struct comm *comm)
{
    const struct problem *problem = &dual->problem;
    size_t classes[2] = {0, 1};
    for (size_t side = 0; model->labels && side < 2; side++)
        if ((classes[side] = class_in(model, labels[side])) == model->classes)
            return (struct iterate){.stage = WM_FACTOR};
    double *b = allocate_zeroed(problem->count, sizeof *b), positive = 0;
    for (size_t v = 0; v < problem->count; v++) {
        size_t vector = set->members[problem->row[v]].start_vector;
        bool negative = problem->lower[v] < 0;
        size_t column =
            model->labels ? coefficient_column(classes[negative], classes[!negative]) : 0;
        double coefficient =
            vector ? model->coefficients[(vector - 1) * (model->classes - 1) + column] : 0;
        if (model->labels || negative == (coefficient < 0))
            b[v] = copysign(coefficient, negative ? -1 : 1);
        positive += greater(b[v], 0);
    }
    /* nu-SVC's model was divided by its margin. */
    positive = comm_sum(comm, positive);
    for (size_t v = 0; dual->formulation == WM_NU_SVC && positive > 0 && v < problem->count; v++) {
        double bound = problem->upper[v] + problem->lower[v];
        b[v] *= problem->sum[0] / positive;
        if (fabs(b[v] - bound) <
            FLT_EPSILON * fabs(bound)) /* it was there, before all the rounding */
            b[v] = bound;
    }
    return (struct iterate){.stage = positive > 0 ? WM_DECOMPOSITION : WM_FACTOR, .b = b};
}
