/* For the tests of widemargin_mpi.h, which run under mpirun. */
#ifndef WIDEMARGIN_TESTS_WORLD_H
#define WIDEMARGIN_TESTS_WORLD_H

#include "fixtures.h"
#include "widemargin_mpi.h"

static int rank, ranks;

static inline void world_start(void)
{
    int granted;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

static inline wm_context *world_context(wm_options options)
{
    wm_context *context;
    MUST(wm_context_create_mpi(MPI_COMM_WORLD, &options, &context, &error));
    return context;
}

/* Rank r's share of the rows grows with r, and so rank 0 has none unless it is alone. */
static inline size_t share_start(size_t count, int of_rank)
{
    size_t r = (size_t)of_rank, all = (size_t)ranks;
    return all == 1 ? count * r : count * r * (r - 1) / (all * (all - 1));
}

static inline wm_status bring_share(wm_context *context, const struct clouds *clouds,
                                    const double *weights, wm_data **data)
{
    size_t first = share_start(clouds->count, rank);
    wm_rows rows = some_rows(clouds, first, share_start(clouds->count, rank + 1) - first);
    if (rows.count == 0) {
        rows.values = NULL;
        return wm_data_create(context, &rows, NULL, NULL, data, &error);
    }
    return wm_data_create(context, &rows, clouds->labels + first, weights ? weights + first : NULL,
                          data, &error);
}

/* Collective. */
static inline bool same_on_all_ranks(const void *bytes, size_t size)
{
    void *rank_0s = memcpy(malloc(size), bytes, size);
    MPI_Bcast(rank_0s, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
    bool same = memcmp(rank_0s, bytes, size) == 0;
    free(rank_0s);
    return same;
}

#endif
