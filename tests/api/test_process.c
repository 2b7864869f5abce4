/* The library as a guest in a process: its locale, its signals and its children. */
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "fixtures.h"
#include "scratch.h"

static bool succeeds(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool run_program(char *const arguments[])
{
    pid_t child;
    return posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           succeeds(child);
}

static bool writes_commas(void)
{
    char text[8];
    snprintf(text, sizeof text, "%.1f", 0.5);
    return strcmp(text, "0,5") == 0;
}

static void note_locale(void *commas, const wm_progress *progress)
{
    (void)progress;
    *(bool *)commas = writes_commas();
}

static wm_model *through_files(bool *callback_had_commas)
{
    wm_context *context =
        context_with((wm_options){3, .progress = note_locale, .user = callback_had_commas});
    wm_settings settings = wm_default_settings();
    settings.kernel.gamma = 0.125;
    wm_data *data;
    wm_model *trained, *loaded;
    char *json;
    MUST(wm_data_read(context, "rows", NULL, &data, &error));
    MUST(wm_train(context, data, &settings, &trained, &error));
    MUST(wm_model_save(context, trained, "model", WM_LIBSVM_FILE, &error));
    CHECK(strstr(file_text("model"), "gamma 0.125\n") && !strchr(file_text("model"), ','), "%s",
          file_text("model"));
    MUST(wm_model_load(context, "model", &loaded, &error));
    CHECK(same_bytes(trained, loaded), "the model changed in its file");
    MUST(wm_timings(context, &json, &error));
    CHECK(strstr(json, "0.0") && !strstr(json, "0,0"), "%s", json);
    wm_model_free(trained);
    settings.cost = -0.5;
    REFUSED(wm_train(context, data, &settings, &trained, &error), WM_INVALID, "-0.5");
    wm_free(json);
    wm_data_free(data);
    wm_context_free(context);
    return loaded;
}

static void a_comma_decimal_locale_changes_nothing(void)
{
    struct clouds clouds = clouds_make(3000, 20, 2);
    clouds_write(&clouds, "rows");
    bool commas = true;
    wm_model *plain = through_files(&commas);
    CHECK(!commas, "the C locale has commas");

    REQUIRE(run_program((char *[]){"localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de", NULL}),
            "localedef needs the package `locales`");
    setenv("LOCPATH", scratch_directory, true);
    REQUIRE(setlocale(LC_ALL, "de") && writes_commas(), "the locale does not load");
    wm_model *german = through_files(&commas);
    CHECK(same_bytes(plain, german), "the models differ");
    CHECK(commas && writes_commas(), "the caller or its callback has lost its locale");
    setlocale(LC_ALL, "C");
    unsetenv("LOCPATH");
    wm_model_free(plain);
    wm_model_free(german);
    clouds_free(&clouds);
}

/* Enough for the threads and BLAS to be used. */
static wm_model *threaded_model(wm_context *context)
{
    struct clouds clouds = clouds_make(3000, 4, 2);
    wm_settings settings = wm_default_settings();
    settings.factor_rank = 64;
    wm_model *model = model_of(context, &clouds, &settings);
    clouds_free(&clouds);
    return model;
}

/* If a thread of the library accepted the signal, that would end the process. */
static void signals_are_left_to_the_program(void)
{
    wm_context *context = context_with((wm_options){.threads = 3});
    wm_model_free(threaded_model(context));
    CHECK(threads_alive() >= 3, "no threads were started");
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    CHECK(!sigismember(&before, SIGUSR2), "the caller's mask has changed");
    kill(getpid(), SIGUSR2);
    wm_model_free(threaded_model(context));
    CHECK(sigwaitinfo(&signals, NULL) == SIGUSR2, "the signal is gone");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    wm_context_free(context);
}

static void a_forked_child_goes_on_with_the_context(void)
{
    wm_context *context = context_with((wm_options){.threads = 3});
    wm_context *unused = context_with((wm_options){.threads = 3});
    wm_model *parents = threaded_model(context);
    wm_model_free(threaded_model(unused));
    pid_t child = fork();
    if (child == 0) {
        wm_context_free(unused);
        bool ok = same_bytes(parents, threaded_model(context)) && threads_alive() >= 3;
        wm_context_free(context);
        _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    CHECK(succeeds(child), "the child failed");
    wm_model *again = threaded_model(context);
    CHECK(same_bytes(parents, again), "the parent's model has changed");
    wm_model_free(again);
    wm_model_free(parents);
    wm_context_free(unused);
    wm_context_free(context);
}

/* It must run before anything has loaded OpenBLAS, whose OpenMP runtime binds its loader. */
static void openmp_places_leave_affinity_unchanged(void)
{
    cpu_set_t before, after;
    REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0, "the affinity is unknown");
    int core_count = wm_count_cores();
    setenv("OMP_PLACES", "cores", true);
    wm_context *context = context_with((wm_options){.threads = 1});
    struct clouds clouds = clouds_make(600, 3, 2);
    wm_settings settings = wm_default_settings();
    settings.approximate = true;
    wm_model_free(model_of(context, &clouds, &settings));
    CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after) &&
              wm_count_cores() == core_count,
          "the thread has %d of its %d cores", CPU_COUNT(&after), CPU_COUNT(&before));
    unsetenv("OMP_PLACES");
    clouds_free(&clouds);
    wm_context_free(context);
}

int main(void)
{
    scratch_enter();
    RUN_AS_USER(openmp_places_leave_affinity_unchanged);
    RUN_AS_USER(a_comma_decimal_locale_changes_nothing);
    RUN_AS_USER(signals_are_left_to_the_program);
    RUN_AS_USER(a_forked_child_goes_on_with_the_context);
    return check_status();
}
