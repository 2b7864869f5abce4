#include "cli/table/test_rows.h"

#include "cli/table/cell_names.h"
#include "cli/table/header.h"
#include "cli/table/npy_file.h"
#include "cli/table/table_flags.h"
#include "cli/table/training_input.h"
#include "cli/table/whole_table.h"
#include "core/memory.h"
#include "core/numbers.h"

enum {
    PART_BYTES =
        4 << 20, /* of a table for each rank at a time: enough rows to predict at full speed */
    WARNED_COLUMNS = 10,
};

static const double NO_CLASS = 0.5;

/* A column's cells whose category training never saw, and the first of them. */
struct unseen_cells {
    size_t count, line;
    struct shown_name text;
};

struct test_rows {
    struct comm *comm;
    const char *name;
    const struct table_options *options;
    const struct model *model;
    struct cell_rules rules;
    size_t longest_turn;

    struct data_stream *stream; /* for LIBSVM's format */

    struct record_source source; /* for a table */
    struct record_parser parser;
    struct unseen_cells *unseen;
    bool has_labels;
    /* Empty records that are rows unless they turn out to end the file, and the first one's line.
     */
    size_t deferred_count, deferred_line;

    struct npy_file matrix;
    size_t dense_width; /* of a model that does not record its width: see check_extra_columns() */
    double *labels;     /* all of a matrix's, by row */

    struct samples batch;
    size_t rows_before, batch_rows;
    size_t first_own, turn_rows; /* the latter is 0 unless the batch was dealt in turns */
};

static double truth_of(const struct test_rows *rows, struct cell_text cell)
{
    const struct preparation *preparation = rows->model->preparation;
    char *name = name_of_cell(cell, &(struct error){0});
    bool exact = false, classifies = is_classification(rows->model->formulation);
    size_t place =
        name && preparation ? vocabulary_find(&preparation->classes, name, &exact) : NOT_FOUND;
    double truth = NAN;
    if (preparation && place != NOT_FOUND && (exact || rows->rules.letter_case != CASE_KEEP))
        truth = preparation->labels[place];
    else if ((!name || !means_missing(name)) && ((preparation && preparation->text_classes) ||
                                                 !number_of_cell(cell, MARK_EITHER, &truth)))
        truth = classifies ? NO_CLASS : NAN;
    release(name);
    return truth;
}

static bool plan_table(struct test_rows *rows, const struct table_header *header, struct error *err)
{
    const struct preparation *preparation = rows->model->preparation;
    size_t columns = header->names.count, width = preparation->count, label;
    struct cell_plan *plan = allocate_zeroed(columns, sizeof *plan);
    rows->parser = (struct record_parser){
        rows->name,   rows->source.splitter.separator, rows->options->decimal, columns,
        .plan = plan, .keeps_empty_rows = true};
    for (size_t k = 1; k < columns; k++)
        plan[k].use = *header->names.names[k] ? CELL_IGNORED : CELL_SPARE;
    size_t *places = allocate(width, sizeof *places);
    bool ok = preparation_match_columns(preparation, &header->names, places, err);
    for (size_t c = 0; ok && c < width; c++)
        plan[places[c]] = (struct cell_plan){
            preparation->columns[c].is_text ? CELL_WORD : CELL_NUMBER, (uint32_t)c};
    release(places);
    const char *target = rows->options->label ? rows->options->label : preparation->target;
    if (!ok || !target)
        return ok;
    rows->has_labels = header_place(header, target, &label, err) &&
                       (plan[label].use == CELL_IGNORED ||
                        fail(err, "--label names a column that the model predicts from"));
    if (rows->has_labels)
        plan[label] =
            (struct cell_plan){rows->model->labels ? CELL_WORD : CELL_NUMBER, (uint32_t)width};
    return rows->has_labels || !rows->options->label;
}

