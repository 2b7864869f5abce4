/* What svm_train and svm_predict share: the device, the console, their outputs and the timing. */
#ifndef WIDEMARGIN_CLI_RUN_H
#define WIDEMARGIN_CLI_RUN_H

#include "cli/tool.h"
#include "core/timing.h"
#include "io/output.h"

/* -q, --device and --timing. */
extern const struct flag_group run_flags;

struct run {
    const struct tool *tool;
    wm_context *context;
    struct comm *world;
    bool is_root;
    bool talks;    /* on rank 0, unless -q */
    FILE *console; /* standard output or, if an output goes there, standard error */
    struct output *timing;
    const struct vocabulary *class_names; /* as predictions format them, or nullptr */
};

/* Needs run_end() whatever follows. */
struct run run_begin(const struct tool *tool);
void run_end(struct run *run);

/* Collective. Opens the --timing file, if one is asked for. */
bool run_open_timing(struct run *run, struct error *err);
/* Collective. Rank 0 gets the output, unless the path is NULL. See output_open_kind(). */
bool run_open_output(struct run *run, const char *path, enum file_kind kind, struct output **output,
                     struct error *err);
/* Collective. Commits the output where there is one, and leaves NULL in its place. */
bool run_commit_output(const struct run *run, struct output **output, struct error *err);

/* Prints on the console, if the run talks. */
void run_say(const struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* One warning for each line, even with -q. */
void run_warn_lines(const struct run *run, const char *lines);

/* LIBSVM's lines on regression's probabilities. Its two tools differ in the gap before sigma. */
void run_say_laplace_scale(const struct run *run, const char *gap, double sigma);

typedef void timing_printer(const struct timing *timing, FILE *out);

/* Collective. Shows the timing table and writes --timing. A `preface`, if
 * there is one, comes before the table. */
bool run_report_timing(struct run *run, timing_printer *preface, struct error *err);

#endif
