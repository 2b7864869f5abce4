#include "io/libsvm_model.h"

#include <limits.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/format.h"
#include "io/ordered_text.h"
#include "io/preparation_lines.h"
#include "io/vector_lines.h"

enum {
    PIECE_NUMBERS = 1 << 13 /* of a list, whose text stays in the cache until it is written */
};

enum key {
    KEY_SVM_TYPE,
    KEY_KERNEL_TYPE,
    KEY_DEGREE,
    KEY_GAMMA,
    KEY_COEF0,
    KEY_NR_CLASS,
    KEY_TOTAL_SV,
    KEY_RHO,
    KEY_LABEL,
    KEY_PROB_A,
    KEY_PROB_B,
    KEY_DENSITY_MARKS,
    KEY_NR_SV,
    KEY_COUNT,
};

/* A key with least < most takes whole numbers in that range. */
static const struct {
    const char *name;
    int least, most;
} keys[KEY_COUNT] = {
    [KEY_SVM_TYPE] = {.name = "svm_type"},
    [KEY_KERNEL_TYPE] = {.name = "kernel_type"},
    [KEY_DEGREE] = {"degree", 0, INT_MAX},
    [KEY_GAMMA] = {.name = "gamma"},
    [KEY_COEF0] = {.name = "coef0"},
    [KEY_NR_CLASS] = {"nr_class", 1, MAX_CLASSES},
    [KEY_TOTAL_SV] = {"total_sv", 0, MAX_ROWS},
    [KEY_RHO] = {.name = "rho"},
    [KEY_LABEL] = {"label", INT_MIN, INT_MAX},
    [KEY_PROB_A] = {.name = "probA"},
    [KEY_PROB_B] = {.name = "probB"},
    [KEY_DENSITY_MARKS] = {.name = "prob_density_marks"},
    [KEY_NR_SV] = {"nr_sv", 0, MAX_ROWS},
};

/* The header's lines may come in any order, so they are collected first and checked after. */
struct header {
    struct text *text;
    struct model *model;
    size_t vectors;
    struct list {
        size_t line; /* 0 if the key is absent */
        double *numbers;
        size_t count;
    } lists[KEY_COUNT];
};

static bool read_name(const struct header *header, enum key key, const char *word,
                      struct error *err)
{
    if (!ends_content(*skip_blanks(word_end(word))))
        return text_fail(header->text, word, err, "%s takes one word", keys[key].name);
    for (int type = 0; key == KEY_SVM_TYPE && type < FORMULATION_COUNT; type++) {
        header->model->formulation = (wm_formulation)type;
        if (word_is(word, formulation_name(header->model->formulation)))
            return true;
    }
    for (int type = 0; key == KEY_KERNEL_TYPE && type < KERNEL_TYPE_COUNT; type++) {
        header->model->kernel.type = (wm_kernel_type)type;
        if (word_is(word, kernel_name(header->model->kernel.type)))
            return true;
    }
    return text_fail(header->text, word, err, "unknown %s %s", keys[key].name,
                     quote_word(word).text);
}

static bool read_list(struct header *header, enum key key, const char *at, struct error *err)
{
    struct list *list = &header->lists[key];
    list->numbers = text_numbers(header->text, at, &list->count, err);
    if (!list->numbers)
        return false;
    for (size_t i = 0; keys[key].least < keys[key].most && i < list->count; i++)
        if (!is_whole_within(list->numbers[i], keys[key].least, keys[key].most))
            return text_fail(header->text, at, err, "%s %.15g is not a whole number from %d to %d",
                             keys[key].name, list->numbers[i], keys[key].least, keys[key].most);
    return true;
}

static bool refuse_key(const struct header *header, const char *line, struct error *err)
{
    double number;
    bool is_row = parse_number(line, &number);
    if (word_is(line, "solver_type"))
        return text_fail(header->text, line, err, "this is LIBLINEAR's model, not LIBSVM's");
    if (is_row && strcmp(basename(text_name(header->text)), "model.header") == 0)
        return text_fail(header->text, line, err,
                         "this is part of PSVM's model; give its directory");
    if (header->lists[KEY_SVM_TYPE].line)
        return text_fail(header->text, line, err, "%s is not a key of a model's header%s",
                         quote_word(line).text, is_row ? "; is the line SV missing?" : "");
    return text_fail(header->text, line, err,
                     is_row ? "this is data, not a model; are the arguments swapped?"
                            : "this is not a model, which would start with svm_type");
}