static bool open_table(struct test_rows *rows, const char *path, struct error *err)
{
    const struct preparation *preparation = rows->model->preparation;
    struct table_header header = {0};
    struct error cause;
    rows->unseen = allocate_zeroed(preparation->count, sizeof *rows->unseen);
    bool ok = record_source_open(&rows->source, path, 0, true, rows->comm, err) &&
              header_find(&rows->source, &preparation->names, true, &header, err) &&
              (plan_table(rows, &header, &cause) ||
               fail(err, "%s:%zu: %s", rows->name, header.line, cause.message));
    rows->source.part_bytes = max_size(rows->source.part_bytes, PART_BYTES);
    vocabulary_free(&header.names);
    return ok;
}

/* Collective. Every rank gets them all. */
static bool read_labels(struct test_rows *rows, struct error *err)
{
    const char *path = rows->options->labels;
    struct whole_table table = {0};
    bool ok = format_by_name(path) == FORMAT_NPY
                  ? npy_labels_read(path, 0, true, rows->comm, &table.rows, &table.total_rows, err)
                  : whole_table_read_lines(&table, path,
                                           rows->model->labels ? LINE_CLASS_NAME : LINE_NUMBER,
                                           rows->options, rows->comm, err);
    ok = ok &&
         (!table.is_cut_short ||
          fail(err, "%s: more than %d different labels", input_name(path), MAX_CLASSES)) &&
         check_row_count(path, "labels", table.total_rows, rows->matrix.shape.rows, err);
    for (size_t w = 0; ok && w < table.words.count; w++)
        table.values[w] = truth_of(rows, word_text(&table.words, w));
    if (ok && table.comm)
        whole_table_resolve(&table);
    if (ok) {
        rows->labels = allocate_zeroed(table.total_rows, sizeof *rows->labels);
        for (size_t i = 0; i < table.rows.count; i++)
            rows->labels[comm_to_global(rows->comm, i)] = table.rows.labels[i];
        comm_allreduce(rows->comm, rows->labels, rows->labels, table.total_rows, ELEMENT_FLOAT64,
                       REDUCE_SUM);
    }
    whole_table_free(&table);
    return ok;
}

static bool open_matrix(struct test_rows *rows, const char *path, struct error *err)
{
    const struct preparation *preparation = rows->model->preparation;
    const struct npy_shape *shape = &rows->matrix.shape;
    if (!npy_open(&rows->matrix, path, 0, rows->comm, err))
        return false;
    if (shape->dimensions != 2)
        return fail(err, "%s: it is a vector, and the data must be a matrix", rows->name);
    size_t width = preparation ? preparation->width : 0, span = samples_span(&rows->model->vectors);
    rows->dense_width =
        preparation && preparation->maps_rows ? 0 : model_find_dense_width(rows->model);
    size_t needed = rows->model->kernel.type == WM_PRECOMPUTED ? model_kernel_width(rows->model)
                                                               : max_size(span, 1) - 1;
    if (width > 0 ? shape->columns != width : shape->columns < needed)
        return fail(err, "%s: it has %zu columns, but the model was trained on %s%zu", rows->name,
                    shape->columns, width > 0 ? "" : "at least ", width > 0 ? width : needed);
    rows->matrix.allows_nan =
        rows->rules.imputes && preparation && preparation->count == shape->columns;
    rows->has_labels = rows->options->labels != NULL;
    return !rows->has_labels || read_labels(rows, err);
}

static bool open_format(struct test_rows *rows, const char *path, struct error *err)
{
    const struct model *model = rows->model;
    bool has_names = model->preparation && model->preparation->names.count > 0;
    if (has_names != is_table(rows->options->format))
        return fail(err,
                    has_names
                        ? "%s: the model was trained on a table, and needs one with its columns; "
                          "if this is one, add --format csv"
                        : "%s: this is a table, but the model was not trained on one, and "
                          "knows no columns by name",
                    rows->name);
    if (rows->options->format != FORMAT_LIBSVM)
        return (has_names ? open_table : open_matrix)(rows, path, err);
    struct data_options format = {.labels = LABELS_OF_TEST,
                                  .longest_turn = rows->longest_turn,
                                  .eager = true,
                                  .precomputed = model->kernel.type == WM_PRECOMPUTED,
                                  .kernel_width = model_kernel_width(model)};
    rows->has_labels = true;
    return (rows->stream = data_stream_open(path, &format, rows->comm, err)) != NULL;
}

