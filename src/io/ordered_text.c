#include "io/ordered_text.h"

#include <sched.h>

#include "core/call.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"

enum {
    RELAYED_PIECES = 64 /* that rank 0 holds at a time, or one from each rank: some megabytes */
};

struct turns {
    const struct ordered_text *text;
    FILE *stream;
    size_t first;
    atomic_size_t written;
};

static void write_in_turn(void *context, struct loop *loop)
{
    struct turns *turns = context;
    const struct ordered_text *text = turns->text;
    char *buffer = allocate(text->piece_room, 1);
    void *scratch = allocate_zeroed(text->scratch_bytes, 1);
    for (size_t piece; loop_next(loop, &piece); turns->written++) {
        char *end = text->format(text->context, turns->first + piece, scratch, buffer);
        for (; turns->written != piece; sched_yield())
            unwind_if_asked();
        fwrite(buffer, 1, (size_t)(end - buffer), turns->stream);
    }
    release(scratch);
    release(buffer);
}

static void write_pieces(const struct ordered_text *text, size_t first, size_t count, FILE *stream)
{
    if (count > 0)
        parallel_queue(count, threads_available(), write_in_turn,
                       &(struct turns){text, stream, first, 0});
}

struct text_relay relay_begin(FILE *destination, const struct comm *comm)
{
    struct memory_stream *memory = comm_rank(comm) == 0 ? NULL : memory_stream_open();
    return (struct text_relay){memory ? memory->stream : destination, memory};
}

void relay_end(struct text_relay relay, struct comm *comm)
{
    size_t size = 0;
    char *own = relay.memory ? memory_stream_close(relay.memory, &size) : allocate(0, 1);
    char *others = comm_gather_list(comm, own, size, 1, &size, NULL, 0);
    if (size > 0)
        fwrite(others, 1, size, relay.stream);
    release(others);
    release(own);
}

void ordered_text_write(const struct ordered_text *text, FILE *stream, struct comm *comm)
{
    size_t ranks = comm ? (size_t)comm_size(comm) : 1, rank = comm ? (size_t)comm_rank(comm) : 0;
    if (ranks == 1 || text->pieces <= 1) {
        write_pieces(text, 0, rank == 0 ? text->pieces : 0, stream);
        return;
    }
    size_t most = divide_up(RELAYED_PIECES, ranks) * ranks;
    for (size_t done = 0; done < text->pieces; done += most) {
        size_t count = min_size(most, text->pieces - done);
        size_t first = count * rank / ranks, end = count * (rank + 1) / ranks;
        struct text_relay relay = relay_begin(stream, comm);
        write_pieces(text, done + first, end - first, relay.stream);
        relay_end(relay, comm);
    }
}
