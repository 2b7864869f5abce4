/* libwidemargin-mpi: the table of parallel/transport.h, on any MPI of version 3.0 or later. */
#include "parallel/transport.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/numbers.h"
#include "widemargin_mpi.h"

struct mpi_state {
    MPI_Comm comm;
    MPI_Request requests[]; /* two for each rank */
};

static MPI_Comm comm_of(const struct transport *transport)
{
    return ((const struct mpi_state *)transport->state)->comm;
}

static size_t state_bytes(int ranks)
{
    return sizeof(struct mpi_state) + 2 * (size_t)ranks * sizeof(MPI_Request);
}

static int split(const struct transport *parent, int colour, struct transport *group)
{
    MPI_Comm *comm = &((struct mpi_state *)group->state)->comm;
    int code = colour == SAME_HOST ? MPI_Comm_split_type(comm_of(parent), MPI_COMM_TYPE_SHARED,
                                                         parent->rank, MPI_INFO_NULL, comm)
                                   : MPI_Comm_split(comm_of(parent), colour, parent->rank, comm);
    if (code != MPI_SUCCESS)
        return code;
    MPI_Comm_rank(*comm, &group->rank);
    MPI_Comm_size(*comm, &group->size);
    return MPI_Comm_set_errhandler(*comm, MPI_ERRORS_RETURN);
}

/* A program may free its context too late, as an interpreter does when it exits. */
static void close_group(struct transport *group)
{
    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized)
        MPI_Comm_free(&((struct mpi_state *)group->state)->comm);
}

/* MPI 3.1 has no 16-bit float, so halves travel as integers, with operations of our own. */
static void combine_halves(enum reduction operation, const void *in, void *inout, int count)
{
    for (size_t i = 0; i < (size_t)count; i++) {
        double a = element_get(in, i, ELEMENT_FLOAT16);
        double b = element_get(inout, i, ELEMENT_FLOAT16);
        element_set(inout, i, ELEMENT_FLOAT16, reduction_step(operation, a, b));
    }
}

#define ON_HALVES(name, operation)                                                                 \
    static void name(void *in, void *inout, int *count, MPI_Datatype *type)                        \
    {                                                                                              \
        (void)type;                                                                                \
        combine_halves(operation, in, inout, *count);                                              \
    }
ON_HALVES(sum_halves, REDUCE_SUM)
ON_HALVES(max_halves, REDUCE_MAX)
ON_HALVES(min_halves, REDUCE_MIN)
ON_HALVES(multiply_halves, REDUCE_PRODUCT)

/* MPI's operations take only its basic types, so a long reduction goes in chunks. */
static int reduce(const struct transport *transport, const void *send, void *receive, size_t count,
                  enum element type, enum reduction operation, int root)
{
    const MPI_Datatype types[] = {
        [ELEMENT_INT32] = MPI_INT32_T,    [ELEMENT_INT64] = MPI_INT64_T,
        [ELEMENT_FLOAT16] = MPI_UINT16_T, [ELEMENT_FLOAT32] = MPI_FLOAT,
        [ELEMENT_FLOAT64] = MPI_DOUBLE,
    };
    const struct {
        MPI_Op built_in;
        MPI_User_function *on_halves;
    } operations[] = {
        [REDUCE_SUM] = {MPI_SUM, sum_halves},
        [REDUCE_MAX] = {MPI_MAX, max_halves},
        [REDUCE_MIN] = {MPI_MIN, min_halves},
        [REDUCE_PRODUCT] = {MPI_PROD, multiply_halves},
    };
    MPI_Op op = operations[operation].built_in;
    int code = type == ELEMENT_FLOAT16 ? MPI_Op_create(operations[operation].on_halves, true, &op)
                                       : MPI_SUCCESS;
    if (code != MPI_SUCCESS)
        return code;
    size_t size = element_size(type), chunk = max_size(transport->max_count / size, 1);
    for (size_t done = 0; code == MPI_SUCCESS && done < count; done += chunk) {
        int length = (int)min_size(chunk, count - done);
        bool receives = receive && (root == EVERY_RANK || root == transport->rank);
        void *to = receives ? (char *)receive + done * size : NULL;
        const void *from = to && send == receive ? MPI_IN_PLACE : (const char *)send + done * size;
        code = root == EVERY_RANK
                   ? MPI_Allreduce(from, to, length, types[type], op, comm_of(transport))
                   : MPI_Reduce(from, to, length, types[type], op, root, comm_of(transport));
    }
    if (type == ELEMENT_FLOAT16)
        MPI_Op_free(&op);
    return code;
}

