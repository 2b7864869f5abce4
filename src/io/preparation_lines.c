#include "io/preparation_lines.h"

#include <limits.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/format.h"

enum {
    FORMAT_VERSION = 1
};

static const char *const case_rules[] = {
    [CASE_UNDECIDED] = "undecided", [CASE_FOLD] = "fold", [CASE_KEEP] = "keep"};

/* A name ends its line, so nothing in it needs escaping. It has no line break: is_valid_name(). */
static void end_line(FILE *stream, const char *name)
{
    if (name)
        fprintf(stream, " \"%s\"", name);
    fputc('\n', stream);
}

static void write_column(const struct column *column, const char *name, FILE *stream)
{
    if (column->is_text)
        fprintf(stream, "text %u %zu %s", column->index, column->categories.count,
                exact_text(column->fill).text);
    else
        fprintf(stream, "number %u %s %s %s", column->index, exact_text(column->centre).text,
                exact_text(column->scale).text, exact_text(column->fill).text);
    end_line(stream, name);
    for (size_t k = 0; k < column->categories.count; k++) {
        fputs("category", stream);
        end_line(stream, column->categories.names[k]);
    }
}

void preparation_lines_write(const struct preparation *preparation, FILE *stream)
{
    fprintf(stream, PREPARED_MODEL_KEY " %d\n", FORMAT_VERSION);
    if (preparation->target) {
        fputs("target", stream);
        end_line(stream, preparation->target);
    }
    if (preparation->imputes)
        fputs("missing impute\n", stream);
    if (preparation->letter_case != CASE_UNDECIDED)
        fprintf(stream, "letter_case %s\n", case_rules[preparation->letter_case]);
    if (preparation->classes.count > 0)
        fprintf(stream, "%s_classes %zu\n", preparation->text_classes ? "text" : "number",
                preparation->classes.count);
    for (size_t k = 0; k < preparation->classes.count; k++) {
        fprintf(stream, "class %d", preparation->labels[k]);
        end_line(stream, preparation->classes.names[k]);
    }
    if (preparation->maps_rows)
        fprintf(stream, "columns %zu %zu\n", preparation->count, preparation->width);
    for (size_t c = 0; c < preparation->count; c++)
        write_column(&preparation->columns[c],
                     preparation->names.count > 0 ? preparation->names.names[c] : NULL, stream);
    fputs("end_of_preparation\n", stream);
}

/* `at` is the next word of the present line. */
struct line_reader {
    struct text *text;
    const char *at;
    struct error *err;
};

static bool refuse(const struct line_reader *reader, const char *expected)
{
    return text_fail(reader->text, reader->at, reader->err, "expected %s", expected);
}

static bool take_word(struct line_reader *reader, const char *word)
{
    if (!word_is(reader->at, word))
        return false;
    reader->at = skip_blanks(word_end(reader->at));
    return true;
}

static bool take_real(struct line_reader *reader, double *number)
{
    *number = 0;
    const char *end = parse_number(reader->at, number);
    if (!end)
        return refuse(reader, "a number");
    reader->at = skip_blanks(end);
    return true;
}

static bool take_whole(struct line_reader *reader, double least, double most, double *number)
{
    return take_real(reader, number) &&
           (is_whole_within(*number, least, most) ||
            text_fail(reader->text, reader->at, reader->err,
                      "%.15g is not a whole number from %.0f to %.0f", *number, least, most));
}

static bool next(struct line_reader *reader)
{
    if (!ends_content(*reader->at))
        return refuse(reader, "the end of the line");
    return text_next_line(reader->text, &reader->at, reader->err) &&
           (reader->at || fail(reader->err, "%s: the file is cut short inside its header",
                               text_name(reader->text)));
}

/* A list that grows with what is read, and not by a count that the file claims. */
struct name_list {
    size_t count;
    char **names;
};

/* Makes room for one more, in an array that has always been grown this way. */
static void *grow(void *array, size_t count, size_t size)
{
    return count & (count - 1) ? array : reallocate(array, max_size(2 * count, 1), size);
}

static bool take_name(struct line_reader *reader, char **name)
{
    const char *open = reader->at, *end = next_line(open) - 1, *close = end;
    while (close > open && is_blank(close[-1]))
        close--;
    if (close - open < 2 || *open != '"' || close[-1] != '"')
        return refuse(reader, "a name in double quotes, to the end of the line");
    size_t length = (size_t)(close - open) - 2;
    *name = allocate_copy(open + 1, length + 1, 1);
    (*name)[length] = '\0';
    reader->at = end;
    return (strlen(*name) == length && is_valid_name(*name)) ||
           refuse(reader, "a name in UTF-8, without control codes");
}

static bool add_name(struct line_reader *reader, struct name_list *list)
{
    list->names = grow(list->names, list->count, sizeof *list->names);
    list->names[list->count++] = NULL;
    return take_name(reader, &list->names[list->count - 1]);
}

/* Frees the list. Passes on whether all is `ok`. */
static bool finish_names(const struct line_reader *reader, bool ok, struct name_list *list,
                         struct vocabulary *vocabulary)
{
    if (ok && list->count > 0)
        *vocabulary = vocabulary_of((const char *const *)list->names, list->count);
    for (size_t k = 0; k < list->count; k++)
        release(list->names[k]);
    release(list->names);
    const char *repeat = vocabulary_repeat(vocabulary);
    return ok && (!repeat || text_fail(reader->text, reader->at, reader->err,
                                       "%s appears twice above", show_name(repeat).text));
}

