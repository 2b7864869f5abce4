#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "learn/classes.h"

/* Where the label is among the ascending ones, or where it would go. */
static size_t place_of(const struct classes *classes, double label)
{
    size_t low = 0, high = classes->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (classes->by_label[middle].label < label)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct class_info *class_with_label(const struct classes *classes, double label)
{
    size_t place = place_of(classes, label);
    bool found = place < classes->count && classes->by_label[place].label == label;
    return found ? &classes->by_label[place] : NULL;
}

/* Stops at one class past the limit, which is enough to refuse the data. */
static void add_rows(struct classes *classes, struct class_info rows)
{
    size_t place = place_of(classes, rows.label);
    struct class_info *known = &classes->by_label[place];
    if (place < classes->count && known->label == rows.label) {
        known->rows += rows.rows;
        known->weight += rows.weight;
        if (rows.first_row < known->first_row)
            known->first_row = rows.first_row;
    } else if (classes->count <= MAX_CLASSES) {
        memmove(known + 1, known, (classes->count++ - place) * sizeof *known);
        *known = rows;
    }
}

static void count_rows(struct classes *classes, struct comm *comm, const struct training_data *data,
                       bool by_label)
{
    const struct samples *samples = data->samples;
    classes->by_label =
        allocate(min_size(samples->count * (size_t)comm_size(comm) + (size_t)comm_size(comm),
                          MAX_CLASSES + 1),
                 sizeof *classes->by_label);
    for (size_t i = 0; i < samples->count; i++)
        if (row_weight(data, i) > 0)
            add_rows(classes, (struct class_info){.label = by_label ? (int)samples->label[i] : 0,
                                                  .first_row = samples->id[i],
                                                  .rows = 1,
                                                  .weight = row_weight(data, i),
                                                  .factor = 1});
    size_t total;
    struct class_info *all =
        comm_allgather_list(comm, classes->by_label, classes->count, sizeof *all, &total, NULL);
    classes->count = 0;
    for (size_t k = 0; k < total; k++)
        add_rows(classes, all[k]);
    release(all);
}

static bool weigh_classes(struct classes *classes, const wm_settings *settings,
                          const struct preparation *layout, struct error *err)
{
    double total = 0;
    for (size_t c = 0; c < classes->count; c++)
        total += classes->by_label[c].weight;
    for (size_t c = 0; c < classes->count; c++) {
        struct class_info *class = &classes->by_label[c];
        if (settings->balanced)
            class->factor = total / ((double)classes->count * class->weight);
        for (size_t w = 0; w < settings->class_weight_count; w++)
            if (settings->class_weights[w].label == class->label)
                class->factor *= settings->class_weights[w].weight;
        if (!(class->factor > 0))
            return fail(err, "class %s has a weight of %g, so nothing can be learnt about it",
                        class_text(layout, class->label).text, class->factor);
    }
    return true;
}

static int compare_first_rows(const void *left, const void *right)
{
    const struct class_info *a = left, *b = right;
    return (a->first_row > b->first_row) - (a->first_row < b->first_row);
}

/* By first appearance, except that +1 always comes before a lone -1. */
static void order_classes(struct classes *classes, bool sorted)
{
    struct class_info *order = allocate_copy(classes->by_label, classes->count, sizeof *order);
    if (!sorted && classes->count == 2 && order[0].label == -1 && order[1].label == 1) {
        order[0] = classes->by_label[1];
        order[1] = classes->by_label[0];
    } else if (!sorted) {
        qsort(order, classes->count, sizeof *order, compare_first_rows);
    }
    for (uint32_t c = 0; c < classes->count; c++)
        order[c].index = classes->by_label[place_of(classes, order[c].label)].index = c;
    classes->by_index = order;
}

bool classes_find(struct classes *classes, struct comm *comm, const struct training_data *data,
                  const wm_settings *settings, struct error *err)
{
    bool classifies = is_classification(settings->formulation);
    *classes = (struct classes){0};
    count_rows(classes, comm, data, classifies);
    if (classes->count == 0)
        return fail(err, "%s: every row has a weight of zero", data->name);
    if (classes->count > MAX_CLASSES)
        return fail(err,
                    "%s: more than %d classes; for regression use `formulation = WM_EPSILON_SVR`",
                    data->name, MAX_CLASSES);
    if (classifies && classes->count == 1)
        return fail(err,
                    "%s: every row%s has the label %s, and classification needs two classes; "
                    "to find outliers in one class use `formulation = WM_ONE_CLASS`",
                    data->name, data->weights ? " with a weight" : "",
                    class_text(data->layout, classes->by_label[0].label).text);
    if (settings->formulation == WM_C_SVC && !weigh_classes(classes, settings, data->layout, err))
        return false;
    order_classes(classes, settings->sorted_classes);
    return true;
}

void classes_free(struct classes *classes)
{
    release(classes->by_index);
    release(classes->by_label);
    *classes = (struct classes){0};
}
