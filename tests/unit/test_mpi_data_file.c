/* Each rank gets just its own rows, and all get the same error. At first every rank works in a
 * directory of its own, and only rank 0's has the files. Then all work in that one. */
#include <fcntl.h>
#include <sys/stat.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/data_file.h"
#include "io/libsvm_model.h"
#include "io/model_file.h"
#include "io/shared_file.h"
#include "ranks.h"
#include "scratch.h"

enum {
    MANY_ROWS = 6000,
    NO_ROW = -1,
};

static struct comm *world;
static const struct data_options classes = {.labels = LABELS_CLASSES};

static size_t length_of(size_t row)
{
    return random_bits(1, row) % 7;
}

static uint32_t index_of(size_t row, size_t k, uint32_t spacing)
{
    return (uint32_t)(k * 50 + random_bits(k, row) % 50) * spacing;
}

static double value_of(size_t row, size_t k)
{
    return k == 2 ? 0 : (double)row - (double)k / 4;
}

/* Rows in every accepted form, each with `padding` bytes of comment, so that few fill many blocks.
 * Rows from `first_bad` on have a fault now and then. Returns the line of the first. */
static size_t write_messy(size_t rows, uint32_t spacing, int padding, long first_bad)
{
    comm_barrier(world);
    FILE *file = fopen(comm_rank(world) == 0 ? "data" : "/dev/null", "w");
    REQUIRE(file, "no file");
    size_t line = 0, bad_line = 0;
    for (size_t row = 0; row < rows; row++) {
        uint64_t form = random_bits(2, row);
        line += form & 1 ? 3 : 1;
        fprintf(file, "%s%+d%s", form & 1 ? " \r\n# 1 2:3\n" : "", (int)(row % 5) - 2,
                form & 2 ? ".0\tqid:3" : "");
        for (size_t j = 0, length = length_of(row); j < length; j++) {
            size_t k = form & 4 ? length - 1 - j : j;
            fprintf(file, "  %u:%.2f", index_of(row, k, spacing), value_of(row, k));
        }
        if (first_bad != NO_ROW && row >= (size_t)first_bad && (!bad_line || form & 8)) {
            fprintf(file, " row%zu", row);
            bad_line = bad_line ? bad_line : line;
        }
        fprintf(file, " #%*s%s", padding, "",
                row + 1 == rows ? ""
                : form & 16     ? "\r\n"
                : form & 32     ? "\r"
                                : "\n");
    }
    fclose(file);
    return bad_line;
}

static void check_row(const struct samples *samples, size_t local, size_t row, uint32_t spacing)
{
    size_t first = samples->start[local], length = samples->start[local + 1] - first;
    CHECK(samples->label[local] == (int)(row % 5) - 2, "label of row %zu", row);
    if (!CHECK(length == length_of(row), "length of row %zu", row))
        return;
    for (size_t k = 0; k < length; k++) {
        uint32_t column = samples->column[first + k];
        REQUIRE(column < samples->columns, "column %u", column);
        CHECK((samples->feature ? samples->feature[column] : column) == index_of(row, k, spacing) &&
                  samples->value[first + k] == value_of(row, k),
              "entry %zu of row %zu", k, row);
    }
}

static void check_load(size_t rows, size_t row_limit, uint32_t spacing)
{
    struct data_set data;
    struct error err;
    REQUIRE(
        data_file_load(&data, "data", &(struct data_options){.row_limit = row_limit}, world, &err),
        "%s", err.message);
    const struct samples *samples = &data.samples;
    CHECK(data.total_rows == rows && samples->count == comm_local_count(world, rows), "%zu rows",
          data.total_rows);
    for (size_t local = 0; local < samples->count; local++) {
        CHECK(samples->id[local] == comm_to_global(world, local), "id %u", samples->id[local]);
        check_row(samples, local, samples->id[local], spacing);
    }
    bool used[7 * 50] = {0};
    size_t columns = 0, largest = 0;
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < length_of(row); k++) {
            columns += !used[index_of(row, k, 1)];
            used[index_of(row, k, 1)] = true;
            largest = max_size(largest, index_of(row, k, spacing));
        }
    }
    CHECK(samples->columns == columns && data.largest_index == largest, "%zu columns, largest %u",
          samples->columns, data.largest_index);
    samples_free(&data.samples);
}

