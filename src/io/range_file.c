#include "io/range_file.h"

#include "core/memory.h"
#include "io/format.h"
#include "io/row_writer.h"
#include "io/text.h"

enum {
    STEP = 64 << 10,
    LONGEST_LINE = 1 << 20,
    LABEL_DIGITS = 17,
    VALUE_DIGITS = 6,
};

static bool is_heading(const char *line, const char *heading)
{
    return line && word_is(line, heading) && ends_content(*skip_blanks(word_end(line)));
}

/* Limits must differ, but the range of the labels may be one point. */
static bool read_interval(struct text *text, struct interval *interval, bool is_limits,
                          struct error *err)
{
    const char *form = is_limits ? "'lower upper', with lower < upper" : "'min max', in order";
    const char *line;
    double ends[2];
    if (!text_next_line(text, &line, err) || !text_exact_numbers(text, line, ends, 2, form, err))
        return false;
    *interval = (struct interval){ends[0], ends[1]};
    return (is_limits ? ends[0] < ends[1] : ends[0] <= ends[1]) ||
           text_fail(text, line, err, "expected %s", form);
}

static bool read_limits(struct text *text, struct scaling *scaling, struct error *err)
{
    const char *line;
    if (!text_next_line(text, &line, err))
        return false;
    scaling->scales_labels = is_heading(line, "y");
    if (scaling->scales_labels && !(read_interval(text, &scaling->label_limits, true, err) &&
                                    read_interval(text, &scaling->label_range, false, err) &&
                                    text_next_line(text, &line, err)))
        return false;
    if (is_heading(line, "x"))
        return read_interval(text, &scaling->limits, true, err);
    if (!line)
        return fail(err, "%s: the file is %s", text_name(text),
                    scaling->scales_labels ? "cut short: expected the line 'x'" : "empty");
    return text_fail(text, line, err,
                     scaling->scales_labels
                         ? "expected the line 'x'"
                         : "this is not a range file, which would start with the line 'x' or 'y'");
}

static bool parse_feature(const struct text *text, const char *line, double *previous,
                          struct feature_range *feature, struct error *err)
{
    double numbers[3];
    if (!text_exact_numbers(text, line, numbers, 3, "'index min max'", err))
        return false;
    double index = numbers[0];
    if (!is_whole_within(index, 0, MAX_FEATURE_INDEX))
        return text_fail(text, line, err, "index %s is not a whole number from 0 to %d",
                         quote_word(line).text, MAX_FEATURE_INDEX);
    if (index <= *previous)
        return text_fail(text, line, err, "index %.0f follows index %.0f, but they must ascend",
                         index, *previous);
    *previous = index;
    *feature = (struct feature_range){(uint32_t)index, {numbers[1], numbers[2]}};
    return numbers[1] <= numbers[2] ||
           text_fail(text, line, err, "the min of index %.0f is above its max", index);
}

static bool read_features(struct text *text, struct scaling *scaling, struct error *err)
{
    double previous = -1;
    size_t room = 0;
    const char *line;
    while (text_next_line(text, &line, err)) {
        if (!line)
            return true;
        if (scaling->count == room) {
            room = 2 * room + 1;
            scaling->features = reallocate(scaling->features, room, sizeof *scaling->features);
        }
        struct feature_range *feature = &scaling->features[scaling->count];
        if (!parse_feature(text, line, &previous, feature, err))
            return false;
        scaling->count += feature->range.low < feature->range.high;
    }
    return false;
}

bool range_file_read(struct scaling *scaling, const char *path, struct error *err)
{
    *scaling = (struct scaling){0};
    struct text *text = text_open(input_open(path, err), STEP, LONGEST_LINE);
    if (!text)
        return false;
    text_require_line_end(text);
    bool ok = read_limits(text, scaling, err) && read_features(text, scaling, err);
    text_close(text);
    if (!ok)
        scaling_free(scaling);
    return ok;
}

static void write_interval(FILE *stream, struct interval interval)
{
    fprintf(stream, "%.17g %.17g\n", interval.low, interval.high);
}

void range_file_write(const struct scaling *scaling, FILE *stream)
{
    if (scaling->scales_labels) {
        fputs("y\n", stream);
        write_interval(stream, scaling->label_limits);
        write_interval(stream, scaling->label_range);
    }
    fputs("x\n", stream);
    write_interval(stream, scaling->limits);
    for (size_t f = 0; f < scaling->count; f++) {
        fprintf(stream, "%u ", scaling->features[f].index);
        write_interval(stream, scaling->features[f].range);
    }
}

static char *format_label(char *out, double label)
{
    return format_general(out, label, LABEL_DIGITS);
}

static char *format_value(char *out, double value)
{
    return format_general(out, value, VALUE_DIGITS);
}

void scaled_rows_write(const struct samples *samples, FILE *stream)
{
    row_writer_write(stream, all_rows(samples), samples->label, 1,
                     (struct row_style){format_label, format_value});
}