struct test_rows *test_rows_open(const char *path, const struct table_options *options,
                                 const struct model *model, size_t longest_turn, struct comm *comm,
                                 struct error *err)
{
    const struct preparation *preparation = model->preparation;
    struct test_rows *rows = allocate(1, sizeof *rows);
    *rows =
        (struct test_rows){comm, input_name(path), options, model, .longest_turn = longest_turn};
    rows->rules.imputes =
        options->missing == MISSING_IMPUTE || (preparation && preparation->imputes);
    rows->rules.letter_case = options->letter_case == CASE_UNDECIDED && preparation
                                  ? preparation->letter_case
                                  : options->letter_case;
    if (open_format(rows, path, err))
        return rows;
    test_rows_close(rows);
    return NULL;
}

void test_rows_close(struct test_rows *rows)
{
    if (!rows)
        return;
    data_stream_close(rows->stream);
    record_source_close(&rows->source);
    record_parser_free(&rows->parser);
    npy_close(&rows->matrix);
    samples_free(&rows->batch);
    release(rows->unseen);
    release(rows->labels);
    release(rows);
}

bool test_rows_have_labels(const struct test_rows *rows)
{
    return rows->has_labels;
}

static bool read_word(struct test_rows *rows, const struct word *word, struct cell_text cell,
                      double *value, struct error *err)
{
    const struct column *column = &rows->model->preparation->columns[word->column];
    char *name = name_of_cell(cell, err);
    bool ok =
        name && (column->is_text ? preparation_read_category(column, rows->rules, name, value, err)
                 : means_missing(name) ? preparation_read_missing(column, rows->rules, value, err)
                                       : fail(err, "%s is not a number", show_name(name).text));
    struct unseen_cells *unseen = &rows->unseen[word->column];
    if (ok && column->is_text && *value == 0) {
        if (unseen->count == 0)
            *unseen = (struct unseen_cells){0, word->first_line, show_name(name)};
        unseen->count += word->cells;
    }
    release(name);
    return ok;
}

/* The words are in the order of their first lines. They go with the block, so that memory does not
 * grow with the file. */
static bool resolve_words(struct test_rows *rows, const struct dense_rows *block, struct error *err)
{
    struct words *words = &rows->parser.words;
    double *values = allocate(words->count, sizeof *values);
    bool ok = true;
    for (size_t w = 0; ok && w < words->count; w++) {
        const struct word *word = &words->items[w];
        struct error cause;
        if (word->column == block->width)
            values[w] = truth_of(rows, word_text(words, w));
        else if (!read_word(rows, word, word_text(words, w), &values[w], &cause))
            ok = fail(err, "%s:%zu: column %s: %s", rows->name, word->first_line,
                      show_name(rows->model->preparation->names.names[word->column]).text,
                      cause.message);
    }
    if (ok && words->count > 0) {
        size_t ranks = (size_t)comm_size(rows->comm);
        replace_words(block->values, block->count * block->width, values, ranks);
        replace_words(block->labels, block->count, values, ranks);
    }
    release(values);
    words_free(words);
    return ok;
}

/* The end of one rank's run of records. */
struct run_tail {
    bool has_values;    /* some record of the run does */
    size_t empty_count; /* the empty rows after the last such record */
    size_t first_empty_line;
    size_t offset; /* of the end of that record, in the run */
};

static struct run_tail find_run_tail(const struct record_parser *parser, struct record_run run)
{
    struct run_tail tail = {};
    const char *end = run.records.end, *first_empty = nullptr;
    while (end > run.records.begin && !tail.has_values) {
        const char *line_end =
            memrchr(run.records.begin, '\n', (size_t)(end - 1 - run.records.begin));
        const char *record = line_end ? line_end + 1 : run.records.begin;
        tail.has_values = !is_empty_record(record, parser->separator);
        end = tail.has_values ? end : record;
        if (!tail.has_values && is_row_record(parser, record)) {
            tail.empty_count++;
            first_empty = record;
        }
    }
    tail.offset = (size_t)(end - run.records.begin);
    if (first_empty)
        tail.first_empty_line =
            run.first_line + count_file_lines((struct lines){run.records.begin, first_empty});
    return tail;
}