static bool read_header_line(struct header *header, const char *line, struct error *err)
{
    enum key key = 0;
    while (key < KEY_COUNT && !word_is(line, keys[key].name))
        key++;
    if (key == KEY_COUNT)
        return refuse_key(header, line, err);
    if (header->lists[key].line)
        return text_fail(header->text, line, err, "%s appears twice", keys[key].name);
    header->lists[key].line = text_line(header->text, line);
    const char *rest = skip_blanks(word_end(line));
    return key <= KEY_KERNEL_TYPE ? read_name(header, key, rest, err)
                                  : read_list(header, key, rest, err);
}

static bool read_header(struct header *header, struct error *err)
{
    const char *line;
    for (bool first = true; text_next_line(header->text, &line, err); first = false) {
        if (!line)
            return fail(err, "%s: the file is %s", text_name(header->text),
                        first ? "empty" : "cut short inside its header");
        if (first && word_is(line, PREPARED_MODEL_KEY)) {
            if (!(header->model->preparation = preparation_lines_read(header->text, line, err)))
                return false;
            continue;
        }
        if (word_is(line, "SV"))
            return ends_content(*skip_blanks(word_end(line))) ||
                   text_fail(header->text, line, err, "SV stands on a line of its own");
        if (!read_header_line(header, line, err))
            return false;
    }
    return false;
}

static bool refuse(const struct header *header, enum key key, const char *cause, struct error *err)
{
    return fail(err, "%s:%zu: %s %s", text_name(header->text), header->lists[key].line,
                keys[key].name, cause);
}

static bool require(const struct header *header, enum key key, size_t count, struct error *err)
{
    const struct list *list = &header->lists[key];
    const char *name = text_name(header->text);
    if (!list->line)
        return fail(err, "%s: the header has no %s line", name, keys[key].name);
    return list->count == count ||
           fail(err, "%s:%zu: %s should have %zu value%s, not %zu", name, list->line,
                keys[key].name, count, plural(count), list->count);
}

static bool require_if(const struct header *header, bool belongs, enum key key, size_t count,
                       struct error *err)
{
    if (belongs)
        return require(header, key, count, err);
    return !header->lists[key].line || refuse(header, key, "does not fit this svm_type", err);
}

/* Leaves *number alone if it is not needed, even if the header gives it. */
static bool take_number(const struct header *header, bool needed, enum key key, double *number,
                        struct error *err)
{
    if (needed && header->lists[key].count == 1)
        *number = header->lists[key].numbers[0];
    return !needed || require(header, key, 1, err);
}

static bool take_list(struct header *header, bool belongs, enum key key, size_t count,
                      double **numbers, struct error *err)
{
    *numbers = header->lists[key].numbers;
    header->lists[key].numbers = NULL;
    return require_if(header, belongs, key, count, err);
}

static bool take_kernel(const struct header *header, struct error *err)
{
    wm_kernel *kernel = &header->model->kernel;
    double degree = 0;
    if (!require(header, KEY_KERNEL_TYPE, 0, err) ||
        !take_number(header, kernel_has_degree(kernel->type), KEY_DEGREE, &degree, err) ||
        !take_number(header, kernel_has_gamma(kernel->type), KEY_GAMMA, &kernel->gamma, err) ||
        !take_number(header, kernel_has_coef0(kernel->type), KEY_COEF0, &kernel->coef0, err))
        return false;
    kernel->degree = (int)degree;
    return kernel->gamma >= 0 || !kernel_is_distance(kernel->type) ||
           refuse(header, KEY_GAMMA, "is negative", err);
}

static bool take_sizes(struct header *header, struct error *err)
{
    double classes = 0, vectors = 0;
    if (!take_number(header, true, KEY_NR_CLASS, &classes, err) ||
        !take_number(header, true, KEY_TOTAL_SV, &vectors, err))
        return false;
    header->model->classes = (size_t)classes;
    header->vectors = (size_t)vectors;
    if (classes != 2 && !is_classification(header->model->formulation))
        return refuse(header, KEY_NR_CLASS, "must be 2 for this svm_type", err);
    return classes > 1 || vectors == 0 ||
           refuse(header, KEY_TOTAL_SV, "must be 0 with only one class", err);
}

