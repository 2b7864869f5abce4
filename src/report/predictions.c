#include "report/predictions.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/format.h"
#include "io/memory_stream.h"
#include "io/ordered_text.h"
#include "report/names.h"

enum {
    CHUNK_NUMBERS = 1 << 14, /* that a thread formats at a time */
    PROBABILITY_DIGITS = 6,  /* LIBSVM's %g */
    MAX_PRINTED_CLASSES = 30,
    WIDEST_NAMED_MATRIX = 120, /* characters */
    RATIO_WIDTH = 9,
};

static size_t place_of(const struct class_list *classes, double label)
{
    size_t place = 0;
    for (size_t span = classes->count; span > 1; span -= span / 2) {
        size_t middle = place + span / 2;
        place = classes->labels[middle] <= label ? middle : place;
    }
    return place;
}

static bool needs_csv_quotes(const char *text)
{
    return is_spreadsheet_formula(text) || strpbrk(text, ",;\"");
}

struct vocabulary format_class_names(const struct model *model, bool is_for_spreadsheet)
{
    const struct preparation *preparation = model->preparation;
    size_t class_count = preparation ? preparation->classes.count : 0;
    char **names = allocate(class_count, sizeof *names);
    for (size_t k = 0; k < class_count; k++) {
        const char *name = preparation->classes.names[k];
        struct memory_stream *memory = memory_stream_open();
        if (is_for_spreadsheet && preparation->text_classes && needs_csv_quotes(name))
            write_csv_name(name, memory->stream);
        else
            fputs(name, memory->stream);
        names[k] = memory_stream_close(memory, nullptr);
    }
    struct vocabulary formatted = vocabulary_of((const char *const *)names, class_count);
    for (size_t k = 0; k < class_count; k++)
        release(names[k]);
    release(names);
    return formatted;
}

struct class_list class_list_of(const struct model *model, const int *ascending_labels,
                                const struct vocabulary *names)
{
    const struct preparation *preparation = model->preparation;
    struct class_list classes = {model->classes, ascending_labels, .gap = ' '};
    if (!names || names->count == 0)
        return classes;
    classes.names = allocate(classes.count, sizeof *classes.names);
    for (size_t k = 0; k < classes.count; k++) {
        const char *name = names->names[k];
        classes.names[place_of(&classes, preparation->labels[k])] = name;
        classes.longest = max_size(classes.longest, strlen(name));
        if (strchr(name, ' '))
            classes.gap = '\t';
    }
    return classes;
}

void write_probability_header(const struct model *model, const struct class_list *classes,
                              bool is_for_spreadsheet, FILE *out)
{
    struct memory_stream *memory = memory_stream_open();
    fputs(model->formulation == WM_ONE_CLASS ? "label normal outlier" : "labels", memory->stream);
    bool has_formula_field = false;
    for (size_t k = 0; model->labels && k < model->classes; k++) {
        struct class_text name = class_text(model->preparation, model->labels[k]);
        fprintf(memory->stream, "%c%s", classes->gap, name.text);
        has_formula_field |= classes->gap == '\t' && is_spreadsheet_formula(name.text);
    }
    char *header = memory_stream_close(memory, nullptr);
    if (is_for_spreadsheet && (needs_csv_quotes(header) || has_formula_field))
        write_csv_name(header, out);
    else
        fputs(header, out);
    fputc('\n', out);
    release(header);
}

static char *format_row(char *end, const double *result, struct result_layout layout,
                        const struct class_list *classes)
{
    if (classes->names)
        end = stpcpy(end, classes->names[place_of(classes, result[COLUMN_PREDICTION])]);
    else
        end = format_general(end, result[COLUMN_PREDICTION], DBL_DECIMAL_DIG);
    for (size_t k = 0; k < layout.written; k++) {
        *end++ = classes->gap;
        end = format_general(end, result[COLUMN_DETAILS + k],
                             k < layout.probabilities ? PROBABILITY_DIGITS : DBL_DECIMAL_DIG);
    }
    *end++ = '\n';
    return end;
}

struct result_rows {
    const double *results;
    size_t count, chunk;
    struct result_layout layout;
    const struct class_list *classes;
};

static char *format_chunk(const void *context, size_t piece, void *scratch, char *out)
{
    (void)scratch;
    const struct result_rows *rows = context;
    for (size_t i = piece * rows->chunk; i < min_size((piece + 1) * rows->chunk, rows->count); i++)
        out = format_row(out, rows->results + i * rows->layout.width, rows->layout, rows->classes);
    return out;
}

