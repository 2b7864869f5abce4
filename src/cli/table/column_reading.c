#include "cli/table/column_reading.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/table/cell_names.h"
#include "core/memory.h"
#include "core/model.h"
#include "core/numbers.h"

enum {
    USUAL_CATEGORIES = 1000, /* more need --categorical */
    /* With so many different texts, a column in which they seldom repeat is of identifiers. */
    FEWEST_IDENTIFIERS = 20,
};

/* One of a column's words, other than the marks of missing values. */
struct spelling {
    char *key; /* that those which are one category share */
    char *name;
    size_t word, cells, line;
};

/* A column while it is being judged. Its spellings begin in the order of their lines. */
struct column_case {
    struct whole_table *table;
    const struct table_options *options;
    struct column_reading *reading;
    struct spelling *spellings;
    size_t count;
    size_t word_cells, number_cells;
    struct error *err;
};

__attribute__((format(printf, 3, 4))) static bool refuse(const struct column_case *column,
                                                         size_t line, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    char place[sizeof ":18446744073709551615"] = "";
    if (line != SIZE_MAX)
        snprintf(place, sizeof place, ":%zu", line);
    const char *file = column->table->parser.name, *name = column->reading->name;
    return name ? fail(column->err, "%s%s: column %s: %s", file, place, show_name(name).text,
                       cause.message)
                : fail(column->err, "%s%s: %s", file, place, cause.message);
}

static bool refuse_missing(const struct column_case *column, size_t line)
{
    enum column_role role = column->reading->role;
    size_t more = column->reading->missing - 1;
    char others[sizeof ", as are 18446744073709551615 more in the column"] = "";
    if (more > 0)
        snprintf(others, sizeof others, ", as %s %zu more in the column", more > 1 ? "are" : "is",
                 more);
    return refuse(column, line, "the value is missing%s%s", others,
                  role == COLUMN_FEATURE ? "; choose --missing impute or --missing drop"
                  : role != COLUMN_FOLDS ? "; --missing drop leaves out the rows without a label"
                                         : "");
}

/* `words` are the column's, by line. */
static bool list_spellings(struct column_case *column, const size_t *words, size_t count)
{
    const struct words *all = &column->table->words;
    struct column_reading *reading = column->reading;
    size_t first_missing = SIZE_MAX;
    column->spellings = allocate(count, sizeof *column->spellings);
    reading->missing = 0;
    for (const size_t *w = words; w < words + count; w++) {
        const struct word *word = &all->items[*w];
        struct error cause;
        char *name = name_of_cell(word_text(all, *w), &cause);
        if (!name)
            return refuse(column, word->first_line, "%s", cause.message);
        if (reading->is_categorical ? *name : !means_missing(name)) {
            column->spellings[column->count++] =
                (struct spelling){NULL, name, *w, word->cells, word->first_line};
            *(word->first_line == SIZE_MAX ? &column->number_cells : &column->word_cells) +=
                word->cells;
            continue;
        }
        release(name);
        column->table->values[*w] = NAN;
        reading->missing += word->cells;
        first_missing = min_size(first_missing, word->first_line);
    }
    column->number_cells = column->table->total_rows - reading->missing - column->word_cells;
    if (reading->missing == column->table->total_rows)
        return refuse(column, first_missing, "every value is missing%s",
                      reading->role == COLUMN_FEATURE ? "; leave the column out with --ignore"
                                                      : "");
    return reading->missing == 0 ||
           (column->options->missing != MISSING_REFUSE && reading->role != COLUMN_FOLDS) ||
           refuse_missing(column, first_missing);
}

static bool refuse_stray(const struct column_case *column, const struct spelling *stray)
{
    bool may_be_text = column->reading->name && column->reading->role != COLUMN_TARGET;
    return refuse(column, stray->line, "%s is not a number%s", show_name(stray->name).text,
                  may_be_text
                      ? ", as the column's other values are; correct it, or name the column "
                        "in --categorical or --ignore"
                      : "");
}

