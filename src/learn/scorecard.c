#include "learn/scorecard.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "learn/assemble.h"
#include "learn/decision.h"
#include "learn/fold_rows.h"
#include "learn/predict.h"
#include "parallel/phase.h"

/* Fits are run and scored in batches whose jobs and results take about this much memory. */
enum {
    BATCH_BYTES = 128 << 20
};

/* A one-class model is scored as if on two classes: the rows with the label 1, and the rest. */
struct scorer {
    struct trainer *trainer;
    wm_metric metric;
    double mean_label;
    double *held_out; /* per class, its rows that some fold holds out */
    size_t positive;
};

/* One fold's score, as it is gathered. */
struct fold_score {
    struct score_sums sums;
    struct class_tally *tallies;
};

static bool needs_tallies(wm_metric metric)
{
    return metric == WM_METRIC_F1 || metric == WM_METRIC_MATTHEWS;
}

static size_t class_of_label(const struct trainer *trainer, double label)
{
    return is_classification(trainer->settings.formulation)
               ? class_with_label(&trainer->classes, label)->index
               : label != 1;
}

static bool find_positive_class(const struct trainer *trainer, size_t *positive, struct error *err)
{
    size_t classes = trainer->facts.classes;
    bool classifies = is_classification(trainer->settings.formulation);
    int *labels = allocate(classes, sizeof *labels);
    for (size_t c = 0; c < classes; c++)
        labels[c] = classifies ? trainer->classes.by_index[c].label : c == 0 ? 1 : -1;
    bool ok = choose_positive_class(labels, classes, trainer->settings.positive_label,
                                    trainer->data.layout, positive, err);
    release(labels);
    return ok;
}

/* Collective. */
static size_t count_normal_rows(const struct trainer *trainer)
{
    size_t count = 0;
    for (size_t i = 0; i < trainer->data.samples->count; i++)
        count += row_weight(&trainer->data, i) > 0 && trainer->data.samples->label[i] == 1;
    return comm_total(trainer->comm, count);
}

bool settle_metric(const struct trainer *trainer, wm_activity activity, wm_metric *metric,
                   struct error *err)
{
    wm_formulation formulation = trainer->settings.formulation;
    bool regression = is_regression(formulation), searches = activity == WM_GRID_SEARCH;
    if ((unsigned)*metric >= METRIC_COUNT)
        return fail(err, "`metric` is not one of widemargin.h's");
    if (*metric == WM_METRIC_AUTOMATIC)
        *metric = regression                                ? WM_METRIC_MSE
                  : formulation == WM_ONE_CLASS && searches ? WM_METRIC_AUC
                                                            : WM_METRIC_ACCURACY;
    size_t positive;
    if (!check_metric(*metric, formulation, err) ||
        (metric_takes_positive_class(*metric) && !find_positive_class(trainer, &positive, err)))
        return false;
    /* LIBSVM's cross-validation gives the share of rows that are accepted, and so may this. */
    if (formulation != WM_ONE_CLASS || (!searches && *metric == WM_METRIC_ACCURACY))
        return true;
    size_t normal = count_normal_rows(trainer);
    return (normal > 0 && normal < trainer->facts.rows) ||
           fail(err,
                "%s: %s row has the label 1, so a one-class model that %s every row would score "
                "best; label normal rows 1 and some outliers -1",
                trainer->data.name, normal ? "every" : "no", normal ? "accepts" : "rejects");
}

bool check_scored(const struct trainer *trainer, wm_metric metric, const struct scorecard *all,
                  struct error *err)
{
    if (all->complete && all->sums.denominator == 0)
        return fail(err, "%s: no fold holds rows of two classes, so there is no %s",
                    trainer->data.name, metric == WM_METRIC_AUC ? "AUC" : "average precision");
    return !all->complete || metric != WM_METRIC_R_SQUARED || !isnan(r_squared(&all->sums)) ||
           fail(err, "%s: the held-out rows all have one label, so there is no R squared",
                trainer->data.name);
}

