#include "io/line_scatter.h"

#include "core/memory.h"
#include "core/numbers.h"
#include "io/row_parser.h"

enum {
    LEAST_PART = 1 << 20,    /* a millisecond of parsing, which repays a block's collectives */
    LARGEST_STEP = 64 << 20, /* bounds a rank's buffers, however many ranks and threads there are */
    PROBE_BYTES = 16 << 10,  /* enough to see what a file holds, and how long its rows are */
    UNEVENNESS = 32,         /* parts within 1/32 of even are not worth dealing again */
};

/* What a rank has read of a block. */
struct part_news {
    size_t stopped, bytes, lines, rows;
};

bool line_scatter_open(struct line_scatter *scatter, const char *path, size_t row_limit, bool eager,
                       struct comm *comm, struct error *err)
{
    *scatter = (struct line_scatter){comm, input_name(path), .next.line = 1,
                                     .row_limit = row_limit ? row_limit : SIZE_MAX};
    size_t ranks = (size_t)comm_size(comm);
    size_t sizes[] = {0, min_size(max_size(row_parser_step(), LEAST_PART), LARGEST_STEP)};
    struct lines start;
    bool ok = true;
    if (comm_rank(comm) == 0) {
        scatter->text = text_open(input_open(path, err), PROBE_BYTES, MAX_LINE_BYTES);
        scatter->is_eager = scatter->text && eager && input_read_eagerly(text_input(scatter->text));
        ok = scatter->text && (scatter->is_eager || text_peek(scatter->text, &start, err));
    }
    if (!comm_all_ok(comm, ok, err))
        return false;
    if (scatter->text) {
        sizes[0] = input_size(text_input(scatter->text));
        text_set_step(scatter->text, min_size(row_parser_step() * ranks, LARGEST_STEP));
    }
    comm_broadcast(comm, sizes, sizeof sizes, ELEMENT_BYTE, 0);
    scatter->file_bytes = sizes[0];
    scatter->part_bytes = sizes[1];
    scatter->shared = shared_file_open(path, scatter->text, comm);
    scatter->is_sharing = scatter->shared != NULL;
    return true;
}

void line_scatter_set_part(struct line_scatter *scatter, size_t bytes)
{
    size_t ranks = (size_t)comm_size(scatter->comm);
    scatter->part_bytes = max_size(scatter->part_bytes, bytes);
    if (scatter->text && ranks > 1)
        text_set_step(scatter->text, min_size(scatter->part_bytes * ranks, LARGEST_STEP));
}

void line_scatter_close(struct line_scatter *scatter)
{
    text_close(scatter->text);
    shared_file_close(scatter->shared);
    release(scatter->received);
    release(scatter->groups);
}

/* A guess, from the length of the rows so far if there is a limit. */
static size_t bytes_wanted(const struct line_scatter *scatter)
{
    size_t read = scatter->next.offset;
    size_t rest = scatter->file_bytes - min_size(scatter->file_bytes, read);
    if (scatter->row_limit == SIZE_MAX)
        return rest;
    double share = scatter->rows_read ? (double)(scatter->row_limit - scatter->rows_read) /
                                            (double)scatter->rows_read
                                      : 1;
    return (size_t)lesser((double)rest, share * (double)read + PROBE_BYTES);
}

/* The blocks that are left get equal sizes, so that the last is not a small one. */
static struct byte_range own_range(const struct line_scatter *scatter)
{
    size_t share = divide_up(bytes_wanted(scatter) + 1, (size_t)comm_size(scatter->comm));
    size_t part = divide_up(share, divide_up(share, scatter->part_bytes));
    size_t begin = scatter->next.offset + part * (size_t)comm_rank(scatter->comm);
    return (struct byte_range){begin, begin + part};
}

static struct part_news read_part(struct line_scatter *scatter, struct error *err)
{
    struct part_news news = {0};
    struct lines *part = &scatter->part;
    *part = (struct lines){0};
    if (scatter->is_sharing)
        news.stopped = !shared_file_read(scatter->shared, own_range(scatter), part);
    else if (scatter->text)
        news.stopped = !text_next_block(scatter->text, part, err);
    news.bytes = (size_t)(part->end - part->begin);
    if (comm_size(scatter->comm) > 1 || scatter->row_limit != SIZE_MAX)
        for (const char *line = part->begin; line < part->end; line = next_line(line), news.lines++)
            news.rows += has_content(line);
    return news;
}

/* Finds where this rank's part lies in the block, which ends at the limit or where a rank stopped.
 * Returns the block's totals. */
static struct part_news join_parts(struct line_scatter *scatter, const struct part_news *parts)
{
    struct part_news block = {0};
    scatter->turn_rows = 0;
    for (int rank = 0; rank < comm_size(scatter->comm); rank++) {
        struct part_news part = block.stopped ? (struct part_news){0} : parts[rank];
        size_t rows = min_size(part.rows, scatter->row_limit - scatter->rows_read - block.rows);
        if (rank == comm_rank(scatter->comm)) {
            scatter->part_line = scatter->next.line + block.lines;
            scatter->part_first_row = block.rows;
            scatter->part_rows = rows;
            if (rows < parts[rank].rows)
                scatter->part.end = lines_find_row(scatter->part, rows);
        }
        scatter->turn_rows = max_size(scatter->turn_rows, rows);
        block = (struct part_news){block.stopped || part.stopped, block.bytes + part.bytes,
                                   block.lines + part.lines, block.rows + rows};
    }
    return block;
}

