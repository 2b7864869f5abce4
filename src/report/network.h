/* svm_commbench's results, as a table and as plots. */
#ifndef WIDEMARGIN_REPORT_NETWORK_H
#define WIDEMARGIN_REPORT_NETWORK_H

#include "core/error.h"
#include "core/timing.h"
#include "report/table.h"

enum {
    NETWORK_NAME_ROOM = 32,
};

struct network_result {
    double bytes;
    double seconds, bytes_per_second; /* the median latency, and the bus bandwidth at that */
};

/* One file's results for one collective, type and operation. */
struct network_trial {
    char collective[NETWORK_NAME_ROOM], type[NETWORK_NAME_ROOM], operation[NETWORK_NAME_ROOM];
    char allreduce[NETWORK_NAME_ROOM];
    double ranks;
    bool in_place;
    size_t file, position; /* in the order of reading */
    size_t count;
    struct network_result *results; /* by rising size */
};

struct network {
    size_t files, count;
    struct network_trial *trials;
};

/* As timing_read(), but svm_commbench's results go to the network, and leave the
 * timing zeroed. */
bool timing_or_network_read(struct timing *timing, struct network *network, const char *path,
                            struct error *err);

/* Adds a result from the latest file. Of the trial, only the names and settings are read. */
void network_add(struct network *network, const struct network_trial *trial,
                 struct network_result result);
void network_sort(struct network *network); /* once, after the last file */
void network_free(struct network *network);

/* For each file and collective, the latency at the smallest size and the highest bandwidth. */
struct text_table network_table(const struct network *network);

/* One file makes one plot, with a curve for each collective. Several make a plot for each
 * collective, with a curve for each file. A plot is named by its first trial. */
bool network_begins_plot(const struct network *network, size_t trial);

enum network_measure {
    NETWORK_LATENCY,
    NETWORK_BANDWIDTH,
};

void plot_network(const struct network *network, size_t first, enum network_measure measure,
                  FILE *out);

#endif
