/* The automatic choice of device, against times measured on an H100 at commit 10034fb. */
#include "backend/workload.h"
#include "check.h"
#include "core/numbers.h"

/* Seconds for the whole process. A zero was not measured. */
struct times {
    double cpu, cuda;
};

static const double THREADS[] = {16, 2};

static const struct measurement {
    const char *name;
    struct kernel_counts kernel;
    struct times times[COUNT_OF(THREADS)];
    double classes, folds; /* zeros mean two classes, and no folds */
} measurements[] = {
    /* clang-format off */
    {"covtype",             {464810,  23, .local = true},  .times = {{6.66, 5.49}}},
    {"covtype",             {200000,  23, .local = true},  .times = {{2.84, 2.69}, {9.84, 5.90}}},
    {"covtype",             {100000,  23, .local = true},  .times = {{1.41, 1.80}, {3.56, 2.91}}},
    {"covtype -g 2",        {100000,  23, .local = true},  .times = {{0.87, 1.11}, {5.39, 1.27}}},
    {"covtype -t 0",        {464810,  23, .linear = true}, .times = {{0.59, 1.22}, {1.58, 1.57}}},
    {"flights",             {261877,  18, .local = true},  .times = {{2.63, 1.60}}},
    {"flights",             {200000,  18, .local = true},  .times = {{1.91, 1.35}, {10.7, 1.83}}},
    {"flights",             {100000,  18, .local = true},  .times = {{0.66, 1.01}, {3.19, 1.10}}},
    {"flights",             { 50000,  18, .local = true},  .times = {{0.27, 0.86}, {1.03, 0.80}}},
    {"flights -g 0.05",     {261877,  18, .local = false}, .times = {{1.21, 1.21}, {6.44, 1.35}}},
    {"fashion, 2 classes",  { 60000, 792, .cached = true}, .times = {{5.52, 2.02}}},
    {"fashion, 2 classes",  { 40000, 792, .cached = true}, .times = {{3.06, 1.44}, {11.7, 1.58}}},
    {"fashion, 2 classes",  { 20000, 792, .cached = true}, .times = {{1.05, 0.95}, {3.61, 1.00}}},
    {"fashion, 2 classes",  { 10000, 792, .cached = true}, .times = {{0.43, 0.80}, {1.16, 0.78}}},
    {"fashion, 2 classes",  {  5000, 792, .cached = true}, .times = {{0.19, 0.80}, {0.42, 0.72}}},
    {"cod-rna",             { 59535,  16, .local = false}, .times = {{0.76, 1.22}}},
    {"a9a",                 { 32561,  38, .local = false}, .times = {{0.18, 0.81}}},
    {"ijcnn1",              { 49990,  24, .local = true},  .times = {{0.14, 0.75}}},
    {"cadata",              { 16512,  16, .local = false}, .times = {{0.17, 0.85}}},
    {"reuters",             {  7770, 184, .cached = true}, .times = {{0.07, 0.76}, {0.15, 0.63}}},
    {"fashion", {60000, 792, .cached = true}, {{3.24, 1.56}},               .classes = 10},
    {"fashion", {20000, 792, .cached = true}, {{0.62, 1.01}, {2.28, 1.00}}, .classes = 10},
    {"fashion", {10000, 792, .cached = true}, {{0.25, 0.97}, {0.96, 0.82}}, .classes = 10},
    {"a9a",     {32561,  38, .local = false}, {{0.55, 1.13}, {1.42, 1.14}}, .folds = 5},

    /* clang-format on */
};

static bool is_good_enough(double seconds, struct times times)
{
    double best = lesser(times.cpu, times.cuda);
    return seconds <= best + greater(0.1 * best, 0.3);
}

