/* Small made-up problems, on which one backend can be held against another. */
#ifndef WIDEMARGIN_BACKEND_TEST_PROBLEM_H
#define WIDEMARGIN_BACKEND_TEST_PROBLEM_H

#include "backend/backend.h"

struct test_plan {
    wm_kernel kernel;
    size_t rows, columns; /* a precomputed kernel has columns to suit its rows */
    double density;       /* the share of entries that are not zero */
    bool subtract;        /* see geometry_make() */
    bool local;           /* the rows lie in order along a line that is several widths long */
    enum precision precision;
};

struct test_problem {
    struct test_plan plan;
    struct samples samples; /* rows of about unit length */
    struct geometry geometry;
    double magnitude; /* the largest: see geometry_measure() */
};

struct test_problem test_problem_make(const struct test_plan *plan);
void test_problem_free(struct test_problem *problem);

/* Numbers between `low` and 1 that depend on the seed alone. The caller frees them. */
double *test_problem_numbers(uint64_t seed, size_t count, double low);

#endif
