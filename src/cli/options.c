#include "cli/options.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

enum {
    MAX_VALUES = 3,   /* of one flag */
    MAX_NAME = 64,    /* longer words are not compared for a suggestion */
    HELP_COLUMN = 30, /* where the descriptions start */
    HELP_WIDTH = 80,
};

static const struct {
    double least, most;
    bool least_excluded;
    const char *phrase;
} limits[] = {
    [ANY_NUMBER] = {-INFINITY, INFINITY, false, ""},
    [NOT_NEGATIVE] = {0, INFINITY, false, " of 0 or more"},
    [POSITIVE] = {0, INFINITY, true, " above 0"},
    [FRACTION] = {0, 1, true, " above 0 and at most 1"},
    [AT_LEAST_TWO] = {2, INFINITY, false, " of 2 or more"},
    [UP_TO_INFINITY] = {-INFINITY, INFINITY, false, ""},
};

static bool within(double value, enum bounds bounds)
{
    double least = limits[bounds].least;
    return (isfinite(value) || bounds == UP_TO_INFINITY) && value <= limits[bounds].most &&
           (limits[bounds].least_excluded ? value > least : value >= least);
}

static bool is_number(const char *word, double *value)
{
    char *end;
    *value = strtod(word, &end);
    return end != word && !*end;
}

bool options_real(const char *word, enum bounds bounds, double *value, struct error *err)
{
    if (!is_number(word, value) || !within(*value, bounds))
        return fail(err, "expected a number%s, not '%s'", limits[bounds].phrase, word);
    return true;
}

/* Scripts often write whole numbers as 3.0 or 1e6. */
static bool whole_number(const char *word, enum bounds bounds, double most, double *value,
                         struct error *err)
{
    if (!is_number(word, value) || !within(*value, bounds) || *value != floor(*value))
        return fail(err, "expected a whole number%s, not '%s'", limits[bounds].phrase, word);
    if (fabs(*value) > most)
        return fail(err, "%s is past the limit of %.0f", word, most);
    return true;
}

bool options_integer(const char *word, enum bounds bounds, int *value, struct error *err)
{
    double number;
    if (!whole_number(word, bounds, INT_MAX, &number, err))
        return false;
    *value = (int)number;
    return true;
}

static bool parse_count(const char *word, enum bounds bounds, uint64_t *value, struct error *err)
{
    const double largest_exact = 0x1p53 - 1;
    double number;
    if (!whole_number(word, bounds ? bounds : NOT_NEGATIVE, largest_exact, &number, err))
        return false;
    *value = (uint64_t)number;
    return true;
}

bool options_choice(const char *word, const char *const *choices, int *position, struct error *err)
{
    char list[sizeof err->message] = "";
    for (int k = 0; choices[k]; k++) {
        if (strcmp(word, choices[k]) == 0) {
            *position = k;
            return true;
        }
        const char *separator = k == 0 ? "" : choices[k + 1] ? ", " : " or ";
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", separator, choices[k]);
    }
    return fail(err, "expected %s, not '%s'", list, word);
}

static bool parse_boolean(const char *word, bool *value, struct error *err)
{
    static const char *const words[] = {"0", "1", "false", "true", NULL};
    int position = 0;
    bool ok = options_choice(word, words, &position, err);
    *value = position % 2;
    return ok;
}

static bool store(const struct flag *flag, char *const *words, struct error *err)
{
    if (flag->parse)
        return flag->parse(words, err);
    if (!flag->value)
        return *flag->on = true;
    const char *word = words[1];
    if (flag->on)
        return parse_boolean(word, flag->on, err);
    if (flag->integer)
        return options_integer(word, flag->bounds, flag->integer, err);
    if (flag->count)
        return parse_count(word, flag->bounds, flag->count, err);
    if (flag->real)
        return options_real(word, flag->bounds, flag->real, err);
    if (flag->choice)
        return options_choice(word, flag->choices, flag->choice, err);
    *flag->text = word;
    if (flag->choices)
        return options_choice(word, flag->choices, &(int){0}, err);
    return *word || fail(err, "the value is empty");
}

static size_t value_count(const struct flag *flag)
{
    size_t count = flag->value != NULL;
    for (const char *c = flag->value; c && *c; c++)
        count += *c == ' ';
    return count;
}

static bool matches(const struct flag *flag, const char *word)
{
    if (!flag->has_suffix)
        return strcmp(flag->name, word) == 0;
    size_t stem = 0;
    while (!isupper((unsigned char)flag->name[stem]))
        stem++;
    return strncmp(flag->name, word, stem) == 0 && is_number(word + stem, &(double){0});
}

/* Levenshtein's distance, between words shorter than MAX_NAME. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b), row[MAX_NAME];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = min_size(replace, min_size(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* Suggests a flag that differs, apart from its leading dashes, in at most a third of its letters.
 */
static bool unknown_flag(const struct command *command, const char *word, struct error *err)
{
    const char *typed = word + strspn(word, "-"), *nearest = NULL;
    size_t least = strlen(typed) < MAX_NAME ? (strlen(typed) + 1) / 3 + 1 : 0;
    for (const struct flag_group *const *group = command->groups; *group && least; group++)
        for (const struct flag *flag = (*group)->flags; flag->name; flag++) {
            size_t distance = edit_distance(flag->name + strspn(flag->name, "-"), typed);
            if (distance < least) {
                least = distance;
                nearest = flag->name;
            }
        }
    if (nearest)
        return fail(err, "unknown option %s; did you mean %s?", word, nearest);
    return fail(err, "unknown option %s; see %s --help", word, command->name);
}

