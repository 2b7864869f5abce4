/* Models read back exactly, and one that is cut or inconsistent never loads. */
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cli/process.h"
#include "core/numbers.h"
#include "io/libsvm_model.h"
#include "io/model_file.h"
#include "io/psvm_model.h"
#include "scratch.h"

static const char *const models[] = {
    "svm_type c_svc\nkernel_type polynomial\ndegree 3\ngamma 0.1\ncoef0 -1\nnr_class 3\n"
    "total_sv 3\nrho 0.1 -0.2 1e-30\nlabel 7 0 -1\nprobA -1 -2 -3\nprobB 0 0.1 0.2\nnr_sv 1 1 1\n"
    "SV\n1 0.5 1:0.1 4:2 \n-1 0 \n-0.5 -2 0:0 2000000000:0.30000000000000004 \n",
    "svm_type one_class\nkernel_type precomputed\nnr_class 2\ntotal_sv 2\nrho 1\n"
    "prob_density_marks 0 1 2 3 4 5 6 7 8 9\nSV\n1 0:3 \n0.5 0:12 \n",
    "svm_type nu_svr\nkernel_type laplacian\ngamma 2\nnr_class 2\ntotal_sv 0\nrho 1\nprobA "
    "0.3\nSV\n",
    "svm_type c_svc\nkernel_type cosine\nnr_class 1\ntotal_sv 0\nrho\nlabel 5\nnr_sv 0\nSV\n",
};

static struct model load(const char *path)
{
    struct model model;
    struct error err;
    REQUIRE(libsvm_model_read(&model, path, &err), "%s", err.message);
    return model;
}

static void save(const struct model *model, const char *path)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file, "no file");
    libsvm_model_write(model, file);
    fclose(file);
}

static void text_survives_reading_and_writing(void)
{
    for (size_t m = 0; m < COUNT_OF(models); m++) {
        write_file("model", models[m]);
        struct model model = load("model");
        save(&model, "copy");
        CHECK_TEXT(file_text("copy"), models[m]);
        model_free(&model);
    }
}

static void large_models_read_back_exactly_on_many_threads(void)
{
    enum {
        VECTORS = 3000,
        WIDTH = 40,
        ENTRIES = VECTORS * WIDTH
    };
    static size_t start[VECTORS + 1];
    static uint32_t column[ENTRIES];
    static double value[ENTRIES];
    for (size_t e = 0; e < ENTRIES; e++) {
        start[e / WIDTH + 1] = e + 1;
        column[e] = (uint32_t)(e % WIDTH * 1000);
        value[e] = ldexp(random_uniform(1, e % 3 ? e : e % 100) - 0.5, (int)(e % 100) - 70);
    }
    struct model model = {
        .formulation = WM_EPSILON_SVR, .classes = 2, .coefficients = value, .rho = value};
    model.vectors =
        (struct samples){.count = VECTORS, .start = start, .column = column, .value = value};
    check_use_threads(3);
    save(&model, "model");
    struct model copy = load("model");
    REQUIRE(copy.vectors.count == VECTORS && samples_entries(&copy.vectors) == ENTRIES, "sizes");
    for (size_t e = 0; e < ENTRIES; e++)
        CHECK(copy.vectors.value[e] == value[e] && copy.vectors.column[e] == column[e], "%zu", e);
    for (size_t v = 0; v < VECTORS; v++)
        CHECK(copy.coefficients[v] == value[v] && copy.vectors.start[v] == start[v], "%zu", v);
    model_free(&copy);
}

static void no_part_of_a_model_loads(void)
{
    for (size_t m = 0; m < COUNT_OF(models); m++) {
        for (size_t size = 0; size < strlen(models[m]); size++) {
            struct model model;
            struct error err;
            write_bytes("model", models[m], size);
            CHECK(!libsvm_model_read(&model, "model", &err), "%zu bytes of model %zu", size, m);
        }
    }
}