/* The deferred rows are not the last, and all their values are missing. Rank 0 takes them. */
static bool add_deferred_rows(struct test_rows *rows, struct dense_rows *block, struct error *err)
{
    const struct preparation *preparation = rows->model->preparation;
    size_t row_count = comm_rank(rows->comm) == 0 ? rows->deferred_count : 0;
    struct error cause;
    if (rows->deferred_count > 0 &&
        !preparation_read_missing(preparation->columns, rows->rules, &(double){}, &cause))
        return fail(err, "%s:%zu: column %s: %s", rows->name, rows->deferred_line,
                    show_name(preparation->names.names[0]).text, cause.message);
    rows->deferred_count = 0;
    dense_rows_reserve(block, row_count, 0);
    for (; row_count > 0; row_count--, block->count++) {
        block->labels[block->count] = 0;
        for (size_t c = 0; c < block->width; c++)
            block->values[block->count * block->width + c] = preparation->columns[c].fill;
    }
    return true;
}

/* Collective. Cuts the empty records off the end of a block, and defers them. */
static bool defer_empty_tail(struct test_rows *rows, struct record_run *run,
                             struct dense_rows *block, struct error *err)
{
    struct run_tail local = find_run_tail(&rows->parser, *run);
    size_t rank_count;
    struct run_tail *tails =
        comm_allgather_list(rows->comm, &local, 1, sizeof local, &rank_count, nullptr);
    size_t last = rank_count - 1;
    while (last > 0 && !tails[last].has_values)
        last--;
    bool ok = !tails[last].has_values || add_deferred_rows(rows, block, err);
    for (size_t rank = last; rank < rank_count; rank++) {
        if (rows->deferred_count == 0)
            rows->deferred_line = tails[rank].first_empty_line;
        rows->deferred_count += tails[rank].empty_count;
    }
    if ((size_t)comm_rank(rows->comm) >= last && run->records.begin)
        run->records.end = run->records.begin + local.offset;
    release(tails);
    return ok;
}

/* Collective. Each gives this rank's run of a block, which has rows unless the file has ended. */
static bool read_table_block(struct test_rows *rows, struct dense_rows *block, struct error *err)
{
    struct record_run run = {.block_bytes = 1};
    block->width = rows->model->preparation->count;
    while (run.block_bytes > 0 && comm_total(rows->comm, block->count) == 0) {
        if (!record_source_next(&rows->source, &run, err) ||
            !defer_empty_tail(rows, &run, block, err))
            return false;
        size_t deferred_count = block->count;
        if (!record_parser_add(&rows->parser, run, 0, block, rows->comm, err) ||
            !record_parser_check_marks(&rows->parser, rows->comm, &(bool){0}, err) ||
            !comm_all_ok(rows->comm, resolve_words(rows, block, err), err))
            return false;
        /* Not before, because resolve_words() takes every NaN for a word. */
        for (size_t i = 0; i < deferred_count; i++)
            block->labels[i] = NAN;
    }
    return true;
}

/* Collective. Dense support vectors show the training data's width, except for features that are
 * too rare to occur in any of them. So later columns must be nearly all zero in the first block. */
static bool check_extra_columns(const struct test_rows *rows, const struct dense_rows *block,
                                struct error *err)
{
    size_t width = rows->dense_width, nonzero_row_count = 0;
    if (width == 0 || block->width <= width || rows->rows_before > 0)
        return true;
    for (size_t i = 0; i < block->count; i++)
        nonzero_row_count +=
            absolute_sum(block->values + i * block->width + width, block->width - width) != 0;
    return comm_total(rows->comm, nonzero_row_count) <=
               1 + comm_total(rows->comm, block->count) / 10 ||
           fail(err, "%s: it has %zu columns, but the model was trained on %zu", rows->name,
                block->width, width);
}

