/* All that the library knows of MPI: a table of functions, which src/mpi/ fills.
 *
 * Each function is collective, takes host memory, and returns 0 or a code for describe(). None
 * allocates, so that one rank cannot fail in it alone. Sizes are not limited to an int. */
#ifndef WIDEMARGIN_PARALLEL_TRANSPORT_H
#define WIDEMARGIN_PARALLEL_TRANSPORT_H

#include "core/element.h"
#include "widemargin.h"

enum {
    EVERY_RANK = -1, /* as a root */
    SAME_HOST = -1,  /* as a colour */
};

enum movement {
    MOVE_BROADCAST,
    MOVE_SCATTER,
    MOVE_GATHER,
    MOVE_ALLGATHER,
    MOVE_ALLTOALL,
};

/* Where the bytes for, or from, one rank lie in a buffer. */
struct extent {
    size_t offset, bytes;
};

struct transport {
    const struct transport_ops *ops; /* NULL for a process on its own */
    int rank, size;
    size_t max_count; /* the most that one MPI call can count; tests lower it */
    void *state;
};

struct transport_ops {
    const char *version; /* first in every release: the two libraries must be of the same one */
    size_t (*state_bytes)(int ranks);
    /* Fills `group`, whose state has room for as many ranks as the parent has. */
    int (*split)(const struct transport *parent, int colour, struct transport *group);
    void (*close)(struct transport *group);

    /* These two are in place when send == receive. The reduction is not an average. */
    int (*reduce)(const struct transport *transport, const void *send, void *receive, size_t count,
                  enum element type, enum reduction operation, int root);
    int (*move)(const struct transport *transport, enum movement movement, const void *send,
                void *receive, size_t part_bytes, int root);

    /* The extents are by rank. To gather to all, each rank sends the same bytes to every one. */
    int (*allgather_lists)(const struct transport *transport, const void *send, void *receive,
                           const struct extent *from);
    int (*exchange)(const struct transport *transport, const void *send, const struct extent *to,
                    void *receive, const struct extent *from);

    /* Not collective. For the code 0, it names the MPI library. */
    void (*describe)(int code, char *text, size_t room);
};

/* Exported for libwidemargin-mpi alone. The context works on a split of the transport, so the
 * state of this one needs no room for lists. */
__attribute__((visibility("default"))) wm_status
wm_context_create_on_transport(const struct transport *transport, const wm_options *options,
                               wm_context **context, wm_error *error);

#endif