static void inconsistent_models_are_refused(void)
{
    static const struct {
        size_t model;
        const char *old, *new, *message;
    } edits[] = {
        {0, "c_svc", "c_svm", "model:1: unknown svm_type 'c_svm'"},
        {0, "polynomial", "cubic", "model:2: unknown kernel_type 'cubic'"},
        {0, "gamma 0.1\n", "", "model: the header has no gamma line"},
        {0, "gamma 0.1", "gamma nan", "model:4: 'nan' is not a finite number"},
        {0, "coef0", "gamma", "model:5: gamma appears twice"},
        {0, "coef0", "coef1", "model:5: 'coef1' is not a key of a model's header"},
        {0, "nr_class 3", "nr_class 2", "model:8: rho should have 1 value, not 3"},
        {0, "nr_class 3", "nr_class 10001",
         "model:6: nr_class 10001 is not a whole number from 1 to 10000"},
        {0, "total_sv 3", "total_sv 2", "model:12: nr_sv does not add up to total_sv"},
        {0, "label 7 0", "label 7 7", "model:9: label names a class twice"},
        {0, "probB 0 0.1 0.2\n", "", "model: the header has no probB line"},
        {0, "c_svc", "nu_svr", "model:6: nr_class must be 2 for this svm_type"},
        {0, "SV\n", "", "model:13: '1' is not a key of a model's header; is the line SV missing?"},
        {0, "-1 0 \n", "-1 \n",
         "model:15: the support vector has too few coefficients: the header calls for 2"},
        {0, "-1 0 \n", "-1 inf \n", "model:15: coefficient 'inf' is infinite"},
        {0, "-1 0 \n", "", "model: the file is cut short: it has 2 of its 3 support vectors"},
        {0, "-1 0 \n", "-1 0 \n1 1 \n",
         "model:17: there is more after the 3 support vectors announced"},
        {1, "0:12", "0:0", "model:9: a support vector of a precomputed kernel is just 0:serial"},
        {1, "8 9", "9 8", "model:6: prob_density_marks must ascend"},
        {2, "probA 0.3", "label 1", "model:7: label does not fit this svm_type"},
        {2, "gamma 2", "gamma -2", "model:3: gamma is negative"},
        {3, "total_sv 0", "total_sv 1", "model:4: total_sv must be 0 with only one class"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *text = models[edits[i].model], *place = strstr(text, edits[i].old);
        char edited[1000];
        snprintf(edited, sizeof edited, "%.*s%s%s", (int)(place - text), text, edits[i].new,
                 place + strlen(edits[i].old));
        write_file("model", edited);
        struct model model;
        struct error err = {0};
        CHECK(!libsvm_model_read(&model, "model", &err), "edit %zu loaded", i);
        CHECK_TEXT(err.message, edits[i].message);
    }
}

#define PSVM_KERNEL                                                                                \
    "svm_type c_svc\nkernel_type normalized_polynomial\ndegree 3\ngamma 1e-10\ncoef0 2\n"          \
    "nr_class 2\ntotal_sv 3\n"

/* The smaller label is first, so the signs must turn. */
static const char two_classes[] =
    PSVM_KERNEL "rho 0.25\nlabel 2 4\nnr_sv 2 1\nSV\n0.1 1:1e-12 \n0.2 \n-0.3 5:3 \n";

static bool save_psvm(const char *directory, size_t shards, struct error *err)
{
    write_file("model", two_classes);
    struct model model = load("model");
    mkdir(directory, S_IRWXU);
    struct psvm_output *output = psvm_output_open(directory, shards, err);
    bool ok = output && psvm_output_commit(output, &model, err);
    model_free(&model);
    return ok;
}

static void psvm_directories_have_its_layout(void)
{
    struct error err;
    REQUIRE(save_psvm("layout", 4, &err) && save_psvm("layout", 2, &err), "%s", err.message);
    CHECK_TEXT(file_text("layout/model.header"), "1 1e-10 2 3\n0.25\n3 2\n");
    CHECK_TEXT(file_text("layout/model.0"), "2\n-0.1 1:1e-12 \n0.3 5:3 \n");
    CHECK_TEXT(file_text("layout/model.1"), "1\n-0.2 \n");
}

static void psvm_directories_load_with_any_shard_count(void)
{
    for (size_t shards = 1; shards <= 5; shards++) {
        char directory[] = {(char)('0' + shards), '\0'};
        struct model model;
        struct error err;
        REQUIRE(save_psvm(directory, shards, &err) && psvm_model_read(&model, directory, &err),
                "%s", err.message);
        save(&model, "copy");
        CHECK_TEXT(file_text("copy"), PSVM_KERNEL
                   "rho -0.25\nlabel 1 -1\nnr_sv 1 2\nSV\n0.3 5:3 \n-0.1 1:1e-12 \n-0.2 \n");
        model_free(&model);
    }
}

static void no_part_of_a_psvm_directory_loads(void)
{
    struct model model;
    struct error err;
    REQUIRE(save_psvm("cut", 2, &err), "%s", err.message);
    const char *files[] = {"cut/model.header", "cut/model.0", "cut/model.1"};
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        const char *text = file_text(files[f]);
        for (size_t size = 0; size < strlen(text); size++) {
            write_bytes(files[f], text, size);
            CHECK(!psvm_model_read(&model, "cut", &err), "%zu bytes of %s", size, files[f]);
        }
        write_file(files[f], text);
    }
    write_file("cut/model.1", "0\n");
    CHECK(!psvm_model_read(&model, "cut", &err), "a foreign shard loaded");
    CHECK_TEXT(err.message, "cut: the shards hold 2 support vectors, but model.header says 3");
}

/* A directory in the way of the third shard stops the commit halfway. */
static void a_failed_commit_puts_the_previous_psvm_files_back(void)
{
    struct error err;
    REQUIRE(save_psvm("halfway", 2, &err), "%s", err.message);
    struct model model = load("model");
    struct psvm_output *output = psvm_output_open("halfway", 3, &err);
    REQUIRE(output && mkdir("halfway/model.2", S_IRWXU) == 0, "set-up");
    CHECK(!psvm_output_commit(output, &model, &err), "it was committed");
    CHECK_TEXT(file_text("halfway/model.header"), "1 1e-10 2 3\n0.25\n3 2\n");
    CHECK_TEXT(file_text("halfway/model.0"), "2\n-0.1 1:1e-12 \n0.3 5:3 \n");
    model_free(&model);
}