static bool take_classes(const struct header *header, struct error *err)
{
    struct model *model = header->model;
    bool classifies = is_classification(model->formulation);
    if (!require_if(header, classifies, KEY_LABEL, model->classes, err) ||
        !require_if(header, classifies, KEY_NR_SV, model->classes, err))
        return false;
    const double *labels = header->lists[KEY_LABEL].numbers;
    const double *sizes = header->lists[KEY_NR_SV].numbers;
    if (!labels || !sizes)
        return true;
    model->labels = allocate(model->classes, sizeof *model->labels);
    model->class_sizes = allocate(model->classes, sizeof *model->class_sizes);
    size_t total = 0;
    for (size_t k = 0; k < model->classes; k++) {
        model->labels[k] = (int)labels[k];
        total += model->class_sizes[k] = (size_t)sizes[k];
        for (size_t earlier = 0; earlier < k; earlier++)
            if (model->labels[earlier] == model->labels[k])
                return refuse(header, KEY_LABEL, "names a class twice", err);
    }
    return total == header->vectors ||
           refuse(header, KEY_NR_SV, "does not add up to total_sv", err);
}

static bool take_probabilities(struct header *header, struct error *err)
{
    struct model *model = header->model;
    size_t pairs = pair_count(model->classes);
    bool one_class = model->formulation == WM_ONE_CLASS;
    bool has_a = !one_class && (header->lists[KEY_PROB_A].line || header->lists[KEY_PROB_B].line);
    bool has_b = has_a && is_classification(model->formulation);
    bool has_marks = one_class && header->lists[KEY_DENSITY_MARKS].line;
    if (!take_list(header, has_b, KEY_PROB_B, pairs, &model->probability_b, err) ||
        !take_list(header, has_a, KEY_PROB_A, pairs, &model->probability_a, err) ||
        !take_list(header, has_marks, KEY_DENSITY_MARKS, DENSITY_MARKS, &model->density_marks, err))
        return false;
    for (size_t i = 1; has_marks && i < DENSITY_MARKS; i++)
        if (model->density_marks[i] < model->density_marks[i - 1])
            return refuse(header, KEY_DENSITY_MARKS, "must ascend", err);
    return true;
}

/* R's e1071 writes these keys in every model, and fills those that do not apply with zeros. */
static void drop_unused_lists(struct header *header)
{
    static const enum key unused[] = {KEY_LABEL, KEY_NR_SV, KEY_PROB_B, KEY_PROB_A};
    wm_formulation formulation = header->model->formulation;
    size_t count =
        is_classification(formulation) ? 0 : COUNT_OF(unused) - is_regression(formulation);
    for (size_t k = 0; k < count; k++) {
        struct list *list = &header->lists[unused[k]];
        size_t zeros = 0;
        while (zeros < list->count && list->numbers[zeros] == 0)
            zeros++;
        if (zeros == list->count) {
            release(list->numbers);
            *list = (struct list){0};
        }
    }
}

static bool take_header(struct header *header, struct error *err)
{
    struct model *model = header->model;
    drop_unused_lists(header);
    return require(header, KEY_SVM_TYPE, 0, err) && take_kernel(header, err) &&
           take_sizes(header, err) &&
           take_list(header, true, KEY_RHO, pair_count(model->classes), &model->rho, err) &&
           take_classes(header, err) && take_probabilities(header, err);
}

bool libsvm_model_read_header(struct model *model, size_t *vectors, struct text *text,
                              struct error *err)
{
    *model = (struct model){0};
    struct header header = {.text = text, .model = model};
    bool ok = read_header(&header, err) && take_header(&header, err) &&
              preparation_lines_check(model, text_name(text), err);
    for (int key = 0; key < KEY_COUNT; key++)
        release(header.lists[key].numbers);
    *vectors = header.vectors;
    return ok;
}

static bool read_input(struct model *model, struct input *input, struct error *err)
{
    *model = (struct model){0};
    struct text *text = model_text_open(input);
    size_t vectors;
    bool ok = text && libsvm_model_read_header(model, &vectors, text, err);
    if (ok) {
        struct row_parser parser = vector_lines_parser(model);
        ok = vector_lines_read(text, &parser, vectors, model->kernel.type == WM_PRECOMPUTED, err);
        vector_lines_finish(&parser, model);
    }
    text_close(text);
    if (!ok)
        model_free(model);
    return ok;
}

