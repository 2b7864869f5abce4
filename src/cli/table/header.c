#include "cli/table/header.h"

#include <stdio.h>

#include "cli/table/cell_names.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "io/memory_stream.h"

enum {
    SAMPLE_LINES = 100,
    FEWEST_SAMPLE_LINES = 8, /* suffice if they pass SAMPLE_BYTES */
    SAMPLE_BYTES = 128 << 10,
};

/* Ties go to the earlier, since decimal commas can make a comma look as regular as a semicolon. */
static const char separators[] = {'\t', ';', ',', '|'};

/* A line that is not empty, as one separator splits it. */
struct line_shape {
    size_t begin, end; /* in the sample */
    size_t cells, filled;
    size_t filled_after_first; /* which leaves out the column of row names, if there is one */
    size_t wanted;             /* of its cells */
};

struct reading {
    char separator;
    size_t count;
    struct line_shape lines[SAMPLE_LINES];
    size_t header;  /* the likeliest line */
    size_t regular; /* the most lines that have one same number of cells, above 1 */
};

/* NumPy begins a header with a comment's mark. */
static char *column_name(struct cell_text cell, size_t column, struct error *err)
{
    if (column == 0 && cell.length > 2 && memcmp(cell.text, "# ", 2) == 0)
        cell = (struct cell_text){cell.text + 2, cell.length - 2};
    return name_of_cell(cell, err);
}

static bool is_wanted(struct cell_text cell, size_t column, const struct vocabulary *wanted)
{
    double number;
    bool exact;
    /* Most of a sample is numbers, which seldom name a column. */
    if (wanted->count == 0 || cell.length == 0 || cell.length > LONGEST_NAME ||
        (wanted->count == 1 && number_of_cell(cell, MARK_POINT, &number) &&
         !number_of_name(wanted->names[0], MARK_POINT, &number)))
        return false;
    char *name = column_name(cell, column, &(struct error){0});
    bool found = name && vocabulary_find(wanted, name, &exact) != NOT_FOUND;
    release(name);
    return found;
}

static void measure_line(struct cell_splitter *splitter, const char *at,
                         const struct vocabulary *wanted, struct line_shape *shape)
{
    struct cell_text cell;
    struct error ignored;
    while (shape->cells <= MAX_COLUMNS && (at = split_cell(splitter, at, &cell, &ignored))) {
        shape->filled += cell.length > 0;
        shape->filled_after_first += cell.length > 0 && shape->cells > 0;
        shape->wanted += is_wanted(cell, shape->cells++, wanted);
        if (*at++ == '\n')
            break;
    }
}

/* With only the label's name to go by, it is enough to have it. */
static bool is_likelier_header(struct line_shape line, struct line_shape best, size_t wanted)
{
    if (min_size(line.wanted, wanted) != min_size(best.wanted, wanted))
        return line.wanted > best.wanted;
    return line.filled_after_first > best.filled_after_first;
}

/* The lines of a copy of the sample, with its records joined, which the caller releases. */
static char *joined_copy(struct lines sample, struct cell_splitter *splitter, bool ended,
                         struct lines *records)
{
    size_t bytes = (size_t)(sample.end - sample.begin);
    char *copy = allocate_copy(sample.begin, bytes + DECIMAL_OVERREAD, 1);
    char *whole = join_records(splitter, copy, copy + bytes);
    *records = (struct lines){copy, ended ? copy + bytes : whole};
    return copy;
}

static void read_sample(struct reading *reading, struct lines sample, bool ended,
                        const struct vocabulary *wanted, bool needs_all)
{
    struct cell_splitter splitter = {.separator = reading->separator};
    struct lines records;
    char *copy = joined_copy(sample, &splitter, ended, &records);
    struct line_shape *lines = reading->lines;
    for (const char *at = copy; at < records.end && reading->count < SAMPLE_LINES;
         at = next_line(at)) {
        if (is_empty_record(at, reading->separator))
            continue;
        struct line_shape *line = &lines[reading->count];
        *line = (struct line_shape){(size_t)(at - copy), .end = (size_t)(next_line(at) - copy)};
        measure_line(&splitter, at, wanted, line);
        if (is_likelier_header(*line, lines[reading->header], wanted->count))
            reading->header = reading->count;
        size_t alike = 0;
        for (size_t k = 0; k <= reading->count; k++)
            alike += line->cells > 1 && lines[k].cells == line->cells;
        reading->regular = max_size(reading->regular, alike);
        reading->count++;
        if (needs_all && line->wanted >= wanted->count && line->filled > 1)
            break;
    }
    cell_splitter_free(&splitter);
    release(copy);
}

static struct reading read_best(struct lines sample, bool ended, const struct vocabulary *wanted,
                                bool needs_all)
{
    struct reading best = {0};
    for (size_t k = 0; k < sizeof separators; k++) {
        bool occurs = memchr(sample.begin, separators[k], (size_t)(sample.end - sample.begin));
        if (!occurs && separators[k] != ',')
            continue;
        struct reading reading = {.separator = separators[k]};
        read_sample(&reading, sample, ended, wanted, needs_all);
        struct line_shape own = reading.lines[reading.header], other = best.lines[best.header];
        size_t found = min_size(own.wanted, wanted->count),
               known = min_size(other.wanted, wanted->count);
        if (!best.separator || found > known ||
            (found == known &&
             (needs_all && found > 0 ? own.cells > other.cells : reading.regular > best.regular)))
            best = reading;
    }
    return best;
}

