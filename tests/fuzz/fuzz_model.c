/* Models. An input with form feeds is PSVM's directory: the header, then the shards. Any other is
 * LIBSVM's file. A model that loads must be sound, and be the same after it is written and read. */
#include <limits.h>
#include <string.h>

#include "core/memory.h"
#include "fuzz_samples.h"
#include "io/libsvm_model.h"
#include "io/model_file.h"
#include "io/psvm_model.h"

enum {
    PSVM_FILES = 3
};

static const char *const psvm_names[PSVM_FILES] = {"model.header", "model.0", "model.1"};
static char directory[] = "/tmp/fuzz_model.XXXXXX";

static const char *psvm_path(size_t file)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, psvm_names[file]);
    return path;
}

static void remove_directory(void)
{
    for (size_t file = 0; file < PSVM_FILES; file++)
        unlink(psvm_path(file));
    rmdir(directory);
}

/* The directory holds links to files in memory. */
static const char *psvm_directory(const uint8_t *bytes, const uint8_t *end)
{
    static struct memory_file files[PSVM_FILES];
    bool is_new = !files[0].path[0];
    if (is_new)
        REQUIRE(mkdtemp(directory) && atexit(remove_directory) == 0);
    for (size_t file = 0; file < PSVM_FILES; file++) {
        const uint8_t *feed = memchr(bytes, '\f', (size_t)(end - bytes));
        const char *path = memory_file_fill(&files[file], bytes, (size_t)((feed ?: end) - bytes));
        REQUIRE(!is_new || symlink(path, psvm_path(file)) == 0);
        bytes = feed ? feed + 1 : end;
    }
    return directory;
}

static void require_sound_model(const struct model *model)
{
    size_t pairs = pair_count(model->classes), in_classes = 0;
    require_sound(&model->vectors);
    require_finite(model->coefficients, model->vectors.count * (model->classes - 1));
    require_finite(model->rho, pairs);
    require_finite(model->probability_a, pairs);
    require_finite(model->probability_b, pairs);
    require_finite(model->density_marks, DENSITY_MARKS);
    REQUIRE(is_classification(model->formulation) == (model->labels != NULL));
    for (size_t k = 0; model->labels && k < model->classes; k++)
        in_classes += model->class_sizes[k];
    REQUIRE(model->labels ? in_classes == model->vectors.count : model->classes == 2);
}

/* Frees the model. */
static char *model_text(struct model *model)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    libsvm_model_write(model, stream);
    fclose(stream);
    model_free(model);
    return text;
}

static void fuzz(const uint8_t *bytes, size_t size)
{
    struct model model;
    struct error err;
    if (memchr(bytes, '\f', size)
            ? !psvm_model_read(&model, psvm_directory(bytes, bytes + size), &err)
            : !libsvm_model_read(&model, fuzz_file(bytes, size), &err))
        return;
    require_sound_model(&model);
    char *first = model_text(&model);
    REQUIRE(libsvm_model_read(&model, fuzz_file(first, strlen(first)), &err));
    char *second = model_text(&model);
    REQUIRE(strcmp(first, second) == 0);
    free(first);
    free(second);
}