static const struct flag *find_flag(const struct command *command, const char *word)
{
    for (const struct flag_group *const *group = command->groups; *group; group++)
        for (const struct flag *flag = (*group)->flags; flag->name; flag++) {
            if (!matches(flag, word))
                continue;
            if (flag->given)
                *flag->given = flag->name;
            if ((*group)->given)
                *(*group)->given = flag->name;
            return flag;
        }
    return NULL;
}

/* Parses the flag at **next, and moves past it and its values. */
static bool parse_flag(const struct command *command, char ***next, struct arguments *arguments,
                       struct error *err)
{
    char **first = *next;
    char *word = *(*next)++;
    char *equals = strncmp(word, "--", 2) == 0 ? strchr(word, '=') : NULL;
    char name[2 * MAX_NAME];
    snprintf(name, sizeof name, "%.*s", (int)(equals ? (size_t)(equals - word) : strlen(word)),
             word);
    const struct flag *flag = find_flag(command, name);
    if (!flag)
        return unknown_flag(command, name, err);
    if (equals && !flag->value)
        return fail(err, "%s takes no value", name);

    char *words[1 + MAX_VALUES] = {name, equals ? equals + 1 : ""};
    for (size_t k = equals ? 2 : 1; k <= value_count(flag); k++) {
        /* A forgotten value must not swallow the next flag as a file name. */
        if (!**next || strncmp(**next, "--", 2) == 0)
            return fail(err, "%s needs a value: %s %s", name, name, flag->value);
        words[k] = *(*next)++;
    }
    if (!flag->is_per_rank)
        arguments->shared[arguments->shared_count++] =
            (struct argument_span){first, (size_t)(*next - first)};
    struct error cause;
    return store(flag, words, &cause) || fail(err, "%s: %s", name, cause.message);
}

bool options_parse(const struct command *command, int argc, char **argv,
                   struct arguments *arguments, struct error *err)
{
    *arguments = (struct arguments){.argc = argc,
                                    .argv = argv,
                                    .operands = allocate((size_t)argc, sizeof(char *)),
                                    .shared = allocate((size_t)argc, sizeof *arguments->shared)};
    bool flags_ended = false;
    for (char **next = argv + (argc > 0); *next && !arguments->help && !arguments->version;) {
        const char *word = *next;
        if (flags_ended || word[0] != '-' || !word[1]) {
            arguments->shared[arguments->shared_count++] = (struct argument_span){next, 1};
            arguments->operands[arguments->count++] = *next++;
            continue;
        }
        flags_ended = strcmp(word, "--") == 0;
        arguments->help = strcmp(word, "--help") == 0;
        arguments->version = strcmp(word, "--version") == 0;
        if (flags_ended || arguments->help || arguments->version)
            next++;
        else if (!parse_flag(command, &next, arguments, err))
            return false;
    }
    return true;
}

bool options_expect_operands(const struct command *command, const struct arguments *arguments,
                             size_t least, size_t most, struct error *err)
{
    int first_form = (int)strcspn(command->usage, "\n");
    if (arguments->count < least)
        return fail(err, "too few arguments; usage: %s %.*s (see --help)", command->name,
                    first_form, command->usage);
    if (arguments->count > most)
        return fail(err, "unexpected argument '%s'; usage: %s %.*s (see --help)",
                    arguments->operands[most], command->name, first_form, command->usage);
    return true;
}

/* Goes on from `column`, breaking lines between words and indenting the later ones. */
static void print_wrapped(FILE *out, const char *text, int column, int indent)
{
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        if (first ? column > 0 && column + 2 > indent : column + 1 + length > HELP_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        int gap = column == 0 || first ? indent - column : 1;
        column += fprintf(out, "%*s%.*s", gap, "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

/* A long flag's choices are spelt out, for readers and for the shell's completion. */
static void print_flag(FILE *out, const struct flag *flag)
{
    int column = fprintf(out, "  %s", flag->name);
    if (flag->choices && flag->name[1] == '-')
        for (const char *const *choice = flag->choices; *choice; choice++)
            column += fprintf(out, "%c%s", choice == flag->choices ? ' ' : '|', *choice);
    else if (flag->value)
        column += fprintf(out, " %s", flag->value);
    print_wrapped(out, flag->help, column, HELP_COLUMN);
}

void options_print_help(const struct command *command, FILE *out)
{
    for (const char *form = command->usage; *form;) {
        int length = (int)strcspn(form, "\n");
        fprintf(out, "%s %s %.*s\n", form == command->usage ? "Usage:" : "   or:", command->name,
                length, form);
        form += length + (form[length] == '\n');
    }
    print_wrapped(out, command->summary, 0, 0);
    for (const struct flag_group *const *group = command->groups; *group; group++) {
        fprintf(out, "\n%s:\n", (*group)->heading);
        for (const struct flag *flag = (*group)->flags; flag->name; flag++)
            print_flag(out, flag);
    }
    fputc('\n', out);
    print_flag(out, &(struct flag){.name = "--help", .help = "show this text"});
    print_flag(out, &(struct flag){.name = "--version", .help = "show the version"});
    fprintf(out, "\nThe manual: man %s\n", command->name);
}
