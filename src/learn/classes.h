/* The classes of the training rows, and their weights. */
#ifndef WIDEMARGIN_LEARN_CLASSES_H
#define WIDEMARGIN_LEARN_CLASSES_H

#include "core/model.h"
#include "learn/data.h"
#include "parallel/comm.h"

struct class_info {
    int label;
    uint32_t index;     /* in LIBSVM's order */
    uint32_t first_row; /* the id of its first appearance */
    size_t rows;
    double weight; /* its rows' own weights, summed */
    double factor; /* the class weight */
};

/* The same on every rank. Formulations that do not classify have one class, with label 0. Rows of
 * weight zero are in none. */
struct classes {
    size_t count;
    struct class_info *by_index;
    struct class_info *by_label; /* ascending */
};

/* Collective. Release the classes even on failure. */
bool classes_find(struct classes *classes, struct comm *comm, const struct training_data *data,
                  const wm_settings *settings, struct error *err);
const struct class_info *class_with_label(const struct classes *classes,
                                          double label); /* or NULL */
void classes_free(struct classes *classes);

#endif
