#include "cli/table/record_source.h"

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "io/data_file.h"
#include "io/row_parser.h"

enum {
    FIRST_STEP = 32 << 10,        /* enough for most headers, and a sample of the rows */
    BYTES_PER_THREAD = 512 << 10, /* with the numbers that they become, they fit a core's cache */
    LARGEST_STEP = 32 << 20,
};

bool record_source_open(struct record_source *source, const char *path, size_t row_limit,
                        bool eager, struct comm *comm, struct error *err)
{
    *source = (struct record_source){comm, path, input_name(path), .next.line = 1,
                                     .rows_wanted = row_limit ? row_limit : SIZE_MAX};
    if (comm_rank(comm) == 0)
        source->text = text_open(input_open(path, err), FIRST_STEP, MAX_LINE_BYTES);
    size_t sizes[] = {min_size(threads_available() * BYTES_PER_THREAD, LARGEST_STEP),
                      source->text ? input_size(text_input(source->text)) : 0};
    if (source->text && eager)
        input_read_eagerly(text_input(source->text));
    if (!comm_all_ok(comm, comm_rank(comm) != 0 || source->text, err))
        return false;
    comm_broadcast(comm, sizes, sizeof sizes, ELEMENT_BYTE, 0);
    source->part_bytes = sizes[0];
    source->file_bytes = sizes[1];
    return true;
}

void record_source_close(struct record_source *source)
{
    text_close(source->text);
    shared_file_close(source->shared);
    cell_splitter_free(&source->splitter);
    release(source->held);
    release(source->received);
}

size_t count_file_lines(struct lines records)
{
    size_t bytes = (size_t)(records.end - records.begin);
    bool joined = bytes > 0 && memchr(records.begin, '\r', bytes);
    return count_byte(records, '\n') + (joined ? count_byte(records, '\r') : 0);
}

static struct lines unspent(const struct record_source *source)
{
    return source->held
               ? (struct lines){source->held + source->given, source->held + source->held_bytes}
               : (struct lines){0};
}

static void hold(struct record_source *source, struct lines block)
{
    size_t kept = source->held_bytes - source->given, more = (size_t)(block.end - block.begin);
    if (source->given > 0)
        memmove(source->held, source->held + source->given, kept);
    source->given = 0;
    source->held_bytes = kept + more;
    source->held = reallocate(source->held, kept + more + DECIMAL_OVERREAD, 1);
    memset(mempcpy(source->held + kept, block.begin, more), 0, DECIMAL_OVERREAD);
}

static bool read_block(struct record_source *source, struct lines *block, struct error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    bool is_first = !source->held && source->next.line == 1;
    if (!text_next_block(source->text, block, err))
        return false;
    source->ended = block->begin == block->end;
    if (is_first && strncmp(block->begin, byte_order_mark, strlen(byte_order_mark)) == 0)
        block->begin += strlen(byte_order_mark);
    return true;
}

bool record_source_look_ahead(struct record_source *source, struct lines *held, struct error *err)
{
    struct lines block;
    if (!read_block(source, &block, err))
        return false;
    hold(source, block);
    *held = unspent(source);
    return true;
}

void record_source_skip(struct record_source *source, size_t bytes)
{
    const char *begin = unspent(source).begin;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): look-ahead has read `bytes`. */
    source->next.line += count_file_lines((struct lines){begin, begin + bytes});
    source->given += bytes;
}

/* On rank 0. Most blocks have no record that goes on past its line, and so need no copy. */
static bool read_records(struct record_source *source, struct lines *records, struct error *err)
{
    for (;;) {
        if (source->given < source->held_bytes) {
            char *begin = source->held + source->given, *end = source->held + source->held_bytes;
            char *whole = join_records(&source->splitter, begin, end);
            *records = (struct lines){begin, source->ended ? end : whole};
            source->given += (size_t)(records->end - begin);
            if (records->end > begin)
                return true;
            if (end - begin > MAX_LINE_BYTES)
                return fail(err, "%s:%zu: the row is longer than the limit of %d MB", source->name,
                            source->next.line, MAX_LINE_BYTES >> 20);
        }
        if (!read_block(source, records, err))
            return false;
        if (source->given == source->held_bytes && find_open_quote(*records) == records->end)
            return true;
        hold(source, *records);
    }
}

static bool read_to_limit(struct record_source *source, struct lines *records, struct error *err)
{
    if (source->rows_wanted == 0)
        return input_verify(text_input(source->text), err);
    if (!read_records(source, records, err))
        return false;
    if (source->rows_wanted == SIZE_MAX)
        return true;
    const char *at = records->begin;
    for (; at < records->end && source->rows_wanted > 0; at = next_line(at))
        source->rows_wanted -= !is_empty_record(at, source->splitter.separator);
    records->end = at;
    return true;
}