/* Any number of bytes, as MPI's int count of a datatype. */
struct span {
    int count;
    MPI_Datatype type;
};

/* Too many bytes to count become one item of a type made of whole chunks and a remainder. */
static struct span span_of(const struct transport *transport, size_t bytes)
{
    size_t most = transport->max_count;
    if (bytes <= most)
        return (struct span){(int)bytes, MPI_BYTE};
    int lengths[] = {(int)(bytes / most), (int)(bytes % most)};
    MPI_Aint offsets[] = {0, (MPI_Aint)(bytes - bytes % most)};
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    MPI_Type_contiguous((int)most, MPI_BYTE, &types[0]);
    struct span span = {.count = 1};
    MPI_Type_create_struct(2, lengths, offsets, types, &span.type);
    MPI_Type_commit(&span.type);
    MPI_Type_free(&types[0]);
    return span;
}

/* Messages that are under way keep their type. */
static void span_free(struct span *span)
{
    if (span->type != MPI_BYTE)
        MPI_Type_free(&span->type);
}

static int move_parts(const struct transport *transport, enum movement movement, const void *send,
                      void *receive, struct span part, void *own_part, int root)
{
    MPI_Comm comm = comm_of(transport);
    int n = part.count;
    if (own_part && transport->rank == root)
        own_part = MPI_IN_PLACE;
    switch (movement) {
    case MOVE_BROADCAST:
        return MPI_Bcast(transport->rank == root ? (void *)send : receive, n, part.type, root,
                         comm);
    case MOVE_SCATTER:
        return MPI_Scatter(send, n, part.type, own_part ? own_part : receive, n, part.type, root,
                           comm);
    case MOVE_GATHER:
        return MPI_Gather(own_part ? own_part : send, n, part.type, receive, n, part.type, root,
                          comm);
    case MOVE_ALLGATHER:
        return MPI_Allgather(own_part ? MPI_IN_PLACE : send, n, part.type, receive, n, part.type,
                             comm);
    default:
        return MPI_Alltoall(own_part ? MPI_IN_PLACE : send, n, part.type, receive, n, part.type,
                            comm);
    }
}

static int move(const struct transport *transport, enum movement movement, const void *send,
                void *receive, size_t part_bytes, int root)
{
    if (part_bytes == 0)
        return MPI_SUCCESS;
    struct span part = span_of(transport, part_bytes);
    void *own_part =
        send == receive ? (char *)receive + part_bytes * (size_t)transport->rank : NULL;
    int code = move_parts(transport, movement, send, receive, part, own_part, root);
    span_free(&part);
    return code;
}

static int wait_for(int count, MPI_Request *requests)
{
    /* GCC takes MPICH's constant for an array with no room. */
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    return MPI_Waitall(count, requests, ignored);
}

/* Each rank starts with its neighbour, to spread the load. */
static int exchange(const struct transport *transport, const void *send, const struct extent *to,
                    void *receive, const struct extent *from)
{
    struct mpi_state *state = transport->state;
    int posted = 0, code = MPI_SUCCESS, ranks = transport->size;
    for (int k = 0; code == MPI_SUCCESS && k < 2 * ranks; k++) {
        int peer = (transport->rank + (k < ranks ? ranks - k : k)) % ranks;
        struct extent extent = k < ranks ? from[peer] : to[peer];
        if (extent.bytes == 0)
            continue;
        struct span span = span_of(transport, extent.bytes);
        MPI_Request *request = &state->requests[posted++];
        code = k < ranks ? MPI_Irecv((char *)receive + extent.offset, span.count, span.type, peer,
                                     0, state->comm, request)
                         : MPI_Isend((const char *)send + extent.offset, span.count, span.type,
                                     peer, 0, state->comm, request);
        span_free(&span);
    }
    return code == MPI_SUCCESS ? wait_for(posted, state->requests) : code;
}

