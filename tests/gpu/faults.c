/* What a fault of the card does, at each of its calls in turn. This needs the emulation. */
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "backend/crosscheck.h"
#include "backend/device.h"
#include "backend/offload.h"
#include "check.h"
#include "core/numbers.h"
#include "emulation/emulation.h"

static const double AMPLE_SAVING = 1000; /* seconds */

static struct emulation_state *card;

/* Between them, these use every operation, and both the fused kernel and cuBLAS. */
static const struct test_plan plans[] = {
    {{WM_RBF, .gamma = 1}, .rows = 9, .columns = 3, .density = 1},
    {{WM_RBF, .gamma = 1}, .rows = 9, .columns = 260, .density = 1},
    {{WM_LINEAR, 0, 0, 0}, .rows = 9, .columns = 3, .density = 1},
};

static void fail_from(long call)
{
    card->calls = 0;
    card->fails_from = call;
}

struct comparison {
    struct backend backend;
    const struct test_plan *plan;
};

static bool compare(void *argument, struct error *err)
{
    const struct comparison *comparison = argument;
    return crosscheck(comparison->backend, comparison->plan, err);
}

static bool agrees(struct backend backend, const struct test_plan *plan, struct error *err)
{
    return run_call(&(struct runtime){0}, compare, &(struct comparison){backend, plan}, err) ==
           CALL_SUCCEEDED;
}

/* Whatever call fails first, the results are right or the status says so, nothing is left on the
 * card, and the card is as good as ever once it works again. Returns the number of faults. */
static long fail_each_call(wm_device choice, const struct test_plan *plan)
{
    struct error err;
    fail_from(0);
    struct device *device = device_start(choice, 0);
    struct backend backend = device_backend(device, AMPLE_SAVING);
    struct offload *offload = backend.context;
    REQUIRE(offload, "the GPU did not start");
    fail_from(0);
    REQUIRE(agrees(backend, plan, &err), "%s", err.message);
    long calls = card->calls, resources = card->resources, faults = 0;
    for (long call = 1; call <= calls; call++) {
        fail_from(call);
        bool ok = agrees(backend, plan, &err);
        CHECK(ok || (choice == WM_DEVICE_CUDA && err.status == WM_DEVICE_FAULT), "call %ld: %s",
              call, err.message);
        CHECK(card->resources == resources, "call %ld leaks %ld", call,
              card->resources - resources);
        faults += !ok || offload->given_up;
        offload->given_up = false;
    }
    fail_from(0);
    CHECK(agrees(backend, plan, &err) && !offload->given_up, "%s", err.message);
    device_stop(device);
    CHECK(card->resources == 0, "%ld are left", (long)card->resources);
    return faults;
}

static void a_fault_is_a_status_and_leaks_nothing(void)
{
    for (size_t k = 0; k < COUNT_OF(plans); k++)
        CHECK(fail_each_call(WM_DEVICE_CUDA, &plans[k]) > 50, "too few faults");
}

static void under_auto_the_cpu_takes_over_at_any_point(void)
{
    for (size_t k = 0; k < COUNT_OF(plans); k++)
        CHECK(fail_each_call(WM_DEVICE_AUTO, &plans[k]) > 50, "too few faults");
}

static void a_failed_start_leaks_nothing(void)
{
    enum {
        FIRST_CALLS = 40 /* the pool, a stream, and the check's first table */
    };
    for (long call = 1; call <= FIRST_CALLS; call++) {
        fail_from(call);
        wm_context *context;
        wm_data *data;
        wm_error error;
        REQUIRE(!wm_context_create(&(wm_options){1, .device = WM_DEVICE_CUDA}, &context, &error),
                "%s", error.message);
        wm_rows rows = {1, 1, .values = &(double){1}};
        CHECK(wm_data_create(context, &rows, NULL, NULL, &data, &error) == WM_DEVICE_FAULT,
              "call %ld", call);
        wm_context_free(context);
        CHECK(card->resources == 0, "call %ld leaks %ld", call, (long)card->resources);
    }
}

enum {
    ROWS = 120,
    COLUMNS = 300,
    CLASSES = 4,
};

/* A context on the card, with a model that it has trained. */
struct user {
    wm_context *context;
    double *values;
    wm_data *data;
    wm_settings settings;
    wm_model *model;
};

