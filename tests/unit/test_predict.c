#include <math.h>

#include "check.h"
#include "core/numbers.h"
#include "core/scores.h"
#include "learn/decision.h"

static void ties_go_to_the_earliest_class(void)
{
    CHECK(predict_vote(3, (double[]){1, -1, 1}) == 0, "a cycle");
    CHECK(predict_vote(3, (double[]){-1, 1, 1}) == 1, "two votes for the second");
    CHECK(predict_vote(2, (double[]){0}) == 1, "zero is not positive");
    CHECK(predict_vote(4, (double[]){-1, -1, 1, 1, -1, 1}) == 1, "the second and third tie");
}

struct counted_values {
    size_t classes, asked;
    double values[60 * 59 / 2];
};

static double counted_value(void *context, size_t first, size_t second)
{
    struct counted_values *table = context;
    table->asked++;
    return table->values[pair_index(table->classes, first, second)];
}

/* Classes have strengths, and the noise makes cycles and ties. */
static void fill_values(struct counted_values *table, uint64_t seed, double noise)
{
    for (size_t i = 0, pair = 0; i < table->classes; i++)
        for (size_t j = i + 1; j < table->classes; j++, pair++)
            table->values[pair] = random_uniform(seed, i) - random_uniform(seed, j) +
                                  noise * (random_uniform(seed, 100 + pair) - 0.5);
}

static void few_values_settle_the_vote(void)
{
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct counted_values table = {.classes = 2 + seed % 59};
        double noise = (double[]){0, 0.3, 2, 100}[seed % 4];
        fill_values(&table, seed, noise);
        CHECK(vote_winner(table.classes, counted_value, &table) ==
                  predict_vote(table.classes, table.values),
              "seed %lu", (unsigned long)seed);
        CHECK(noise > 0 || table.asked < 2 * table.classes, "%zu values", table.asked);
    }
}

static void unknown_signs_never_give_a_wrong_winner(void)
{
    size_t decided = 0, trials = 3000;
    for (uint64_t seed = 0; seed < trials; seed++) {
        struct counted_values table = {.classes = 2 + seed % 11};
        fill_values(&table, seed, 2);
        size_t wanted = predict_vote(table.classes, table.values);
        for (size_t pair = 0; pair < pair_count(table.classes); pair++)
            table.values[pair] = if_certain(table.values[pair], 0.1);
        size_t winner = vote_winner(table.classes, counted_value, &table);
        CHECK(winner == wanted || winner == UNDECIDED, "seed %lu", (unsigned long)seed);
        decided += winner == wanted;
    }
    CHECK(decided > trials / 2 && decided < trials, "%zu were decided", decided);
}

static void sigmoid_does_not_overflow(void)
{
    CHECK(predict_sigmoid(1e6, -1, 0) == 1, "got %g", predict_sigmoid(1e6, -1, 0));
    CHECK(predict_sigmoid(-1e6, -1, 0) == 0, "got %g", predict_sigmoid(-1e6, -1, 0));
    CHECK(fabs(predict_sigmoid(1, 2, log(3) - 2) - 0.25) < 1e-15, "1 / (1 + 3)");
}

/* If each pair's odds are p_i / p_j, coupling must give back p. */
static void coupling_recovers_consistent_odds(void)
{
    enum {
        MOST = 40
    };
    for (size_t k = 2; k <= MOST; k++) {
        double p[MOST], found[MOST], values[MOST * MOST], a[MOST * MOST], b[MOST * MOST] = {0};
        double sum = 0;
        for (size_t i = 0; i < k; i++)
            sum += p[i] = i == k / 2 ? 2 : 0.1 + random_uniform(k, i);
        for (size_t i = 0; i < k; i++)
            for (size_t j = i + 1; j < k; j++) {
                values[pair_index(k, i, j)] = log(p[i] / p[j]);
                a[pair_index(k, i, j)] = -1;
            }
        CHECK(predict_probabilities(k, values, a, b, found) == k / 2, "%zu classes", k);
        for (size_t i = 0; i < k; i++)
            CHECK(fabs(found[i] - p[i] / sum) < 0.005, "class %zu of %zu: %g, not %g", i, k,
                  found[i], p[i] / sum);
    }
}

static void correlation_survives_a_large_offset(void)
{
    const double truth[] = {1, 2, 3}, prediction[] = {1, 3, 2}, offset = 1e9;
    struct score_sums score = {0};
    for (size_t i = 0; i < COUNT_OF(truth); i++)
        add_regression_row(&score, offset + truth[i], offset + prediction[i], offset + truth[0]);
    CHECK(score_of(&score) == 2.0 / 3, "got %g", score_of(&score));
    CHECK(fabs(squared_correlation(&score) - 0.25) < 1e-6, "got %g", squared_correlation(&score));
}

static void confusion_sets_unknown_labels_apart(void)
{
    struct confusion confusion = confusion_make((int[]){7, -1, 2}, 3);
    const double rows[][2] = {{7, 7}, {7, -1}, {-1, -1}, {-5, 7}, {3, 7}, {8, 7}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        confusion_add(&confusion, rows[i][0], rows[i][1]);
    CHECK(confusion.correct == 2 && confusion.actual[3] == 3, "%zu right", confusion.correct);
    CHECK(confusion_precision(&confusion, 2) == 0.25, "of label 7");
    CHECK(confusion_recall(&confusion, 2) == 0.5, "of label 7");
    CHECK(isnan(confusion_recall(&confusion, 1)), "label 2 has no rows");
    confusion_free(&confusion);
}

int main(void)
{
    RUN(ties_go_to_the_earliest_class);
    RUN(few_values_settle_the_vote);
    RUN(unknown_signs_never_give_a_wrong_winner);
    RUN(sigmoid_does_not_overflow);
    RUN(coupling_recovers_consistent_odds);
    RUN(correlation_survives_a_large_offset);
    RUN(confusion_sets_unknown_labels_apart);
    return check_status();
}