static bool count_given_folds(const struct trainer *trainer, size_t *folds, struct error *err)
{
    const struct training_data *data = &trainer->data;
    double lowest = INFINITY, highest = -1;
    for (size_t i = 0; i < data->samples->count; i++)
        if (row_weight(data, i) > 0) {
            lowest = lesser(lowest, data->folds[i]);
            highest = greater(highest, data->folds[i]);
        }
    lowest = -comm_max(trainer->comm, -lowest);
    highest = comm_max(trainer->comm, highest);
    *folds = (size_t)(highest + 1);
    if (lowest < -1 || *folds > comm_total(trainer->comm, data->samples->count))
        return fail(err, "`row_folds` must lie from -1 to below the number of rows");
    return lowest < highest ||
           fail(err, "%s: `row_folds` must hold out some rows, and leave others to train on",
                data->name);
}

bool settle_folds(const struct trainer *trainer, size_t *folds, struct error *err)
{
    if (trainer->data.folds)
        return count_given_folds(trainer, folds, err);
    *folds = min_size(*folds, trainer->facts.rows);
    return *folds >= 2 || fail(err, "%s: cross-validation needs at least two folds and two rows",
                               trainer->data.name);
}

/* A vote among many classes needs every pair's value on every row. The fold's model gives those for
 * one kernel entry per vector, where the pairs' jobs would each compute their own. */
struct fit fold_fit(const struct trainer *trainer, wm_metric metric, bool probability)
{
    probability = probability && is_classification(trainer->settings.formulation);
    bool votes = trainer->facts.classes > 2 && !metric_orders_rows(metric);
    probability &= !metric_orders_rows(metric);
    return (struct fit){.keeps_model = votes || probability, .probability = probability};
}

struct scorecard scorecard_pool(const struct scorecard *cards, size_t count)
{
    struct scorecard sum = {.complete = true};
    for (size_t k = 0; k < count; k++) {
        sum.complete &= cards[k].complete;
        score_sums_add(&sum.sums, &cards[k].sums);
    }
    return sum;
}

double scorecard_score(const struct trainer *trainer, wm_metric metric,
                       const struct scorecard *cards, size_t count)
{
    struct scorecard all = scorecard_pool(cards, count);
    if (!needs_tallies(metric))
        return metric == WM_METRIC_R_SQUARED ? r_squared(&all.sums) : score_of(&all.sums);
    size_t classes = trainer->facts.classes, positive;
    struct class_tally *tallies = allocate_zeroed(classes, sizeof *tallies);
    for (const struct scorecard *card = cards; card < cards + count; card++)
        for (size_t c = 0; card->tallies && c < classes; c++) {
            tallies[c].actual += card->tallies[c].tally.actual;
            tallies[c].predicted += card->tallies[c].tally.predicted;
            tallies[c].correct += card->tallies[c].tally.correct;
        }
    find_positive_class(trainer, &positive, &(struct error){0});
    double score = score_tallies(metric, tallies, classes, positive);
    release(tallies);
    return score;
}

static void add_prediction(const struct scorer *scorer, double predicted, double label,
                           struct fold_score *score)
{
    const struct trainer *trainer = scorer->trainer;
    if (scorer->metric == WM_METRIC_MAE) {
        add_absolute_error(&score->sums, label, predicted);
        return;
    }
    if (is_regression(trainer->settings.formulation)) {
        add_regression_row(&score->sums, label, predicted, scorer->mean_label);
        return;
    }
    size_t actual = class_of_label(trainer, label);
    size_t given = isnan(predicted) ? NOT_FOUND : class_of_label(trainer, predicted);
    /* LIBSVM's accuracy compares a one-class model's +1 or -1 with the label as it stands. */
    bool correct = scorer->metric == WM_METRIC_ACCURACY ? predicted == label : given == actual;
    double weight =
        scorer->metric == WM_METRIC_BALANCED_ACCURACY ? 1 / scorer->held_out[actual] : 1;
    score->sums.numerator += correct ? weight : 0;
    score->sums.denominator += weight;
    score->tallies[actual].actual++;
    score->tallies[actual].correct += correct;
    if (given != NOT_FOUND)
        score->tallies[given].predicted++;
}

