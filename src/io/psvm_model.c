#include "io/psvm_model.h"

#include <limits.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/format.h"
#include "io/output.h"
#include "io/psvm_directory.h"
#include "io/vector_lines.h"

const wm_kernel_type psvm_kernels[PSVM_KERNEL_COUNT] = {WM_COSINE, WM_NORMALIZED_POLYNOMIAL, WM_RBF,
                                                        WM_LAPLACIAN};

struct psvm_output {
    const char *directory;
    struct output *header;
    size_t shard_count;
    struct output *shards[];
};

size_t psvm_kernel_number(wm_kernel_type type)
{
    size_t number = 0;
    while (number < PSVM_KERNEL_COUNT && psvm_kernels[number] != type)
        number++;
    return number;
}

double psvm_sign(const struct model *model)
{
    return model->labels[0] > model->labels[1] ? 1 : -1;
}

static bool read_kernel(struct text *text, wm_kernel *kernel, struct error *err)
{
    const char *form = "a kernel: '0', '1 scale constant degree', '2 gamma' or '3 gamma'", *line;
    if (!text_next_line(text, &line, err))
        return false;
    double numbers[4] = {0};
    if (line && parse_number(line, numbers) &&
        is_whole_within(numbers[0], 0, PSVM_KERNEL_COUNT - 1))
        kernel->type = psvm_kernels[(size_t)numbers[0]];
    size_t count = kernel_has_degree(kernel->type) ? 4 : 1 + kernel_has_gamma(kernel->type);
    if (!text_exact_numbers(text, line, numbers, count, form, err))
        return false;
    if (kernel->type == WM_LINEAR || !is_whole_within(numbers[3], 0, INT_MAX))
        return text_fail(text, line, err, "expected %s", form);
    kernel->gamma = numbers[1];
    kernel->coef0 = numbers[2];
    kernel->degree = (int)numbers[3];
    return kernel->gamma >= 0 || !kernel_is_distance(kernel->type) ||
           text_fail(text, line, err, "gamma is negative");
}

static bool read_counts(struct text *text, double *counts, size_t count, const char *form,
                        struct error *err)
{
    const char *line;
    if (!text_next_line(text, &line, err) ||
        !text_exact_numbers(text, line, counts, count, form, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!is_whole_within(counts[i], 0, MAX_ROWS))
            return text_fail(text, line, err, "expected %s", form);
    return true;
}

/* Gives the numbers of vectors and of shards. */
static bool read_header(struct model *model, const char *directory, double counts[2],
                        struct error *err)
{
    char *path = psvm_file_find(directory, PSVM_HEADER);
    struct text *text = model_text_open(input_open(path, err));
    const char *line;
    double bias = 0;
    bool ok = text && read_kernel(text, &model->kernel, err) && text_next_line(text, &line, err) &&
              text_exact_numbers(text, line, &bias, 1, "the bias b", err) &&
              read_counts(text, counts, 2, "the numbers of support vectors and shards", err) &&
              text_next_line(text, &line, err) &&
              (!line || text_fail(text, line, err, "there is more after the header's three lines"));
    model->rho = allocate_copy(&(double){-bias}, 1, sizeof *model->rho);
    text_close(text);
    release(path);
    return ok;
}

static bool read_shard(struct row_parser *parser, const char *directory, size_t shard,
                       struct error *err)
{
    char *path = psvm_file_find(directory, shard);
    struct text *text = model_text_open(input_open(path, err));
    double count;
    bool ok = text && read_counts(text, &count, 1, "the shard's number of support vectors", err) &&
              vector_lines_read(text, parser, (size_t)count, false, err);
    text_close(text);
    release(path);
    return ok;
}

/* A vector's class is the sign of its coefficient, and a model keeps each class together. */
static void group_by_class(struct model *model)
{
    size_t count = model->vectors.count, positives = 0;
    for (size_t v = 0; v < count; v++)
        positives += model->coefficients[v] > 0;
    uint32_t *order = allocate(count, sizeof *order);
    double *coefficients = allocate(count, sizeof *coefficients);
    size_t next[] = {positives, 0};
    for (size_t v = 0; v < count; v++) {
        size_t place = next[model->coefficients[v] > 0]++;
        order[place] = (uint32_t)v;
        coefficients[place] = model->coefficients[v];
    }
    struct samples vectors = samples_copy((struct rows){&model->vectors, order, count});
    samples_free(&model->vectors);
    release(model->coefficients);
    release(order);
    model->vectors = vectors;
    model->coefficients = coefficients;
    model->labels = allocate_copy((int[]){1, -1}, 2, sizeof *model->labels);
    model->class_sizes =
        allocate_copy((size_t[]){positives, count - positives}, 2, sizeof *model->class_sizes);
}

/* PSVM divides by sqrt(p(x, x) p(z, z)). With an odd degree, p(z, z) is negative where its base is.
 * That root then exists only for some x, and is not that of our kernel, which is zero there. */
static bool check_bases(const struct model *model, const char *directory, struct error *err)
{
    const wm_kernel *kernel = &model->kernel;
    const struct samples *vectors = &model->vectors;
    if (kernel->type != WM_NORMALIZED_POLYNOMIAL || kernel->degree % 2 == 0)
        return true;
    for (size_t v = 0; v < vectors->count; v++) {
        const double *z = vectors->value + vectors->start[v];
        size_t length = vectors->start[v + 1] - vectors->start[v];
        if (kernel->gamma * dot_product(z, z, length) + kernel->coef0 < 0)
            return fail(err,
                        "%s: the polynomial has an odd degree, and is negative for a support "
                        "vector with itself, so it cannot be normalised; train with an even "
                        "degree, or with no negative -poly_coef or -poly_const",
                        directory);
    }
    return true;
}

bool psvm_model_read(struct model *model, const char *directory, struct error *err)
{
    *model = (struct model){.formulation = WM_C_SVC, .kernel.type = WM_LINEAR, .classes = 2};
    struct row_parser parser = {.kind = ROW_VECTOR, .leading = 1};
    double counts[2];
    bool ok = read_header(model, directory, counts, err);
    for (size_t shard = 0; ok && shard < (size_t)counts[1]; shard++)
        ok = read_shard(&parser, directory, shard, err);
    vector_lines_finish(&parser, model);
    if (ok && model->vectors.count != (size_t)counts[0])
        ok = fail(err, "%s: the shards hold %zu support vectors, but model.header says %.0f",
                  directory, model->vectors.count, counts[0]);
    ok = ok && check_bases(model, directory, err);
    if (ok)
        group_by_class(model);
    else
        model_free(model);
    return ok;
}

static struct output *open_file(const char *directory, size_t shard, struct error *err)
{
    char *path = psvm_file_path(directory, shard);
    struct output *output = output_open(path, err);
    release(path);
    return output;
}

struct psvm_output *psvm_output_open(const char *directory, size_t shards, struct error *err)
{
    if (!psvm_directory_settle(directory, err))
        return NULL;

