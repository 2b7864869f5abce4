/* Tables. One that loads must prepare to sound rows, and its preparation must survive its file.
 * Read again as test rows, the same table must then give the same features. The first byte chooses
 * the flags. */
#include "cli/table/test_rows.h"
#include "cli/table/training_input.h"
#include "core/memory.h"
#include "fuzz_samples.h"
#include "io/memory_stream.h"
#include "io/preparation_lines.h"
#include "learn/prepared_rows.h"

static struct preparation *through_file(const struct preparation *preparation)
{
    struct memory_stream *memory = memory_stream_open();
    preparation_lines_write(preparation, memory->stream);
    size_t size;
    char *lines = memory_stream_close(memory, &size);
    struct text *text = text_open(input_open_memory(lines, size), size, size);
    struct error err;
    const char *first;
    REQUIRE(text_next_line(text, &first, &err));
    struct preparation *again = preparation_lines_read(text, first, &err);
    REQUIRE(again && again->count == preparation->count);
    text_close(text);
    release(lines);
    return again;
}

static void require_same_rows(const struct samples *test, const struct samples *training,
                              size_t first)
{
    for (size_t i = 0; i < test->count; i++) {
        size_t e = test->start[i], other = training->start[first + i];
        REQUIRE(test->start[i + 1] - e == training->start[first + i + 1] - other);
        for (; e < test->start[i + 1]; e++, other++)
            REQUIRE(test->column[e] == feature_index(training, other) &&
                    test->value[e] == training->value[other]);
    }
}

/* The two readers may take different lines for the header of a table with no clear one, and
 * prediction judges decimal marks by the rows so far. So only a table read alike is compared. */
static void predict(const struct training_files *files, const struct prepared_rows *prepared,
                    bool comparable, struct comm *comm)
{
    struct model model = {WM_EPSILON_SVR, .classes = 2,
                          .preparation = through_file(prepared->fitted)};
    struct table_options options = {.format = FORMAT_CSV, .decimal = files->table.decimal};
    struct error err;
    struct test_rows *rows = test_rows_open(files->data, &options, &model, 3, comm, &err);
    struct data_batch batch;
    for (size_t done = 0; rows && test_rows_next(rows, &batch, &err) && batch.total_rows > 0;
         done += batch.total_rows) {
        struct samples test = preparation_apply(model.preparation, &batch.samples);
        if (comparable) {
            REQUIRE(done + test.count <= prepared->samples.count);
            require_same_rows(&test, &prepared->samples, done);
        }
        samples_free(&test);
    }
    test_rows_close(rows);
    model_free(&model);
}

static void fuzz(const uint8_t *bytes, size_t size)
{
    static const char plain_header[] = "y,a,b\n";
    if (size == 0)
        return;
    unsigned flags = bytes[0];
    struct training_files files = {
        fuzz_file(bytes + 1, size - 1),
        .table = {FORMAT_CSV, "y", .missing = flags % 3, .letter_case = flags / 3 % 3,
                  .decimal = flags / 9 % 3, .categorical = {flags / 27 % 2, (const char *[]){"a"}}},
        .formulation = flags / 54 % 2 ? WM_EPSILON_SVR : WM_C_SVC};
    struct comm *comm = comm_alone(NULL);
    struct training_input input;
    struct error err;
    if (training_input_read(&input, &files, comm, &err)) {
        struct prepared_rows prepared = {&input.samples, input.layout, .scales = true};
        if (prepared_rows_fit(&prepared, comm, NULL, &err)) {
            require_sound(&prepared.samples);
            bool comparable = size > sizeof plain_header &&
                              memcmp(bytes + 1, plain_header, strlen(plain_header)) == 0 &&
                              strstr(input.summary, "commas between cells\n") &&
                              !strstr(input.summary, "Dropped");
            predict(&files, &prepared, comparable, comm);
        }
        prepared_rows_free(&prepared);
    }
    training_input_free(&input);
    comm_free(comm);
}
