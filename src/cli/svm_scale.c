/* Scales each feature of a data file to a range, as LIBSVM's svm-scale does. */
#include "cli/tool.h"
#include "io/data_file.h"
#include "io/input.h"
#include "io/output.h"
#include "io/range_file.h"

static struct {
    struct scaling scaling; /* just the limits */
    const char *save, *restore, *output;
} options = {.scaling.limits = {-1, 1}, .output = "-"};

static bool parse_label_limits(char *const *words, struct error *err)
{
    struct interval *limits = &options.scaling.label_limits;
    options.scaling.scales_labels = true;
    return options_real(words[1], ANY_NUMBER, &limits->low, err) &&
           options_real(words[2], ANY_NUMBER, &limits->high, err) &&
           (limits->low < limits->high || fail(err, "the lower limit must be below the upper"));
}

static const struct flag flags[] = {
    {"-l", "LOWER", "the features' lower limit (-1)", .real = &options.scaling.limits.low},
    {"-u", "UPPER", "the features' upper limit (1)", .real = &options.scaling.limits.high},
    {"-y", "LOWER UPPER", "scale the labels too, to these limits", .parse = parse_label_limits},
    {"-s", "FILE", "save the limits and ranges", .text = &options.save},
    {"-r", "FILE", "use the limits and ranges that -s saved", .text = &options.restore},
    {"--output", "FILE", "write the rows here, whole or not at all (standard output)",
     .text = &options.output},
    {0},
};

static const struct flag_group scaling_flags = {.heading = "Scaling", .flags = flags};

static const struct command command = {
    .name = "svm_scale",
    .usage = "[options] data",
    .summary = "Maps each feature linearly from its range in the data to the limits. Scale the\n"
               "training file with -s, and every other file with -r.",
    .groups = (const struct flag_group *const[]){&scaling_flags, NULL},
};

struct scale_run {
    const char *data;
    struct comm *comm;
    struct output *rows, *ranges;
    struct scaling scaling;
    struct scaling_tally tally;
};

static bool write_scaled(struct scale_run *job, const struct samples *samples, struct error *err)
{
    bool ok = true;
    for (size_t first = 0; ok && first < samples->count;) {
        struct samples scaled;
        struct error cause;
        ok = scaling_apply(&job->scaling, samples, first, &scaled, &job->tally, &cause) ||
             fail(err, "%s: %s", input_name(job->data), cause.message);
        if (ok)
            scaled_rows_write(&scaled, output_stream(job->rows));
        ok = ok && output_check(job->rows, err);
        first += scaled.count;
        samples_free(&scaled);
    }
    return ok;
}

/* With every range known, the data need not fit in memory. */
static bool scale_stream(struct scale_run *job, struct error *err)
{
    struct data_stream *stream = data_stream_open(
        job->data, &(struct data_options){.labels = LABELS_OF_TEST}, job->comm, err);
    struct data_batch batch = {.total_rows = 1};
    bool ok = stream;
    while (ok && batch.total_rows)
        ok = data_stream_next(stream, &batch, err) && write_scaled(job, &batch.samples, err);
    data_stream_close(stream);
    return ok;
}

/* Finds the ranges that no file gave. The data is held rather than read twice, as a pipe needs. */
static bool fit_and_scale(struct scale_run *job, struct error *err)
{
    struct data_set data;
    if (!data_file_load(&data, job->data, &(struct data_options){.labels = LABELS_REALS}, job->comm,
                        err))
        return false;
    if (!options.restore) {
        job->scaling.limits = options.scaling.limits;
        scaling_fit_features(&job->scaling, &data.samples);
    }
    job->scaling.scales_labels = options.scaling.scales_labels;
    job->scaling.label_limits = options.scaling.label_limits;
    scaling_fit_labels(&job->scaling, &data.samples);
    bool ok = write_scaled(job, &data.samples, err);
    samples_free(&data.samples);
    return ok;
}

static bool scale_file(struct scale_run *job, struct error *err)
{
    if (options.restore && !range_file_read(&job->scaling, options.restore, err))
        return false;
    bool lacks_labels = options.scaling.scales_labels && !job->scaling.scales_labels;
    return options.restore && !lacks_labels ? scale_stream(job, err) : fit_and_scale(job, err);
}

static void warn(const struct scale_run *job)
{
    const struct scaling_tally *tally = &job->tally;
    if (options.restore && tally->dropped)
        tool_warn(job->comm,
                  "features with no range in %s were left out (values: %zu; first index: %u)",
                  input_name(options.restore), tally->dropped, tally->first_dropped);
    if (tally->entries_after > tally->entries_before)
        tool_warn(job->comm, "the nonzeros grew from %zu to %zu; -l 0 keeps sparse data sparse",
                  tally->entries_before, tally->entries_after);
}

static bool run_alone(struct comm *comm, const char *data, struct error *err)
{
    struct scale_run job = {.data = data,
                            .comm = comm,
                            .rows = output_open_kind(options.output, FILE_ROWS, nullptr, err)};
    bool ok = job.rows &&
              (!options.save ||
               (job.ranges = output_open_kind(options.save, FILE_RANGES, nullptr, err))) &&
              scale_file(&job, err);
    if (ok && job.ranges)
        range_file_write(&job.scaling, output_stream(job.ranges));
    ok = ok && (!job.ranges || output_check(job.ranges, err));
    ok = output_end(job.rows, ok, err);
    ok = output_end(job.ranges, ok, err);
    if (ok)
        warn(&job);
    scaling_free(&job.scaling);
    return ok;
}

/* The work is reading and writing, so under a launcher it is rank 0's. */
static bool run(const struct tool *tool, struct error *err)
{
    struct comm *world = tool->world;
    const struct arguments *arguments = tool->arguments;
    if (!options_expect_operands(&command, arguments, 1, 1, err))
        return false;
    if (options.save && options.restore)
        return fail(err, "-s and -r cannot be used together");
    struct interval limits = options.scaling.limits;
    if (limits.low >= limits.high)
        return fail(err, "-l %g must be below -u %g", limits.low, limits.high);
    if (comm_rank(world) != 0)
        return true;
    struct comm *alone = comm_alone(world);
    bool ok = run_alone(alone, arguments->operands[0], err);
    comm_free(alone);
    return ok;
}

int main(int argc, char **argv)
{
    return tool_main(&command, argc, argv, run);
}