static bool read_matrix_block(struct test_rows *rows, struct dense_rows *block, struct error *err)
{
    struct npy_file *matrix = &rows->matrix;
    size_t nans = matrix->nans;
    block->width = matrix->shape.columns;
    if (matrix->next_row < matrix->rows_wanted && !npy_read(matrix, false, block, err))
        return false;
    for (size_t k = 0; matrix->nans > nans && k < block->count * block->width; k++)
        if (isnan(block->values[k]))
            block->values[k] = rows->model->preparation->columns[k % block->width].fill;
    return check_extra_columns(rows, block, err);
}

bool test_rows_next(struct test_rows *rows, struct data_batch *batch, struct error *err)
{
    if (rows->stream)
        return data_stream_next(rows->stream, batch, err);
    samples_free(&rows->batch);
    rows->rows_before += rows->batch_rows;
    struct dense_rows block = {0};
    if (!(rows->parser.plan ? read_table_block : read_matrix_block)(rows, &block, err)) {
        dense_rows_free(&block);
        return false;
    }
    struct run_places places = place_runs(rows->comm, block.count);
    for (size_t i = 0; rows->labels && i < block.count; i++)
        block.labels[i] = rows->labels[rows->rows_before + places.before + i];
    /* Runs that are even enough, and short enough, stay where they are as a single turn. */
    size_t ranks = (size_t)comm_size(rows->comm), even = divide_up(places.total, ranks);
    bool stay = places.longest <= min_size(rows->longest_turn, even + even / 4);
    rows->batch_rows = places.total;
    rows->first_own = places.before;
    rows->turn_rows = stay ? 0 : min_size(even, rows->longest_turn);
    if (!stay)
        dense_rows_deal(&block, rows->comm, 0, places.before, rows->turn_rows);
    rows->batch = dense_rows_as_samples(&block, 1);
    *batch = (struct data_batch){rows->batch, places.total,
                                 stay ? places.total > 0
                                      : divide_up(places.total, rows->turn_rows * ranks),
                                 stay ? places.longest : rows->turn_rows};
    return true;
}

size_t test_rows_number(const struct test_rows *rows, size_t own_row)
{
    if (rows->stream)
        return data_stream_row(rows->stream, own_row);
    size_t turn = rows->turn_rows;
    return rows->rows_before +
           (turn ? comm_to_global(rows->comm, own_row / turn) * turn + own_row % turn
                 : rows->first_own + own_row);
}

static void write_unseen(const struct test_rows *rows, FILE *out)
{
    const struct preparation *preparation = rows->model->preparation;
    double *counts = allocate(preparation->count, sizeof *counts), others = 0;
    for (size_t c = 0; c < preparation->count; c++)
        counts[c] = (double)rows->unseen[c].count;
    comm_allreduce(rows->comm, counts, counts, preparation->count, ELEMENT_FLOAT64, REDUCE_SUM);
    for (size_t c = 0, warned = 0, ranks; c < preparation->count; c++) {
        if (counts[c] == 0 || ++warned > WARNED_COLUMNS) {
            others += counts[c];
            continue;
        }
        struct unseen_cells first = {.line = SIZE_MAX},
                            *all = comm_allgather_list(rows->comm, &rows->unseen[c], 1, sizeof *all,
                                                       &ranks, NULL);
        for (size_t rank = 0; rank < ranks; rank++)
            first = all[rank].count > 0 && all[rank].line < first.line ? all[rank] : first;
        release(all);
        fprintf(out,
                "%s: column %s: %.0f row%s an unseen category, the first %s on line %zu; it counts "
                "as none of training's\n",
                rows->name, show_name(preparation->names.names[c]).text, counts[c],
                counts[c] > 1 ? "s have" : " has", first.text.text, first.line);
    }
    if (others > 0)
        fprintf(out, "%s: other columns have %.0f more unseen categories\n", rows->name, others);
    release(counts);
}

void test_rows_write_warnings(const struct test_rows *rows, FILE *out)
{
    if (rows->parser.plan)
        write_unseen(rows, out);
}
