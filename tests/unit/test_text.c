/* Lines, whatever ends them and wherever the blocks fall. */
#include <signal.h>

#include "core/memory.h"
#include "io/text.h"
#include "scratch.h"

/* Each line's number and first word, and then the error if there is one. */
static const char *describe(size_t step, size_t longest_line)
{
    static char *description;
    size_t size;
    free(description);
    FILE *out = open_memstream(&description, &size);
    struct error err = {0};
    struct text *text = text_open(input_open("lines", &err), step, longest_line);
    REQUIRE(text, "%s", err.message);
    const char *line;
    while (text_next_line(text, &line, &err) && line)
        fprintf(out, "%zu%s ", text_line(text, line), quote_word(line).text);
    fputs(err.message, out);
    fclose(out);
    text_close(text);
    return description;
}

static void line_ends_are_found_at_any_block_size(void)
{
    const char *endings[] = {"", "\r", "\n", "\r\n"};
    for (size_t ending = 0; ending < 4; ending++) {
        char text[100];
        snprintf(text, sizeof text, "\xef\xbb\xbfone\r\n\r\n\t# no\rfour\r\r  six#\n\nlast%s",
                 endings[ending]);
        write_file("lines", text);
        for (size_t step = 1; step < 50; step++)
            CHECK_TEXT(describe(step, 100), "1'one' 4'four' 6'six' 8'last' ");
    }
}

static void the_line_limit_is_exact(void)
{
    enum {
        LIMIT = 1 << 20
    };
    for (int extra = 0; extra <= 1; extra++) {
        FILE *file = fopen("lines", "w");
        REQUIRE(file, "no file");
        fprintf(file, "a\n%*s\nc\n", LIMIT + extra, "b");
        fclose(file);
        for (size_t step = 1000; step < 4 * LIMIT; step *= 7)
            CHECK_TEXT(describe(step, LIMIT),
                       extra ? "1'a' lines:2: the line is longer than the limit of 1 MB"
                             : "1'a' 2'b' 3'c' ");
    }
}

static void quoted_words_are_short_and_printable(void)
{
    CHECK_TEXT(quote_word("a\033[2J\xc2\xa0 b\n").text, "'a\\x1b[2J\\xc2\\xa0'");
    char word[1000];
    memset(word, '\x01', sizeof word);
    word[sizeof word - 1] = '\n';
    struct quoted quoted = quote_word(word);
    CHECK_TEXT(quoted.text + strlen(quoted.text) - 8, "\\x01...'");
}

static void long_runs_of_a_byte_are_counted(void)
{
    static char bytes[10007];
    memset(bytes, ':', sizeof bytes);
    bytes[5000] = ' ';
    size_t count = count_byte((struct lines){bytes, bytes + sizeof bytes}, ':');
    CHECK(count == sizeof bytes - 1, "%zu", count);
}

static bool unpacks(const char *bytes, size_t size)
{
    write_bytes("lines.gz", bytes, size);
    struct error err;
    struct input *input = input_open("lines.gz", &err);
    char contents[8];
    size_t count;
    bool ok = input && input_read(input, contents, sizeof contents, &count, &err) && count == 2;
    input_close(input);
    return ok;
}

static void archives_are_judged_alike_if_the_host_ignores_its_children(void)
{
    const char archive[] = "\x1f\x8b\x08\0\0\0\0\0\0\x03\x33\xe4\x02\0\x53\xfc\x51\x67\x02\0\0\0";
    signal(SIGCHLD, SIG_IGN);
    CHECK(unpacks(archive, sizeof archive - 1), "a whole archive failed");
    CHECK(!unpacks(archive, sizeof archive - 2), "a cut archive passed");
    signal(SIGCHLD, SIG_DFL);
}

int main(void)
{
    scratch_enter();
    RUN(line_ends_are_found_at_any_block_size);
    RUN(the_line_limit_is_exact);
    RUN(quoted_words_are_short_and_printable);
    RUN(long_runs_of_a_byte_are_counted);
    RUN(archives_are_judged_alike_if_the_host_ignores_its_children);
    return check_status();
}