/* Another program may be waiting for an answer before it sends more, so a header that lacks some of
 * the names is given up on as soon as a row follows it. */
static bool has_seen_enough(const struct reading *reading, size_t wanted)
{
    struct line_shape header = reading->lines[reading->header];
    return header.wanted >= wanted || (reading->header + 1 < reading->count && header.filled > 1 &&
                                       (header.wanted > 0 || header.filled >= wanted) &&
                                       reading->lines[reading->count - 1].cells == header.cells);
}

static bool is_full(struct lines sample)
{
    size_t lines = count_byte(sample, '\n'), bytes = (size_t)(sample.end - sample.begin);
    return bytes >= SAMPLE_BYTES ? lines >= FEWEST_SAMPLE_LINES
                                 : lines >= SAMPLE_LINES && bytes >= SAMPLE_BYTES / 8;
}

/* Writes the line's names one after another, each with its terminator. */
static bool write_names(const char *at, struct cell_splitter *splitter, FILE *names,
                        struct error *err)
{
    for (size_t column = 0; column < MAX_COLUMNS; column++) {
        struct cell_text cell;
        char *name =
            (at = split_cell(splitter, at, &cell, err)) ? column_name(cell, column, err) : NULL;
        if (!name)
            return false;
        fwrite(name, 1, strlen(name) + 1, names);
        release(name);
        if (*at++ == '\n')
            return true;
    }
    return fail(err, "there are more columns than the limit of %d", MAX_COLUMNS);
}

/* On rank 0. */
static bool read_header(struct record_source *source, const struct vocabulary *wanted,
                        bool needs_all, struct table_header *header, FILE *names, struct error *err)
{
    struct lines sample;
    struct reading reading = {0};
    for (bool enough = false; !enough;) {
        if (!record_source_look_ahead(source, &sample, err))
            return false;
        enough = source->ended || is_full(sample);
        if (enough || needs_all)
            reading = read_best(sample, source->ended, wanted, needs_all);
        enough |= needs_all && has_seen_enough(&reading, wanted->count);
    }
    if (reading.count == 0)
        return fail(err, "%s: %s", source->name,
                    source->ended ? "the file is empty: it has no header"
                                  : "there is no header near the top, or its quote is not closed");
    struct line_shape line = reading.lines[reading.header];
    source->splitter.separator = reading.separator;
    header->lines_above = reading.header;
    header->line = 1 + count_byte((struct lines){sample.begin, sample.begin + line.begin}, '\n');
    struct lines records;
    struct error cause;
    char *copy = joined_copy(sample, &source->splitter, source->ended, &records);
    bool ok = write_names(copy + line.begin, &source->splitter, names, &cause) ||
              fail(err, "%s:%zu: %s", source->name, header->line, cause.message);
    release(copy);
    record_source_skip(source, line.end);
    return ok;
}

bool header_find(struct record_source *source, const struct vocabulary *wanted, bool needs_all,
                 struct table_header *header, struct error *err)
{
    struct comm *comm = source->comm;
    *header = (struct table_header){0};
    struct memory_stream *memory = memory_stream_open();
    bool ok = !source->text || read_header(source, wanted, needs_all, header, memory->stream, err);
    size_t bytes, count = 0;
    char *own = memory_stream_close(memory, &bytes);
    if (comm_all_ok(comm, ok, err)) {
        comm_broadcast(comm, header, sizeof *header, ELEMENT_BYTE, 0);
        comm_broadcast(comm, &source->splitter.separator, 1, ELEMENT_BYTE, 0);
        char *all = comm_allgather_list(comm, own, bytes, 1, &bytes, NULL);
        const char **names =
            allocate(count_byte((struct lines){all, all + bytes}, '\0'), sizeof *names);
        for (const char *name = all; name < all + bytes; name += strlen(name) + 1)
            names[count++] = name;
        header->names = vocabulary_of(names, count);
        release(names);
        release(all);
    }
    release(own);
    return count > 0;
}

struct column_list list_columns(const struct table_header *header)
{
    struct column_list list = {""};
    size_t used = 0, room = sizeof list.text - sizeof ", and 100000 more";
    for (size_t k = 0; k < header->names.count; k++) {
        struct shown_name name = show_name(header->names.names[k]);
        if (used + strlen(", ") + strlen(name.text) >= room) {
            snprintf(list.text + used, sizeof list.text - used, ", and %zu more",
                     header->names.count - k);
            break;
        }
        if (*header->names.names[k])
            used += (size_t)snprintf(list.text + used, room - used, "%s%s", used ? ", " : "",
                                     name.text);
    }
    return list;
}

bool header_place(const struct table_header *header, const char *name, size_t *place,
                  struct error *err)
{
    char *tidy = name_of_cell((struct cell_text){name, strlen(name)}, err);
    if (!tidy)
        return false;
    bool exact;
    *place = *tidy ? vocabulary_find(&header->names, tidy, &exact) : NOT_FOUND;
    release(tidy);
    return *place != NOT_FOUND || fail(err, "no column has the name %s; the columns are %s",
                                       show_name(name).text, list_columns(header).text);
}