static void rows_go_round_the_ranks(void)
{
    write_messy(MANY_ROWS, 1, 1000, NO_ROW);
    for (int threads = 3; threads >= 1; threads -= 2) {
        check_use_threads(threads);
        check_load(MANY_ROWS, 0, 1);
    }
}

static void huge_indices_are_compacted(void)
{
    write_messy(100, MAX_FEATURE_INDEX / 350, 0, NO_ROW);
    check_load(100, 0, MAX_FEATURE_INDEX / 350);
}

static void some_ranks_may_have_no_rows(void)
{
    write_messy(2, 1, 0, NO_ROW);
    check_load(2, 0, 1);
}

static void a_row_limit_stops_before_a_bad_line(void)
{
    write_messy(MANY_ROWS, 1, 1000, 5001);
    check_load(5001, 5001, 1);
    check_load(1, 1, 1);
}

static void expect_failure(const struct data_options *options, const char *message)
{
    struct data_set data;
    struct error err = {0};
    CHECK(!data_file_load(&data, "data", options, world, &err), "it loaded");
    CHECK_TEXT(err.message, message);
}

static void the_earliest_bad_line_is_reported(void)
{
    const long bad_rows[] = {0, 5, 4999};
    for (size_t i = 0; i < COUNT_OF(bad_rows); i++) {
        char message[100];
        snprintf(message, sizeof message,
                 "data:%zu: 'row%ld' is not index:value, and comments start with #",
                 write_messy(MANY_ROWS, 1, 1000, bad_rows[i]), bad_rows[i]);
        for (int threads = 3; threads >= 1; threads -= 2) {
            check_use_threads(threads);
            expect_failure(&classes, message);
        }
    }
}

/* The ranks' rows, turn by turn and in rank order, must be the file's. */
static void check_batch(const struct data_stream *stream, const struct data_batch *batch,
                        size_t next_row)
{
    size_t local = 0, end = next_row + batch->total_rows, ranks;
    for (size_t turn = 0; turn < batch->turns; turn++) {
        size_t count = min_size(batch->turn_rows, batch->samples.count - local);
        size_t *counts = comm_allgather_list(world, &count, 1, sizeof count, &ranks, NULL);
        for (size_t rank = 0; rank < ranks; next_row += counts[rank++])
            for (size_t k = 0; rank == (size_t)comm_rank(world) && k < count; k++, local++) {
                check_row(&batch->samples, local, next_row + k, 1);
                CHECK(data_stream_row(stream, local) == next_row + k, "row %zu", next_row + k);
            }
        release(counts);
    }
    CHECK(next_row == end, "the turns end at row %zu", next_row);
}

static void a_stream_gives_every_row_in_order(void)
{
    for (size_t longest_turn = 0; longest_turn < 30; longest_turn += 29) {
        write_messy(1000, 1, longest_turn ? 200 : 9000 * comm_size(world), NO_ROW);
        struct error err;
        struct data_stream *stream = data_stream_open(
            "data", &(struct data_options){.longest_turn = longest_turn}, world, &err);
        struct data_batch batch = {.total_rows = 1};
        size_t rows = 0, batches = 0;
        for (; batch.total_rows; rows += batch.total_rows, batches += batch.total_rows > 0) {
            REQUIRE(stream && data_stream_next(stream, &batch, &err), "%s", err.message);
            CHECK(!longest_turn || batch.turn_rows <= longest_turn, "%zu", batch.turn_rows);
            check_batch(stream, &batch, rows);
        }
        CHECK(rows == 1000 && (longest_turn || batches > 1), "%zu rows in %zu batches", rows,
              batches);
        data_stream_close(stream);
    }
}

static void put(const char *path, const char *text)
{
    if (comm_rank(world) == 0)
        write_file(path, text);
}

static void precomputed_rows_keep_their_indices_and_shape(void)
{
    const struct data_options options = {.precomputed = true};
    struct data_set data;
    struct error err;
    put("data", "1 0:3 1:1 2:0 3:5\n-1 0:1 1:4 2:0 3:1\n");
    REQUIRE(data_file_load(&data, "data", &options, world, &err), "%s", err.message);
    CHECK(data.samples.columns == 4 && !data.samples.feature, "%zu", data.samples.columns);
    samples_free(&data.samples);

    put("data", "1 0:1 1:1 2:0\n\n1 0:2 1:1\nbad\n");
    expect_failure(&options, "data:3: the row has 1 kernel values, but the first row has 2");
    put("data", "1 0:1 1:1 2:0\n1 0:3 1:1 2:0\n");
    expect_failure(&options,
                   "data:2: serial 3 is not a whole number from 1 to 2, the row's last index");
    put("data", "1\n1 0:1 1:1\n");
    expect_failure(&options, "data:1: a row of a precomputed kernel starts with 0:serial");
    put("data", "1 0:1 2:1\n");
    expect_failure(&options, "data:1: a row of a precomputed kernel has every index from 0 to its "
                             "last, even where the value is zero");
}