static void score_values(const struct scorer *scorer, const struct fit *fit,
                         struct fold_score *score)
{
    const struct trainer *trainer = scorer->trainer;
    const struct result *values = fit_result(trainer, fit, 0, NO_FOLD, RESULT_VALUES);
    for (size_t k = 0; k < values->rows; k++) {
        double value = values->held_out[k].decision_value, predicted = value;
        if (is_classification(trainer->settings.formulation))
            predicted = trainer->classes.by_index[predict_vote(2, &value)].label;
        else if (trainer->settings.formulation == WM_ONE_CLASS)
            predicted = value > 0 ? 1 : -1;
        add_prediction(scorer, predicted, values->held_out[k].label, score);
    }
}

/* Collective. Each rank predicts its own held-out rows. */
static bool score_model(const struct scorer *scorer, const struct fit *fit,
                        struct fold_score *score, struct error *err)
{
    const struct trainer *trainer = scorer->trainer;
    const struct training_set *set = &trainer->set;
    struct model model;
    fit_model(trainer, fit, &model);
    uint32_t *list = allocate(set->samples->count, sizeof *list);
    struct rows rows = {set->samples, list, 0};
    for (uint32_t row = 0; row < set->samples->count; row++)
        if (role_in((struct split){fit->folds, fit->fold, NO_FOLD}, &set->members[row]) ==
            ROLE_HELD_OUT)
            list[rows.count++] = row;
    double *predictions = allocate(rows.count, sizeof *predictions);
    bool ok = predict_once(&model, trainer->comm, trainer->device, rows, fit->probability,
                           &(wm_output){.predictions = predictions}, err);
    for (size_t k = 0; ok && k < rows.count; k++)
        add_prediction(scorer, predictions[k], set->samples->label[list[k]], score);

    release(predictions);
    release(list);
    model_free(&model);
    comm_allreduce(trainer->comm, &score->sums, &score->sums, sizeof score->sums / sizeof(double),
                   ELEMENT_FLOAT64, REDUCE_SUM);
    if (needs_tallies(scorer->metric))
        comm_allreduce(trainer->comm, score->tallies, score->tallies,
                       trainer->facts.classes * sizeof *score->tallies / sizeof(double),
                       ELEMENT_FLOAT64, REDUCE_SUM);
    return comm_all_ok(trainer->comm, ok, err);
}

/* Ranks a pair's held-out rows for the class on one of its sides. The values favour side 0. */
static void score_side(const struct scorer *scorer, const struct result *values,
                       const size_t classes[2], size_t side, struct score_sums *sums)
{
    struct ranked_row *rows = allocate(values->rows, sizeof *rows);
    for (size_t k = 0; k < values->rows; k++) {
        const struct held_out_row *row = &values->held_out[k];
        rows[k] = (struct ranked_row){side == 0 ? row->decision_value : -row->decision_value,
                                      class_of_label(scorer->trainer, row->label) == classes[side]};
    }
    double all = scorer->held_out[classes[side]];
    if (scorer->metric == WM_METRIC_AUC)
        all = scorer->trainer->classes.count == 1 ? 1 : all * scorer->held_out[classes[1]];
    if (all > 0)
        add_ranking(scorer->metric, rows, values->rows, 1 / all, sums);
    release(rows);
}

/* Values from different folds' models are not comparable, so rows are ranked within a fold. Every
 * class pair counts the same. AUC is the same from either side. */
static void score_ranking(const struct scorer *scorer, const struct fit *fit,
                          struct score_sums *sums)
{
    size_t count = scorer->trainer->facts.classes, pair[2];
    for (pair[0] = 0; pair[0] < count; pair[0]++)
        for (pair[1] = pair[0] + 1; pair[1] < count; pair[1]++) {
            const struct result *values = fit_result(
                scorer->trainer, fit, pair_index(count, pair[0], pair[1]), NO_FOLD, RESULT_VALUES);
            for (size_t side = 0; side < 2; side++)
                if (ranks_for(scorer->metric, scorer->positive, pair[side], side))
                    score_side(scorer, values, pair, side, sums);
        }
}

