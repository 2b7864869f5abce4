/* svm_report: scaling tables and plots from timing files. */
#include <stdlib.h>
#include <string.h>

#include "cli/model_report.h"
#include "cli/tool.h"
#include "core/memory.h"
#include "io/output.h"
#include "io/timing_file.h"
#include "report/study_text.h"

static struct {
    bool csv, phases;
    const char *page, *model;
} options;

static const struct flag flags[] = {
    {"--csv", NULL, "print CSV, not tables", .on = &options.csv},
    {"--html", "FILE", "also write one self-contained page with plots", .text = &options.page},
    {"--phases", NULL, "also print each phase and rank, as is done for a single file",
     .on = &options.phases},
    {"--model", "FILE", "describe a model instead; with --csv, write a linear one's weights",
     .text = &options.model},
    {0},
};

static const struct command command = {
    .name = "svm_report",
    .usage = "[options] run.json...\n[--csv] --model FILE",
    .summary =
        "Shows how a job scales with its ranks and threads, from the files that svm_train and "
        "svm_predict write with --timing, and from the output of svm_commbench --json.",
    .groups = (const struct flag_group *const[]){&(struct flag_group){"Output", flags, NULL}, NULL},
};

/* In `svm_report --html run*.json`, the first run would be lost to the page. */
static bool check_page_name(struct error *err)
{
    const char *suffix = options.page ? strrchr(options.page, '.') : NULL;
    return !suffix || strcmp(suffix, ".json") != 0 ||
           fail(err, "--html needs a name for the page, but '%s' looks like a timing file",
                options.page);
}

static bool report(const struct comm *world, const struct timing *runs, size_t count,
                   const struct network *network, struct error *err)
{
    if (options.csv && !count)
        return fail(err, "--csv needs a timing file; it leaves out svm_commbench's results");
    struct output *page =
        options.page ? output_open_kind(options.page, FILE_PAGE, nullptr, err) : NULL;
    if (options.page && !page)
        return false;
    struct study study = study_of(runs, count);
    study.network = *network;
    if (page)
        report_write_page(&study, output_stream(page));
    bool page_is_printed = page && output_is_standard(page);
    if (options.csv && !page_is_printed) {
        report_write_csv(&study, stdout);
        for (size_t i = 0; i < study.note_count; i++)
            tool_warn(world, "%s", study.notes[i]);
    } else if (!page_is_printed) {
        report_write_text(&study, options.phases || count == 1, stdout);
    }
    study_free(&study);
    return !page || output_commit(page, err);
}

static bool run(const struct tool *tool, struct error *err)
{
    struct comm *world = tool->world;
    const struct arguments *arguments = tool->arguments;
    if (options.model && (options.page || options.phases))
        return fail(err, "--model takes neither --html nor --phases");
    if (options.model)
        return report_model(tool, options.model, options.csv, err);
    if (!options_expect_operands(&command, arguments, 1, SIZE_MAX, err) || !check_page_name(err))
        return false;
    if (comm_rank(world) != 0)
        return true;
    struct timing *runs = allocate_zeroed(arguments->count, sizeof *runs);
    struct network network = {0};
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->count; i++) {
        ok = timing_or_network_read(&runs[count], &network, arguments->operands[i], err);
        count += runs[count].rank_count > 0;
    }
    network_sort(&network);
    ok = ok && report(world, runs, count, &network, err);
    for (size_t i = 0; i < count; i++)
        timing_free(&runs[i]);
    network_free(&network);
    release(runs);
    return ok;
}

int main(int argc, char **argv)
{
    return tool_main(&command, argc, argv, run);
}