static void expect_bad_weights(const char *text, const char *message)
{
    struct error err = {0};
    put("weights", text);
    CHECK(!data_file_load_weights("weights", 3, false, world, &err), "they loaded");
    CHECK_TEXT(err.message, message);
}

static void weights_are_dealt_like_rows(void)
{
    struct error err;
    put("weights", "0\n# note\n0.5\r\n\n1\n1.5\n2");
    for (size_t rows = 4; rows <= 5; rows++) {
        double *weights = data_file_load_weights("weights", rows, rows < 5, world, &err);
        REQUIRE(weights, "%s", err.message);
        for (size_t local = 0; local < comm_local_count(world, rows); local++)
            CHECK(2 * weights[local] == (double)comm_to_global(world, local), "%g", weights[local]);
        release(weights);
    }
    expect_bad_weights("1\n2\n", "weights: there are 2 weights, but the data has 3 rows");
    expect_bad_weights("1\n2\n3\n4\n", "weights: there are 4 weights, but the data has 3 rows");
    expect_bad_weights("1\n-2\n3\n", "weights:2: weight '-2' is negative");
    expect_bad_weights("1\n2\n3 1:1\n", "weights:3: expected one weight on each line");
}

static void every_rank_gets_the_whole_model(void)
{
    const char *text = "svm_type nu_svc\nkernel_type rbf\ngamma 0.1\nnr_class 3\ntotal_sv 2\n"
                       "rho 1 2 3\nlabel 4 5 6\nprobA 7 8 9\nprobB 1 2 4\nnr_sv 1 0 1\nSV\n"
                       "0.5 1 3:0.25 \n0 -1 0:1 9:2 \n";
    put("model", text);
    struct model model;
    wm_model_format format;
    struct error err;
    REQUIRE(model_file_load(&model, &format, "model", world, &err), "%s", err.message);
    FILE *copy = fopen("copy", "w");
    REQUIRE(copy, "no file");
    libsvm_model_write(&model, copy);
    fclose(copy);
    CHECK_TEXT(file_text("copy"), text);
    model_free(&model);
}

static void lines_may_be_longer_than_a_rank_reads(void)
{
    write_messy(3, 1, 5 << 18, NO_ROW);
    check_load(3, 0, 1);
}

static bool is_shared(const char *path)
{
    struct error err;
    struct text *text =
        comm_rank(world) == 0 ? text_open(input_open(path, &err), 1 << 10, 1 << 20) : NULL;
    struct shared_file *file = shared_file_open(path, text, world);
    bool shared = file != NULL;
    shared_file_close(file);
    text_close(text);
    return shared;
}

/* With the same size and time of modification, and different in a single byte. */
static void another_file_at_the_path_is_not_shared(void)
{
    static char text[1 << 18];
    memset(text, '\n', sizeof text);
    text[1000] = comm_rank(world) == 0 ? '1' : '2';
    write_bytes("twin", text, sizeof text);
    REQUIRE(utimensat(AT_FDCWD, "twin", (struct timespec[]){{1, 0}, {1, 0}}, 0) == 0, "no times");
    CHECK(!is_shared("twin"), "it was shared");
}

/* Ranges of every small size must cut the file into the lines that rank 0 alone would read. */
static void ranges_meet_at_any_byte(void)
{
    enum {
        COPIES = 8000,
        CHECKED = 100
    };
    const char unit[] = "\xef\xbb\xbfone\r\n\r\r\n\ntwo\rthree\n";
    const char mended[] = "\xef\xbb\xbfone \n\n \n\ntwo\nthree\n";
    FILE *out = fopen(comm_rank(world) == 0 ? "ends" : "/dev/null", "w");
    REQUIRE(out, "no file");
    for (int k = 0; k < COPIES; k++)
        fputs(unit, out);
    fclose(out);
    struct error err;
    struct text *text =
        comm_rank(world) == 0 ? text_open(input_open("ends", &err), 1 << 10, 1 << 20) : NULL;
    struct shared_file *file = shared_file_open("ends", text, world);
    CHECK(!file == (comm_size(world) == 1), "sharing among %d ranks", comm_size(world));
    for (size_t size = 1; file && size < 30; size++) {
        size_t given = 0;
        for (size_t at = 0; at < CHECKED; at += size) {
            struct lines lines;
            CHECK(shared_file_read(file, (struct byte_range){at, at + size}, &lines), "stopped");
            for (const char *byte = lines.begin; byte < lines.end; byte++, given++)
                CHECK(*byte == mended[given % strlen(mended)], "byte %zu, size %zu", given, size);
        }
        CHECK(given >= CHECKED, "%zu bytes", given);
    }
    shared_file_close(file);
    text_close(text);
}

