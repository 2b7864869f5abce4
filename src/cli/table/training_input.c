#include "cli/table/training_input.h"

#include "cli/table/cell_names.h"
#include "cli/table/column_plan.h"
#include "cli/table/column_summary.h"
#include "cli/table/npy_file.h"
#include "cli/table/table_flags.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "io/data_file.h"
#include "io/memory_stream.h"

/* The input while it is read. */
struct input_draft {
    struct training_input *input;
    const struct training_files *files;
    struct comm *comm;
    struct dense_rows rows;
    bool lacks_features; /* a feature's value is missing, on this rank */
    FILE *summary, *warnings;
};

bool check_row_count(const char *path, const char *entries, size_t count, size_t rows,
                     struct error *err)
{
    return count == rows ||
           fail(err, "%s: there are %zu %s, but the data has %zu rows%s", input_name(path), count,
                entries, rows, count == rows + 1 ? "; the file must have no header" : "");
}

/* Takes the names from the reading, unless they are just the labels. */
static void take_classes(struct preparation *layout, struct column_reading *reading)
{
    bool named = reading->is_text;
    for (size_t k = 0; k < reading->names.count; k++)
        named |= strcmp(reading->names.names[k], class_text(NULL, reading->labels[k]).text) != 0;
    if (!named)
        return;
    layout->classes = reading->names;
    layout->labels = reading->labels;
    layout->text_classes = reading->is_text;
    reading->names = (struct vocabulary){0};
    reading->labels = NULL;
}

static struct preparation *new_layout(size_t width, const struct table_options *options)
{
    struct preparation *layout = preparation_new(width);
    layout->width = width;
    layout->imputes = options->missing == MISSING_IMPUTE;
    layout->maps_rows = is_table(options->format) || layout->imputes;
    layout->letter_case = options->letter_case;
    for (size_t c = 0; c < width; c++)
        layout->columns[c].index = (uint32_t)c + 1;
    return layout;
}

/* Takes the rows from the table, and the names from the readings. */
static void take_table(struct input_draft *draft, struct whole_table *table,
                       struct column_reading *readings)
{
    size_t width = table->rows.width;
    struct preparation *layout = draft->input->layout = new_layout(width, &draft->files->table);
    const char **names = allocate(width, sizeof *names);
    for (size_t c = 0; c <= width; c++)
        write_column_warning(table->parser.name, &readings[c], draft->warnings);
    for (size_t c = 0; c < width; c++) {
        names[c] = readings[c].name;
        layout->columns[c].is_text = readings[c].is_text;
        layout->columns[c].categories = readings[c].names;
        readings[c].names = (struct vocabulary){0};
        draft->lacks_features |= readings[c].missing > 0;
    }
    layout->names = vocabulary_of(names, width);
    release(names);
    layout->target = readings[width].name ? allocate_text(readings[width].name) : NULL;
    take_classes(layout, &readings[width]);
    for (size_t i = 0; !layout->target && i < table->rows.count; i++)
        table->rows.labels[i] = 1;
    draft->input->total_rows = table->total_rows;
    draft->rows = table->rows;
    table->rows = (struct dense_rows){.width = width};
}

static bool find_header(struct record_source *source, const char *label,
                        struct table_header *header, struct error *err)
{
    char *name = label ? name_of_cell((struct cell_text){label, strlen(label)}, err) : NULL;
    struct vocabulary wanted = vocabulary_of((const char *const *)&name, name != NULL);
    bool ok = header_find(source, &wanted, false, header, err);
    vocabulary_free(&wanted);
    release(name);
    return ok;
}

static bool read_table(struct input_draft *draft, struct error *err)
{
    const struct training_files *files = draft->files;
    const struct table_options *options = &files->table;
    struct record_source source;
    struct table_header header = {0};
    struct whole_table table = {.comm = draft->comm};
    struct column_reading *readings = NULL;
    bool ok =
        record_source_open(&source, files->data, options->row_limit, false, draft->comm, err) &&
        find_header(&source, options->label, &header, err) &&
        (readings = plan_columns(&table, &source, &header, options, files->formulation, err)) &&
        whole_table_read(&table, &source, err) && read_columns(&table, readings, options, err);
    if (ok) {
        write_column_summary(&table, &header, readings, options, draft->summary);
        take_table(draft, &table, readings);
    }
    for (size_t c = 0; readings && c <= table.rows.width; c++)
        column_reading_free(&readings[c]);
    release(readings);
    whole_table_free(&table);
    vocabulary_free(&header.names);
    record_source_close(&source);
    return ok;
}

