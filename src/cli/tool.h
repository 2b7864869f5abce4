/* What every tool's main does: parse, start the ranks, run, and report a failure once. */
#ifndef WIDEMARGIN_CLI_TOOL_H
#define WIDEMARGIN_CLI_TOOL_H

#include "api/context.h"
#include "cli/options.h"

/* --threads, --allreduce and --no-timing-barrier, for a command to list among its groups. */
extern const struct flag_group tool_rank_flags;

/* For the context. A tool may fill in the device and the callbacks, until its body starts. */
extern wm_options tool_options;

/* The error to print if the `cancelled` callback of tool_options ends the run. */
extern struct error tool_cancellation;

/* Seconds since the process started. */
double tool_get_elapsed_seconds(void);

struct tool {
    wm_context *context;
    struct comm *world; /* the context's ranks */
    const struct arguments *arguments;
    const char *allreduce;
    double mpi_start_seconds;
};

/* Collective, and inside a call (core/call.h). A failure on only some ranks is fine if no
 * collective follows it. */
typedef bool tool_body(const struct tool *tool, struct error *err);

/* Returns the exit status. Answers --help and --version itself. A failure, including one to write
 * to standard output, is one line on standard error from rank 0, and status 1 from every rank. */
int tool_main(const struct command *command, int argc, char **argv, tool_body *body);

/* Turns the outcome of a public function into ours: `tool_ok(wm_train(..., &error), &error, err)`.
 */
bool tool_ok(wm_status status, const wm_error *error, struct error *err);

/* Prints the error, and ends every rank from this one alone. */
_Noreturn void tool_abort(const struct error *err);

/* Prints "TOOL: warning: ..." on standard error, from rank 0 only. */
void tool_warn(const struct comm *world, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
