#include "cli/tool.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command_text.h"
#include "cli/messages.h"
#include "cli/process.h"
#include "core/clock.h"
#include "core/memory.h"
#include "mpi/allreduce.h"
#include "mpi/launcher.h"
#include "parallel/agreement.h"
#include "parallel/cores.h"

wm_options tool_options;
struct error tool_cancellation;

static double start_seconds;
static const char *allreduce = "auto";
static bool no_timing_barrier;
static struct open_files open_files;

static bool parse_threads(char *const *words, struct error *err)
{
    return options_integer(words[1], POSITIVE, &tool_options.threads, err) &&
           (tool_options.threads <= MAX_THREADS ||
            fail(err, "%s is past the limit of %d; run more ranks with mpirun", words[1],
                 MAX_THREADS));
}

static const struct flag rank_flags[] = {
    {"--threads", "N", "threads per rank (the host's cores, shared among its ranks)",
     .parse = parse_threads, .is_per_rank = true},
    {"--allreduce", "NAME", "Open MPI's allreduce algorithm (auto)", .text = &allreduce,
     .choices = allreduce_names},
    {"--no-timing-barrier", NULL, "drop the barriers that tell waiting from communication",
     .on = &no_timing_barrier},
    {0},
};

const struct flag_group tool_rank_flags = {.heading = "Ranks and threads", .flags = rank_flags};

bool tool_ok(wm_status status, const wm_error *error, struct error *err)
{
    return status == WM_OK || fail_as(status, err, "%s", error->message);
}

double tool_get_elapsed_seconds(void)
{
    return monotonic_seconds() - start_seconds;
}

static void print_failure(const struct error *err)
{
    print_error(err->status == WM_CANCELLED ? &tool_cancellation : err);
}

void tool_abort(const struct error *err)
{
    open_files_remove_temporaries(&open_files);
    print_failure(err);
    launch_abort();
}

void tool_warn(const struct comm *world, const char *format, ...)
{
    struct error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    if (comm_rank(world) == 0)
        print_warning(warning.message);
}

static bool flush_standard_output(struct error *err)
{
    if (fflush(stdout) != 0)
        return fail(err, "cannot write to standard output: %s", strerror(errno));
    return !ferror(stdout) || fail(err, "cannot write to standard output");
}

struct tool_run {
    const struct command *command;
    tool_body *body;
    struct arguments arguments;
    struct tool tool;
    bool ok; /* so far */
};

static bool parse(void *argument, struct error *err)
{
    struct tool_run *run = argument;
    return options_parse(run->command, run->arguments.argc, run->arguments.argv, &run->arguments,
                         err);
}

/* Collective. */
static bool check_same_command(const struct tool_run *run, struct error *err)
{
    struct named_values values = {};
    named_values_add(&values, "the tool", "%s", run->command->name);
    for (size_t k = 0; k < run->arguments.shared_count; k++) {
        char name[sizeof "argument " + 20];
        snprintf(name, sizeof name, "argument %zu", k + 1);
        const struct argument_span *span = &run->arguments.shared[k];
        char *text = join_tokens(span->tokens, span->token_count);
        named_values_add(&values, name, "'%s'", text);
        release(text);
    }
    return comm_check_agreement(run->tool.world, &values, err);
}

static bool run_body(void *argument, struct error *err)
{
    const struct tool_run *run = argument;
    struct comm *world = run->tool.world;
    if (!comm_all_ok(world, run->ok, err) || !check_same_command(run, err))
        return false;
    if (no_timing_barrier)
        comm_drop_barriers(world, tool_abort);
    return comm_all_ok(world, run->body(&run->tool, err) && flush_standard_output(err), err);
}

/* The ranks start even after a bad flag, so that just one of them reports it. */
static bool run_on_ranks(struct tool_run *run, struct error *err)
{
    struct launch launch;
    struct error cause;
    if (!run->ok)
        tool_options = (wm_options){0};
    tool_options.threads = requested_threads(tool_options.threads);
    process_limit_blas();
    if (!launch_begin(&launch, &tool_options, run->ok ? allreduce : "auto", print_warning,
                      &cause) &&
        run->ok) {
        run->ok = false;
        *err = cause;
    }
    wm_context *context = launch.context;
    if (context) {
        context->runtime.open_files = &open_files;
        run->tool = (struct tool){context, context->comm, &run->arguments, allreduce,
                                  launch.mpi_start_seconds};
        run->ok = comm_run_call(context->comm, &context->runtime, run_body, run, err);
    }
    bool reports_failure =
        context ? comm_rank(context->comm) == 0 : !launch.has_shared_failure || launch_is_first();
    if (!run->ok && reports_failure)
        print_failure(err);
    open_files_free(&open_files);
    launch_end(&launch);
    return run->ok;
}

static bool describe(const struct command *command, bool in_full)
{
    struct error err;
    if (!launch_is_first())
        return true;
    if (in_full)
        options_print_help(command, stdout);
    else
        printf("%s (WideMargin) %s\n", command->name, wm_version());
    if (flush_standard_output(&err))
        return true;
    print_error(&err);
    return false;
}

int tool_main(const struct command *command, int argc, char **argv, tool_body *body)
{
    start_seconds = monotonic_seconds();
    process_prepare(&open_files);
    set_tool_name(command->name);
    struct error err;
    struct tool_run run = {command, body, .arguments = {.argc = argc, .argv = argv}};
    enum outcome parsed = run_call(&(struct runtime){0}, parse, &run, &err);
    if (parsed == CALL_UNWOUND) {
        print_error(&err);
        _Exit(EXIT_FAILURE);
    }
    run.ok = parsed == CALL_SUCCEEDED;
    bool ok = run.ok && (run.arguments.help || run.arguments.version)
                  ? describe(command, run.arguments.help)
                  : run_on_ranks(&run, &err);
    release(run.arguments.operands);
    release(run.arguments.shared);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
