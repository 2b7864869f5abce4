/* The rows that a run trains on. */
#ifndef WIDEMARGIN_LEARN_DATA_H
#define WIDEMARGIN_LEARN_DATA_H

#include "core/preparation.h"

/* This rank's rows. Everything is borrowed. */
struct training_data {
    const char *name;               /* for messages */
    const struct samples *samples;  /* compacted, with labels and ids */
    const double *weights;          /* per row, at least 0, or NULL; 0 drops the row */
    size_t features;                /* of a matrix; 0 for a file, whose indices tell */
    struct prepared_rows *prepared; /* that the samples belong to; NULL if they are as they came */
    const struct preparation *layout; /* a table's, for the names of its classes; or NULL */
    const int32_t *folds;             /* as the settings' row_folds */
};

static inline double row_weight(const struct training_data *data, size_t row)
{
    return data->weights ? data->weights[row] : 1;
}

#endif