/* Its rho line and its vectors both take several pieces. `fault` ends the last line. */
static char *large_model_text(const char *fault, size_t *size)
{
    enum {
        CLASSES = 200,
        EACH = 3
    };
    char *text;
    FILE *out = open_memstream(&text, size);
    fprintf(out, "svm_type c_svc\nkernel_type linear\nnr_class %d\ntotal_sv %d\nrho", CLASSES,
            CLASSES * EACH);
    for (size_t pair = 0; pair < pair_count(CLASSES); pair++)
        fprintf(out, " %zu.5", pair);
    fputs("\nlabel", out);
    for (int k = 0; k < CLASSES; k++)
        fprintf(out, " %d", k);
    fputs("\nnr_sv", out);
    for (int k = 0; k < CLASSES; k++)
        fprintf(out, " %d", EACH);
    fputs("\nSV", out);
    for (size_t v = 0; v < CLASSES * EACH; v++) {
        fputc('\n', out);
        for (size_t k = 1; k < CLASSES; k++)
            fprintf(out, "%zu ", k % 3 ? 0 : v + k);
        for (size_t k = 0; k < length_of(v); k++)
            fprintf(out, "%u:%g ", index_of(v, k, 1), value_of(v, k));
    }
    fputs(fault, out);
    fclose(out);
    return text;
}

static void ranks_read_and_write_a_large_model_together(void)
{
    size_t size, copy_size = 0;
    char *text = large_model_text("\n", &size), *copy = NULL;
    put("model", text);
    struct model model;
    wm_model_format format;
    struct error err;
    REQUIRE(model_file_load(&model, &format, "model", world, &err), "%s", err.message);
    FILE *out = comm_rank(world) == 0 ? open_memstream(&copy, &copy_size) : NULL;
    libsvm_model_write_together(&model, out, world);
    if (out)
        CHECK(fclose(out) == 0 && strcmp(copy, text) == 0, "%zu bytes of %zu", copy_size, size);
    free(copy);
    free(text);
    model_free(&model);

    const char *faults[][2] = {
        {"", "model:608: the file looks cut short: this line has no end; if it is whole, add a "
             "newline"},
        {"999:x\n", "model:608: value 'x' of index 999 is not a number"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        put("model", text = large_model_text(faults[i][0], &size));
        free(text);
        CHECK(!model_file_load(&model, &format, "model", world, &err), "it loaded");
        CHECK_TEXT(err.message, faults[i][1]);
    }
}

static void enter_directory_of_rank_0(void)
{
    char path[sizeof scratch_directory];
    memcpy(path, scratch_directory, sizeof path);
    comm_broadcast(world, path, sizeof path, ELEMENT_BYTE, 0);
    REQUIRE(chdir(path) == 0, "cannot enter %s", path);
}

int main(void)
{
    world = ranks_start(1);
    scratch_enter();
    RUN(another_file_at_the_path_is_not_shared);
    RUN(huge_indices_are_compacted);
    RUN(some_ranks_may_have_no_rows);
    RUN(precomputed_rows_keep_their_indices_and_shape);
    RUN(weights_are_dealt_like_rows);
    RUN(every_rank_gets_the_whole_model);
    for (int shared = 0; shared <= 1; shared++) {
        if (shared)
            RUN(enter_directory_of_rank_0);
        RUN(rows_go_round_the_ranks);
        RUN(lines_may_be_longer_than_a_rank_reads);
        RUN(a_row_limit_stops_before_a_bad_line);
        RUN(the_earliest_bad_line_is_reported);
        RUN(a_stream_gives_every_row_in_order);
        RUN(ranks_read_and_write_a_large_model_together);
    }
    RUN(ranges_meet_at_any_byte);
    ranks_stop();
    return check_status();
}