static struct result_key card_key(const struct trainer *trainer, const struct fit *fit)
{
    return (struct result_key){trainer->progress.activity, fit_job_number(trainer, fit, 0, NO_FOLD),
                               RESULT_SCORECARD};
}

/* Collective. */
static bool post_card(const struct scorer *scorer, const struct fit *fit, struct error *err)
{
    struct trainer *trainer = scorer->trainer;
    size_t classes = trainer->facts.classes;
    struct fold_score score = {.tallies = allocate_zeroed(classes, sizeof *score.tallies)};
    trainer->warnings = (trainer->warnings & WM_STOPPED_EARLY) | fit_warnings(trainer, fit, NULL);
    bool ok = true;
    if (metric_orders_rows(scorer->metric))
        score_ranking(scorer, fit, &score.sums);
    else if (!fit->keeps_model)
        score_values(scorer, fit, &score);
    else
        ok = score_model(scorer, fit, &score, err);
    if (ok && comm_rank(trainer->comm) == 0) {
        struct result result =
            needs_tallies(scorer->metric)
                ? result_create(card_key(trainer, fit), classes, sizeof(struct tally_row))
                : result_create(card_key(trainer, fit), 0, sizeof(struct iterate_row));
        result.score = score.sums;
        for (size_t c = 0; c < result.rows; c++)
            result.tallies[c] = (struct tally_row){c, score.tallies[c]};
        journal_post(&trainer->journal, &result, 1);
    }
    release(score.tallies);
    return ok;
}

static bool score_batch(const struct scorer *scorer, const struct fit *fits, size_t count,
                        struct error *err)
{
    struct trainer *trainer = scorer->trainer;
    bool ok = run_fits(trainer, fits, count, err);
    phase_begin(trainer->comm, "score");
    for (size_t f = 0; ok && f < count; f++)
        if (fit_is_complete(trainer, &fits[f]))
            ok = post_card(scorer, &fits[f], err);
    journal_share(&trainer->journal, trainer->comm);
    journal_prune(&trainer->journal, fit_span(trainer));
    phase_end(trainer->comm);
    return ok;
}

/* At most: a row is in one pair for each other class. */
static size_t bytes_of(const struct trainer *trainer, const struct fit *fit)
{
    size_t rows = trainer->facts.rows * (trainer->facts.classes - 1);
    size_t bytes = fit->keeps_model ? rows * sizeof(struct term_row)
                                    : rows / fit->folds * sizeof(struct held_out_row);
    if (fit->probability)
        bytes += rows * sizeof(struct held_out_row);
    return bytes + fit_job_count(trainer, fit) * (sizeof(struct job) + 2 * sizeof(struct result));
}

/* A batch ends with a sequence, unless one sequence is too much by itself. */
static size_t batch_size(const struct trainer *trainer, const struct fit *fits, size_t count)
{
    size_t most = max_size(BATCH_BYTES / bytes_of(trainer, fits), 1), size = most;
    if (count <= most)
        return count;
    while (size > 0 && fits[size].follows)
        size--;
    return size > 0 ? size : most;
}

double label_moment(const struct trainer *trainer, double centre, int power)
{
    double sum = 0;
    for (size_t i = 0; i < trainer->data.samples->count; i++)
        if (row_weight(&trainer->data, i) > 0)
            sum += pow(trainer->data.samples->label[i] - centre, power);
    return comm_sum(trainer->comm, sum) / (double)trainer->facts.rows;
}

static bool score_in_batches(const struct scorer *scorer, const struct fit *fits, size_t count,
                             struct error *err)
{
    const struct trainer *trainer = scorer->trainer;
    bool ok = true;
    for (size_t next = 0, size; ok && next < count && !trainer->monitor.stopped; next += size) {
        size = batch_size(trainer, fits + next, count - next);
        ok = score_batch(scorer, fits + next, size, err);
    }
    return ok;
}

