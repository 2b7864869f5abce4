#include "learn/calibrate.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/threads.h"
#include "learn/probability.h"

/* One pair's rows from several jobs. Their weights exclude the class weights, which would shift the
 * probabilities away from the classes' frequencies. */
struct held_out {
    size_t count;
    double *value, *label, *weight;
};

static struct held_out collect_values(const struct trainer *trainer, const struct fit *fit,
                                      size_t pair, int first_inner, int end_inner)
{
    size_t count = 0;
    const struct result *folds[PROBABILITY_FOLDS];
    for (int f = 0; f < end_inner - first_inner; f++) {
        folds[f] = fit_result(trainer, fit, pair, first_inner + f, RESULT_VALUES);
        count += folds[f]->rows;
    }
    double *numbers = allocate(3 * count, sizeof *numbers);
    struct held_out rows = {0, numbers, numbers + count, numbers + 2 * count};
    for (int f = 0; f < end_inner - first_inner; f++) {
        for (const struct held_out_row *row = folds[f]->held_out;
             row < folds[f]->held_out + folds[f]->rows; row++, rows.count++) {
            rows.value[rows.count] = row->decision_value;
            rows.label[rows.count] = row->label;
            rows.weight[rows.count] = trainer->weight_by_id ? trainer->weight_by_id[row->id] : 1;
        }
    }
    return rows;
}

static void calibrate_pair(const struct trainer *trainer, const struct fit *fit, size_t first,
                           size_t second, struct model *model)
{
    size_t pair = pair_index(model->classes, first, second);
    struct held_out rows = collect_values(trainer, fit, pair, 0, PROBABILITY_FOLDS);
    bool *positive = allocate(rows.count, sizeof *positive);
    for (size_t i = 0; i < rows.count; i++)
        positive[i] = rows.label[i] == model->labels[first];
    struct sigmoid sigmoid = fit_sigmoid(rows.value, positive, rows.weight, rows.count);
    model->probability_a[pair] = sigmoid.a;
    model->probability_b[pair] = sigmoid.b;
    release(positive);
    release(rows.value);
}

struct calibration {
    const struct trainer *trainer;
    const struct fit *fit;
    struct model *model;
    size_t first_class;
};

static void calibrate_pairs(void *context, size_t begin, size_t end)
{
    const struct calibration *c = context;
    for (size_t first = c->first_class + begin; first < c->first_class + end; first++)
        for (size_t second = first + 1; second < c->model->classes; second++)
            calibrate_pair(c->trainer, c->fit, first, second, c->model);
}

static void calibrate_classes(const struct trainer *trainer, const struct fit *fit,
                              struct pair_batch batch, struct model *model)
{
    if (batch.first == 0) {
        model->probability_a = allocate(pair_count(model->classes), sizeof *model->probability_a);
        model->probability_b = allocate(pair_count(model->classes), sizeof *model->probability_b);
    }
    parallel_for(batch.end - batch.first, 1, calibrate_pairs,
                 &(struct calibration){trainer, fit, model, batch.first});
}

static void calibrate_regression(const struct trainer *trainer, const struct fit *fit,
                                 struct model *model)
{
    struct held_out rows = collect_values(trainer, fit, 0, 0, PROBABILITY_FOLDS);
    for (size_t i = 0; i < rows.count; i++)
        rows.value[i] -= rows.label[i];
    double scale = fit_laplace_scale(rows.value, rows.weight, rows.count);
    model->probability_a = allocate_copy(&scale, 1, sizeof scale);
    release(rows.value);
}

static void calibrate_one_class(const struct trainer *trainer, const struct fit *fit,
                                struct model *model)
{
    struct held_out rows = collect_values(trainer, fit, 0, NO_FOLD, NO_FOLD + 1);
    double marks[DENSITY_MARKS];
    if (fit_density_marks(rows.value, rows.count, marks))
        model->density_marks = allocate_copy(marks, DENSITY_MARKS, sizeof *marks);
    release(rows.value);
}

void fit_calibrate(const struct trainer *trainer, const struct fit *fit, struct pair_batch batch,
                   struct model *model)
{
    if (is_classification(model->formulation))
        calibrate_classes(trainer, fit, batch, model);
    else if (is_regression(model->formulation))
        calibrate_regression(trainer, fit, model);
    else
        calibrate_one_class(trainer, fit, model);
}
