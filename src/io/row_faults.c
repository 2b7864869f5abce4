#include "io/row_faults.h"

#include <limits.h>
#include <stdlib.h>

#include "core/samples.h"
#include "io/text.h"

#define ROW_FORM "rows look like 'label index:value index:value ...'"
#define TABLE_HINT "; svm_train reads a table by the ending .csv, or with --format csv"

static const char *content_end(const char *at)
{
    while (!ends_content(*at))
        at++;
    return at;
}

static size_t in_word(const char *at, char byte)
{
    return count_byte((struct lines){at, word_end(at)}, byte);
}

static size_t in_rest_of_line(const char *at, char byte)
{
    return count_byte((struct lines){at, content_end(at)}, byte);
}

static bool is_binary(const char *at)
{
    for (const char *end = word_end(at); at < end; at++)
        if ((unsigned char)*at < '\a')
            return true;
    return false;
}

static bool has_decimal_comma(const char *at)
{
    double number;
    const char *comma = parse_decimal(at, &number);
    return comma && *comma == ',' && in_word(at, '.') == 0 && is_digit(comma[1]) &&
           parse_number(comma + 1, &number);
}

/* What is wrong with a word that is not a number we accept. */
static const char *number_fault(const char *at)
{
    if (has_decimal_comma(at))
        return "has a decimal comma; write a point";
    char *end;
    double number = strtod(at, &end);
    if (end != word_end(at) || isfinite(number))
        return "is not a number";
    if (isnan(number))
        return "is NaN; fill in or remove missing values";
    return is_digit(end[-1]) ? "is too large for a double" : "is infinite";
}

static bool is_separated(const char *at)
{
    return in_rest_of_line(at, ',') + in_rest_of_line(at, ';') > 0;
}

static void explain_bad_class(const char *word, double label, struct error *cause)
{
    if (label == floor(label))
        fail(cause, "class label %s is outside the limits of %d to %d", quote_word(word).text,
             INT_MIN, INT_MAX);
    else
        fail(cause, "class label %s is not a whole number; for regression, train with -s 3 or -s 4",
             quote_word(word).text);
}

static void explain_bad_label(enum row_kind kind, const char *word, struct error *cause)
{
    struct quoted quoted = quote_word(word);
    double number;
    const char *after = parse_decimal(word, &number);
    bool has_entries = in_rest_of_line(word, ':') > 0;
    if (after && ends_word(*after))
        explain_bad_class(word, number, cause);
    else if (word_is(word, "svm_type"))
        fail(cause, "this is a model, not data; are the arguments swapped?");
    else if (!has_entries && is_separated(word))
        fail(cause, "this looks like CSV, but " ROW_FORM TABLE_HINT);
    else if (after && *after == ':')
        fail(cause, "the row starts with %s and has no label", quoted.text);
    else if (after && (*after == ',' || *after == ';') &&
             (ends_word(after[1]) || in_word(word, ':')))
        fail(cause, "%s: separate the fields with spaces; " ROW_FORM, quoted.text);
    else if (kind != ROW_CLASS && has_decimal_comma(word))
        fail(cause,
             "label %s has a decimal comma or is multi-label; write one number, with a point",
             quoted.text);
    else if (after && *after == ',')
        fail(cause, "label %s is a list: multi-label rows are not supported", quoted.text);
    else if (!has_entries && !after && !ends_content(*skip_blanks(word_end(word))))
        fail(cause, "%s looks like a heading, but " ROW_FORM " and comments start with #",
             quoted.text);
    else
        fail(cause, "label %s %s", quoted.text, number_fault(word));
}

bool explain_spreadsheet_error(const char *at, struct error *cause)
{
    return fail(cause,
                "'#%s is a spreadsheet's error; mend the cell or, if this is a comment, put a "
                "space after the #",
                quote_word(at + 1).text + 1);
}

void explain_bad_start(enum row_kind kind, size_t leading, const char *word, struct error *cause)
{
    double number;
    if (is_binary(word))
        fail(cause, "this is binary data, not text");
    else if (*word == '#' && is_spreadsheet_error(word))
        explain_spreadsheet_error(word, cause);
    else if (kind == ROW_WEIGHT)
        fail(cause, "weight %s %s", quote_word(word).text,
             parse_number(word, &number) ? "is negative" : number_fault(word));
    else if (kind != ROW_VECTOR)
        explain_bad_label(kind, word, cause);
    else if (ends_content(*word) || in_word(word, ':'))
        fail(cause, "the support vector has too few coefficients: the header calls for %zu",
             leading);
    else
        fail(cause, "coefficient %s %s", quote_word(word).text, number_fault(word));
}

static void explain_bad_value(const char *word, const char *value, struct error *cause)
{
    unsigned long index = strtoul(word, NULL, 10);
    double number;
    const char *after = parse_decimal(value, &number);
    if (*value == '#' && is_spreadsheet_error(value))
        explain_spreadsheet_error(value, cause);
    else if (ends_content(*value) || (after && *after == ':' && is_blank(value[-1])))
        fail(cause, "index %lu has no value", index);
    else if (after && (*after == ',' || *after == ';') &&
             (ends_word(after[1]) || in_word(after, ':')))
        fail(cause, "%s: separate the fields with spaces; " ROW_FORM, quote_word(word).text);
    else
        fail(cause, "value %s of index %lu %s", quote_word(value).text, index, number_fault(value));
}

void explain_bad_entry(const char *word, struct error *cause)
{
    struct quoted quoted = quote_word(word);
    const char *colon = word;
    while (is_digit(*colon))
        colon++;
    double number;
    if (is_binary(word))
        fail(cause, "this is binary data, not text");
    else if (!in_rest_of_line(word, ':') && (*word == ',' || *word == ';'))
        fail(cause, "this looks like CSV, but " ROW_FORM TABLE_HINT);
    else if (parse_number(word, &number) || has_decimal_comma(word))
        fail(cause, "value %s has no index; " ROW_FORM, quoted.text);
    else if (!in_word(word, ':'))
        fail(cause, "%s is not index:value, and comments start with #", quoted.text);
    else if (word[0] == '-' && is_digit(word[1]))
        fail(cause, "the index in %s is negative", quoted.text);
    else if (colon == word || *colon != ':')
        fail(cause, "the index in %s must be written in digits only", quoted.text);
    else if (strtoull(word, NULL, 10) > MAX_FEATURE_INDEX)
        fail(cause, "the index in %s is above the limit of %d", quoted.text, MAX_FEATURE_INDEX);
    else
        explain_bad_value(word, skip_blanks(colon + 1), cause);
}