/* Collective. Deals all of the file's rows in turns of 1. */
static bool read_array(struct npy_file *file, struct dense_rows *rows, struct error *err)
{
    rows->width = file->shape.columns;
    dense_rows_reserve(rows, 0, 0);
    while (file->next_row < file->rows_wanted) {
        size_t from = rows->count, first = file->next_row;
        if (!npy_read(file, true, rows, err))
            return false;
        dense_rows_deal(rows, file->comm, from,
                        first + place_runs(file->comm, rows->count - from).before, 1);
    }
    return true;
}

bool npy_labels_read(const char *path, size_t row_limit, bool allows_nan, struct comm *comm,
                     struct dense_rows *rows, size_t *total, struct error *err)
{
    struct npy_file file;
    bool ok = npy_open(&file, path, row_limit, comm, err) &&
              (file.shape.columns == 1 || fail(err, "%s: it has %zu columns, and labels are one",
                                               file.name, file.shape.columns));
    file.allows_nan = allows_nan;
    ok = ok && read_array(&file, rows, err);
    for (size_t i = 0; ok && i < rows->count; i++)
        rows->labels[i] = rows->values[i];
    *total = file.rows_wanted;
    npy_close(&file);
    return ok;
}

static bool read_labels(struct input_draft *draft, struct error *err)
{
    const struct table_options *options = &draft->files->table;
    const char *path = options->labels;
    bool classifies = is_classification(draft->files->formulation);
    struct column_reading reading = {.role = classifies ? COLUMN_CLASSES : COLUMN_TARGET};
    struct whole_table table = {0};
    bool ok = format_by_name(path) == FORMAT_NPY
                  ? npy_labels_read(path, options->row_limit, options->missing != MISSING_REFUSE,
                                    draft->comm, &table.rows, &table.total_rows, err)
                  : whole_table_read_lines(&table, path, classifies ? LINE_CLASS_NAME : LINE_NUMBER,
                                           options, draft->comm, err);
    ok = ok &&
         (table.is_cut_short ||
          check_row_count(path, "labels", table.total_rows, draft->input->total_rows, err)) &&
         (!table.comm || read_columns(&table, &reading, options, err));
    for (size_t i = 0; ok && i < min_size(table.rows.count, draft->rows.count); i++)
        draft->rows.labels[i] = table.rows.labels[i];
    if (ok) {
        write_column_warning(input_name(path), &reading, draft->warnings);
        take_classes(draft->input->layout, &reading);
    }
    column_reading_free(&reading);
    whole_table_free(&table);
    return ok;
}

static bool read_matrix(struct input_draft *draft, struct error *err)
{
    const struct training_files *files = draft->files;
    const struct table_options *options = &files->table;
    if (!options->labels && files->formulation != WM_ONE_CLASS)
        return fail(err, "%s: a matrix needs its labels, from --labels FILE",
                    input_name(files->data));
    struct npy_file file;
    bool ok = npy_open(&file, files->data, options->row_limit, draft->comm, err) &&
              (file.shape.dimensions == 2 ||
               fail(err, "%s: it is a vector, and the data must be a matrix", file.name)) &&
              (file.rows_wanted > 0 || fail(err, "%s: there are no rows", file.name));
    file.allows_nan = options->missing != MISSING_REFUSE;
    ok = ok && read_array(&file, &draft->rows, err);
    npy_close(&file);
    if (!ok)
        return false;
    size_t missing = comm_total(draft->comm, file.nans);
    draft->lacks_features = file.nans > 0;
    draft->input->total_rows = file.rows_wanted;
    draft->input->layout = new_layout(file.shape.columns, options);
    fprintf(draft->summary, "Matrix: %zu x %zu", file.rows_wanted, file.shape.columns);
    if (missing > 0)
        fprintf(draft->summary, "; %zu missing, %s", missing,
                options->missing == MISSING_IMPUTE ? "imputed" : "dropped");
    fputc('\n', draft->summary);
    for (size_t i = 0; i < draft->rows.count; i++)
        draft->rows.labels[i] = 1;
    return !options->labels || read_labels(draft, err);
}

