#include "cli/command_text.h"

#include <string.h>

#include "core/numbers.h"
#include "io/memory_stream.h"

/* Options that say how a problem is run or reported, not what it is. */
static const struct {
    const char *name;
    int values;
} incidental_options[] = {
    {"-q", 0},           {"--timing", 1}, {"--no-timing-barrier", 0},
    {"--threads", 1},    {"--device", 1}, {"--allreduce", 1},
    {"--checkpoint", 1}, {"--rows", 1},   {"--checkpoint-interval", 1},
    {"-model_path", 1},  {"--plot", 1},   {"-output_path", 1},
};

/* How many words, from this one on, are no part of the settings. */
static int incidental_words(const struct arguments *arguments, const char *word)
{
    /* The data and the output; svm_predict's model, between them, is part of the problem. */
    size_t count = arguments->count;
    if (count && (word == arguments->operands[0] || word == arguments->operands[count - 1]))
        return 1;
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < COUNT_OF(incidental_options); i++) {
        const char *name = incidental_options[i].name;
        if (strlen(name) == length && strncmp(word, name, length) == 0)
            return word[length] ? 1 : 1 + incidental_options[i].values;
    }
    return 0;
}

/* Quoted if need be, so that a shell would read it back as the same word. */
static void write_word(FILE *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=:,./@%";
    bool quoted = !*word || word[strspn(word, plain)];
    fputs(quoted ? "'" : "", out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    fputs(quoted ? "'" : "", out);
}

char *command_text(const struct arguments *arguments, bool settings_only)
{
    struct memory_stream *memory = memory_stream_open();
    for (int i = settings_only ? 1 : 0, words = 0; i < arguments->argc;) {
        int skipped = settings_only ? incidental_words(arguments, arguments->argv[i]) : 0;
        if (!skipped) {
            fputs(words++ ? " " : "", memory->stream);
            write_word(memory->stream, arguments->argv[i++]);
        }
        i += skipped;
    }
    return memory_stream_close(memory, NULL);
}

char *join_tokens(char *const *tokens, size_t token_count)
{
    struct memory_stream *memory = memory_stream_open();
    for (size_t k = 0; k < token_count; k++)
        fprintf(memory->stream, "%s%s", k > 0 ? " " : "", tokens[k]);
    return memory_stream_close(memory, nullptr);
}