static int compare_spellings(const void *left, const void *right)
{
    const struct spelling *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* Of the spellings that share a key, the name that most cells have. Gives the other cells. */
static const char *commonest_name(const struct spelling *first, const struct spelling *end,
                                  size_t *others)
{
    const char *name = first->name;
    size_t most = 0, all = 0;
    for (size_t cells = 0; first < end; first++) {
        cells = first->cells + (cells && !strcmp(first->name, first[-1].name) ? cells : 0);
        name = cells > most ? first->name : name;
        most = max_size(most, cells);
        all += first->cells;
    }
    *others += all - most;
    return name;
}

/* Names the groups of spellings, by their keys, and gives each word the number of its group from 0.
 * Spellings with one key are one group if they are to be merged, or have one name. */
static bool group_spellings(struct column_case *column, enum letter_case rule)
{
    struct spelling *first = column->spellings, *end = first + column->count;
    qsort(first, column->count, sizeof *first, compare_spellings);
    for (const struct spelling *s = first + 1; rule == CASE_UNDECIDED && s < end; s++)
        if (strcmp(s->key, s[-1].key) == 0 && strcmp(s->name, s[-1].name) != 0) {
            const struct spelling *later = s->line > s[-1].line ? s : s - 1,
                                  *other = later == s ? s - 1 : s;
            return refuse(
                column, later->line,
                "%s differs only in letter case from %s on line %zu; choose --letter-case "
                "fold or --letter-case keep",
                show_name(later->name).text, show_name(other->name).text, other->line);
        }
    const char **names = allocate(column->count, sizeof *names);
    size_t groups = 0;
    for (struct spelling *next = first; first < end; first = next, groups++) {
        for (; next < end && (rule == CASE_FOLD ? strcmp(next->key, first->key)
                                                : strcmp(next->name, first->name)) == 0;
             next++)
            column->table->values[next->word] = (double)groups;
        names[groups] = commonest_name(first, next, &column->reading->respelt);
    }
    column->reading->names = vocabulary_of(names, groups);
    release(names);
    return true;
}

static void find_alike_names(struct column_reading *reading)
{
    const struct vocabulary *names = &reading->names;
    struct spelling *keys = allocate(names->count, sizeof *keys);
    for (size_t k = 0; k < names->count; k++)
        keys[k] = (struct spelling){loose_key(names->names[k]), names->names[k], .word = k};
    qsort(keys, names->count, sizeof *keys, compare_spellings);
    for (size_t k = names->count; k-- > 1;)
        if (strcmp(keys[k].key, keys[k - 1].key) == 0) {
            reading->alike[0] = keys[k - 1].word;
            reading->alike[1] = keys[k].word;
        }
    for (size_t k = 0; k < names->count; k++)
        release(keys[k].key);
    release(keys);
}

static bool group_by_letters(struct column_case *column, enum letter_case rule, size_t most)
{
    struct column_reading *reading = column->reading;
    struct spelling example = column->spellings[0];
    for (size_t k = 0; k < column->count; k++)
        column->spellings[k].key = fold_letter_case(column->spellings[k].name);
    reading->is_text = true;
    /* Too many is the graver fault, so the letter case waits for the count. */
    if (!group_spellings(column, column->count > most && rule == CASE_UNDECIDED ? CASE_KEEP : rule))
        return false;
    if (reading->names.count > most)
        return refuse(
            column, example.line, "%s is one of more than %zu different texts, the limit%s",
            show_name(example.name).text, most,
            reading->role != COLUMN_FEATURE ? ""
            : most < MAX_CATEGORIES ? " without --categorical; leave identifiers out with --ignore"
                                    : "; leave the column out with --ignore");
    if (rule != CASE_KEEP)
        find_alike_names(reading);
    return true;
}

/* The first spelling that passes the test, if most of the column's words do. */
static const struct spelling *mostly(const struct column_case *column, bool (*test)(const char *))
{
    const struct spelling *first = NULL;
    size_t cells = 0;
    for (const struct spelling *s = column->spellings; s < column->spellings + column->count; s++)
        if (s->line != SIZE_MAX && test(s->name)) {
            first = first ? first : s;
            cells += s->cells;
        }
    return 2 * cells > column->word_cells ? first : NULL;
}

static bool check_is_text(const struct column_case *column)
{
    static const char remedy[] = "or name the column in --ignore or --categorical";
    const struct spelling *first = column->spellings, *example;
    if ((example = mostly(column, looks_like_date)))
        return refuse(column, example->line,
                      "%s is a date, and each would be a category; write dates as numbers, %s",
                      show_name(example->name).text, remedy);
    /* A few measures, such as 36 months and 60 months, make good categories. */
    if ((example = mostly(column, looks_like_amount)) ||
        (column->count >= FEWEST_IDENTIFIERS && (example = mostly(column, looks_like_measure))))
        return refuse(column, example->line,
                      "%s is no plain number, and each would be a category; save the numbers "
                      "without signs, units or separators, %s",
                      show_name(example->name).text, remedy);
    size_t numerals = 0, cells = column->word_cells + column->number_cells;
    for (size_t k = 0; k < column->count; k++)
        numerals += column->spellings[k].line == SIZE_MAX;
    if (2 * numerals >= column->count)
        return refuse_stray(column, first);
    return column->count < FEWEST_IDENTIFIERS || 2 * column->count <= cells ||
           refuse(
               column, first->line,
               "%s is one of %zu different texts in %zu rows, so they look like identifiers; name "
               "the column in --ignore or --categorical",
               show_name(first->name).text, column->count, cells);
}

/* Sets *has_numerals if it is a column of text with numbers that are not yet words. */
static bool read_feature(struct column_case *column, bool *has_numerals)
{
    bool declared = column->reading->is_categorical;
    if (column->word_cells <= column->number_cells)
        return column->word_cells == 0 || refuse_stray(column, column->spellings);
    if (column->number_cells > 0 && !*has_numerals)
        return *has_numerals = true;
    if ((!declared && !check_is_text(column)) ||
        !group_by_letters(column, column->options->letter_case,
                          declared ? MAX_CATEGORIES : USUAL_CATEGORIES))
        return false;
    for (size_t k = 0; k < column->count; k++)
        column->table->values[column->spellings[k].word]++;
    return true;
}

/* Whole numbers are their own labels, however they are spelt. */
static bool read_numbered_classes(struct column_case *column, enum decimal_mark mark)
{
    struct column_reading *reading = column->reading;
    double number;
    for (struct spelling *s = column->spellings; s < column->spellings + column->count; s++) {
        if (!number_of_name(s->name, mark, &number))
            return refuse_stray(column, s);
        if (!is_whole_within(number, INT_MIN, INT_MAX))
            return refuse(column, s->line,
                          "the label %s is not a whole number that fits an int; for regression use "
                          "-s 3%s",
                          show_name(s->name).text,
                          reading->name ? ", and for classes name the column in --categorical"
                                        : "");
        s->key = allocate(sizeof "-2147483648", 1);
        snprintf(s->key, sizeof "-2147483648", "%d", (int)number);
        if (strpbrk(s->name, "eE")) { /* as NumPy saves any number */
            release(s->name);
            s->name = allocate_text(s->key);
        }
    }
    group_spellings(column, CASE_FOLD);
    reading->respelt = 0;
    reading->labels = allocate(reading->names.count, sizeof *reading->labels);
    for (const struct spelling *s = column->spellings; s < column->spellings + column->count; s++) {
        double *value = &column->table->values[s->word];
        *value = reading->labels[(size_t)*value] = (int)strtol(s->key, NULL, 10);
    }
    return reading->names.count <= MAX_CLASSES ||
           refuse(column, SIZE_MAX, "more than %d classes; for regression use -s 3", MAX_CLASSES);
}

static bool read_classes(struct column_case *column)
{
    struct column_reading *reading = column->reading;
    /* A comma that could part thousands is left in the label's text. */
    enum decimal_mark mark =
        column->table->has_decimal_commas || column->table->parser.separator == ';' ? MARK_EITHER
                                                                                    : MARK_POINT;
    size_t numbers = 0, numerals = 0;
    double number;
    for (size_t k = 0; k < column->count; k++)
        if (number_of_name(column->spellings[k].name, mark, &number)) {
            numbers += column->spellings[k].cells;
            numerals++;
        }
    /* Words among numbers are strays if they have under half a class's rows, or are under a tenth
     * of the labels. Otherwise they are classes, as in 1, 2 and other. */
    bool are_numbers = 2 * (column->word_cells - numbers) * column->count < column->word_cells ||
                       10 * (column->count - numerals) < column->count;
    if (are_numbers && !reading->is_categorical)
        return read_numbered_classes(column, mark);
    if (!group_by_letters(column, column->options->letter_case, MAX_CLASSES))
        return false;
    reading->labels = allocate(reading->names.count, sizeof *reading->labels);
    for (size_t k = 0; k < reading->names.count; k++)
        reading->labels[k] = (int)k;
    return true;
}

static bool is_never_held_out(const char *name)
{
    double number;
    return number_of_name(name, MARK_POINT, &number) && number == -1;
}

static bool read_folds(struct column_case *column)
{
    if (!group_by_letters(column, column->options->letter_case, MAX_CATEGORIES))
        return false;
    const struct vocabulary *names = &column->reading->names;
    double *folds = allocate(names->count, sizeof *folds), next = 0;
    for (size_t k = 0; k < names->count; k++)
        folds[k] = is_never_held_out(names->names[k]) ? -1 : next++;
    for (size_t k = 0; k < column->count; k++) {
        double *value = &column->table->values[column->spellings[k].word];
        *value = folds[(size_t)*value];
    }
    release(folds);
    return true;
}

static bool read_column(struct column_case column, const size_t *words, size_t count,
                        bool *has_numerals)
{
    enum column_role role = column.reading->role;
    bool ok =
        list_spellings(&column, words, count) &&
        (role == COLUMN_FEATURE   ? read_feature(&column, has_numerals)
         : role == COLUMN_CLASSES ? read_classes(&column)
         : role == COLUMN_FOLDS   ? read_folds(&column)
                                  : column.count == 0 || refuse_stray(&column, column.spellings));
    for (size_t k = 0; k < column.count; k++) {
        release(column.spellings[k].key);
        release(column.spellings[k].name);
    }
    release(column.spellings);
    return ok;
}

static int compare_words(const void *left, const void *right, void *words)
{
    const struct word *items = words, *a = &items[*(const size_t *)left],
                      *b = &items[*(const size_t *)right];
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->first_line > b->first_line) - (a->first_line < b->first_line);
}