static bool read_classes(struct line_reader *reader, struct preparation *preparation)
{
    preparation->text_classes = take_word(reader, "text_classes");
    if (!preparation->text_classes && !take_word(reader, "number_classes"))
        return true;
    double count, label = 0;
    if (!take_whole(reader, 1, MAX_CLASSES, &count) || !next(reader))
        return false;
    preparation->labels = allocate((size_t)count, sizeof *preparation->labels);
    struct name_list list = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < (size_t)count; k++) {
        ok = (take_word(reader, "class") || refuse(reader, "another class")) &&
             take_whole(reader, INT_MIN, INT_MAX, &label) && add_name(reader, &list) &&
             next(reader);
        preparation->labels[k] = ok ? (int)label : 0;
    }
    return finish_names(reader, ok, &list, &preparation->classes);
}

static bool read_categories(struct line_reader *reader, size_t count, struct column *column)
{
    struct name_list list = {0};
    bool ok = true;
    while (ok && list.count < count)
        ok = (take_word(reader, "category") || refuse(reader, "another category")) &&
             add_name(reader, &list) && next(reader);
    return finish_names(reader, ok, &list, &column->categories);
}

/* A table's columns, or a matrix's with a name or a text among them, are numbered from 1. */
static bool read_column(struct line_reader *reader, struct preparation *preparation,
                        struct name_list *names)
{
    size_t c = preparation->count++;
    preparation->columns = grow(preparation->columns, c, sizeof *preparation->columns);
    struct column *column = &preparation->columns[c];
    *column = (struct column){.is_text = take_word(reader, "text")};
    double index, categories = 0, least = c > 0 ? column[-1].index + 1.0 : 0;
    if ((!column->is_text && !take_word(reader, "number") && !refuse(reader, "another column")) ||
        !take_whole(reader, least, MAX_FEATURE_INDEX, &index))
        return false;
    column->index = (uint32_t)index;
    if (column->is_text
            ? !take_whole(reader, 0, MAX_CATEGORIES, &categories) ||
                  !take_whole(reader, 0, categories, &column->fill)
            : !take_real(reader, &column->centre) || !take_real(reader, &column->scale) ||
                  !take_real(reader, &column->fill))
        return false;
    bool named = c == 0 ? *reader->at == '"' : names->count > 0;
    if (named ? column->index != c + 1 || c >= MAX_COLUMNS : column->is_text)
        return refuse(reader, "a table's columns to have names, and to be numbered from 1");
    return (!named || add_name(reader, names)) && next(reader) &&
           read_categories(reader, (size_t)categories, column);
}

static bool read_columns(struct line_reader *reader, struct preparation *preparation)
{
    preparation->maps_rows = take_word(reader, "columns");
    double count = 0, width = 0;
    if (preparation->maps_rows &&
        (!take_whole(reader, 0, MAX_FEATURE_INDEX, &count) ||
         !take_whole(reader, 0, MAX_FEATURE_INDEX, &width) || !next(reader)))
        return false;
    preparation->width = (size_t)width;
    struct name_list names = {0};
    bool ok = true;
    while (ok && preparation->count < (size_t)count)
        ok = read_column(reader, preparation, &names);
    return finish_names(reader, ok, &names, &preparation->names) &&
           (preparation->names.count == 0 || width == count ||
            refuse(reader, "the table's width to be its number of columns"));
}

static bool read_rules(struct line_reader *reader, struct preparation *preparation)
{
    if (take_word(reader, "target") && (!take_name(reader, &preparation->target) || !next(reader)))
        return false;
    preparation->imputes = take_word(reader, "missing");
    if (preparation->imputes &&
        !((take_word(reader, "impute") || refuse(reader, "impute")) && next(reader)))
        return false;
    if (!take_word(reader, "letter_case"))
        return true;
    preparation->letter_case = take_word(reader, case_rules[CASE_FOLD]) ? CASE_FOLD : CASE_KEEP;
    return (preparation->letter_case == CASE_FOLD || take_word(reader, case_rules[CASE_KEEP]) ||
            refuse(reader, "fold or keep")) &&
           next(reader);
}

struct preparation *preparation_lines_read(struct text *text, const char *first_line,
                                           struct error *err)
{
    struct line_reader reader = {text, skip_blanks(word_end(first_line)), err};
    struct preparation *preparation = preparation_new(0);
    double version;
    if (take_whole(&reader, 1, INT_MAX, &version) &&
        (version == FORMAT_VERSION ||
         text_fail(text, first_line, err,
                   "the model is in format %.0f, which a later release wrote", version)) &&
        next(&reader) && read_rules(&reader, preparation) && read_classes(&reader, preparation) &&
        read_columns(&reader, preparation) &&
        (take_word(&reader, "end_of_preparation") || refuse(&reader, "end_of_preparation"))) {
        preparation_finish(preparation);
        return preparation;
    }
    preparation_free(preparation);
    return NULL;
}

bool preparation_lines_check(const struct model *model, const char *name, struct error *err)
{
    const struct preparation *preparation = model->preparation;
    if (preparation && preparation->maps_rows && model->kernel.type == WM_PRECOMPUTED)
        return fail(err, "%s: a precomputed kernel has no columns to prepare", name);
    size_t classes = preparation ? preparation->classes.count : 0;
    return classes == 0 ||
           (model->labels && classes == model->classes &&
            memcmp(preparation->labels, model->labels, classes * sizeof *model->labels) == 0) ||
           fail(err, "%s: the class lines do not list the labels of the line label", name);
}
