#include "backend/test_problem.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"

static const double LINE_LENGTH = 12;

enum seed {
    SEED_PRESENCE = 100,
    SEED_VALUE,
};

double *test_problem_numbers(uint64_t seed, size_t count, double low)
{
    double *numbers = allocate(count, sizeof(double));
    for (size_t k = 0; k < count; k++)
        numbers[k] = low + (1 - low) * random_uniform(seed, k);
    return numbers;
}

static double value_at(const struct test_plan *plan, size_t columns, size_t row, size_t column)
{
    if (column == 0 && plan->kernel.type == WM_PRECOMPUTED)
        return (double)row + 1;
    if (column == 0 && plan->local)
        return LINE_LENGTH * (double)(row + 1) / (double)plan->rows;
    size_t key = row * columns + column;
    /* The second column is full whatever the density, so that sparse rows get centred too. */
    if (column != 1 && random_uniform(SEED_PRESENCE, key) > plan->density)
        return 0;
    double entries = greater(plan->density * (double)columns, 1);
    return (3 * random_uniform(SEED_VALUE, key) - 1) / sqrt(entries);
}

static struct samples make_samples(const struct test_plan *plan)
{
    size_t columns = plan->kernel.type == WM_PRECOMPUTED ? plan->rows + 1 : plan->columns;
    struct samples samples = {.count = plan->rows,
                              .start = allocate_zeroed(plan->rows + 1, sizeof(size_t)),
                              .column = allocate(plan->rows * columns, sizeof(uint32_t)),
                              .value = allocate(plan->rows * columns, sizeof(double)),
                              .id = allocate(plan->rows, sizeof(uint32_t)),
                              .columns = columns};
    for (size_t row = 0, entries = 0; row < plan->rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            samples.column[entries] = (uint32_t)column;
            samples.value[entries] = value_at(plan, columns, row, column);
            entries += samples.value[entries] != 0;
        }
        samples.start[row + 1] = entries;
        samples.id[row] = (uint32_t)row;
    }
    return samples;
}

struct test_problem test_problem_make(const struct test_plan *plan)
{
    struct test_problem problem = {.plan = *plan, .samples = make_samples(plan), .magnitude = 1};
    const struct samples *samples = &problem.samples;
    double *nonzeros = allocate_zeroed(2 * samples->columns, sizeof(double));
    double *sum = nonzeros + samples->columns;
    for (size_t e = 0; e < samples_entries(samples); e++) {
        nonzeros[samples->column[e]]++;
        sum[samples->column[e]] += samples->value[e];
    }
    struct column_summary summary = {samples->columns, samples->count, nonzeros, sum};
    problem.geometry = geometry_make(&plan->kernel, &summary, plan->subtract);
    release(nonzeros);

    struct encoded_row scratch = encoded_row_make(&problem.geometry);
    for (size_t row = 0; row < samples->count; row++) {
        double diagonal;
        double magnitude;
        geometry_measure(&problem.geometry, samples, row, &scratch, &diagonal, &magnitude);
        problem.magnitude = greater(magnitude, problem.magnitude);
    }
    encoded_row_free(&scratch);
    return problem;
}

void test_problem_free(struct test_problem *problem)
{
    geometry_free(&problem->geometry);
    samples_free(&problem->samples);
}
