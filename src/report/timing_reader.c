/* Reading the tools' JSON: timing files, and svm_commbench's results. Keys that it does not know
 * are skipped, and most may be missing. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/input.h"
#include "io/timing_file.h"
#include "report/network.h"

enum {
    FIRST_READ_BYTES = 16 << 10,
    MAX_FILE_BYTES = 256 << 20,
    MAX_SUB_PHASES = 1000,
    MAX_PHASE_DEPTH = 16,
};

/* Wide of any real count or time, and narrow enough that no figure made from them overflows. */
#define LARGEST_NUMBER 1e30
#define SHORTEST_RUN 1e-9

struct timing_reader {
    struct timing *timing;
    struct network *network; /* NULL if svm_commbench's results are not welcome */
    const char *name;
    struct error *err;
};

static bool malformed(const struct timing_reader *reader, const char *key, const char *expected)
{
    return fail(reader->err, "%s: \"%s\" must be %s", reader->name, key, expected);
}

static bool require(const struct timing_reader *reader, const json_t *object, const char *key)
{
    return json_object_get(object, key) ||
           fail(reader->err, "%s: not a timing file: \"%s\" is missing", reader->name, key);
}

/* A missing value is 0. */
static bool read_number(const struct timing_reader *reader, const json_t *value, const char *key,
                        double *number)
{
    *number = json_number_value(value);
    return ((!value || json_is_number(value)) && *number >= 0 && *number <= LARGEST_NUMBER) ||
           malformed(reader, key, "a number from 0 to 1e30");
}

static bool read_member(const struct timing_reader *reader, const json_t *object, const char *key,
                        double *number)
{
    return read_number(reader, json_object_get(object, key), key, number);
}

/* A terminal would obey control characters. */
static char *made_printable(char *text)
{
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    return text;
}

/* A missing value is empty. */
static bool read_text(const struct timing_reader *reader, const json_t *value, const char *key,
                      char *text, size_t room)
{
    if (value && !json_is_string(value))
        return malformed(reader, key, "text");
    snprintf(text, room, "%s", value ? json_string_value(value) : "");
    made_printable(text);
    return true;
}

static bool check_list(const struct timing_reader *reader, const json_t *list, const char *key)
{
    return !list || json_array_size(list) == (size_t)reader->timing->rank_count ||
           malformed(reader, key, "a list with one entry for each rank");
}

/* Fills each key's member of `records`, which has one record of `size` bytes for each rank. */
static bool read_members(const struct timing_reader *reader, const json_t *object,
                         const struct timing_key *keys, void *records, size_t size)
{
    size_t ranks = (size_t)reader->timing->rank_count;
    for (const struct timing_key *key = keys; key->name; key++) {
        const json_t *value = json_object_get(object, key->name);
        if (key->form == KEY_LIST && !check_list(reader, value, key->name))
            return false;
        for (size_t r = 0; r < ranks; r++) {
            double *member = (double *)records + (r * size + key->offset) / sizeof(double);
            const json_t *entry = key->form == KEY_LIST ? json_array_get(value, r) : value;
            if (!read_number(reader, entry, key->name, member))
                return false;
            if (key->form == KEY_SUM && r > 0)
                *member = 0; /* the file does not say whose it was */
        }
    }
    return true;
}

static bool read_phases(const struct timing_reader *reader, const json_t *object,
                        struct timing_phase *parent, int depth)
{
    const json_t *list = json_object_get(object, "phases");
    if (list && (!json_is_array(list) || json_array_size(list) > MAX_SUB_PHASES ||
                 depth == MAX_PHASE_DEPTH))
        return malformed(reader, "phases", "a list of at most 1000, nested at most 16 deep");
    for (size_t k = 0; k < json_array_size(list); k++) {
        const json_t *entry = json_array_get(list, k);
        char name[TIMING_NAME_ROOM];
        if (!require(reader, entry, "name") ||
            !read_text(reader, json_object_get(entry, "name"), "name", name, sizeof name))
            return false;
        for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
            if (!require(reader, entry, timing_tally_keys[activity].name))
                return false;
        for (const struct timing_phase *seen = parent->first_child; seen; seen = seen->next)
            if (strcmp(seen->name, name) == 0)
                return fail(reader->err, "%s: the phase \"%s\" appears twice", reader->name, name);
        struct timing_phase *phase = timing_child(reader->timing, parent, name);
        if (!read_members(reader, entry, timing_tally_keys, phase->ranks, sizeof *phase->ranks) ||
            !read_phases(reader, entry, phase, depth + 1))
            return false;
    }
    return true;
}

