#include "cli/run.h"

#include <stdarg.h>
#include <string.h>

#include "cli/command_text.h"
#include "core/memory.h"
#include "io/timing_file.h"
#include "report/timing_table.h"

static struct {
    bool quiet;
    const char *timing;
} options;

static const char *const device_names[] = {
    [WM_DEVICE_AUTO] = "auto", [WM_DEVICE_CPU] = "cpu", [WM_DEVICE_CUDA] = "cuda", NULL};

static const struct flag flags[] = {
    {"-q", NULL, "quiet: no progress, summary or timing table", .on = &options.quiet},
    {"--device", "NAME", "where the numerics run (auto)", .choice = (int *)&tool_options.device,
     .choices = device_names, .is_per_rank = true},
    {"--timing", "FILE", "write the timings as JSON, for svm_report", .text = &options.timing},
    {0},
};

const struct flag_group run_flags = {.heading = "Device and reports", .flags = flags};

struct run run_begin(const struct tool *tool)
{
    bool is_root = comm_rank(tool->world) == 0;
    return (struct run){
        .tool = tool,
        .context = tool->context,
        .world = tool->world,
        .is_root = is_root,
        .talks = is_root && !options.quiet,
        .console = stdout,
    };
}

void run_end(struct run *run)
{
    output_discard(run->timing);
}

static bool open_output(struct run *run, const char *path, enum file_kind kind,
                        struct output **output, struct error *err)
{
    *output = output_open_kind(path, kind, run->class_names, err);
    if (*output && output_is_standard(*output))
        run->console = stderr;
    return *output != NULL;
}

bool run_open_output(struct run *run, const char *path, enum file_kind kind, struct output **output,
                     struct error *err)
{
    return !path ||
           comm_all_ok(run->world, !run->is_root || open_output(run, path, kind, output, err), err);
}

bool run_open_timing(struct run *run, struct error *err)
{
    return run_open_output(run, options.timing, FILE_TIMINGS, &run->timing, err);
}

bool run_commit_output(const struct run *run, struct output **output, struct error *err)
{
    bool ok = output_end(*output, true, err);
    *output = NULL;
    return comm_all_ok(run->world, ok, err);
}

void run_say(const struct run *run, const char *format, ...)
{
    if (!run->talks)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(run->console, format, arguments);
    va_end(arguments);
}

void run_warn_lines(const struct run *run, const char *lines)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        tool_warn(run->world, "%.*s", (int)(end - lines), lines);
}

void run_say_laplace_scale(const struct run *run, const char *gap, double sigma)
{
    run_say(run,
            "Prob. model for test data: target value = predicted value + z,\n"
            "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%s%g\n",
            gap, sigma);
}

static void describe_command(const struct tool *tool, struct timing *timing)
{
    const struct arguments *arguments = tool->arguments;
    char *command = command_text(arguments, false), *settings = command_text(arguments, true);
    timing_set_text(timing, TIMING_COMMAND, command);
    timing_set_text(timing, TIMING_SETTINGS, settings);
    timing_set_text(timing, TIMING_TOOL, basename(arguments->argv[0]));
    timing_set_text(timing, TIMING_DATA, arguments->count ? arguments->operands[0] : "");
    timing_set_text(timing, TIMING_ALLREDUCE, tool->allreduce);
    timing->mpi_start_seconds = tool->mpi_start_seconds;
    release(settings);
    release(command);
}

bool run_report_timing(struct run *run, timing_printer *preface, struct error *err)
{
    struct timing timing = context_timing(run->context);
    if (run->is_root)
        describe_command(run->tool, &timing);
    if (run->talks && preface)
        preface(&timing, run->console);
    if (run->talks)
        timing_print_table(&timing, run->console);
    if (run->timing)
        timing_write(&timing, output_stream(run->timing));
    timing_free(&timing);
    return run_commit_output(run, &run->timing, err);
}