/* Posts the transfer of `count` ranks' lists from rank `first` on, which may wrap round to rank 0.
 */
static int post_lists(const struct transport *transport, char *lists, const struct extent *from,
                      int first, int count, int peer, bool receives, MPI_Request requests[2])
{
    int code = MPI_SUCCESS;
    for (int piece = 0; code == MPI_SUCCESS && count > 0; piece++, first = 0) {
        int taken = count < transport->size - first ? count : transport->size - first;
        const struct extent *last = &from[first + taken - 1];
        char *start = lists + from[first].offset;
        struct span span = span_of(transport, last->offset + last->bytes - from[first].offset);
        MPI_Comm comm = comm_of(transport);
        code = receives ? MPI_Irecv(start, span.count, span.type, peer, 0, comm, &requests[piece])
                        : MPI_Isend(start, span.count, span.type, peer, 0, comm, &requests[piece]);
        span_free(&span);
        count -= taken;
    }
    return code;
}

/* Bruck's algorithm: each step doubles the run of lists that a rank holds. MPI_Allgatherv would
 * take a ring at these sizes, with a step for each rank, and a round's lists are too short for
 * that. */
static int allgather_lists(const struct transport *transport, const void *send, void *receive,
                           const struct extent *from)
{
    int ranks = transport->size, rank = transport->rank, code = MPI_SUCCESS;
    if (from[rank].bytes > 0)
        memcpy((char *)receive + from[rank].offset, send, from[rank].bytes);
    for (int held = 1; code == MPI_SUCCESS && held < ranks; held *= 2) {
        MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL,
                                  MPI_REQUEST_NULL};
        int count = held < ranks - held ? held : ranks - held;
        int after = (rank + held) % ranks, before = (rank + ranks - held) % ranks;
        code = post_lists(transport, receive, from, after, count, after, true, requests);
        if (code == MPI_SUCCESS)
            code = post_lists(transport, receive, from, rank, count, before, false, requests + 2);
        if (code == MPI_SUCCESS)
            code = wait_for(COUNT_OF(requests), requests);
    }
    return code;
}

static void describe(int code, char *text, size_t room)
{
    char whole[MPI_MAX_LIBRARY_VERSION_STRING + MPI_MAX_ERROR_STRING] = "";
    int length;
    if (code == MPI_SUCCESS)
        MPI_Get_library_version(whole, &length);
    else
        MPI_Error_string(code, whole, &length);
    for (char *tab; (tab = strchr(whole, '\t'));)
        *tab = ' ';
    snprintf(text, room, "%.*s", (int)strcspn(whole, code == MPI_SUCCESS ? ",\n" : "\n"), whole);
}

static const struct transport_ops mpi_ops = {
    WIDEMARGIN_VERSION, state_bytes, split,    close_group, reduce, move,
    allgather_lists,    exchange,    describe,
};

static wm_status refuse(const char *message, wm_error *error)
{
    if (error) {
        error->status = WM_INVALID;
        snprintf(error->message, sizeof error->message, "%s", message);
    }
    return WM_INVALID;
}

wm_status wm_context_create_mpi(MPI_Comm comm, const wm_options *options, wm_context **context,
                                wm_error *error)
{
    int initialized, finalized, level, joins_two_groups;
    *context = NULL;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized)
        return refuse("MPI is not running: call this between MPI_Init_thread and MPI_Finalize",
                      error);
    MPI_Query_thread(&level);

    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &joins_two_groups) != MPI_SUCCESS ||
        joins_two_groups)
        return refuse("the communicator is null, or is an intercommunicator", error);
    wm_options granted = options ? *options : (wm_options){0};
    if (level < MPI_THREAD_FUNNELED)
        granted.threads = 1;
    struct transport transport = {&mpi_ops, .max_count = INT_MAX,
                                  .state = &(struct mpi_state){comm}};
    MPI_Comm_rank(comm, &transport.rank);
    MPI_Comm_size(comm, &transport.size);
    return wm_context_create_on_transport(&transport, &granted, context, error);
}
