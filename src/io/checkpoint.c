#include "io/checkpoint.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/samples.h"

/* The file is a sequence of little-endian 64-bit words, and the last is a digest of the others. */
enum {
    WORD = sizeof(uint64_t),
    FORMAT_VERSION = 1,
    RUN_ID_DIGITS = 16,
    HEADER_WORDS = 5, /* the signature, the version, two for the run id, and the result count */
    SCALARS = 12,
    RESULT_WORDS = 5 + SCALARS, /* before the cells: the key, the shape and the scalars */
    WIDEST_TABLE = 7,           /* an id, and three numbers for each of two variables */
};

static const char signature[WORD] = {'W', 'M', 'C', 'H', 'E', 'C', 'K', '\n'};

static uint64_t word_at(const void *bytes, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)bytes + index * WORD, WORD);
    return le64toh(word);
}

struct word_writer {
    FILE *stream;
    uint64_t digest;
};

static void write_word(struct word_writer *writer, uint64_t word)
{
    writer->digest = digest_add(writer->digest, word);
    word = htole64(word);
    fwrite_unlocked(&word, WORD, 1, writer->stream);
}

static void write_reals(struct word_writer *writer, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        write_word(writer, bits_of(values[i]));
}

/* In the file, each kind of result has the same room for numbers beside its table. */
static void write_scalars(struct word_writer *writer, const struct result *result)
{
    const wm_summary *s = &result->summary;
    const struct score_sums *score = &result->score;
    const double *scalars = (double[SCALARS]){0};
    const double of_solution[SCALARS] = {s->objective,       s->rho,          s->equivalent,
                                         s->violation,       s->captured,     s->vectors,
                                         s->bounded_vectors, s->factor_rank,  s->iterations,
                                         (double)s->rounds,  (double)s->steps};
    const double of_iterate[SCALARS] = {result->iterate.stage, result->iterate.level[0],
                                        result->iterate.level[1]};
    const double of_score[SCALARS] = {score->numerator, score->denominator, score->p, score->y,
                                      score->pp,        score->yy,          score->py};
    if (result->key.kind == RESULT_SOLUTION)
        scalars = of_solution;
    else if (result->key.kind == RESULT_ITERATE)
        scalars = of_iterate;
    else if (result->key.kind == RESULT_SCORECARD)
        scalars = of_score;
    write_reals(writer, scalars, SCALARS);
}

void checkpoint_write(const struct checkpoint *checkpoint, FILE *stream)
{
    struct word_writer writer = {.stream = stream};
    char run_id[RUN_ID_DIGITS + 1];
    snprintf(run_id, sizeof run_id, "%016" PRIx64, checkpoint->run_id);
    write_word(&writer, word_at(signature, 0));
    write_word(&writer, FORMAT_VERSION);
    write_word(&writer, word_at(run_id, 0));
    write_word(&writer, word_at(run_id, 1));
    write_word(&writer, checkpoint->results.count);
    for (size_t r = 0; r < checkpoint->results.count; r++) {
        const struct result *result = &checkpoint->results.items[r];
        write_word(&writer, result->key.activity);
        write_word(&writer, result->key.job);
        write_word(&writer, result->key.kind);
        write_word(&writer, result->rows);
        write_word(&writer, result->row_bytes / WORD);
        write_scalars(&writer, result);
        for (size_t k = 0; k < result->rows; k++) {
            write_word(&writer, bits_of((double)result_row(result, k)->id));
            write_reals(&writer, result_row(result, k)->variables, result->row_bytes / WORD - 1);
        }
    }
    write_word(&writer, writer.digest);
}

struct word_reader {
    const char *bytes;
    size_t next, end; /* in words */
};

static uint64_t read_word(struct word_reader *reader)
{
    return word_at(reader->bytes, reader->next++);
}

static void read_reals(struct word_reader *reader, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t word = read_word(reader);
        memcpy(&values[i], &word, WORD);
    }
}

static bool width_suits(uint64_t kind, uint64_t width)
{
    static const size_t fixed[RESULT_KIND_COUNT] = {
        [RESULT_IDENTITY] = sizeof(struct trait_row) / WORD,
        [RESULT_SOLUTION] = sizeof(struct term_row) / WORD,
        [RESULT_VALUES] = sizeof(struct held_out_row) / WORD,
        [RESULT_SCORECARD] = 1};
    if (kind == RESULT_ITERATE)
        return width > 1 && width <= WIDEST_TABLE;
    if (kind == RESULT_SCORECARD && width == sizeof(struct tally_row) / WORD)
        return true;
    return kind < RESULT_KIND_COUNT && width == fixed[kind];
}

