#include "api/agreement.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/numbers.h"
#include "parallel/agreement.h"

struct value_text {
    char text[32];
};

/* The shortest of two forms that identifies `value`. */
static struct value_text format_real(double value)
{
    struct value_text result;
    snprintf(result.text, sizeof result.text, "%.15g", value);
    if (strtod(result.text, nullptr) != value)
        snprintf(result.text, sizeof result.text, "%.17g", value);
    return result;
}

static void add_real(struct named_values *values, const char *name, double value)
{
    named_values_add(values, name, "%s", format_real(value).text);
}

/* An array is compared by its length and a digest. */
static void add_array(struct named_values *values, const char *name, size_t count, uint64_t digest)
{
    named_values_add(values, name, "%zu value%s with the digest %08x", count, plural(count),
                     (unsigned)digest);
}

static void add_reals(struct named_values *values, const char *name, const double *reals,
                      size_t count)
{
    uint64_t digest = 0;
    for (size_t k = 0; k < count; k++)
        digest = digest_add(digest, bits_of(reals[k]));
    add_array(values, name, count, digest);
}

static void add_class_weights(struct named_values *values, const wm_settings *settings)
{
    uint64_t digest = 0; /* a sum, because their order has no effect */
    for (size_t k = 0; k < settings->class_weight_count; k++)
        digest += digest_add((uint64_t)settings->class_weights[k].label,
                             bits_of(settings->class_weights[k].weight));
    add_array(values, "`class_weights`", settings->class_weight_count, digest);
}

static void add_settings(struct named_values *values, const wm_settings *settings)
{
    add_real(values, "`formulation`", settings->formulation);
    add_real(values, "`kernel`", settings->kernel.type);
    add_real(values, "`degree`", settings->kernel.degree);
    add_real(values, "`gamma`", settings->kernel.gamma);
    add_real(values, "`coef0`", settings->kernel.coef0);
    add_real(values, "`gamma_rule`", settings->gamma_rule);
    add_real(values, "`cost`", settings->cost);
    add_real(values, "`nu`", settings->nu);
    add_real(values, "`epsilon`", settings->epsilon);
    add_real(values, "`tolerance`", settings->tolerance);
    add_class_weights(values, settings);
    add_real(values, "`balanced`", settings->balanced);
    add_real(values, "`sorted_classes`", settings->sorted_classes);
    add_real(values, "`probability`", settings->probability);
    add_real(values, "`shrinking`", settings->shrinking);
    add_real(values, "`approximate`", settings->approximate);
    add_real(values, "`factor_rank`", settings->factor_rank);
    named_values_add(values, "`seed`", "%llu", (unsigned long long)settings->seed);
    /* Each rank may have computed it from its own clock. Rank 0's value decides. */
    named_values_add(values, "`max_seconds`", settings->max_seconds > 0 ? "set" : "0");
    named_values_add(values, "`max_steps`", "%zu", settings->max_steps);
    const struct model *start = settings->warm_start ? &settings->warm_start->model : nullptr;
    add_reals(values, "`warm_start`", start ? start->rho : nullptr,
              start ? pair_count(start->classes) : 0);
    named_values_add(values, "`checkpoint`", settings->checkpoint ? "set" : "NULL");
    add_real(values, "`scale`", settings->scale);
    named_values_add(values, "`positive_label`", "%s",
                     settings->positive_label ? format_real(*settings->positive_label).text
                                              : "NULL");
}

bool check_same_settings(struct comm *comm, const wm_settings *settings,
                         const wm_search_settings *search, const wm_validation *validation,
                         bool trains_model, struct error *err)
{
    static const char *const axis_names[] = {
        [WM_COST] = "the grid of `cost`",
        [WM_GAMMA] = "the grid of `gamma`",
        [WM_NU] = "the grid of `nu`",
        [WM_EPSILON] = "the grid of `epsilon`",
    };
    if (comm_size(comm) == 1)
        return true;
    struct named_values values = {};
    named_values_add(&values, "the call", "%s",
                     search         ? (trains_model ? "wm_search() with a model" : "wm_search()")
                     : validation   ? "wm_cross_validate()"
                     : trains_model ? "wm_train()"
                                    : "wm_check()");
    add_settings(&values, settings);
    if (search || validation) {
        named_values_add(&values, "`folds`", "%zu", search ? search->folds : validation->folds);
        add_real(&values, "`metric`", search ? search->metric : validation->metric);
    }
    for (wm_parameter axis = 0; search && axis < WM_PARAMETERS; axis++)
        add_reals(&values, axis_names[axis], search->axes[axis].values, search->axes[axis].count);
    return comm_check_agreement(comm, &values, err);
}

bool check_same_file(struct comm *comm, const char *path, const wm_file_options *options,
                     struct error *err)
{
    if (comm_size(comm) == 1)
        return true;
    struct named_values values = {};
    named_values_add(&values, "`path`", "%s", path ? path : "NULL");
    if (options) {
        add_real(&values, "`real_labels`", options->real_labels);
        add_real(&values, "`precomputed`", options->precomputed);
        named_values_add(&values, "`row_limit`", "%zu", options->row_limit);
        named_values_add(&values, "`weights`", "%s", options->weights ? options->weights : "NULL");
    }
    return comm_check_agreement(comm, &values, err);
}