/* Collective. The fits are all of one fold, and get rows that were prepared without it. */
static bool score_prepared_fold(const struct scorer *scorer, struct fit *fits, size_t count,
                                bool own_gamma, struct error *err)
{
    double gamma;
    if (!trainer_prepare_fold(scorer->trainer, (struct split){fits->folds, fits->fold, NO_FOLD},
                              &gamma, err))
        return false;
    double (*points)[WM_PARAMETERS] = allocate(own_gamma ? count : 0, sizeof *points);
    for (size_t f = 0; own_gamma && f < count; f++) {
        fits[f].point = memcpy(points[f], fits[f].point, sizeof *points);
        points[f][WM_GAMMA] = gamma;
    }
    fits->follows = false;
    bool ok = score_in_batches(scorer, fits, count, err);
    release(points);
    return ok;
}

static int compare_folds(const void *left, const void *right)
{
    const struct fit *a = left, *b = right;
    if (a->fold != b->fold)
        return a->fold < b->fold ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* A fold at a time, so that each is prepared once. A run that may be cut short keeps its order,
 * since a point has no score until it has had every fold. */
static bool score_prepared(const struct scorer *scorer, struct fit *fits, size_t count,
                           bool own_gamma, struct error *err)
{
    const struct trainer *trainer = scorer->trainer;
    if (trainer->settings.max_seconds == 0)
        qsort(fits, count, sizeof *fits, compare_folds);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count && !trainer->monitor.stopped; first = end) {
        while (end < count && fits[end].fold == fits[first].fold)
            end++;
        ok = score_prepared_fold(scorer, fits + first, end - first, own_gamma, err);
    }
    return ok;
}

/* Collective. */
static double *count_held_out(const struct trainer *trainer)
{
    const struct training_data *data = &trainer->data;
    double *rows = allocate_zeroed(trainer->facts.classes, sizeof *rows);
    for (size_t i = 0; i < data->samples->count; i++)
        if (row_weight(data, i) > 0 && (!data->folds || data->folds[i] >= 0))
            rows[class_of_label(trainer, data->samples->label[i])]++;
    comm_allreduce(trainer->comm, rows, rows, trainer->facts.classes, ELEMENT_FLOAT64, REDUCE_SUM);
    return rows;
}

static struct scorecard recall_card(const struct trainer *trainer, const struct fit *fit)
{
    const struct result *result = journal_find(&trainer->journal, card_key(trainer, fit));
    if (!result)
        return (struct scorecard){0};
    bool has_tallies =
        result->rows == trainer->facts.classes && result->row_bytes == sizeof(struct tally_row);
    return (struct scorecard){true, result->score, has_tallies ? result->tallies : NULL};
}

bool score_fits(struct trainer *trainer, const struct fit *fits, size_t count, wm_metric metric,
                bool own_gamma, struct scorecard *cards, struct error *err)
{
    struct scorer scorer = {trainer, metric, .mean_label = label_moment(trainer, 0, 1)};
    scorer.held_out = count_held_out(trainer);
    find_positive_class(trainer, &scorer.positive, &(struct error){0});
    struct fit *pending = allocate(count, sizeof *pending);
    size_t left = 0;
    for (size_t f = 0, latest = 0; f < count; f++) {
        if (recall_card(trainer, &fits[f]).complete) {
            trainer->progress.done += fit_job_count(trainer, &fits[f]);
            continue;
        }
        pending[left] = fits[f];
        pending[left++].follows &= latest + 1 == f;
        latest = f;
    }
    bool ok = trainer->data.prepared ? score_prepared(&scorer, pending, left, own_gamma, err)
                                     : score_in_batches(&scorer, pending, left, err);
    release(pending);
    release(scorer.held_out);
    for (size_t f = 0; f < count; f++)
        cards[fits[f].number] = recall_card(trainer, &fits[f]);
    return ok;
}
