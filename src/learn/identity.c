#include "learn/identity.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/threads.h"
#include "learn/prepared_rows.h"

struct trait {
    const char *name;
    double value;
    bool legible; /* the value means something to the user */
};

/* As much of a digest as a double holds exactly. */
static double as_real(uint64_t digest)
{
    return (double)(digest >> 11);
}

/* Prepared rows count as they came, since the last bits of their means vary with the rank count.
 * What later releases have added to an identity leaves a digest alone where it is not used. */
static uint64_t row_digest(const struct training_data *data, size_t row)
{
    const struct samples *samples = data->prepared ? data->prepared->raw : data->samples;
    uint64_t digest = digest_add(samples->id[row], bits_of(samples->label[row]));
    if (data->prepared)
        digest = digest_add(digest, data->prepared->scales + 2U * (data->layout != NULL));
    for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++) {
        digest = digest_add(digest, feature_index(samples, e));
        digest = digest_add(digest, bits_of(samples->value[e]));
    }
    return digest;
}

static uint64_t weight_digest(const struct training_data *data, size_t row)
{
    return digest_add(data->samples->id[row], bits_of(row_weight(data, row)));
}

static uint64_t fold_digest(const struct training_data *data, size_t row)
{
    return data->folds ? digest_add(data->samples->id[row], (uint64_t)data->folds[row]) : 0;
}

struct digest_pass {
    const struct training_data *data;
    uint64_t (*digest_of)(const struct training_data *, size_t);
    _Atomic uint64_t digest;
};

static void digest_range(void *context, size_t first, size_t end)
{
    struct digest_pass *pass = context;
    uint64_t digest = 0;
    for (size_t i = first; i < end; i++)
        digest ^= pass->digest_of(pass->data, i);
    pass->digest ^= digest;
}

/* Collective. The rows' digests are combined by exclusive or, so their dealing does not matter. */
static double digest_rows(struct comm *comm, const struct training_data *data,
                          uint64_t (*digest_of)(const struct training_data *, size_t))
{
    struct digest_pass pass = {data, digest_of, 0};
    parallel_for(data->samples->count, ROW_GRAIN, digest_range, &pass);
    uint64_t mine = pass.digest, all = 0;
    size_t ranks;
    uint64_t *parts = comm_allgather_list(comm, &mine, 1, sizeof mine, &ranks, NULL);
    for (size_t r = 0; r < ranks; r++)
        all ^= parts[r];
    release(parts);
    return as_real(all);
}

static double digest_class_weights(const wm_settings *settings)
{
    uint64_t digest = 0;
    for (size_t w = 0; w < settings->class_weight_count; w++)
        digest += digest_add((uint64_t)settings->class_weights[w].label,
                             bits_of(settings->class_weights[w].weight));
    return as_real(digest);
}

static double digest_axes(const wm_search_settings *plan)
{
    uint64_t digest = 0;
    for (size_t axis = 0; axis < WM_PARAMETERS; axis++) {
        digest = digest_add(digest, plan->axes[axis].count);
        for (size_t k = 0; k < plan->axes[axis].count; k++)
            digest = digest_add(digest, bits_of(plan->axes[axis].values[k]));
    }
    return as_real(digest);
}

static bool same_job(const struct result *saved, const struct trait *traits, size_t count,
                     struct error *err)
{
    static const char refusal[] = "the checkpoint is from another job";
    static const char remedy[] = "delete it, or choose another directory";
    if (!saved || saved->rows != count)
        return fail(err, "%s; %s", refusal, remedy);
    for (size_t t = 0; t < count; t++) {
        double was = saved->traits[t].value;
        if (was == traits[t].value)
            continue;
        if (traits[t].legible)
            return fail(err, "%s: %s was %.15g, not %.15g; %s", refusal, traits[t].name, was,
                        traits[t].value, remedy);
        return fail(err, "%s, with %s; %s", refusal, traits[t].name, remedy);
    }
    return true;
}

bool identity_establish(struct journal *journal, struct comm *comm, const struct job_identity *job,
                        struct error *err)
{
    const wm_settings *settings = job->settings;
    const wm_search_settings *plan = job->plan;
    double data_digest = digest_rows(comm, job->data, row_digest);
    double weights_digest = digest_rows(comm, job->data, weight_digest);
    double folds_digest = digest_rows(comm, job->data, fold_digest);
    double metric = plan ? plan->metric : 0;
    if (plan && settings->positive_label)
        metric = as_real(digest_add(plan->metric, (uint64_t)*settings->positive_label));
    /* A gamma from the data is named by its rule, since its last bit varies with the rank count. */
    bool gamma_given = settings->gamma_rule == WM_GAMMA_GIVEN;
    const struct trait traits[] = {
        {"the number of rows", (double)job->rows, true},
        {job->data->prepared ? "other data, or data prepared otherwise" : "other data", data_digest,
         false},
        {"other row weights", weights_digest, false},
        {"another choice of folds or a grid", job->activity + folds_digest, false},
        {"`formulation`", settings->formulation, true},
        {"another kernel", settings->kernel.type, false},
        {"the degree", settings->kernel.degree, true},
        {"another choice of gamma", settings->gamma_rule, false},
        {"gamma", gamma_given ? settings->kernel.gamma : 0, true},
        {"coef0", settings->kernel.coef0, true},
        {"C", settings->cost, true},
        {"`nu`", settings->nu, true},
        {"`epsilon`", settings->epsilon, true},
        {"`tolerance`", settings->tolerance, true},
        {"other class weights", digest_class_weights(settings), false},
        {"another choice of `balanced`", settings->balanced + 2 * settings->sorted_classes, false},
        {"`probability`", settings->probability, true},
        {"another choice of `approximate`", settings->approximate, false},
        {"another `factor_rank`", settings->factor_rank, false},
        {"another `seed`", as_real(digest_add(0, settings->seed)), false},
        {"the number of folds", plan ? (double)plan->folds : 0, true},
        {"another `metric`", metric, false},
        {"another grid", plan ? digest_axes(plan) : 0, false},
    };
    struct result_key key = {.kind = RESULT_IDENTITY};
    if (journal->shared.count > 0)
        return same_job(journal_find(journal, key), traits, COUNT_OF(traits), err);
    struct result identity = result_create(key, COUNT_OF(traits), sizeof(struct trait_row));
    for (size_t t = 0; t < identity.rows; t++)
        identity.traits[t] = (struct trait_row){t, traits[t].value};
    results_append(&journal->shared, identity);
    return true;
}
