#include "io/model_file.h"

#include <string.h>
#include <sys/stat.h>

#include "core/memory.h"
#include "io/libsvm_model.h"
#include "io/memory_stream.h"
#include "io/preparation_lines.h"
#include "io/psvm_model.h"
#include "io/vector_lines.h"

/* Collective. Rank 0's array, or NULL if it has none. The others pass its pointer, as a flag. */
static void *share_array(struct comm *comm, void *array, size_t count, size_t size)
{
    if (!array)
        return NULL;
    if (comm_rank(comm) != 0)
        array = allocate(count, size);
    comm_broadcast(comm, array, count * size, ELEMENT_BYTE, 0);
    return array;
}

/* Collective. It travels as its lines, which rank 0 has read once and so cannot be refused. */
static struct preparation *share_preparation(struct preparation *preparation, struct comm *comm)
{
    if (!preparation || comm_size(comm) == 1)
        return preparation;
    struct memory_stream *memory = memory_stream_open();
    if (comm_rank(comm) == 0)
        preparation_lines_write(preparation, memory->stream);
    size_t bytes;
    char *own = memory_stream_close(memory, &bytes);
    char *lines = comm_allgather_list(comm, own, bytes, 1, &bytes, NULL);
    if (comm_rank(comm) != 0) {
        struct text *text = model_text_open(input_open_memory(lines, bytes));
        struct error err;
        const char *first;
        if (!text_next_line(text, &first, &err) ||
            !(preparation = preparation_lines_read(text, first, &err)))
            unwind(err.status, "%s", err.message);
        text_close(text);
    }
    release(lines);
    release(own);
    return preparation;
}

/* Collective. All but the vectors and their coefficients. */
static void share_header(struct model *model, struct comm *comm)
{
    comm_broadcast(comm, model, sizeof *model, ELEMENT_BYTE, 0);
    size_t classes = model->classes, pairs = pair_count(classes), real = sizeof(double);
    model->labels = share_array(comm, model->labels, classes, sizeof *model->labels);
    model->class_sizes = share_array(comm, model->class_sizes, classes, sizeof *model->class_sizes);
    model->rho = share_array(comm, model->rho, pairs, real);
    model->probability_a = share_array(comm, model->probability_a, pairs, real);
    model->probability_b = share_array(comm, model->probability_b, pairs, real);
    model->density_marks = share_array(comm, model->density_marks, DENSITY_MARKS, real);
    model->preparation = share_preparation(model->preparation, comm);
}

/* Collective. */
static void share_vectors(struct model *model, struct comm *comm)
{
    struct samples *vectors = &model->vectors;
    comm_broadcast(comm, vectors, sizeof *vectors, ELEMENT_BYTE, 0);
    comm_broadcast(comm, &model->coefficients, sizeof model->coefficients, ELEMENT_BYTE, 0);
    vectors->start = share_array(comm, vectors->start, vectors->count + 1, sizeof *vectors->start);
    size_t entries = samples_entries(vectors);
    vectors->column = share_array(comm, vectors->column, entries, sizeof *vectors->column);
    vectors->value = share_array(comm, vectors->value, entries, sizeof *vectors->value);
    model->coefficients = share_array(comm, model->coefficients,
                                      vectors->count * (model->classes - 1), sizeof(double));
}

/* Collective. Rank 0's text stands at the first of them. */
static bool load_vectors(struct model *model, size_t count, const char *path, struct text *text,
                         struct comm *comm, struct error *err)
{
    struct row_parser parser = vector_lines_parser(model);
    bool precomputed = model->kernel.type == WM_PRECOMPUTED;
    struct shared_file *file = shared_file_open(path, text, comm);
    bool on_all = file && vector_lines_read_shared(file, &parser, count, precomputed, comm);
    shared_file_close(file);
    bool ok = on_all || !text || vector_lines_read(text, &parser, count, precomputed, err);
    if (on_all || text)
        vector_lines_finish(&parser, model);
    if (!comm_all_ok(comm, ok, err))
        return false;
    if (!on_all)
        share_vectors(model, comm);
    return true;
}

/* Collective. */
static bool load_libsvm(struct model *model, const char *path, struct comm *comm, struct error *err)
{
    bool is_root = comm_rank(comm) == 0;
    struct text *text = is_root ? model_text_open(input_open(path, err)) : NULL;
    size_t count = 0;
    bool ok = comm_all_ok(
        comm, !is_root || (text && libsvm_model_read_header(model, &count, text, err)), err);
    if (ok) {
        share_header(model, comm);
        ok = load_vectors(model, comm_total(comm, count), path, text, comm, err);
    }
    text_close(text);
    if (!ok)
        model_free(model);
    return ok;
}

bool model_file_load(struct model *model, wm_model_format *format, const char *path,
                     struct comm *comm, struct error *err)
{
    *model = (struct model){0};
    struct stat file;
    bool is_root = comm_rank(comm) == 0;
    bool is_folder =
        is_root && strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    *format = comm_total(comm, is_folder) ? WM_PSVM_FOLDER : WM_LIBSVM_FILE;
    if (*format == WM_LIBSVM_FILE)
        return load_libsvm(model, path, comm, err);
    if (!comm_all_ok(comm, !is_root || psvm_model_read(model, path, err), err))
        return false;
    share_header(model, comm);
    share_vectors(model, comm);
    return true;
}
