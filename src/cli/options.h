/* The command-line parser of all the tools. One table gives the parsing, the checks and --help.
 *
 * Flags match as whole words and may come anywhere before "--". A --long flag also takes its value
 * as --name=value. A lone "-" is an operand. */
#ifndef WIDEMARGIN_CLI_OPTIONS_H
#define WIDEMARGIN_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "core/error.h"

/* What a number may be. All but the last are finite. */
enum bounds {
    ANY_NUMBER,
    NOT_NEGATIVE,
    POSITIVE,
    FRACTION, /* above 0 and at most 1 */
    AT_LEAST_TWO,
    UP_TO_INFINITY, /* any but NaN */
};

/* A flag sets exactly one destination, which holds the default beforehand:
 *
 *     {"-c", "COST", "the cost of an error (1)", .real = &options.cost, .bounds = POSITIVE}
 */
struct flag {
    const char *name;
    /* For --help. Each word of it stands for one word of the command line; NULL for none. */
    const char *value;
    const char *help;

    bool *on; /* set by the flag alone or, if it has a value, by 0, 1, false or true */
    int *integer;
    uint64_t *count;
    double *real;
    const char **text;
    int *choice; /* the position of the value in `choices` */
    /* words[0] is the flag as typed and its values follow. The parser adds the flag to a message.
     */
    bool (*parse)(char *const *words, struct error *err);

    enum bounds bounds;
    const char *const *choices; /* ends with NULL; may also restrict `text` */
    /* The name ends in a placeholder in capitals, as -wLABEL does, and matches a number there. */
    bool has_suffix;
    bool is_per_rank;   /* ranks may have different values */
    const char **given; /* optional: receives the flag's name when it is used */
};

struct flag_group {
    const char *heading;
    const struct flag *flags; /* ends with a zeroed entry */
    const char **given;       /* optional: receives the name of a flag of the group that is used */
};

struct command {
    const char *name;
    const char *usage;                      /* what follows the name; one line for each form */
    const char *summary;                    /* a paragraph for --help */
    const struct flag_group *const *groups; /* ends with NULL */
};

/* An operand, or a flag with its values. */
struct argument_span {
    char **tokens;
    size_t token_count;
};

struct arguments {
    int argc; /* the whole command line, as typed */
    char **argv;
    size_t count; /* of the operands */
    char **operands;
    size_t shared_count;
    struct argument_span *shared; /* those that every rank must have, in order */
    bool help;
    bool version;
};

/* The caller frees arguments->operands and arguments->shared, even on failure. */
bool options_parse(const struct command *command, int argc, char **argv,
                   struct arguments *arguments, struct error *err);
void options_print_help(const struct command *command, FILE *out);

/* Fails, showing the usage, unless there are from `least` to `most` operands. */
bool options_expect_operands(const struct command *command, const struct arguments *arguments,
                             size_t least, size_t most, struct error *err);

/* For flags that parse their own values. */
bool options_real(const char *word, enum bounds bounds, double *value, struct error *err);
bool options_integer(const char *word, enum bounds bounds, int *value, struct error *err);
bool options_choice(const char *word, const char *const *choices, int *position, struct error *err);

#endif
