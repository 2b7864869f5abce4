#include "learn/sequences.h"

#include <math.h>

#include "core/memory.h"
#include "core/order.h"

/* Costs are told apart by their logarithms, in this many steps to each doubling. */
enum {
    COST_STEPS = 4,
    COST_LEVELS = 128 * COST_STEPS,
};

static size_t rows_of(const struct trainer *trainer, const struct job *job)
{
    const struct class_info *classes = trainer->classes.by_index;
    size_t rows = classes[job->classes[0]].rows;
    return job->classes[0] == job->classes[1] ? rows : rows + classes[job->classes[1]].rows;
}

struct sequence *sequences_list(const struct trainer *trainer, const struct job *jobs,
                                size_t job_count, size_t *count)
{
    struct sequence *sequences = allocate(job_count, sizeof *sequences);
    *count = 0;
    for (size_t j = 0; j < job_count;) {
        struct sequence sequence = {.jobs = &jobs[j], .rows = rows_of(trainer, &jobs[j])};
        do {
            sequence.count++;
            sequence.pending += !jobs[j++].done;
        } while (j < job_count && jobs[j].follows);
        if (*count > 0) {
            const struct sequence *last = &sequences[*count - 1];
            sequence.matrix =
                last->matrix + (last->jobs->point[WM_GAMMA] != sequence.jobs->point[WM_GAMMA]);
        }
        if (sequence.pending > 0)
            sequences[(*count)++] = sequence;
    }
    return sequences;
}

size_t pending_jobs(const struct sequence *sequences, size_t count)
{
    size_t jobs = 0;
    for (size_t s = 0; s < count; s++)
        jobs += sequences[s].pending;
    return jobs;
}

static uint32_t cost_level(const struct sequence *sequence)
{
    return (uint32_t)(COST_STEPS * log2(1 + sequence_cost(sequence)));
}

bool costs_about_the_same(const struct sequence *a, const struct sequence *b)
{
    return cost_level(a) == cost_level(b);
}

uint32_t *sequences_by_cost(const struct sequence *sequences, size_t count)
{
    uint32_t *key = allocate(count, sizeof *key);
    for (size_t s = 0; s < count; s++)
        key[s] = COST_LEVELS - 1 - cost_level(&sequences[s]);
    uint32_t *order = order_by_key(key, count, COST_LEVELS);
    release(key);
    return order;
}