static bool read_total(const struct timing_reader *reader, const json_t *root)
{
    struct timing *timing = reader->timing;
    struct timing_phase *total = &timing->total;
    *total = (struct timing_phase){
        .name = "total",
        .ranks = allocate_zeroed((size_t)timing->rank_count, sizeof *total->ranks),
    };
    if (!read_phases(reader, root, total, 0))
        return false;
    for (const struct timing_phase *phase = total->first_child; phase; phase = phase->next)
        for (int r = 0; r < timing->rank_count; r++)
            tally_add(&total->ranks[r], &phase->ranks[r]);
    return true;
}

static bool read_ranks(const struct timing_reader *reader, const json_t *root)
{
    /* A list that is really there bounds the rank count, and so the memory. */
    struct timing *timing = reader->timing;
    size_t listed = json_array_size(json_object_get(root, "peak_memory_bytes"));
    double ranks, threads;
    if (!read_member(reader, root, "ranks", &ranks) ||
        !read_member(reader, root, "threads", &threads))
        return false;
    if (listed == 0 || ranks != (double)listed)
        return malformed(reader, "ranks", "the length of the list \"peak_memory_bytes\"");
    timing->rank_count = (int)listed;
    timing->ranks = allocate_zeroed(listed, sizeof *timing->ranks);

    const json_t *hosts = json_object_get(root, "hosts");
    const json_t *devices = json_object_get(root, "devices");
    bool ok = read_members(reader, root, timing_rank_keys, timing->ranks, sizeof *timing->ranks) &&
              check_list(reader, hosts, "hosts") && check_list(reader, devices, "devices");
    for (size_t r = 0; ok && r < listed; r++) {
        struct timing_rank *rank = &timing->ranks[r];
        if (rank->threads == 0)
            rank->threads = threads;
        ok = read_text(reader, json_array_get(hosts, r), "hosts", rank->host, sizeof rank->host) &&
             read_text(reader, json_array_get(devices, r), "devices", rank->device,
                       sizeof rank->device);
    }
    return ok;
}

static bool read_run(const struct timing_reader *reader, const json_t *root)
{
    struct timing *timing = reader->timing;
    for (size_t i = 0; i < TIMING_TEXT_COUNT; i++) {
        const json_t *value = json_object_get(root, timing_text_keys[i]);
        size_t room = json_string_length(value) + 1;
        timing->text[i] = allocate(room, 1);
        if (!read_text(reader, value, timing_text_keys[i], timing->text[i], room))
            return false;
    }
    timing->timing_barrier = !json_is_false(json_object_get(root, "timing_barrier"));
    return read_member(reader, root, "mpi_start_seconds", &timing->mpi_start_seconds) &&
           read_member(reader, root, "idle_barrier_seconds", &timing->idle_barrier_seconds) &&
           read_member(reader, root, "timing_cost_seconds", &timing->timing_cost_seconds) &&
           read_member(reader, root, "wall_seconds", &timing->wall_seconds) &&
           (timing->wall_seconds >= SHORTEST_RUN || malformed(reader, "wall_seconds", "above 0"));
}

static bool check_format(const struct timing_reader *reader, const json_t *root)
{
    double format;
    if (!require(reader, root, "format") || !read_member(reader, root, "format", &format))
        return false;
    if (format != TIMING_FORMAT)
        return fail(reader->err, "%s: this release reads timing files of format %d, not %g",
                    reader->name, TIMING_FORMAT, format);
    return true;
}