/* Collective. */
static bool read_block(struct line_scatter *scatter, size_t *bytes, struct error *err)
{
    struct comm *comm = scatter->comm;
    struct part_news own = read_part(scatter, err);
    struct part_news *parts = allocate((size_t)comm_size(comm), sizeof *parts);
    comm_allgather(comm, &own, parts, sizeof own, ELEMENT_BYTE);
    struct part_news block = join_parts(scatter, parts);
    release(parts);
    *bytes = block.bytes;
    scatter->rows = block.rows;
    scatter->rows_read += block.rows;
    scatter->next.offset += block.bytes;
    scatter->next.line += block.lines;
    scatter->bytes_to_come = bytes_wanted(scatter) / (size_t)comm_size(comm);
    if (!scatter->is_sharing)
        return !block.stopped || comm_all_ok(comm, !own.stopped, err);
    if (block.stopped || block.bytes == 0) {
        scatter->is_sharing = false;
        if (scatter->text)
            text_seek(scatter->text, scatter->next);
    }
    return block.bytes > 0 || read_block(scatter, bytes, err);
}

/* Advances each row's owner's entry of `place` by the row's length, after copying the row there if
 * `groups` is given. */
static void place_rows(const struct line_scatter *scatter, size_t *place, char *groups)
{
    size_t ranks = (size_t)comm_size(scatter->comm), turn = scatter->turn_rows;
    size_t owner = (scatter->first_owner + scatter->part_first_row / turn) % ranks;
    size_t taken = scatter->part_first_row % turn;
    for (const char *line = scatter->part.begin, *end; line < scatter->part.end; line = end) {
        end = next_line(line);
        if (!has_content(line))
            continue;
        if (groups)
            memcpy(groups + place[owner], line, (size_t)(end - line));
        place[owner] += (size_t)(end - line);
        if (++taken == turn) {
            taken = 0;
            owner = owner + 1 < ranks ? owner + 1 : 0;
        }
    }
}

/* Collective. Rows travel as text, which is smaller than what it parses to, and which the owner
 * can then parse straight into its place. */
static struct lines deal_rows(struct line_scatter *scatter)
{
    size_t ranks = (size_t)comm_size(scatter->comm), total = 0;
    size_t *sizes = allocate_zeroed(2 * ranks, sizeof *sizes), *place = sizes + ranks;
    place_rows(scatter, sizes, NULL);
    for (size_t rank = 0; rank < ranks; total += sizes[rank++])
        place[rank] = total;
    if (total >= scatter->groups_room) {
        scatter->groups_room = total + total / 2 + 1;
        scatter->groups = reallocate(scatter->groups, scatter->groups_room, 1);
    }
    place_rows(scatter, place, scatter->groups);
    release(scatter->received);
    char *received = comm_alltoall_list(scatter->comm, scatter->groups, sizes, 1, &total, NULL);
    release(sizes);
    scatter->received = reallocate(received, total + DECIMAL_OVERREAD, 1);
    memset(scatter->received + total, 0, DECIMAL_OVERREAD);
    return (struct lines){scatter->received, scatter->received + total};
}

bool line_scatter_next(struct line_scatter *scatter, size_t longest_turn, struct lines *mine,
                       size_t *bytes, struct error *err)
{
    size_t ranks = (size_t)comm_size(scatter->comm);
    *bytes = 0;
    if (scatter->rows_read == scatter->row_limit)
        return comm_all_ok(scatter->comm,
                           !scatter->text || input_verify(text_input(scatter->text), err), err);
    scatter->first_owner = longest_turn == ROUND_ROBIN ? scatter->rows_read % ranks : 0;
    if (!read_block(scatter, bytes, err))
        return false;
    size_t even = divide_up(scatter->rows, ranks);
    scatter->is_dealt = ranks > 1 && scatter->rows > 0 &&
                        (longest_turn == ROUND_ROBIN ||
                         scatter->turn_rows > min_size(longest_turn, even + even / UNEVENNESS));
    if (scatter->is_dealt)
        scatter->turn_rows =
            longest_turn == ROUND_ROBIN ? 1 : divide_up(even, divide_up(even, longest_turn));
    *mine = scatter->is_dealt ? deal_rows(scatter) : scatter->part;
    return true;
}

size_t line_scatter_row(const struct line_scatter *scatter, size_t own_row)
{
    if (!scatter->is_dealt)
        return scatter->part_first_row + own_row;
    size_t ranks = (size_t)comm_size(scatter->comm), turn = scatter->turn_rows;
    size_t seat = ((size_t)comm_rank(scatter->comm) + ranks - scatter->first_owner) % ranks;
    return (own_row / turn * ranks + seat) * turn + own_row % turn;
}

bool line_scatter_fail(const struct line_scatter *scatter, size_t row_in_block, struct error *err)
{
    size_t row = row_in_block - scatter->part_first_row;
    if (comm_size(scatter->comm) == 1)
        return text_fail(scatter->text, lines_find_row(scatter->part, row), err, "%s",
                         err->message);
    bool read_here = row_in_block >= scatter->part_first_row && row < scatter->part_rows;
    if (read_here) {
        struct error cause = *err;
        struct lines before = {scatter->part.begin, lines_find_row(scatter->part, row)};
        fail(err, "%s:%zu: %s", scatter->name, scatter->part_line + count_byte(before, '\n'),
             cause.message);
    }
    comm_all_ok(scatter->comm, !read_here, err);
    return false;
}
