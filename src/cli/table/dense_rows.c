#include "cli/table/dense_rows.h"

#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "parallel/exchange.h"

void dense_rows_reserve(struct dense_rows *rows, size_t more, size_t expected)
{
    if (rows->values && rows->count + more <= rows->room)
        return;
    rows->room = rows->count + more + max_size(expected, rows->count / 2);
    rows->values = reallocate(rows->values, rows->room, rows->width * sizeof *rows->values);
    rows->labels = reallocate(rows->labels, rows->room, sizeof *rows->labels);
}

void dense_rows_free(struct dense_rows *rows)
{
    release(rows->values);
    release(rows->labels);
    *rows = (struct dense_rows){.width = rows->width};
}

struct run_places place_runs(struct comm *comm, size_t count)
{
    struct run_places places = {0};
    size_t *counts = allocate((size_t)comm_size(comm), sizeof *counts);
    comm_allgather(comm, &count, counts, sizeof count, ELEMENT_BYTE);
    for (int rank = 0; rank < comm_size(comm); rank++) {
        places.before = rank == comm_rank(comm) ? places.total : places.before;
        places.total += counts[rank];
        places.longest = max_size(places.longest, counts[rank]);
    }
    release(counts);
    return places;
}

/* Collective. Sends each record of `width` numbers to its owner, unless that is -1. Returns those
 * for this rank, in the order of their senders. */
static double *send_records(struct comm *comm, const double *records, size_t count, size_t width,
                            const int *owners, size_t *received)
{
    size_t ranks = (size_t)comm_size(comm), *counts = allocate_zeroed(2 * ranks, sizeof *counts);
    size_t *next = counts + ranks;
    for (size_t i = 0; i < count; i++)
        if (owners[i] >= 0)
            counts[owners[i]]++;
    for (size_t rank = 1; rank < ranks; rank++)
        next[rank] = next[rank - 1] + counts[rank - 1];
    double *sorted = allocate(count, width * sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        if (owners[i] >= 0)
            memcpy(sorted + next[owners[i]]++ * width, records + i * width, width * sizeof *sorted);
    double *own = comm_alltoall_list(comm, sorted, counts, width * sizeof *own, received, NULL);
    release(sorted);
    release(counts);
    return own;
}

void dense_rows_deal(struct dense_rows *rows, struct comm *comm, size_t from, size_t number,
                     size_t turn)
{
    if (comm_size(comm) == 1)
        return;
    size_t count = rows->count - from, width = rows->width, received;
    int *owners = allocate(count, sizeof *owners);
    for (size_t i = 0; i < count; i++)
        owners[i] = comm_owner(comm, (number + i) / turn);
    dense_rows_reserve(rows, 0, 0);
    double *labels = send_records(comm, rows->labels + from, count, 1, owners, &received);
    rows->count = from;
    dense_rows_reserve(rows, max_size(received, count), 0);
    memcpy(rows->labels + from, labels, received * sizeof *labels);
    release(labels);
    if (width > 0) {
        double *values =
            send_records(comm, rows->values + from * width, count, width, owners, &received);
        memcpy(rows->values + from * width, values, received * width * sizeof *values);
        release(values);
    }
    rows->count += received;
    release(owners);
}

/* Where the rows that stay go, and the new numbers of those that arrive. */
struct redeal {
    struct comm *comm;
    size_t count;
    int *owners;
    double *numbers;
};

static void redeal_array(const struct redeal *redeal, double **array, size_t width)
{
    size_t count;
    double *arrived =
        send_records(redeal->comm, *array, redeal->count, width, redeal->owners, &count);
    *array = reallocate(*array, count, width * sizeof **array);
    for (size_t k = 0; k < count; k++)
        memcpy(*array + comm_to_local(redeal->comm, (size_t)redeal->numbers[k]) * width,
               arrived + k * width, width * sizeof *arrived);
    release(arrived);
}

size_t dense_rows_drop(struct dense_rows *rows, struct comm *comm, const bool *dropped,
                       double **extras, size_t extra_count)
{
    size_t count = rows->count, own = 0, total;
    uint32_t *ids = allocate(count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        if (dropped[i])
            ids[own++] = (uint32_t)comm_to_global(comm, i);
    uint32_t *all = exchange_union(comm, ids, own, &total);
    struct redeal redeal = {comm, count, .owners = allocate(count, sizeof(int))};
    double *numbers = allocate(count, sizeof *numbers);
    for (size_t i = 0, before = 0; i < count; i++) {
        size_t id = comm_to_global(comm, i);
        while (before < total && all[before] < id)
            before++;
        numbers[i] = (double)(id - before);
        redeal.owners[i] = dropped[i] ? -1 : comm_owner(comm, id - before);
    }
    if (total > 0) {
        redeal.numbers = send_records(comm, numbers, count, 1, redeal.owners, &rows->count);
        rows->room = rows->count;
        redeal_array(&redeal, &rows->values, rows->width);
        redeal_array(&redeal, &rows->labels, 1);
        for (size_t k = 0; k < extra_count; k++)
            if (extras[k])
                redeal_array(&redeal, &extras[k], 1);
    }
    release(redeal.numbers);
    release(redeal.owners);
    release(numbers);
    release(all);
    release(ids);
    return total;
}

struct numbering {
    const struct samples *samples;
    uint32_t width, first_column;
};

static void number_columns(void *context, size_t first, size_t end)
{
    const struct numbering n = *(struct numbering *)context;
    for (size_t i = first; i < end; i++) {
        uint32_t *column = n.samples->column + i * n.width;
        n.samples->start[i + 1] = (i + 1) * n.width;
#pragma omp simd
        for (uint32_t c = 0; c < n.width; c++)
            column[c] = n.first_column + c;
    }
}

struct samples dense_rows_as_samples(struct dense_rows *rows, uint32_t first_column)
{
    dense_rows_reserve(rows, 0, 0);
    struct samples samples = {.count = rows->count,
                              .start = allocate(rows->count + 1, sizeof(size_t)),
                              .column = allocate(rows->count, rows->width * sizeof(uint32_t)),
                              .value = rows->values,
                              .label = rows->labels,
                              .columns = first_column + rows->width};
    samples.start[0] = 0;
    parallel_for(rows->count, ROW_GRAIN, number_columns,
                 &(struct numbering){&samples, (uint32_t)rows->width, first_column});
    *rows = (struct dense_rows){.width = rows->width};
    return samples;
}