static uint32_t as_count(double value)
{
    return value >= 0 && value <= UINT32_MAX ? (uint32_t)value : 0;
}

static uint64_t as_long_count(double value)
{
    return value >= 0 && value < 0x1p63 ? (uint64_t)value : 0;
}

static void read_scalars(struct word_reader *reader, struct result *result)
{
    double s[SCALARS];
    read_reals(reader, s, SCALARS);
    if (result->key.kind == RESULT_SOLUTION)
        result->summary = (wm_summary){s[0],
                                       s[1],
                                       s[2],
                                       s[3],
                                       s[4],
                                       as_count(s[5]),
                                       as_count(s[6]),
                                       as_count(s[7]),
                                       as_count(s[8]),
                                       as_long_count(s[9]),
                                       as_long_count(s[10])};
    if (result->key.kind == RESULT_SCORECARD)
        result->score = (struct score_sums){s[0], s[1], s[2], s[3], s[4], s[5], s[6]};
    if (result->key.kind == RESULT_ITERATE) {
        result->iterate.stage = s[0] == WM_DECOMPOSITION ? WM_DECOMPOSITION : WM_INTERIOR_POINT;
        memcpy(result->iterate.level, s + 1, sizeof result->iterate.level);
    }
}

/* Fails unless the ids are whole and ascend. */
static bool read_table(struct word_reader *reader, const struct result *result)
{
    double previous = -1, id;
    for (size_t k = 0; k < result->rows; k++, previous = id) {
        read_reals(reader, &id, 1);
        if (!(id > previous && id <= MAX_ROWS && id == floor(id)))
            return false;
        result_row(result, k)->id = (uint64_t)id;
        read_reals(reader, result_row(result, k)->variables, result->row_bytes / WORD - 1);
    }
    return true;
}

static bool read_result(struct word_reader *reader, struct results *results)
{
    if (reader->end - reader->next < RESULT_WORDS)
        return false;
    struct result_key key;
    key.activity = read_word(reader);
    key.job = read_word(reader);
    key.kind = read_word(reader);
    uint64_t rows = read_word(reader);
    uint64_t width = read_word(reader);
    if (!width_suits(key.kind, width) || rows > (reader->end - reader->next - SCALARS) / width ||
        (results->count > 0 && compare_result_keys(&results->items[results->count - 1], &key) >= 0))
        return false;
    struct result result = result_create(key, rows, width * WORD);
    read_scalars(reader, &result);
    results_append(results, result);
    return read_table(reader, &result);
}

static bool read_contents(struct word_reader *reader, struct checkpoint *checkpoint)
{
    char run_id[RUN_ID_DIGITS + 1] = {0};
    memcpy(run_id, reader->bytes + reader->next * WORD, RUN_ID_DIGITS);
    reader->next += RUN_ID_DIGITS / WORD;
    if (strspn(run_id, "0123456789abcdef") != RUN_ID_DIGITS)
        return false;
    checkpoint->run_id = strtoull(run_id, NULL, 16);
    for (uint64_t left = read_word(reader); left > 0; left--)
        if (!read_result(reader, &checkpoint->results))
            return false;
    return reader->next == reader->end;
}

static bool digest_matches(const void *bytes, size_t size)
{
    if (size % WORD != 0 || size / WORD <= HEADER_WORDS)
        return false;
    size_t last = size / WORD - 1;
    uint64_t digest = 0;
    for (size_t i = 0; i < last; i++)
        digest = digest_add(digest, word_at(bytes, i));
    return digest == word_at(bytes, last);
}

static bool refuse(const char *path, const char *fault, struct error *err)
{
    return fail(err, "%s: %s; delete it to start afresh", path, fault);
}

bool checkpoint_parse(const char *path, const void *bytes, size_t size,
                      struct checkpoint *checkpoint, struct error *err)
{
    *checkpoint = (struct checkpoint){0};
    if (size >= WORD && memcmp(bytes, signature, WORD) != 0)
        return refuse(path, "this is not a checkpoint", err);
    if (!digest_matches(bytes, size))
        return refuse(path, "the checkpoint is damaged: its checksum is wrong", err);
    struct word_reader reader = {.bytes = bytes, .next = 1, .end = size / WORD - 1};
    if (read_word(&reader) != FORMAT_VERSION)
        return refuse(path, "the checkpoint is in the format of a later release", err);
    if (read_contents(&reader, checkpoint))
        return true;
    checkpoint_free(checkpoint);
    return refuse(path, "the checkpoint is damaged: its results are malformed", err);
}