    struct psvm_output *output =
        allocate_zeroed(sizeof *output + shards * sizeof(struct output *), 1);
    output->directory = directory;
    output->shard_count = shards;
    bool ok = (output->header = open_file(directory, PSVM_HEADER, err));
    for (size_t shard = 0; ok && shard < shards; shard++)
        ok = (output->shards[shard] = open_file(directory, shard, err));
    if (ok)
        return output;
    psvm_output_discard(output);
    return NULL;
}

static bool write_header(const struct psvm_output *output, const struct model *model, double sign,
                         struct error *err)
{
    const wm_kernel *kernel = &model->kernel;
    size_t number = psvm_kernel_number(kernel->type);
    if (number == PSVM_KERNEL_COUNT)
        return fail(err, "PSVM's model format has no %s kernel", kernel_name(kernel->type));
    FILE *stream = output_stream(output->header);
    fprintf(stream, "%zu", number);
    if (kernel_has_gamma(kernel->type))
        fprintf(stream, " %s", exact_text(kernel->gamma).text);
    if (kernel_has_degree(kernel->type))
        fprintf(stream, " %s %d", exact_text(kernel->coef0).text, kernel->degree);
    fprintf(stream, "\n%s\n%zu %zu\n", exact_text(-sign * model->rho[0]).text, model->vectors.count,
            output->shard_count);
    return output_check(output->header, err);
}

static bool write_shards(const struct psvm_output *output, const struct model *model, double sign,
                         struct error *err)
{
    size_t count = model->vectors.count;
    double *coefficients = allocate(count, sizeof *coefficients);
    uint32_t *index = allocate(count, sizeof *index);
    for (size_t v = 0; v < count; v++)
        coefficients[v] = sign * model->coefficients[v];
    bool ok = true;
    for (size_t shard = 0; ok && shard < output->shard_count; shard++) {
        struct rows rows = {&model->vectors, index, 0};
        for (size_t v = shard; v < count; v += output->shard_count)
            index[rows.count++] = (uint32_t)v;
        FILE *stream = output_stream(output->shards[shard]);
        fprintf(stream, "%zu\n", rows.count);
        vector_lines_write(stream, rows, coefficients, 1);
        ok = output_check(output->shards[shard], err);
    }
    release(coefficients);
    release(index);
    return ok;
}

static bool write_model(const struct psvm_output *output, const struct model *model,
                        struct error *err)
{
    if (!is_classification(model->formulation) || model->classes != 2)
        return fail(err, "PSVM's model format holds only classifiers of two classes");
    double sign = psvm_sign(model);
    return check_bases(model, output->directory, err) && write_header(output, model, sign, err) &&
           write_shards(output, model, sign, err);
}

/* Takes the file from its owner, and commits it. */
static bool publish(struct output **file, struct error *err)
{
    struct output *taken = *file;
    *file = NULL;
    return output_commit_durably(taken, err);
}

static bool replace_files(struct psvm_output *output, struct error *err)
{
    if (!psvm_file_set_aside(output->directory, PSVM_HEADER, err))
        return false;
    for (size_t shard = 0; shard < output->shard_count; shard++)
        if (!psvm_file_set_aside(output->directory, shard, err) ||
            !publish(&output->shards[shard], err))
            return false;
    return publish(&output->header, err);
}

bool psvm_output_commit(struct psvm_output *output, const struct model *model, struct error *err)
{
    bool ok = write_model(output, model, err) && replace_files(output, err);
    /* The directory holds a whole model even if this fails, and the next run tries again. */
    psvm_directory_settle(output->directory, &(struct error){0});
    psvm_output_discard(output);
    return ok;
}

void psvm_output_discard(struct psvm_output *output)
{
    if (!output)
        return;
    for (size_t shard = 0; shard < output->shard_count; shard++)
        output_discard(output->shards[shard]);
    output_discard(output->header);
    release(output);
}