/* A table that was cut short is judged only on the columns that passed the limit. */
static bool read_each(struct whole_table *table, struct column_reading *readings,
                      const struct table_options *options, bool *has_numerals, struct error *err)
{
    const struct words *words = &table->words;
    size_t *order = allocate(words->count, sizeof *order);
    for (size_t w = 0; w < words->count; w++)
        order[w] = w;
    qsort_r(order, words->count, sizeof *order, compare_words, words->items);
    bool ok = true;
    for (size_t slot = 0, first = 0, end = 0; ok && slot <= table->rows.width;
         slot++, first = end) {
        while (end < words->count && words->items[order[end]].column == slot)
            end++;
        column_reading_free(&readings[slot]);
        if (!table->is_cut_short || end - first > MAX_CATEGORIES)
            ok = read_column((struct column_case){table, options, &readings[slot], .err = err},
                             order + first, end - first, &has_numerals[slot]);
    }
    release(order);
    return ok;
}

bool read_columns(struct whole_table *table, struct column_reading *readings,
                  const struct table_options *options, struct error *err)
{
    if (table->total_rows == 0)
        return fail(err, "%s: there are no rows", table->parser.name);
    size_t width = table->rows.width;
    bool *has_numerals = allocate_zeroed(width + 1, sizeof *has_numerals);
    bool ok = read_each(table, readings, options, has_numerals, err);
    if (ok && memchr(has_numerals, true, width)) {
        whole_table_spell_numbers(table, has_numerals);
        ok = read_each(table, readings, options, has_numerals, err);
    }
    release(has_numerals);
    if (ok && table->is_cut_short)
        return fail(err, "%s: a column spells its texts in more ways than the limit of %d",
                    table->parser.name, MAX_CATEGORIES);
    if (ok)
        whole_table_resolve(table);
    return ok;
}

void column_reading_free(struct column_reading *reading)
{
    vocabulary_free(&reading->names);
    release(reading->labels);
    *reading = (struct column_reading){reading->name, reading->role,
                                       .is_categorical = reading->is_categorical};
}
