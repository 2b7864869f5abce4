#include "cli/table/whole_table.h"

#include "core/memory.h"
#include "core/numbers.h"
#include "core/vocabulary.h"
#include "io/format.h"

enum {
    SPARE_SPELLINGS =
        100 /* beyond a column's limit, for the marks of missing values and the like */
};

static void forget_gathered(struct whole_table *table)
{
    words_free(&table->words);
    release(table->values);
    release(table->numbers);
}

static void gather_words(struct whole_table *table)
{
    forget_gathered(table);
    table->words = words_gather(&table->parser.words, table->comm, &table->numbers, &table->places);
    table->values = allocate_zeroed(table->words.count, sizeof *table->values);
}

/* Counts the words from *counted on, by slot. */
static bool passes_limit(const struct words *words, size_t *counted, size_t *per_slot)
{
    bool passes = false;
    for (; *counted < words->count; ++*counted)
        passes |= ++per_slot[words->items[*counted].column] > MAX_CATEGORIES + SPARE_SPELLINGS;
    return passes;
}

static bool read_blocks(struct whole_table *table, struct record_source *source, size_t *per_slot,
                        struct error *err)
{
    struct comm *comm = table->comm;
    struct dense_rows *rows = &table->rows;
    struct record_run run;
    for (size_t counted = 0, bytes = 0; !table->is_cut_short;) {
        if (!record_source_next(source, &run, err))
            return false;
        if (run.block_bytes == 0)
            break;
        bytes += run.block_bytes;
        size_t rest = source->rows_wanted == SIZE_MAX && source->file_bytes > bytes
                          ? (source->file_bytes - bytes) / (size_t)comm_size(comm)
                          : 0;
        size_t from = rows->count;
        if (!record_parser_add(&table->parser, run, rest, rows, comm, err))
            return false;
        struct run_places places = place_runs(comm, rows->count - from);
        dense_rows_deal(rows, comm, from, table->total_rows + places.before, 1);
        table->total_rows += places.total;
        if (table->total_rows > MAX_ROWS)
            return fail(err, "%s: there are more rows than the limit of %d", source->name,
                        MAX_ROWS);
        table->is_cut_short =
            comm_total(comm, passes_limit(&table->parser.words, &counted, per_slot));
    }
    return true;
}

bool whole_table_read(struct whole_table *table, struct record_source *source, struct error *err)
{
    size_t *per_slot = allocate_zeroed(table->rows.width + 1, sizeof *per_slot);
    bool ok =
        read_blocks(table, source, per_slot, err) &&
        record_parser_check_marks(&table->parser, table->comm, &table->has_decimal_commas, err);
    release(per_slot);
    if (ok)
        gather_words(table);
    return ok;
}

/* The name of a fold may well be unique and have spaces, as "patient 17" does. */
static bool has_several_fields(struct cell_text line, bool is_fold_name)
{
    size_t digit_count = 0;
    while (digit_count < line.length && is_digit(line.text[digit_count]))
        digit_count++;
    bool has_several =
        digit_count > 0 && digit_count < line.length && line.text[digit_count] == ' ';
    for (const char *separator = is_fold_name ? ",;|\t" : ",;|\t :"; *separator; separator++)
        has_several |= memchr(line.text, *separator, line.length) != nullptr;
    return has_several;
}

/* A label may hold a comma. But if every line has one, and most lines differ, they also hold a
 * row number or an identifier. */
static bool check_single_column(const struct whole_table *table, bool has_fold_names,
                                struct error *err)
{
    const struct words *words = &table->words;
    if (words->count <= 2 || 2 * words->count <= table->total_rows)
        return true;
    for (size_t w = 0; w < words->count; w++)
        if (!has_several_fields(word_text(words, w), has_fold_names))
            return true;
    struct cell_text first = word_text(words, 0);
    char *name = normalize_name(first.text, first.length);
    fail(err,
         "%s:%zu: %s has several columns, and %zu of the %zu lines are different; the file must "
         "have one column, without row numbers",
         table->parser.name, words->items[0].first_line, show_name(name).text, words->count,
         table->total_rows);
    release(name);
    return false;
}

bool whole_table_read_lines(struct whole_table *table, const char *path, enum line_type type,
                            const struct table_options *options, struct comm *comm,
                            struct error *err)
{
    enum cell_use use = type == LINE_NUMBER ? CELL_NUMBER : CELL_WORD;
    /* The separator is a control code, which no label may hold. */
    static const char UNIT_SEPARATOR = 0x1f;
    struct record_source source;
    *table =
        (struct whole_table){comm, .parser = {input_name(path), UNIT_SEPARATOR, options->decimal, 1,
                                              .plan = allocate_copy(&(struct cell_plan){use, 0}, 1,
                                                                    sizeof(struct cell_plan))}};
    bool ok = record_source_open(&source, path, options->row_limit, false, comm, err);
    source.splitter.separator = UNIT_SEPARATOR;
    ok = ok && whole_table_read(table, &source, err) &&
         (use != CELL_WORD || check_single_column(table, type == LINE_FOLD_NAME, err));
    record_source_close(&source);
    return ok;
}

void whole_table_spell_numbers(struct whole_table *table, const bool *marked)
{
    const struct dense_rows *rows = &table->rows;
    struct words *words = &table->parser.words;
    for (size_t c = 0; c < rows->width; c++) {
        size_t most = words->count + MAX_CATEGORIES + SPARE_SPELLINGS;
        for (size_t i = 0; marked[c] && i < rows->count && words->count <= most; i++) {
            double *cell = &rows->values[i * rows->width + c];
            if (isnan(*cell))
                continue;
            struct number_text number = exact_text(*cell + 0.0);
            struct cell_text text = {number.text, strlen(number.text)};
            *cell =
                cell_of_word(comm_to_global(table->comm, words_add(words, c, text, 1, SIZE_MAX)));
        }
    }
    gather_words(table);
}

void whole_table_resolve(struct whole_table *table)
{
    const struct dense_rows *rows = &table->rows;
    double *values = allocate(table->places, sizeof *values);
    bool in_features = false;
    for (size_t place = 0; place < table->places; place++) {
        values[place] = table->values[table->numbers[place]];
        in_features |= table->words.items[table->numbers[place]].column < rows->width;
    }
    if (in_features)
        replace_words(rows->values, rows->count * rows->width, values, 1);
    replace_words(rows->labels, rows->count, values, 1);
    release(values);
}

void whole_table_free(struct whole_table *table)
{
    forget_gathered(table);
    record_parser_free(&table->parser);
    dense_rows_free(&table->rows);
}
