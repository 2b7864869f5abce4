#include "report/network.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "report/chart.h"

static bool same_collective(const struct network_trial *a, const struct network_trial *b)
{
    return strcmp(a->collective, b->collective) == 0;
}

/* Makes room for one more item, in a list that doubles whenever its count is a power of two. */
static void *grown(void *list, size_t count, size_t size)
{
    return count & (count - 1) ? list : reallocate(list, max_size(2 * count, 1), size);
}

void network_add(struct network *network, const struct network_trial *trial,
                 struct network_result result)
{
    struct network_trial *last = network->count ? &network->trials[network->count - 1] : NULL;
    if (!last || last->file != network->files || !same_collective(last, trial) ||
        strcmp(last->type, trial->type) != 0 || strcmp(last->operation, trial->operation) != 0) {
        network->trials = grown(network->trials, network->count, sizeof *trial);
        last = &network->trials[network->count];
        *last = *trial;
        last->file = network->files;
        last->position = network->count++;
    }
    last->results = grown(last->results, last->count, sizeof result);
    last->results[last->count++] = result;
}

/* Training mostly sends float64, so that comes first among a file's trials of a collective. */
static int by_collective_ranks_and_file(const void *left, const void *right)
{
    const struct network_trial *a = left, *b = right;
    if (!same_collective(a, b))
        return strcmp(a->collective, b->collective);
    if (a->ranks != b->ranks)
        return a->ranks < b->ranks ? -1 : 1;
    int by_type = !strcmp(b->type, "float64") - !strcmp(a->type, "float64");
    return a->file == b->file && by_type ? by_type : a->position < b->position ? -1 : 1;
}

void network_sort(struct network *network)
{
    if (network->count)
        qsort(network->trials, network->count, sizeof *network->trials,
              by_collective_ranks_and_file);
}

void network_free(struct network *network)
{
    for (size_t k = 0; k < network->count; k++)
        release(network->trials[k].results);
    release(network->trials);
    *network = (struct network){0};
}

/* A file's first trial of a collective stands for its other types and operations. */
static bool is_first_of_kind(const struct network *network, size_t k)
{
    const struct network_trial *trial = &network->trials[k];
    return k == 0 || trial[-1].file != trial->file || !same_collective(trial - 1, trial);
}

struct text_table network_table(const struct network *network)
{
    static const char *const titles[] = {
        "collective",   "type",       "operation",         "allreduce", "ranks",
        "least\nbytes", "median\nus", "highest\nbus MB/s", "at\nbytes",
    };
    struct text_table table = table_begin(titles, COUNT_OF(titles), 4);
    for (size_t k = 0; k < network->count; k++) {
        const struct network_trial *trial = &network->trials[k];
        if (!is_first_of_kind(network, k))
            continue;
        const struct network_result *fastest = trial->results;
        for (size_t i = 0; i < trial->count; i++)
            if (trial->results[i].bytes_per_second > fastest->bytes_per_second)
                fastest = &trial->results[i];
        bool moves_data = fastest->bytes_per_second > 0;
        table_add(&table, "%s%s", trial->collective, trial->in_place ? " in place" : "");
        table_add(&table, "%s", trial->type);
        table_add(&table, "%s", trial->operation);
        table_add(&table, "%s", trial->allreduce);
        table_add_number(&table, CELL_WHOLE, trial->ranks);
        table_add_number(&table, CELL_WHOLE, trial->results->bytes);
        table_add_number(&table, CELL_RATIO, 1e6 * trial->results->seconds);
        table_add_number(&table, CELL_RATIO, moves_data ? 1e-6 * fastest->bytes_per_second : NAN);
        table_add_number(&table, CELL_WHOLE, moves_data ? fastest->bytes : NAN);
    }
    return table;
}

/* A barrier has no size to plot. */
static bool is_plotted(const struct network *network, size_t k)
{
    return is_first_of_kind(network, k) && network->trials[k].results->bytes > 0;
}

static bool share_plot(const struct network *network, size_t a, size_t b)
{
    return network->files == 1 || same_collective(&network->trials[a], &network->trials[b]);
}

bool network_begins_plot(const struct network *network, size_t trial)
{
    if (!is_plotted(network, trial))
        return false;
    for (size_t k = trial; k-- > 0 && share_plot(network, k, trial);)
        if (is_plotted(network, k))
            return false;
    return true;
}

struct curve_label {
    char text[4 * NETWORK_NAME_ROOM];
};

static struct curve_label label_of(const struct network *network, const struct network_trial *trial)
{
    struct curve_label label;
    bool chosen = *trial->allreduce && strcmp(trial->allreduce, "auto") != 0;
    if (network->files == 1)
        snprintf(label.text, sizeof label.text, "%s", trial->collective);
    else
        snprintf(label.text, sizeof label.text, "%g ranks%s%s%s", trial->ranks, chosen ? ", " : "",
                 chosen ? trial->allreduce : "", trial->in_place ? ", in place" : "");
    return label;
}

void plot_network(const struct network *network, size_t first, enum network_measure measure,
                  FILE *out)
{
    bool is_latency = measure == NETWORK_LATENCY;
    struct chart_curve *curves = allocate(network->count - first, sizeof *curves);
    struct curve_label *labels = allocate(network->count - first, sizeof *labels), x_title;
    size_t count = 0;
    for (size_t k = first; k < network->count && share_plot(network, first, k); k++) {
        const struct network_trial *trial = &network->trials[k];
        if (!is_plotted(network, k))
            continue;
        struct chart_mark *marks = allocate(trial->count, sizeof *marks);
        for (size_t i = 0; i < trial->count; i++) {
            struct network_result result = trial->results[i];
            marks[i] =
                (struct chart_mark){result.bytes, .y = is_latency ? 1e6 * result.seconds
                                                                  : 1e-6 * result.bytes_per_second};
        }
        labels[count] = label_of(network, trial);
        curves[count] = (struct chart_curve){
            {labels[count].text, chart_colour(count), DRAWN_AS_LINE}, trial->count, marks};
        count++;
    }
    if (network->files == 1)
        snprintf(x_title.text, sizeof x_title.text, "Bytes, on %g ranks", network->trials->ranks);
    else
        snprintf(x_title.text, sizeof x_title.text, "Bytes, in %s",
                 network->trials[first].collective);
    chart_curves(out,
                 (struct chart_titles){is_latency ? "Latency" : "Bus bandwidth", x_title.text,
                                       is_latency ? "Microseconds" : "Bus MB/s"},
                 curves, count);
    release(labels);
    release(curves);
}