bool libsvm_model_read(struct model *model, const char *path, struct error *err)
{
    return read_input(model, input_open(path, err), err);
}

bool libsvm_model_parse(struct model *model, const char *text, size_t size, struct error *err)
{
    return read_input(model, input_open_memory(text, size), err);
}

struct number_list {
    const double *numbers;
    size_t count;
};

static char *format_numbers(const void *context, size_t piece, void *scratch, char *out)
{
    (void)scratch;
    const struct number_list *list = context;
    size_t end = min_size((piece + 1) * PIECE_NUMBERS, list->count);
    for (size_t i = piece * PIECE_NUMBERS; i < end; i++) {
        *out++ = ' ';
        out = format_exact(out, list->numbers[i]);
    }
    return out;
}

/* Collective. Writes nothing if there is no list. Only rank 0 has a stream. */
static void write_list(FILE *stream, const char *key, const double *numbers, size_t count,
                       struct comm *comm)
{
    if (!numbers)
        return;
    if (stream)
        fputs(key, stream);
    ordered_text_write(&(struct ordered_text){format_numbers, &(struct number_list){numbers, count},
                                              divide_up(count, PIECE_NUMBERS),
                                              min_size(count, PIECE_NUMBERS) * (NUMBER_ROOM + 1),
                                              0},
                       stream, comm);
    if (stream)
        fputc('\n', stream);
}

static void write_kind_and_sizes(const struct model *model, FILE *stream)
{
    const wm_kernel *kernel = &model->kernel;
    fprintf(stream, "svm_type %s\nkernel_type %s\n", formulation_name(model->formulation),
            kernel_name(kernel->type));
    if (kernel_has_degree(kernel->type))
        fprintf(stream, "degree %d\n", kernel->degree);
    if (kernel_has_gamma(kernel->type))
        fprintf(stream, "gamma %s\n", exact_text(kernel->gamma).text);
    if (kernel_has_coef0(kernel->type))
        fprintf(stream, "coef0 %s\n", exact_text(kernel->coef0).text);
    fprintf(stream, "nr_class %zu\ntotal_sv %zu\n", model->classes, vector_count(model));
}

/* Collective. Each rank formats its own vectors, a run at a time. */
static void write_runs(const struct model *model, FILE *stream, struct comm *comm)
{
    size_t length = model->run_length, count = model->vectors.count;
    size_t turns = divide_up(model->total_vectors, length * (size_t)comm_size(comm));
    uint32_t *index = allocate(length, sizeof *index);
    for (size_t first = 0; first < turns * length; first += length) {
        struct rows run = {&model->vectors, index,
                           min_size(length, count - min_size(first, count))};
        for (size_t k = 0; k < run.count; k++)
            index[k] = (uint32_t)(first + k);
        struct text_relay relay = relay_begin(stream, comm);
        vector_lines_write(relay.stream, run, model->coefficients, model->classes - 1);
        relay_end(relay, comm);
    }
    release(index);
}

void libsvm_model_write_together(const struct model *model, FILE *stream, struct comm *comm)
{
    size_t pairs = pair_count(model->classes);
    if (stream && model->preparation)
        preparation_lines_write(model->preparation, stream);
    if (stream)
        write_kind_and_sizes(model, stream);
    write_list(stream, "rho", pairs ? model->rho : &(double){0}, pairs, comm);
    if (stream && model->labels) {
        fputs("label", stream);
        for (size_t k = 0; k < model->classes; k++)
            fprintf(stream, " %d", model->labels[k]);
        fputc('\n', stream);
    }
    write_list(stream, "probA", model->probability_a, pairs, comm);
    write_list(stream, "probB", model->probability_b, pairs, comm);
    write_list(stream, "prob_density_marks", model->density_marks, DENSITY_MARKS, comm);
    if (stream && model->class_sizes) {
        fputs("nr_sv", stream);
        for (size_t k = 0; k < model->classes; k++)
            fprintf(stream, " %zu", model->class_sizes[k]);
        fputc('\n', stream);
    }
    if (stream)
        fputs("SV\n", stream);
    if (model->run_length)
        write_runs(model, stream, comm);
    else if (stream)
        vector_lines_write(stream, all_rows(&model->vectors), model->coefficients,
                           model->classes - 1);
}

void libsvm_model_write(const struct model *model, FILE *stream)
{
    libsvm_model_write_together(model, stream, NULL);
}