/* Collective. Cuts rank 0's records into runs of about equal size. */
static struct lines scatter(struct record_source *source, struct lines records)
{
    size_t ranks = (size_t)comm_size(source->comm), bytes = (size_t)(records.end - records.begin);
    size_t *sizes = allocate_zeroed(ranks, sizeof *sizes);
    for (size_t rank = 0, done = 0; done < bytes; done += sizes[rank++]) {
        size_t due = divide_up(bytes * (rank + 1), ranks);
        if (due > done)
            sizes[rank] = (size_t)(next_line(records.begin + due - 1) - records.begin) - done;
    }
    release(source->received);
    char *own = comm_scatter_list(source->comm, records.begin, sizes, 1, &bytes, 0);
    release(sizes);
    source->received = reallocate(own, bytes + DECIMAL_OVERREAD, 1);
    memset(source->received + bytes, 0, DECIMAL_OVERREAD);
    return (struct lines){source->received, source->received + bytes};
}

/* Collective. Numbers the runs' lines, and drops those after the first rank that stopped short. */
static bool join_runs(struct record_source *source, struct record_run *run, bool stopped)
{
    struct run_size {
        size_t stopped, bytes, lines;
    } own = {stopped, (size_t)(run->records.end - run->records.begin),
             count_file_lines(run->records)},
      *all = allocate((size_t)comm_size(source->comm), sizeof *all);
    comm_allgather(source->comm, &own, all, sizeof own, ELEMENT_BYTE);
    int rank = 0;
    for (stopped = false; rank < comm_size(source->comm) && !stopped; rank++) {
        run->first_line = rank == comm_rank(source->comm) ? source->next.line : run->first_line;
        run->block_bytes += all[rank].bytes;
        source->next.line += all[rank].lines;
        stopped = all[rank].stopped;
    }
    release(all);
    source->next.offset += run->block_bytes;
    if (comm_rank(source->comm) >= rank)
        run->records.end = run->records.begin;
    return !stopped;
}

/* Collective. A rank cannot tell whether its first line begins a record once any record has gone on
 * past its line. So rank 0 reads on from there, as it does from any fault. */
static void read_shared(struct record_source *source, struct record_run *run)
{
    size_t ranks = (size_t)comm_size(source->comm);
    size_t share = divide_up(source->file_bytes + 1 - source->next.offset, ranks);
    size_t part = divide_up(share, divide_up(share, source->part_bytes));
    size_t begin = source->next.offset + part * (size_t)comm_rank(source->comm);
    bool whole =
        shared_file_read(source->shared, (struct byte_range){begin, begin + part}, &run->records);
    const char *open = find_open_quote(run->records);
    whole &= open == run->records.end;
    run->records.end = open;
    if (join_runs(source, run, !whole) && run->block_bytes > 0)
        return;
    source->is_sharing = false;
    if (source->text)
        text_seek(source->text, source->next);
}

/* Collective. Once rank 0 has given out what it held to find the header. */
static void begin_sharing(struct record_source *source)
{
    size_t ranks = (size_t)comm_size(source->comm);
    int64_t news[] = {source->given < source->held_bytes, (int64_t)source->next.line};
    comm_broadcast(source->comm, news, COUNT_OF(news), ELEMENT_INT64, 0);
    source->next.line = (size_t)news[1];
    if (news[0])
        return;
    source->has_tried_sharing = true;
    if (source->text)
        text_set_step(source->text, min_size(source->part_bytes * ranks, LARGEST_STEP));
    /* Rank 0 alone looks for a byte-order mark, and counts rows for a limit. */
    if (source->next.line > 1 && comm_total(source->comm, source->rows_wanted != SIZE_MAX) == 0)
        source->shared = shared_file_open(source->path, source->text, source->comm);
    source->is_sharing = source->shared != NULL;
    if (source->is_sharing) {
        source->next.offset = shared_file_rest(source->shared).begin;
        source->file_bytes = shared_file_rest(source->shared).end;
    }
}

bool record_source_next(struct record_source *source, struct record_run *run, struct error *err)
{
    *run = (struct record_run){0};
    if (!source->has_tried_sharing)
        begin_sharing(source);
    if (source->is_sharing)
        read_shared(source, run);
    if (run->block_bytes > 0)
        return true;
    run->records = (struct lines){0};
    if (!comm_all_ok(source->comm, !source->text || read_to_limit(source, &run->records, err), err))
        return false;
    if (comm_size(source->comm) > 1)
        run->records = scatter(source, run->records);
    join_runs(source, run, false);
    return true;
}
