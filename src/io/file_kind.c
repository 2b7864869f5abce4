#include "io/file_kind.h"

#include <fnmatch.h>
#include <stdio.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/preparation_lines.h"
#include "io/text.h"

static constexpr size_t BLOCK_BYTES = 64 << 10;
static constexpr size_t MAX_LINE_LENGTH = 256 << 20;
static constexpr size_t SIGNATURE_BYTES = 256;

/* Each signature is an extended glob for the start of the file, after any comment lines. */
static const struct {
    const char *description, *signature;
} kinds[] = {
    [FILE_MODEL] = {"a model", "@(svm_type|" PREPARED_MODEL_KEY ")[ \t]*"},
    [FILE_PREDICTIONS] = {"a file of predictions", nullptr},
    [FILE_CONFUSION_MATRIX] = {"a confusion matrix", "label,*"},
    [FILE_GRID_TABLE] = {"a grid's table", "+([!\n]),spread,best*( )\n*"},
    [FILE_PLOT] = {"an SVG plot", "?(<?xml*)<svg*"},
    [FILE_PAGE] = {"an HTML page", "<!@(doctype|DOCTYPE) html*"},
    [FILE_TIMINGS] = {"a timing file", "{*\"format\":*\"run_id\":*"},
    [FILE_RANGES] = {"a file of ranges", "[xy]*( )\n[-+.0-9]* [-+.0-9]*"},
    [FILE_ROWS] = {"data in LIBSVM's format", "+([-+.0-9?a-z])[ \t\n]*([-+. \t\n0-9qid]):*"},
};

static bool has_signature(struct lines block, const char *signature)
{
    const char *first = lines_find_row(block, 0);
    if (first == block.end)
        return false;
    first = line_content(first);
    char start[SIGNATURE_BYTES];
    snprintf(start, sizeof start, "%.*s", (int)min_size((size_t)(block.end - first), sizeof start),
             first);
    return fnmatch(signature, start, FNM_EXTMATCH) == 0;
}

/* A table may have a column named "label" too, but here the rows repeat the header's names in
 * order, and may end with "other". */
static bool is_confusion_matrix(struct text *text, struct lines block)
{
    size_t header_length = (size_t)(next_line(block.begin) - block.begin);
    char *header = memcpy(allocate_zeroed(header_length + 1, 1), block.begin, header_length);
    const char *next_name = header + strlen("label"), *row = nullptr;
    size_t class_count = 0;
    bool is_quoted = false;
    for (const char *c = next_name; *c; c++) {
        is_quoted ^= *c == '"';
        class_count += *c == ',' && !is_quoted;
    }
    struct error ignored;
    bool matches = text_next_line(text, &row, &ignored);
    while (matches && *next_name == ',' &&
           (matches = text_next_line(text, &row, &ignored) && row)) {
        const char *name_end = next_line(row) - 1;
        for (size_t k = 0; name_end && k < class_count; k++)
            name_end = memrchr(row, ',', (size_t)(name_end - row));
        matches = name_end && strncmp(next_name + 1, row, (size_t)(name_end - row)) == 0;
        next_name += matches ? 1 + name_end - row : 0;
    }
    matches = matches && *next_name == '\n' && text_next_line(text, &row, &ignored) &&
              (!row || strncmp(row, "other,", strlen("other,")) == 0);
    release(header);
    return matches;
}

static bool is_class_name(const char *text, size_t length, const struct vocabulary *class_names)
{
    if (!class_names)
        return false;
    char *name = normalize_name(text, length);
    bool is_exact = false;
    vocabulary_find(class_names, name, &is_exact);
    release(name);
    return is_exact;
}

static bool has_only_numbers(const char *text)
{
    return text[strspn(text, "\t 0123456789.e+-naif")] == '\n';
}

/* A class, and then perhaps numbers. Tabs precede those if a class's name has a space. */
static bool is_prediction(const char *line, const struct vocabulary *class_names)
{
    size_t token_length = strcspn(line, ",;:|#\t \n"), spaced_length = strcspn(line, " \n");
    size_t tabbed_length = strcspn(line, "\t\n");
    if (token_length > 0 && token_length == spaced_length && has_only_numbers(line + token_length))
        return true;
    return (has_only_numbers(line + tabbed_length) &&
            is_class_name(line, tabbed_length, class_names)) ||
           (has_only_numbers(line + spaced_length) &&
            is_class_name(line, spaced_length, class_names));
}

static bool has_only_predictions(struct text *text, const struct vocabulary *class_names)
{
    struct lines block;
    for (bool is_first = true; text_next_block(text, &block, &(struct error){}); is_first = false) {
        if (block.begin == block.end)
            return true;
        const char *line = block.begin;
        if (is_first && (word_is(line + (*line == '"'), "labels") ||
                         strncmp(line, "label normal", strlen("label normal")) == 0))
            line = next_line(line);
        for (; line < block.end; line = next_line(line))
            if (!is_prediction(line, class_names))
                return false;
    }
    return false;
}

bool is_file_of_kind(const char *path, enum file_kind kind, const struct vocabulary *class_names)
{
    struct text *text = text_open(input_open_to_inspect(path), BLOCK_BYTES, MAX_LINE_LENGTH);
    struct lines block;
    bool matches = text && text_peek(text, &block, &(struct error){}) &&
                   (kind == FILE_PREDICTIONS ? has_only_predictions(text, class_names)
                                             : has_signature(block, kinds[kind].signature)) &&
                   (kind != FILE_CONFUSION_MATRIX || is_confusion_matrix(text, block));
    text_close(text);
    return matches;
}

const char *describe_file_kind(enum file_kind kind)
{
    return kinds[kind].description;
}