void write_libsvm_rows(const double *results, size_t count, struct result_layout layout,
                       const struct class_list *classes, FILE *out)
{
    struct result_rows rows = {results, count, divide_up(CHUNK_NUMBERS, layout.width), layout,
                               classes};
    size_t room =
        min_size(rows.chunk, count) * (layout.width * (NUMBER_ROOM + 1) + classes->longest);
    ordered_text_write(
        &(struct ordered_text){format_chunk, &rows, divide_up(count, rows.chunk), room, 0}, out,
        NULL);
}

void write_psvm_rows(const double *results, size_t count, struct result_layout layout, double sign,
                     FILE *out)
{
    for (size_t i = 0; i < count; i++, results += layout.width)
        fprintf(out, "%s %f\n", exact_text(results[COLUMN_TRUTH] + 0.0).text,
                sign * results[COLUMN_DETAILS]);
}

void print_accuracy(const struct confusion *confusion, FILE *out)
{
    fprintf(out, "Accuracy = %g%% (%zu/%zu) (classification)\n",
            100 * confusion_accuracy(confusion), confusion->correct, confusion->total);
}

void print_regression_score(const struct score_sums *score, FILE *out)
{
    fprintf(out,
            "Mean squared error = %g (regression)\n"
            "Squared correlation coefficient = %g (regression)\n",
            score_of(score), squared_correlation(score));
}

/* The last row is left out if every true label was one of the model's. */
static size_t row_count(const struct confusion *confusion)
{
    return confusion->classes + (confusion->actual[confusion->classes] > 0);
}

/* The row after the classes' is for the labels that are none of theirs. */
static struct class_text row_name(const struct class_list *classes, size_t row)
{
    struct class_text name = {"other"};
    if (row < classes->count && classes->names)
        snprintf(name.text, sizeof name.text, "%s", classes->names[row]);
    else if (row < classes->count)
        name = class_text(NULL, classes->labels[row]);
    return name;
}

static void print_percent(double ratio, FILE *out)
{
    if (isnan(ratio))
        fprintf(out, "  %*s", RATIO_WIDTH, "-");
    else
        fprintf(out, "  %*.2f%%", RATIO_WIDTH - 1, 100 * ratio);
}

/* Of the longest label or count. */
static size_t cell_width(const struct confusion *confusion, const struct class_list *classes)
{
    size_t width = 0;
    for (size_t k = 0; k < confusion->classes; k++) {
        width = max_size(width, name_width(row_name(classes, k).text));
        width = max_size(width, (size_t)snprintf(NULL, 0, "%zu", confusion->predicted[k]));
    }
    return width;
}

void print_confusion(const struct confusion *confusion, const struct class_list *classes, FILE *out)
{
    size_t width = cell_width(confusion, classes), side = max_size(width, sizeof "label");
    bool fits = confusion->classes <= MAX_PRINTED_CLASSES &&
                (!classes->names || confusion->classes * (width + 1) <= WIDEST_NAMED_MATRIX);
    size_t columns = fits ? confusion->classes : 0;
    fputs(columns ? "\nConfusion matrix: true labels down, predicted labels across\n"
                  : "\nBy true label; --confusion FILE writes the whole confusion matrix\n",
          out);
    fprintf(out, "%*s ", (int)side, "label");
    for (size_t column = 0; column < columns; column++)
        write_name_right(row_name(classes, column).text, width + 1, out);
    fprintf(out, "  %*s  %*s  %*s\n", RATIO_WIDTH, "rows", RATIO_WIDTH, "precision", RATIO_WIDTH,
            "recall");
    for (size_t row = 0; row < row_count(confusion); row++) {
        write_name_right(row_name(classes, row).text, side, out);
        fputc(' ', out);
        for (size_t column = 0; column < columns; column++)
            fprintf(out, " %*zu", (int)width, confusion_cell(confusion, row, column));
        fprintf(out, "  %*zu", RATIO_WIDTH, confusion->actual[row]);
        if (row < confusion->classes) {
            print_percent(confusion_precision(confusion, row), out);
            print_percent(confusion_recall(confusion, row), out);
        }
        fputc('\n', out);
    }
}

static void write_csv_class(const struct class_list *classes, size_t row, FILE *out)
{
    if (row < classes->count && classes->names)
        write_csv_name(classes->names[row], out);
    else
        fputs(row_name(classes, row).text, out);
}

void write_confusion_csv(const struct confusion *confusion, const struct class_list *classes,
                         FILE *out)
{
    fputs("label", out);
    for (size_t column = 0; column < confusion->classes; column++) {
        fputc(',', out);
        write_csv_class(classes, column, out);
    }
    fputc('\n', out);
    for (size_t row = 0; row < row_count(confusion); row++) {
        write_csv_class(classes, row, out);
        for (size_t column = 0; column < confusion->classes; column++)
            fprintf(out, ",%zu", confusion_cell(confusion, row, column));
        fputc('\n', out);
    }
}