double *folds_file_read(const char *path, size_t total_rows, size_t row_limit,
                        enum letter_case letter_case, struct comm *comm, struct error *err)
{
    struct table_options options = {
        .decimal = MARK_POINT, .letter_case = letter_case, .row_limit = row_limit ? total_rows : 0};
    struct column_reading reading = {.role = COLUMN_FOLDS, .is_categorical = true};
    struct whole_table table;
    double *folds = NULL;
    if (whole_table_read_lines(&table, path, LINE_FOLD_NAME, &options, comm, err) &&
        read_columns(&table, &reading, &options, err) &&
        check_row_count(path, "folds' names", table.total_rows, total_rows, err))
        folds = allocate_copy(table.rows.labels, table.rows.count, sizeof *folds);
    column_reading_free(&reading);
    whole_table_free(&table);
    return folds;
}

/* Collective. No label can be imputed, so a row without one goes under either rule. */
static bool drop_rows(struct input_draft *draft, struct error *err)
{
    struct training_input *input = draft->input;
    const struct dense_rows *rows = &draft->rows;
    bool by_features = draft->files->table.missing == MISSING_DROP &&
                       comm_total(draft->comm, draft->lacks_features) > 0;
    bool *dropped = allocate(rows->count, sizeof *dropped);
    for (size_t i = 0; i < rows->count; i++) {
        dropped[i] = isnan(rows->labels[i]);
        for (size_t c = 0; by_features && c < rows->width; c++)
            dropped[i] |= isnan(rows->values[i * rows->width + c]);
    }
    double *extras[] = {input->weights, input->folds};
    size_t count = dense_rows_drop(&draft->rows, draft->comm, dropped, extras, COUNT_OF(extras));
    input->weights = extras[0];
    input->folds = extras[1];
    release(dropped);
    if (count > 0)
        fprintf(draft->summary, "Dropped %zu row%s with missing values\n", count, plural(count));
    input->total_rows -= count;
    return input->total_rows > 0 ||
           fail(err, "%s: every row has a missing value", input_name(draft->files->data));
}

static void make_samples(struct input_draft *draft)
{
    struct samples *samples = &draft->input->samples;
    *samples = dense_rows_as_samples(&draft->rows, 0);
    samples->id = allocate(samples->count, sizeof *samples->id);
    for (size_t i = 0; i < samples->count; i++)
        samples->id[i] = (uint32_t)comm_to_global(draft->comm, i);
    samples->feature = allocate(samples->columns, sizeof *samples->feature);
    for (size_t c = 0; c < samples->columns; c++)
        samples->feature[c] = (uint32_t)c + 1;
}

bool training_input_read(struct training_input *input, const struct training_files *files,
                         struct comm *comm, struct error *err)
{
    *input = (struct training_input){0};
    struct memory_stream *summary = memory_stream_open(), *warnings = memory_stream_open();
    struct input_draft draft = {input, files, comm, .summary = summary->stream,
                                .warnings = warnings->stream};
    size_t limit = files->table.row_limit;
    bool ok =
        (is_table(files->table.format) ? read_table : read_matrix)(&draft, err) &&
        (!files->weights || (input->weights = data_file_load_weights(
                                 files->weights, input->total_rows, limit > 0, comm, err))) &&
        (!files->folds || (input->folds = folds_file_read(files->folds, input->total_rows, limit,
                                                          files->table.letter_case, comm, err))) &&
        (files->table.missing == MISSING_REFUSE || drop_rows(&draft, err));
    if (ok)
        make_samples(&draft);
    dense_rows_free(&draft.rows);
    input->summary = memory_stream_close(summary, NULL);
    input->warnings = memory_stream_close(warnings, NULL);
    return ok;
}

void training_input_free(struct training_input *input)
{
    samples_free(&input->samples);
    preparation_free(input->layout);
    release(input->weights);
    release(input->folds);
    release(input->summary);
    release(input->warnings);
}
