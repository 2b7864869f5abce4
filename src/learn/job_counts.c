#include "learn/job_counts.h"

#include "core/numbers.h"

/* Of its classes' rows, the share that a job trains on. */
static double training_share(struct split split)
{
    return (split.folds > 0 ? 1 - 1 / (double)split.folds : 1) *
           (split.inner != NO_FOLD ? 1 - 1.0 / PROBABILITY_FOLDS : 1);
}

struct job_counts count_jobs(const struct trainer *trainer, const struct sequence *sequences,
                             size_t count)
{
    if (count == 0)
        return (struct job_counts){0};
    double jobs = 0, rows = 0, squared_rows = 0;
    for (const struct sequence *sequence = sequences; sequence < sequences + count; sequence++)
        for (size_t j = 0; j < sequence->count; j++) {
            double own = (double)sequence->rows * training_share(sequence->jobs[j].split);
            jobs++;
            rows += own;
            squared_rows += own * own;
        }
    const wm_settings *settings = &trainer->settings;
    double scale = greater((double)trainer->progress.total / jobs, 1);
    return (struct job_counts){
        .jobs = scale * jobs,
        .rows = scale * rows,
        .squared_rows = scale * squared_rows,
        .gammas = (double)sequences[count - 1].matrix + 1,
        .factor_columns = settings->approximate ? lesser(settings->factor_rank, rows / jobs) : 0,
        .ranks = comm_size(trainer->comm)};
}

struct small_jobs count_small_jobs(const struct trainer *trainer, const struct sequence *sequences,
                                   size_t count)
{
    const double many_jobs = 8;
    double entries = 0, gammas = 0;
    size_t most_rows = 0;
    for (size_t s = 0; s < count; s++) {
        most_rows = max_size(most_rows, sequences[s].rows);
        entries += sequence_cost(&sequences[s]);
        gammas += s == 0 || sequences[s].matrix != sequences[s - 1].matrix;
    }
    if (most_rows > SMALL_PROBLEM_IN_GRAM || (double)pending_jobs(sequences, count) < many_jobs ||
        trainer->settings.approximate)
        return (struct small_jobs){0};
    return (struct small_jobs){entries / gammas, most_rows};
}