static struct user user_make(int threads)
{
    struct user user = {.values = test_problem_numbers(1, (size_t)ROWS * COLUMNS, 0),
                        .settings = wm_default_settings()};
    double labels[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        labels[i] = (double)(i % CLASSES);
    wm_error error;
    REQUIRE(!wm_context_create(&(wm_options){threads, .device = WM_DEVICE_CUDA}, &user.context,
                               &error) &&
                !wm_data_create(user.context, &(wm_rows){ROWS, COLUMNS, .values = user.values},
                                labels, NULL, &user.data, &error) &&
                !wm_train(user.context, user.data, &user.settings, &user.model, &error),
            "%s", error.message);
    return user;
}

static void user_free(struct user *user)
{
    wm_model_free(user->model);
    wm_data_free(user->data);
    wm_context_free(user->context);
    release(user->values);
}

/* Of two rows, since one alone never goes to the card. */
static double first_value(wm_context *context, const wm_model *model, const double *rows)
{
    double values[CLASSES * (CLASSES - 1)];
    wm_error error;
    REQUIRE(!wm_predict(context, model, &(wm_rows){2, COLUMNS, .values = rows},
                        &(wm_output){.decision_values = values}, &error),
            "%s", error.message);
    return values[0];
}

static void threads_that_train_side_by_side_survive_a_fault(void)
{
    enum {
        POINTS = 12
    };
    fail_from(0);
    struct user user = user_make(3);
    wm_model *model;
    wm_error error;
    fail_from(0);
    REQUIRE(!wm_train(user.context, user.data, &user.settings, &model, &error), "%s",
            error.message);
    wm_model_free(model);
    for (long calls = card->calls, point = 0; point < POINTS; point++) {
        fail_from(1 + calls * point / POINTS);
        CHECK(wm_train(user.context, user.data, &user.settings, &model, &error) == WM_DEVICE_FAULT,
              "point %ld", point);
    }
    fail_from(0);
    REQUIRE(!wm_train(user.context, user.data, &user.settings, &model, &error), "%s",
            error.message);
    CHECK(wm_model_describe(model).rho[0] == wm_model_describe(user.model).rho[0], "another model");
    wm_model_free(model);
    user_free(&user);
    CHECK(card->resources == 0, "%ld are left", (long)card->resources);
}

static void a_model_is_sent_once_and_not_taken_for_another(void)
{
    fail_from(0);
    struct user user = user_make(1);
    long sent[2];
    for (size_t batch = 0; batch < COUNT_OF(sent); batch++) {
        card->bytes_sent = 0;
        first_value(user.context, user.model, user.values);
        sent[batch] = card->bytes_sent;
    }
    CHECK(10 * sent[1] < sent[0], "%ld bytes, and then %ld", sent[0], sent[1]);

    /* The next model may well have the same address. */
    wm_model_free(user.model);
    user.settings.kernel.gamma = 0.05;
    REQUIRE(!wm_train(user.context, user.data, &user.settings, &user.model, NULL), "no model");
    double got = first_value(user.context, user.model, user.values);
    double wanted = first_value(NULL, user.model, user.values);
    CHECK(fabs(got - wanted) < 1e-12, "%.17g for %.17g", got, wanted);
    user_free(&user);
    CHECK(card->resources == 0, "%ld are left", (long)card->resources);
}

static void *train_and_predict(void *value)
{
    struct user user = user_make(1);
    *(double *)value = first_value(user.context, user.model, user.values);
    user_free(&user);
    return NULL;
}

static void contexts_work_side_by_side(void)
{
    pthread_t threads[3];
    double values[COUNT_OF(threads)], alone;
    fail_from(0);
    train_and_predict(&alone);
    for (size_t k = 0; k < COUNT_OF(threads); k++)
        REQUIRE(!pthread_create(&threads[k], NULL, train_and_predict, &values[k]), "no thread");
    for (size_t k = 0; k < COUNT_OF(threads); k++) {
        pthread_join(threads[k], NULL);
        CHECK(values[k] == alone, "%.17g for %.17g", values[k], alone);
    }
    CHECK(card->resources == 0, "%ld are left", (long)card->resources);
}

int main(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    card = driver ? dlsym(driver, "emulation_state") : NULL;
    REQUIRE(card, "the emulation is not on LD_LIBRARY_PATH");
    RUN(a_fault_is_a_status_and_leaks_nothing);
    RUN(under_auto_the_cpu_takes_over_at_any_point);
    RUN(a_failed_start_leaks_nothing);
    RUN(threads_that_train_side_by_side_survive_a_fault);
    RUN(a_model_is_sent_once_and_not_taken_for_another);
    RUN(contexts_work_side_by_side);
    return check_status();
}
