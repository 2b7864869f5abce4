/* The insides of the public handles. The tools use them too, for their files, ranks and timers. */
#ifndef WIDEMARGIN_API_HANDLES_H
#define WIDEMARGIN_API_HANDLES_H

#include "core/model.h"
#include "core/results.h"
#include "core/timing.h"
#include "parallel/comm.h"

struct wm_context {
    struct runtime runtime;
    wm_options options;
    struct comm *comm;
    struct device *device;
    bool device_is_attached;
    bool divides_models; /* for a tool that will only write them: see struct model */
    size_t rows; /* that this rank has last trained on or predicted, for the timing report */
};

struct wm_data {
    char *name;
    struct samples samples; /* this rank's, compacted, with labels and ids */
    double *weights;        /* or NULL */
    size_t total_rows, features;
    bool is_matrix, precomputed;
    struct preparation *layout; /* a table's columns and classes, not yet fitted; or NULL */
    int rank, ranks;            /* of the context that dealt the rows */
};

struct wm_model {
    struct model model;
    wm_model_format format; /* that it was loaded from */
    wm_summary *summaries;
    unsigned warnings;
    struct predictor *_Atomic predictor; /* made at the first prediction */
};

struct wm_checkpoint {
    struct checkpoint_folder *folder; /* on rank 0, as is `found` */
    struct checkpoint found;
    double interval;
    atomic_bool requested;
};

#endif