/* The classes are of equal sizes. */
static struct job_counts jobs_of(const struct measurement *m)
{
    double classes = greater(m->classes, 2);
    double jobs = classes * (classes - 1) / 2 * greater(m->folds, 1);
    double rows = m->kernel.rows * 2 / classes * (m->folds > 0 ? 1 - 1 / m->folds : 1);
    return (struct job_counts){jobs, jobs * rows, jobs * rows * rows, 1, 0, 1};
}

static void training_loses_little_to_the_better_device(void)
{
    for (const struct measurement *m = measurements; m < measurements + COUNT_OF(measurements); m++)
        for (size_t t = 0; t < COUNT_OF(THREADS) && m->times[t].cpu > 0; t++) {
            double saving =
                training_saving(m->kernel, jobs_of(m), THREADS[t] * MEASURED_THREAD_SPEED);
            CHECK(is_good_enough(outweighs_start(saving) ? m->times[t].cuda : m->times[t].cpu,
                                 m->times[t]),
                  "%s, %g rows, %g threads: a saving of %g s", m->name, m->kernel.rows, THREADS[t],
                  saving);
        }
}

/* On 16 threads. A run that moves midway was not measured, so each device is charged its share of
 * its own time, and the GPU its start. */
static double prediction_seconds(struct kernel_counts vectors, double rows, int batches,
                                 struct times times)
{
    const double start = 0.63;
    double so_far = 0, on_cpu = 0;
    for (int batch = 0; batch < batches; batch++)
        on_cpu += !outweighs_start(stream_saving(
            &so_far, prediction_saving(vectors, rows / batches, 16 * MEASURED_THREAD_SPEED)));
    double share = on_cpu / batches;
    return share * times.cpu + (share < 1 ? start + (1 - share) * (times.cuda - start) : 0);
}

/* svm_predict reads 8 MB at a time, and the library may be given all the rows at once. */
static void prediction_loses_little_to_the_better_device(void)
{
    static const struct {
        struct kernel_counts vectors;
        double rows;
        int batches;
        struct times times;
    } runs[] = {
        {{73219, 23, .local = true}, 116202, 2, {0.11, 0.67}},   /* covtype's test rows */
        {{21334, 792, .local = false}, 60000, 36, {2.94, 1.12}}, /* fashion's training rows */
    };
    for (size_t r = 0; r < COUNT_OF(runs); r++)
        for (int whole = 0; whole < 2; whole++) {
            double seconds = prediction_seconds(runs[r].vectors, runs[r].rows,
                                                whole ? 1 : runs[r].batches, runs[r].times);
            CHECK(is_good_enough(seconds, runs[r].times), "%g rows take %g s", runs[r].rows,
                  seconds);
        }
}

static void small_pieces_never_add_up_to_a_gpu(void)
{
    struct kernel_counts small = {300, 30, .local = false};
    struct job_counts grid = {1e6, 1e6 * 240, 1e6 * 240 * 240, 10, .ranks = 1};
    CHECK(!outweighs_start(training_saving(small, grid, MEASURED_THREAD_SPEED)), "a grid");
    struct kernel_counts large = {20000, 792, .local = false};
    double so_far = 0, one_row = prediction_saving(large, 1, MEASURED_THREAD_SPEED);
    for (int row = 0; row < 1000000; row++)
        REQUIRE(!outweighs_start(stream_saving(&so_far, one_row)), "row %d", row);
}

static void ranks_count_as_threads_do(void)
{
    struct job_counts jobs = jobs_of(measurements);
    double threads = training_saving(measurements->kernel, jobs, 16 * MEASURED_THREAD_SPEED);
    jobs.ranks = 8;
    double ranks = training_saving(measurements->kernel, jobs, 2 * MEASURED_THREAD_SPEED);
    CHECK(threads == ranks, "%g and %g", threads, ranks);
}

int main(void)
{
    RUN(training_loses_little_to_the_better_device);
    RUN(prediction_loses_little_to_the_better_device);
    RUN(small_pieces_never_add_up_to_a_gpu);
    RUN(ranks_count_as_threads_do);
    return check_status();
}
