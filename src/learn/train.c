#include "learn/train.h"

#include "core/memory.h"
#include "learn/assemble.h"
#include "parallel/phase.h"

/* The results of this many small jobs take about 20 MB, and repay preparing the rows again. */
enum {
    BATCH_JOBS = 1 << 15
};

static struct pair_batch batch_from(const struct trainer *trainer, size_t first)
{
    size_t classes = trainer->facts.classes, end = first;
    size_t most_pairs = BATCH_JOBS * trainer_pairs(trainer) / trainer->progress.total;
    for (size_t pairs = 0; end < classes - 1 && pairs < most_pairs; end++)
        pairs += classes - 1 - end;
    return (struct pair_batch){first, end};
}

/* A checkpoint is a copy of the journal, and so needs the results to stay. */
static void collect(struct trainer *trainer, struct assembly *assembly, struct pair_batch batch,
                    wm_summary *summaries)
{
    size_t classes = trainer->facts.classes;
    assembly_add(assembly, batch);
    for (size_t pair = pair_index(classes, batch.first, batch.first + 1);
         pair <= pair_index(classes, batch.end - 1, classes - 1); pair++)
        summaries[pair] =
            fit_result(trainer, assembly->fit, pair, NO_FOLD, RESULT_SOLUTION)->summary;
    if (!monitor_saves(&trainer->monitor))
        journal_free(&trainer->journal);
}

bool trainer_train(struct trainer *trainer, bool divided, struct training *training,
                   struct error *err)
{
    *training = (struct training){0};
    const struct fit fit = {
        .point = trainer->point, .keeps_model = true, .probability = trainer->settings.probability};
    if (!trainer_admits(trainer, fit.point, err) || !trainer_begin(trainer, WM_TRAINING, NULL, err))
        return false;
    trainer->progress.total = fit_job_count(trainer, &fit);
    struct model *model = &training->model;
    struct assembly assembly = assembly_start(trainer, &fit, model);
    wm_summary *summaries = allocate(trainer_pairs(trainer), sizeof *summaries);
    for (struct pair_batch batch = {0}; batch.end < all_pairs(trainer).end;) {
        batch = batch_from(trainer, batch.end);
        if (!run_fit_batch(trainer, &fit, batch, err)) {
            release(summaries);
            assembly_abandon(&assembly);
            return false;
        }
        phase_begin(trainer->comm, "collect");
        collect(trainer, &assembly, batch, summaries);
        if (batch.end == all_pairs(trainer).end)
            assembly_finish(&assembly, divided);
        phase_end(trainer->comm);
    }
    training->summaries = summaries;
    training->warnings =
        fit_warnings(trainer, &fit, summaries) | (trainer->monitor.expired ? WM_STOPPED_EARLY : 0);
    if (fit.probability && model->formulation == WM_ONE_CLASS && !model->density_marks)
        training->warnings |= WM_NO_PROBABILITIES;
    return true;
}
