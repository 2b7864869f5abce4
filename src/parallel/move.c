/* The collectives that move equal parts without combining them. */
#include "core/numbers.h"
#include "parallel/collective.h"
#include "parallel/staging.h"

/* This rank sends and receives so many parts of part_bytes each. */
static void move(struct comm *comm, enum movement movement, const void *send, int send_parts,
                 void *receive, int receive_parts, size_t part_bytes, int root)
{
    const struct transport *transport = &comm->transport;
    if (transport->size == 1) {
        if (movement != MOVE_BROADCAST)
            copy_locally(comm, send, receive, part_bytes);
        return;
    }
    size_t send_bytes = part_bytes * (size_t)send_parts;
    size_t bytes = max_size(send_bytes, part_bytes * (size_t)receive_parts);
    if (send == receive)
        receive_parts = transport->size;
    struct staging staging =
        staging_begin(comm, send, send_bytes, receive, part_bytes * (size_t)receive_parts);
    collective_begin(comm);
    collective_check(comm, transport->ops->move(transport, movement, staging.send, staging.receive,
                                                part_bytes, root));
    collective_end(comm, bytes);
    staging_end(comm, &staging);
}

void comm_broadcast(struct comm *comm, void *buffer, size_t count, enum element type, int root)
{
    bool is_root = comm_rank(comm) == root;
    move(comm, MOVE_BROADCAST, is_root ? buffer : NULL, is_root, is_root ? NULL : buffer, !is_root,
         count * element_size(type), root);
}

void comm_scatter(struct comm *comm, const void *send, void *receive, size_t count,
                  enum element type, int root)
{
    move(comm, MOVE_SCATTER, send, comm_rank(comm) == root ? comm_size(comm) : 0, receive, 1,
         count * element_size(type), root);
}

void comm_gather(struct comm *comm, const void *send, void *receive, size_t count,
                 enum element type, int root)
{
    move(comm, MOVE_GATHER, send, 1, receive, comm_rank(comm) == root ? comm_size(comm) : 0,
         count * element_size(type), root);
}

void comm_allgather(struct comm *comm, const void *send, void *receive, size_t count,
                    enum element type)
{
    move(comm, MOVE_ALLGATHER, send, 1, receive, comm_size(comm), count * element_size(type),
         EVERY_RANK);
}

void comm_alltoall(struct comm *comm, const void *send, void *receive, size_t count,
                   enum element type)
{
    move(comm, MOVE_ALLTOALL, send, comm_size(comm), receive, comm_size(comm),
         count * element_size(type), EVERY_RANK);
}
