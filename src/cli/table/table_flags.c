#include "cli/table/table_flags.h"

#include <string.h>

#include "core/memory.h"
#include "io/input.h"

enum {
    NOT_CHOSEN = -1
};

static struct table_options options;
static int format = NOT_CHOSEN, missing = NOT_CHOSEN, letter_case = NOT_CHOSEN,
           decimal = MARK_EITHER;

/* The name of a flag of each kind, if one was given. */
static const char *for_tables, *for_matrices, *for_either, *for_texts;

static const char *const format_names[] = {[FORMAT_LIBSVM] = "libsvm",
                                           [FORMAT_CSV] = "csv",
                                           [FORMAT_TSV] = "tsv",
                                           [FORMAT_NPY] = "npy",
                                           NULL};
static const char *const training_rules[] = {"impute", "drop", NULL};
static const char *const prediction_rules[] = {"impute", NULL};
static const char *const case_rules[] = {"fold", "keep", NULL};
static const char *const marks[] = {[MARK_POINT] = "point", [MARK_COMMA] = "comma", NULL};

static bool add_list(char *const *words, struct error *err)
{
    (void)err;
    struct name_lists *to =
        strcmp(words[0], "--ignore") == 0 ? &options.ignored : &options.categorical;
    to->lists = reallocate(to->lists, to->count + 1, sizeof *to->lists);
    to->lists[to->count++] = words[1];
    return true;
}

#define FLAGS_OF_BOTH_TOOLS                                                                        \
    {"--letter-case",                                                                              \
     "RULE",                                                                                       \
     "merge texts that differ only in letter case, or keep them apart",                            \
     .choice = &letter_case,                                                                       \
     .choices = case_rules,                                                                        \
     .given = &for_texts},                                                                         \
        {"--decimal",                                                                              \
         "MARK",                                                                                   \
         "where a number such as 1,234 could be read two ways",                                    \
         .choice = &decimal,                                                                       \
         .choices = marks,                                                                         \
         .given = &for_either},                                                                    \
        {"--labels", "FILE", "the labels of a .npy matrix: one a line, or a .npy",                 \
         .text = &options.labels, .given = &for_matrices},                                         \
    {                                                                                              \
        "--format", "NAME", "of the data, if its name does not tell", .choice = &format,           \
            .choices = format_names                                                                \
    }

static const struct flag training_flags[] = {
    {"--label", "COLUMN", "the column to predict", .text = &options.label, .given = &for_tables},
    {"--ignore", "A,B", "leave these columns out", .parse = add_list, .given = &for_tables},
    {"--categorical", "A,B", "take these columns as categories, whatever they hold",
     .parse = add_list, .given = &for_tables},
    {"--missing", "RULE", "fill in missing values, or leave their rows out", .choice = &missing,
     .choices = training_rules, .given = &for_either},
    FLAGS_OF_BOTH_TOOLS,
    {0},
};

static const struct flag prediction_flags[] = {
    {"--label", "COLUMN", "the column to score against (the one that training had)",
     .text = &options.label, .given = &for_tables},
    {"--missing", "RULE", "fill in missing values, even if training did not", .choice = &missing,
     .choices = prediction_rules, .given = &for_either},
    FLAGS_OF_BOTH_TOOLS,
    {0},
};

static const char HEADING[] = "Tables (.csv and .tsv) and matrices (.npy)";
const struct flag_group training_table_flags = {.heading = HEADING, .flags = training_flags};
const struct flag_group prediction_table_flags = {.heading = HEADING, .flags = prediction_flags};

enum data_format format_by_name(const char *path)
{
    size_t length = unpacking_program(path) ? (size_t)(strrchr(path, '.') - path) : strlen(path);
    const char *dot = memrchr(path, '.', length);
    for (enum data_format named = FORMAT_CSV; dot && named <= FORMAT_NPY; named++) {
        size_t letters = strlen(format_names[named]);
        if (dot + 1 + letters == path + length &&
            strncasecmp(dot + 1, format_names[named], letters) == 0)
            return named;
    }
    return FORMAT_LIBSVM;
}

bool table_flags_resolve(const char *data, bool has_folds_file, struct table_options *resolved,
                         struct error *err)
{
    options.format = format == NOT_CHOSEN ? format_by_name(data) : (enum data_format)format;
    options.missing = (enum missing_rule)(MISSING_IMPUTE + missing);
    options.letter_case = (enum letter_case)(CASE_FOLD + letter_case);
    options.decimal = (enum decimal_mark)decimal;
    *resolved = options;
    const char *misplaced = for_tables && !is_table(options.format) ? for_tables : NULL;
    if (!misplaced && options.format == FORMAT_LIBSVM)
        misplaced = for_either || has_folds_file ? for_either : for_texts;
    if (misplaced && options.format == FORMAT_NPY)
        return fail(err,
                    "%s is for tables, and %s is a matrix, whose labels come from --labels FILE",
                    misplaced, input_name(data));
    if (misplaced)
        return fail(err, "%s is for tables; if %s is one, add --format csv", misplaced,
                    input_name(data));
    return !for_matrices || options.format == FORMAT_NPY ||
           fail(err, "--labels is for a .npy matrix%s",
                is_table(options.format) ? "; name a table's column with --label" : "");
}

void table_flags_free(void)
{
    release(options.ignored.lists);
    release(options.categorical.lists);
}
