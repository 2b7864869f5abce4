#include <math.h>

#include "check.h"
#include "core/numbers.h"
#include "learn/decision.h"
#include "learn/probability.h"

enum {
    ROWS = 20000
};

static double values[ROWS];
static bool positive[ROWS];

static const double *equal_weights(void)
{
    static double weights[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        weights[i] = 3;
    return weights;
}

static void draw(struct sigmoid truth, double scale)
{
    for (size_t i = 0; i < ROWS; i++) {
        double x = 6 * random_uniform(1, i) - 3;
        positive[i] = random_uniform(2, i) < predict_sigmoid(x, truth.a, truth.b);
        values[i] = scale * x;
    }
}

static void a_known_sigmoid_is_found_at_any_scale(void)
{
    for (int exponent = -12; exponent <= 12; exponent += 12) {
        double scale = pow(10, exponent);
        draw((struct sigmoid){-2, 0.5}, scale);
        struct sigmoid s = fit_sigmoid(values, positive, equal_weights(), ROWS);
        CHECK(fabs(s.a * scale + 2) < 0.1 && fabs(s.b - 0.5) < 0.1, "%g, %g", s.a * scale, s.b);
    }
}

static void reversed_values_give_the_prior(void)
{
    draw((struct sigmoid){0.3, -1}, 1);
    struct sigmoid s = fit_sigmoid(values, positive, equal_weights(), ROWS);
    CHECK(s.a < 0 && s.a > -0.01 && fabs(s.b + 1) < 0.1, "%g, %g", s.a, s.b);
}

static void the_laplace_scale_ignores_an_outlier(void)
{
    for (size_t i = 0; i < 100; i++)
        values[i] = i % 2 ? 1 : -3;
    values[100] = 50;
    CHECK(fit_laplace_scale(values, equal_weights(), 101) == 2, "%g",
          fit_laplace_scale(values, equal_weights(), 101));
}

static void density_marks_need_five_rows_a_side(void)
{
    double rows[] = {5, -5, 4, -4, 3, -3, 2, -2, 1, -1}, marks[DENSITY_MARKS];
    REQUIRE(fit_density_marks(rows, COUNT_OF(rows), marks), "there are none");
    for (int k = 0; k < DENSITY_MARKS; k++)
        CHECK(marks[k] == k - 4.5, "mark %d is %g", k, marks[k]);
    CHECK(!fit_density_marks(rows, COUNT_OF(rows) - 1, marks), "four rows were enough");
}

int main(void)
{
    RUN(a_known_sigmoid_is_found_at_any_scale);
    RUN(reversed_values_give_the_prior);
    RUN(the_laplace_scale_ignores_an_outlier);
    RUN(density_marks_need_five_rows_a_side);
    return check_status();
}