/* These stand in for the C library's, and end the process before or after the chosen call. */
static int steps_to_live = -1;

static int step(int result)
{
    if (steps_to_live >= 0 && steps_to_live-- == 0)
        raise(SIGKILL);
    return result;
}

int rename(const char *from, const char *to) // NOLINT(readability-inconsistent-declaration-*)
{
    step(0);
    return step(renameat(AT_FDCWD, from, AT_FDCWD, to));
}

int unlink(const char *name)
{
    step(0);
    return step(unlinkat(AT_FDCWD, name, 0));
}

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

/* Saves a model whose rho and coefficients all bear the mark, and returns whether it was killed. */
static bool save_marked(double mark, size_t shards, int steps)
{
    pid_t child = fork();
    if (child == 0) {
        struct error err;
        struct model model = load("model");
        model.rho[0] = -mark; /* saving turns the signs */
        for (size_t v = 0; v < model.vectors.count; v++)
            model.coefficients[v] = -mark;
        steps_to_live = steps;
        struct psvm_output *output = psvm_output_open("killed", shards, &err);
        _exit(!(output && psvm_output_commit(output, &model, &err)));
    }
    int status = status_of(child);
    CHECK(status == 0 || WIFSIGNALED(status), "status %d", status);
    return WIFSIGNALED(status);
}

/* 0 if no model loads, or a mixture does. Read by a child, since no input may be replaced. */
static int saved_mark(void)
{
    pid_t child = fork();
    if (child > 0)
        return WEXITSTATUS(status_of(child));
    struct model model;
    if (!psvm_model_read(&model, "killed", &(struct error){0}))
        _exit(0);
    for (size_t v = 0; v < model.vectors.count; v++)
        if (model.coefficients[v] != model.rho[0])
            _exit(0);
    _exit((int)model.rho[0]);
}

/* The second killed run starts from whatever the first left. */
static void a_kill_at_any_step_leaves_a_whole_psvm_model(void)
{
    struct error err;
    REQUIRE(save_psvm("killed", 2, &err), "%s", err.message);
    enum {
        STRIDE = 5
    }; /* the second run is killed at a sample of its steps, to save time */
    int first = 0;
    for (bool first_died = true; first_died; first++)
        for (int second = first % STRIDE, second_died = true; second_died; second += STRIDE) {
            save_marked(1, 2, -1);
            first_died = save_marked(2, 3, first);
            int left = saved_mark();
            REQUIRE(left == 1 || left == 2, "step %d left %d", first, left);
            second_died = save_marked(3, 1, second);
            int mark = saved_mark();
            REQUIRE(mark == 3 || (second_died && mark == left), "steps %d, %d", first, second);
        }
    CHECK(first > 1, "no run was killed");
    CHECK_TEXT(file_text("killed/model.header.previous"), "(none)");
    CHECK_TEXT(file_text("killed/model.0.previous"), "(none)");
}

static void a_failed_write_keeps_the_previous_psvm_directory(void)
{
    struct error err;
    REQUIRE(save_psvm("kept", 2, &err), "%s", err.message);
    struct model model = load("model");
    struct psvm_output *output = psvm_output_open("kept", 1, &err);
    struct rlimit limit;
    REQUIRE(output && getrlimit(RLIMIT_FSIZE, &limit) == 0, "set-up");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){25, limit.rlim_max}); /* the header fits */
    bool committed = psvm_output_commit(output, &model, &err);
    setrlimit(RLIMIT_FSIZE, &limit);
    CHECK(!committed, "it was committed");
    CHECK_TEXT(err.message, "kept/model.0: cannot write: File too large");
    model_free(&model);
    CHECK(psvm_model_read(&model, "kept", &err), "%s", err.message);
    model_free(&model);
}

int main(void)
{
    static struct open_files files;
    static struct runtime as_in_a_tool = {.open_files = &files};
    process_prepare(&files);
    check_state.runtime = &as_in_a_tool;
    scratch_enter();
    RUN(text_survives_reading_and_writing);
    RUN(no_part_of_a_model_loads);
    RUN(inconsistent_models_are_refused);
    RUN(psvm_directories_have_its_layout);
    RUN(psvm_directories_load_with_any_shard_count);
    RUN(no_part_of_a_psvm_directory_loads);
    RUN(a_failed_commit_puts_the_previous_psvm_files_back);
    RUN(a_kill_at_any_step_leaves_a_whole_psvm_model);
    RUN(a_failed_write_keeps_the_previous_psvm_directory);
    RUN(large_models_read_back_exactly_on_many_threads); /* last: threads do not survive a fork */
    open_files_free(&files);
    return check_status();
}
