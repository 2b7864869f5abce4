/* The collectives that combine the ranks' values. */
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/collective.h"
#include "parallel/staging.h"

static bool gets_result(const struct comm *comm, int root)
{
    return root == EVERY_RANK || root == comm->transport.rank;
}

static void combine(struct comm *comm, const void *send, void *receive, size_t count,
                    enum element type, enum reduction operation, int root)
{
    const struct transport *transport = &comm->transport;
    collective_begin(comm);
    collective_check(
        comm, transport->ops->reduce(transport, send, receive, count, type, operation, root));
    collective_end(comm, count * element_size(type));
}

static void convert(const void *from, enum element from_type, void *to, enum element to_type,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        element_set(to, i, to_type, element_get(from, i, from_type));
}

/* The types whose sum would soon overflow, though their average cannot, are added as float64. */
static void average(struct comm *comm, const void *send, void *receive, size_t count,
                    enum element type, int root)
{
    size_t results = gets_result(comm, root) ? count : 0;
    if (type == ELEMENT_FLOAT16 || type == ELEMENT_INT32) {
        double *wide = allocate(count, sizeof *wide);
        convert(send, type, wide, ELEMENT_FLOAT64, count);
        average(comm, wide, wide, count, ELEMENT_FLOAT64, root);
        convert(wide, ELEMENT_FLOAT64, receive, type, results);
        release(wide);
        return;
    }
    combine(comm, send, receive, count, type, REDUCE_SUM, root);
    for (size_t i = 0; i < results; i++) {
        if (type == ELEMENT_INT64)
            ((int64_t *)receive)[i] /= comm->transport.size;
        else
            element_set(receive, i, type, element_get(receive, i, type) / comm->transport.size);
    }
}

void comm_reduce(struct comm *comm, const void *send, void *receive, size_t count,
                 enum element type, enum reduction operation, int root)
{

    size_t bytes = count * element_size(type);
    if (comm->transport.size == 1) {
        copy_locally(comm, send, receive, bytes);
        return;
    }
    struct staging staging =
        staging_begin(comm, send, bytes, receive, gets_result(comm, root) ? bytes : 0);
    if (operation == REDUCE_AVERAGE)
        average(comm, staging.send, staging.receive, count, type, root);
    else
        combine(comm, staging.send, staging.receive, count, type, operation, root);
    staging_end(comm, &staging);
}

void comm_allreduce(struct comm *comm, const void *send, void *receive, size_t count,
                    enum element type, enum reduction operation)
{
    comm_reduce(comm, send, receive, count, type, operation, EVERY_RANK);
}

double comm_sum(struct comm *comm, double value)
{
    comm_allreduce(comm, &value, &value, 1, ELEMENT_FLOAT64, REDUCE_SUM);
    return value;
}

double comm_max(struct comm *comm, double value)
{
    comm_allreduce(comm, &value, &value, 1, ELEMENT_FLOAT64, REDUCE_MAX);
    return value;
}

size_t comm_total(struct comm *comm, size_t count)
{
    int64_t total = (int64_t)count;
    comm_allreduce(comm, &total, &total, 1, ELEMENT_INT64, REDUCE_SUM);
    return (size_t)total;
}
