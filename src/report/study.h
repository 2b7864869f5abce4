/* A scaling study: runs sorted into series that can be compared. */
#ifndef WIDEMARGIN_REPORT_STUDY_H
#define WIDEMARGIN_REPORT_STUDY_H

#include "report/network.h"
#include "report/speed_up.h"

struct series {
    enum series_kind scaling;
    size_t count;
    struct study_point *points; /* by rising workers */
};

struct study {
    size_t series_count;
    struct series *series;
    size_t median_count;
    struct timing *medians; /* which the points refer to */
    size_t note_count;
    char **notes;           /* what is not comparable, or should be read with care */
    struct network network; /* empty unless the caller fills it */
};

struct study study_of(const struct timing *runs, size_t count);
void study_free(struct study *study);

/* Whether a run's text names nothing: it never loaded BLAS, or never started MPI. */
bool is_unused(const struct timing *run, enum timing_text text);

#endif