/* A name may be null. */
static bool read_name(const struct timing_reader *reader, const json_t *object, const char *key,
                      char name[NETWORK_NAME_ROOM])
{
    const json_t *value = json_object_get(object, key);
    return read_text(reader, json_is_null(value) ? NULL : value, key, name, NETWORK_NAME_ROOM);
}

static bool read_network(const struct timing_reader *reader, const json_t *root)
{
    const json_t *results = json_object_get(root, "results");
    struct network_trial trial = {.in_place = json_is_true(json_object_get(root, "in_place"))};
    if (!json_is_array(results) || json_array_size(results) == 0)
        return malformed(reader, "results", "a list that is not empty");
    if (!read_member(reader, root, "ranks", &trial.ranks) ||
        !read_name(reader, root, "allreduce", trial.allreduce))
        return false;
    reader->network->files++;
    for (size_t k = 0; k < json_array_size(results); k++) {
        const json_t *entry = json_array_get(results, k);
        struct network_result result;
        double wrong;
        if (!require(reader, entry, "median_seconds") ||
            !read_name(reader, entry, "collective", trial.collective) ||
            !read_name(reader, entry, "type", trial.type) ||
            !read_name(reader, entry, "operation", trial.operation) ||
            !read_member(reader, entry, "bytes", &result.bytes) ||
            !read_member(reader, entry, "median_seconds", &result.seconds) ||
            !read_member(reader, entry, "wrong_elements", &wrong))
            return false;
        /* It is null, and so 0 here, if a call took less than the clock can tell. */
        result.bytes_per_second = json_number_value(json_object_get(entry, "bus_bytes_per_second"));
        if (wrong > 0)
            return fail(reader->err, "%s: %s delivered wrong values, so its times mean nothing",
                        reader->name, trial.collective);
        network_add(reader->network, &trial, result);
    }
    return true;
}

static bool read_root(const struct timing_reader *reader, const json_t *root)
{
    if (!check_format(reader, root))
        return false;
    if (reader->network && json_object_get(root, "results"))
        return read_network(reader, root);
    return require(reader, root, "wall_seconds") && require(reader, root, "phases") &&
           read_run(reader, root) && read_ranks(reader, root) && read_total(reader, root);
}

static bool parse(const struct timing_reader *reader, const char *text, size_t length)
{
    static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};
    size_t mark = sizeof byte_order_mark;
    if (length < mark || memcmp(text, byte_order_mark, mark) != 0)
        mark = 0;
    *reader->timing = (struct timing){0};
    json_error_t syntax;
    json_t *root = json_loadb(text + mark, length - mark, JSON_DECODE_INT_AS_REAL, &syntax);
    if (!root)
        return fail(reader->err, "%s:%d: not a timing file: %s", reader->name, syntax.line,
                    made_printable(syntax.text));
    bool ok = read_root(reader, root);
    json_decref(root);
    if (!ok)
        timing_free(reader->timing);
    return ok;
}

bool timing_parse(struct timing *timing, const char *text, size_t length, const char *name,
                  struct error *err)
{
    return parse(&(struct timing_reader){timing, NULL, name, err}, text, length);
}

bool timing_read(struct timing *timing, const char *path, struct error *err)
{
    return timing_or_network_read(timing, NULL, path, err);
}

bool timing_or_network_read(struct timing *timing, struct network *network, const char *path,
                            struct error *err)
{
    *timing = (struct timing){0};
    struct input *input = input_open(path, err);
    if (!input)
        return false;
    char *text = NULL;
    size_t length = 0;
    bool ok = true;
    for (size_t room = 0; ok && length == room;) {
        size_t count = 0;
        room = room ? 2 * room : FIRST_READ_BYTES;
        text = reallocate(text, room, 1);
        ok = input_read(input, text + length, room - length, &count, err);
        length += count;
        if (ok && max_size(length, input_size(input)) >= MAX_FILE_BYTES)
            ok = fail(err, "%s: not a timing file: it has %d MB or more", input_name(path),
                      MAX_FILE_BYTES >> 20);
    }
    ok = ok && parse(&(struct timing_reader){timing, network, input_name(path), err}, text, length);
    release(text);
    input_close(input);
    return ok;
}
