#include "core/vocabulary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/unicode.h"

enum {
    LONGEST_CHARACTER = 4, /* bytes of UTF-8 */
    SHOWN_BYTES = 40,
};

struct folded_name {
    char *folded;
    const char *name;
    size_t place;
};

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* False for a control character, and for INVALID_CODE_POINT. */
static bool is_printable(int32_t code_point)
{
    return code_point >= ' ' && (code_point < 0x7f || code_point >= 0xa0);
}

char *fold_letter_case(const char *text)
{
    char *folded = allocate(strlen(text) + 1, is_ascii(text) ? 1 : LONGEST_CHARACTER);
    utf8proc_uint8_t *end = (utf8proc_uint8_t *)folded;
    while (*text) {
        int32_t code_point = decode_code_point(&text, INVALID_CODE_POINT);
        /* Through the upper case, which Greek's two lower-case sigmas share. */
        if (code_point != INVALID_CODE_POINT)
            end += utf8proc_encode_char(utf8proc_tolower(utf8proc_toupper(code_point)), end);
        else
            *end++ = (utf8proc_uint8_t)text[-1];
    }
    *end = '\0';
    return folded;
}

/* The length of the white space at this place; a no-break space counts. */
static size_t space_at(const char *at, const char *end)
{
    if (end - at >= 2 && memcmp(at, "\xc2\xa0", 2) == 0)
        return 2;
    return *at == ' ' || (*at >= '\t' && *at <= '\r');
}

/* Takes over `text`, and returns it unchanged if it is not valid UTF-8. */
static char *map_unicode(char *text, utf8proc_option_t options)
{
    if (is_ascii(text))
        return text;
    options |= UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text;
    utf8proc_ssize_t length = utf8proc_decompose(bytes, 0, NULL, 0, options);
    if (length < 0)
        return text;
    utf8proc_int32_t *characters = allocate((size_t)length + 1, sizeof *characters);
    utf8proc_decompose(bytes, 0, characters, length, options);
    utf8proc_reencode(characters, length, options);
    release(text);
    return (char *)characters;
}

char *fold_compatible_forms(const char *text)
{
    return map_unicode(fold_letter_case(text),
                       UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

char *normalize_name(const char *text, size_t length)
{
    char *tidy = allocate(length + 1, 1), *next = tidy;
    bool gap = false;
    for (const char *end = text + length; text < end;) {
        size_t space = space_at(text, end);
        if (!space && gap && next > tidy)
            *next++ = ' ';
        if (!space)
            *next++ = *text;
        gap = space > 0;
        text += max_size(space, 1);
    }
    *next = '\0';
    return map_unicode(tidy, 0);
}

bool is_valid_name(const char *text)
{
    if (!*text || strlen(text) > LONGEST_NAME)
        return false;
    while (*text)
        if (!is_printable(decode_code_point(&text, INVALID_CODE_POINT)))
            return false;
    return true;
}

bool means_missing(const char *text)
{
    static const char *const marks[] = {"", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "\\N"};
    for (size_t k = 0; k < COUNT_OF(marks); k++)
        if (strcasecmp(text, marks[k]) == 0)
            return strcmp(text, "Na") != 0; /* sodium */
    return false;
}

struct shown_name show_name(const char *text)
{
    struct shown_name shown = {"'"};
    char *end = shown.text + 1;
    for (const char *start = text; *text && text - start < SHOWN_BYTES;) {
        const char *next = text;
        int32_t code_point = decode_code_point(&next, INVALID_CODE_POINT);
        /* Backquotes mark the names of settings. */
        if (is_printable(code_point) && code_point != '`') {
            end = mempcpy(end, text, (size_t)(next - text));
            text = next;
        } else {
            end += snprintf(end, sizeof "\\x00", "\\x%02x", (unsigned char)*text++);
        }
    }
    snprintf(end, sizeof "...'", "%s'", *text ? "..." : "");
    return shown;
}

static int compare_folded_names(const void *left, const void *right)
{
    const struct folded_name *a = left, *b = right;
    int order = strcmp(a->folded, b->folded);
    return order || !a->name ? order : strcmp(a->name, b->name);
}

struct vocabulary vocabulary_of(const char *const *names, size_t count)
{
    struct vocabulary vocabulary = {count, allocate(count, sizeof(char *)),
                                    allocate(count, sizeof(struct folded_name))};
    for (size_t k = 0; k < count; k++) {
        vocabulary.names[k] = allocate_text(names[k]);
        vocabulary.index[k] =
            (struct folded_name){fold_letter_case(names[k]), vocabulary.names[k], k};
    }
    qsort(vocabulary.index, count, sizeof *vocabulary.index, compare_folded_names);
    return vocabulary;
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    for (size_t k = 0; k < vocabulary->count; k++) {
        release(vocabulary->names[k]);
        release(vocabulary->index[k].folded);
    }
    release(vocabulary->names);
    release(vocabulary->index);
    *vocabulary = (struct vocabulary){0};
}

static const struct folded_name *search(const struct vocabulary *vocabulary, struct folded_name key)
{
    if (vocabulary->count == 0)
        return NULL;
    return bsearch(&key, vocabulary->index, vocabulary->count, sizeof key, compare_folded_names);
}

size_t vocabulary_find(const struct vocabulary *vocabulary, const char *name, bool *exact)
{
    char *folded = fold_letter_case(name);
    const struct folded_name *found = search(vocabulary, (struct folded_name){folded, name, 0});
    *exact = found != NULL;
    if (!found)
        found = search(vocabulary, (struct folded_name){.folded = folded});
    release(folded);
    return found ? found->place : NOT_FOUND;
}

const char *vocabulary_repeat(const struct vocabulary *vocabulary)
{
    for (size_t k = 1; k < vocabulary->count; k++)
        if (strcmp(vocabulary->index[k - 1].name, vocabulary->index[k].name) == 0)
            return vocabulary->index[k].name;
    return NULL;
}
