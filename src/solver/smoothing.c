#include "solver/smoothing.h"

#include <math.h>
#include <string.h>

#include "core/interrupt.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/phase.h"
#include "solver/cholesky.h"

/* The figures here gave the least time over all five formulations on a9a, ijcnn1, cod-rna, cadata,
 * covtype and flights. Within a factor of 1.5 of them it hardly changes. */
enum {
    MOST_STEPS = 50,
    MOST_STEPS_AT_WIDTH = 5,
    MOST_STEPS_AT_LAST_WIDTH = 8,
    MOST_TRIALS = 20, /* of a step's length */
};

/* The first ramp, in spreads of the gradient, has nearly all variables on it. A next one that is
 * much narrower than this share takes more steps than two would. */
static const double FIRST_WIDTH = 4;
static const double NARROWING = 0.4;
/* Variables that stay on a narrower ramp in this proportion lie on the margin itself. */
static const double STALLED_SHARE = 0.75;

/* Newton decrements, relative to the gap that smoothing leaves anyway, at which to move on from a
 * width, and from the last. */
static const double LOOSE_DECREMENT = 2;
static const double TIGHT_DECREMENT = 0.3;
/* The line search ends where the slope is down to this share. */
static const double FLAT_SLOPE = 0.25;

/* A direction that no variable on the ramp reaches into has no curvature, until the step brings one
 * onto it. Damping stands in for that one. It follows the steps' lengths within these limits. */
static const double LEAST_DAMPING = 0.05, FIRST_DAMPING = 0.25, MOST_DAMPING = 2;
/* The share of its diagonal that keeps a Hessian definite after sums in float32. */
static const double RIDGE = 2e-6;

/* A sample's Hessian with half as many rows for each column takes half as many steps again. */
static const double SAMPLE_PER_COLUMN = 28;

/* About one variable for each column is free in the end, and the ramp needs several times that to
 * place them. A hundredth of the rest costs the interior-point method less than another step. */
static double wanted_on_ramp(const struct low_rank *h, double total_count)
{
    return 4 * (double)h->rank + 300 + total_count / 100;
}

bool smoothing_pays(const struct low_rank *h, double total_count)
{
    return h->rank > 0 && total_count > 2 * wanted_on_ramp(h, total_count);
}

static size_t triangle_size(size_t order)
{
    return order * (order + 1) / 2;
}

static double range_of(const struct problem *problem, size_t i)
{
    return problem->upper[i] - problem->lower[i];
}

/* Before clipping. */
static double ramp(const struct problem *problem, size_t i, double scaled_gradient)
{
    return (problem->lower[i] + problem->upper[i]) / 2 - scaled_gradient * range_of(problem, i);
}

static double clip(const struct problem *problem, size_t i, double b)
{
    return lesser(greater(b, problem->lower[i]), problem->upper[i]);
}

/* Collective. Takes each group's mean off the values, and returns the mean size of what is left. */
static double centre_by_group(const struct smoothing *s, double *values, double means[MAX_GROUPS])
{
    const struct problem *problem = s->problem;
    double sums[2 * MAX_GROUPS] = {0}, size = 0;
    sum_by_group(problem, values, sums);
    for (size_t i = 0; i < problem->count; i++)
        sums[MAX_GROUPS + group_of(problem, i)]++;
    comm_allreduce(s->h->comm, sums, sums, COUNT_OF(sums), ELEMENT_FLOAT64, REDUCE_SUM);
    for (int g = 0; g < MAX_GROUPS; g++)
        means[g] = sums[g] / greater(sums[MAX_GROUPS + g], 1);
    for (size_t i = 0; i < problem->count; i++)
        size += fabs(values[i] -= means[group_of(problem, i)]);
    return comm_sum(s->h->comm, size) / s->total_count;
}

/* Collective. Where c is constant, the sums give the problem its scale. This is the spread of the
 * gradient when each group's sum is shared evenly. */
static double spread_of_even_shares(const struct smoothing *s)
{
    const struct problem *problem = s->problem;
    const struct low_rank *h = s->h;
    double *values = allocate(problem->count, sizeof(double)), ranges[MAX_GROUPS];
    for (size_t i = 0; i < problem->count; i++)
        values[i] = range_of(problem, i);
    sum_by_group(problem, values, ranges);
    comm_allreduce(h->comm, ranges, ranges, MAX_GROUPS, ELEMENT_FLOAT64, REDUCE_SUM);
    memset(s->by_row, 0, s->rows->count * sizeof(double));
    for (size_t i = 0; i < problem->count; i++)
        s->by_row[s->rows->slot[i]] +=
            values[i] * problem->sum[group_of(problem, i)] / ranges[group_of(problem, i)];
    low_rank_project(h, s->by_row, s->rows->count, s->projections);
    low_rank_apply(h, s->projections, s->rows->count, s->h_direction);
    for (size_t i = 0; i < problem->count; i++)
        values[i] = s->h_direction[s->rows->slot[i]];
    double spread = centre_by_group(s, values, ranges);
    release(values);
    return spread;
}

/* Collective. The pivots' rows span every direction, however few other rows reach into it. */
static void damp_with_pivots(struct smoothing *s)
{
    const struct low_rank *h = s->h;
    double *weights = memset(s->by_row, 0, s->rows->count * sizeof(double));
    double corner[MAX_GROUPS] = {0};
    for (size_t i = 0; i < s->problem->count; i++)
        if (s->draw[s->rows->slot[i]] == 0)
            weights[s->rows->slot[i]] = range_of(s->problem, i) / s->first_width;
    low_rank_begin_newton_step(h, (double)h->rank);
    h->matrix->ops->factor_reduce(h->factor, NULL, 0, s->projections, weights, s->system, INFINITY);
    s->is_interrupted = !end_interruptible_step();
    memset(s->projections, 0, MAX_GROUPS * h->rank * sizeof(double));
    pack_bordered(h->rank, s->order - h->rank, s->system, s->projections, corner, s->message);
    comm_reduce(h->comm, s->message, s->damping_triangle, triangle_size(s->order), ELEMENT_FLOAT64,
                REDUCE_SUM, 0);
}

void smoothing_open(struct smoothing *s, const struct problem *problem, const struct row_list *rows,
                    const struct low_rank *h, double *b, double *reduced)
{
    size_t order = h->rank + (size_t)problem->groups, triangle = triangle_size(order);
    bool solves = comm_rank(h->comm) == 0;
    *s = (struct smoothing){
        .problem = problem,
        .rows = rows,
        .h = h,
        .order = order,
        .damping = FIRST_DAMPING,
        .total_count = (double)comm_total(h->comm, problem->count),
        .point = allocate_zeroed(order, sizeof(double)),
        .direction = allocate_aligned(order + 1, sizeof(double)),
        .b = memset(b, 0, problem->count * sizeof(double)),
        .reduced = memcpy(reduced, problem->linear, problem->count * sizeof(double)),
        .counted = allocate_zeroed(problem->count, sizeof(bool)),
        .draw = allocate(rows->count, sizeof(float)),
        .by_row = allocate(2 * (size_t)problem->groups * rows->count, sizeof(double)),
        .h_direction = allocate_zeroed(rows->count, sizeof(double)),
        .projections = allocate((1 + MAX_GROUPS) * h->rank, sizeof(double)),
        .message = working_allocate(order + triangle, sizeof(double)),
        .system = working_allocate(order * order, sizeof(double)),
        .totals = working_allocate(solves ? order + triangle : 0, sizeof(double)),
        .damping_triangle = working_allocate(solves ? triangle : 0, sizeof(double)),
    };
    memset(s->totals, 0, solves ? (order + triangle) * sizeof(double) : 0);
    for (size_t r = 0; r < rows->count; r++)
        s->draw[r] = (float)random_uniform(0, h->rows.samples->id[row_at(h->rows, r)]);
    for (size_t c = 0; h->pivot && c < h->rank; c++)
        if (h->pivot[c] != UINT32_MAX)
            s->draw[h->pivot[c]] = 0;
    s->on_wider_ramp = s->on_ramp = s->total_count;

    double level[MAX_GROUPS] = {0};
    double spread = centre_by_group(s, s->reduced, level);
    for (int g = 0; g < problem->groups; g++)
        s->point[h->rank + (size_t)g] = -level[g];
    s->first_width = s->width = FIRST_WIDTH * (spread > 0 ? spread : spread_of_even_shares(s));
    damp_with_pivots(s);
}

void smoothing_close(struct smoothing *s)
{
    void *blocks[] = {s->point,  s->direction, s->counted,         s->draw,
                      s->by_row, s->message,   s->h_direction,     s->projections,
                      s->system, s->totals,    s->damping_triangle};
    for (size_t k = 0; k < COUNT_OF(blocks); k++)
        release(blocks[k]);
}

/* The Hessian is formed from a sample of the ramp where that is long. A sample need not cost
 * less than a few products with H, so short rows are all taken. */
static double sampling_rate(const struct smoothing *s)
{
    double rows =
        greater(SAMPLE_PER_COLUMN * (double)s->h->rank, 16 * s->total_count / s->h->row_entries);
    return lesser(rows / greater(s->on_ramp, 1), 1);
}

struct ramp_pass {
    const struct smoothing *s;
    double rate;
};

/* Brings b up to date, and notes the changes by row. A row's first variable sums for the row. The
 * first Hessian counts every variable as on the ramp. */
static void note_changes(void *context, size_t begin, size_t end)
{
    const struct smoothing *s = ((struct ramp_pass *)context)->s;
    const struct problem problem = *s->problem;
    const uint32_t *slot = s->rows->slot;
    double rate = ((struct ramp_pass *)context)->rate;
    double slope = 1 / s->width, per_unit = 1 / s->first_width;
    size_t rows = s->rows->count, i = begin;
    bool first_step = s->steps == 0;
    while (i > 0 && i < end && slot[i] == slot[i - 1])
        i++;
    while (i < end) {
        size_t row = slot[i];
        double change = 0, weight[MAX_GROUPS] = {0};
        do {
            double unclipped = ramp(&problem, i, slope * s->reduced[i]);
            double b = clip(&problem, i, unclipped);
            bool counted = (first_step | (b == unclipped)) & (s->draw[row] <= rate);
            change += b - s->b[i];
            weight[group_of(&problem, i)] +=
                (counted - s->counted[i]) * range_of(&problem, i) * per_unit;
            s->b[i] = b;
            s->counted[i] = counted;
        } while (++i < problem.count && slot[i] == row);
        s->by_row[row] = change;
        s->by_row[rows + row] = weight[0];
        if (problem.groups == 2) {
            s->by_row[2 * rows + row] = weight[1];
            s->by_row[3 * rows + row] = weight[0] + weight[1];
        }
    }
}

static double sum_of(const double *values, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

/* This rank's message. The sums of b go whole, and all else as changes. */
static void form_message(const struct smoothing *s, double rate)
{
    const struct low_rank *h = s->h;
    size_t groups = (size_t)s->problem->groups, rows = s->rows->count;
    const double *weights = s->by_row + (2 * groups - 1) * rows;
    parallel_for(s->problem->count, VARIABLE_GRAIN, note_changes, &(struct ramp_pass){s, rate});
    h->matrix->ops->factor_reduce(h->factor, s->by_row, 1 + groups, s->projections, weights,
                                  s->system, INFINITY);
    size_t changed = 0;
    for (size_t r = 0; r < rows; r++)
        changed += weights[r] != 0;
    low_rank_count(h, changed, h->row_entries / 2);
    double sums[MAX_GROUPS], group_weights[MAX_GROUPS];
    sum_by_group(s->problem, s->b, sums);
    for (size_t g = 0; g < groups; g++)
        group_weights[g] = sum_of(s->by_row + (1 + g) * rows, rows);
    memcpy(s->message, s->projections, h->rank * sizeof(double));
    memcpy(s->message + h->rank, sums, groups * sizeof(double));
    pack_bordered(h->rank, groups, s->system, s->projections + h->rank, group_weights,
                  s->message + s->order);
}

/* Fills in the direction, and after it the slope along it, or 0 on failure. */
static void solve_for_direction(const struct smoothing *s, double rate)
{
    size_t rank = s->h->rank, order = s->order;
    const double *triangle = s->totals + order, *first = s->damping_triangle;
    memset(s->totals + rank, 0, (order - rank) * sizeof(double));
    add_multiple(1, s->message, s->totals, order + triangle_size(order));
    if (s->steps == 0)
        add_multiple((double)order / (rate * s->total_count), triangle, s->damping_triangle,
                     triangle_size(order));
    double scale = s->first_width / (s->width * rate);
    double first_scale = s->first_width / s->width * s->damping;
    for (size_t r = 0; r < order; triangle += r + 1, first += ++r) {
        double *row = s->system + r * order;
#pragma omp simd
        for (size_t c = 0; c <= r; c++)
            row[c] = scale * triangle[c] + first_scale * first[c];
        row[r] += RIDGE * scale * (SAMPLE_PER_COLUMN * first[r] + fabs(triangle[r])) + (r < rank);
    }
    double *downhill = s->message;
    for (size_t r = 0; r < order; r++)
        s->direction[r] = downhill[r] =
            s->totals[r] - (r < rank ? s->point[r] : s->problem->sum[r - rank]);
    s->direction[order] = 0;
    if (cholesky(s->system, order)) {
        cholesky_solve(s->system, order, s->direction);
        s->direction[order] = -dot_product(s->direction, downhill, order);
    }
}

/* Sums over the variables, at a point along the direction. */
enum {
    SLOPE_GAINED,
    CURVATURE,
    ON_RAMP,
    COMPLEMENTARITY, /* what smoothing adds to the duality gap */
    LINE_SUMS
};

struct line_pass {
    const struct smoothing *s;
    double length;
    double (*sums)[LINE_SUMS]; /* for each VARIABLE_GRAIN of them */
};

static double gradient_change(const struct smoothing *s, size_t i)
{
    return s->h_direction[s->rows->slot[i]] +
           s->direction[s->h->rank + (size_t)group_of(s->problem, i)];
}

static void sum_along_line(void *context, size_t begin, size_t end)
{
    const struct line_pass *pass = context;
    const struct smoothing *s = pass->s;
    const struct problem *problem = s->problem;
    double slope = 1 / s->width, length = pass->length;
    for (size_t first = begin; first < end; first += VARIABLE_GRAIN) {
        double sums[LINE_SUMS] = {0};
        for (size_t i = first; i < min_size(first + VARIABLE_GRAIN, end); i++) {
            double change = gradient_change(s, i), g = s->reduced[i] + length * change;
            double unclipped = ramp(problem, i, slope * g);
            double b = clip(problem, i, unclipped);
            sums[SLOPE_GAINED] += (s->b[i] - b) * change;
            if (b != unclipped)
                continue;
            sums[CURVATURE] += slope * range_of(problem, i) * change * change;
            sums[ON_RAMP]++;
            sums[COMPLEMENTARITY] +=
                greater(g * (b - problem->lower[i]), g * (b - problem->upper[i]));
        }
        memcpy(pass->sums[first / VARIABLE_GRAIN], sums, sizeof sums);
    }
}

/* Collective. */
static void try_length(const struct smoothing *s, double length, double sums[LINE_SUMS])
{
    size_t parts = divide_up(s->problem->count, VARIABLE_GRAIN);
    struct line_pass pass = {s, length, allocate(parts, sizeof *pass.sums)};
    parallel_for(s->problem->count, VARIABLE_GRAIN, sum_along_line, &pass);
    memset(sums, 0, sizeof *pass.sums);
    for (size_t part = 0; part < parts; part++)
        add_multiple(1, pass.sums[part], sums, LINE_SUMS);
    release(pass.sums);
    if (comm_rank(s->h->comm) == 0) {
        double square = dot_product(s->direction, s->direction, s->h->rank);
        sums[SLOPE_GAINED] += length * square;
        sums[CURVATURE] += square;
    }
    comm_allreduce(s->h->comm, sums, sums, LINE_SUMS, ELEMENT_FLOAT64, REDUCE_SUM);
}

/* Collective. Finds a length at which the slope has nearly vanished, by Newton's method inside a
 * bracket. Returns 0 on failure. */
static double search_line(const struct smoothing *s, double sums[LINE_SUMS])
{
    double start = s->direction[s->order], length = 1;
    double low = 0, high = INFINITY;
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        try_length(s, length, sums);
        double slope = start + sums[SLOPE_GAINED];
        if (fabs(slope) <= -FLAT_SLOPE * start)
            return length;
        *(slope < 0 ? &low : &high) = length;
        double next = length - slope / sums[CURVATURE];
        if (isinf(high))
            length = lesser(next, 4 * length);
        else if (low < next && next < high)
            length = next;
        else
            length = low > 0 ? sqrt(low * high) : high * lesser(start / (start - slope), 0.5);
    }
    return 0;
}

static void move_gradient(void *context, size_t first, size_t end)
{
    const struct line_pass *pass = context;
    for (size_t i = first; i < end; i++)
        pass->s->reduced[i] += pass->length * gradient_change(pass->s, i);
}

/* Collective. False on failure or interruption. */
static bool find_direction(struct smoothing *s)
{
    struct comm *comm = s->h->comm;
    double rate = sampling_rate(s);
    low_rank_begin_newton_step(s->h, rate * s->on_ramp);
    form_message(s, rate);
    if ((s->is_interrupted |= !end_interruptible_step()))
        return false;
    comm_reduce(comm, s->message, s->message, s->order + triangle_size(s->order), ELEMENT_FLOAT64,
                REDUCE_SUM, 0);
    low_rank_begin_newton_step(s->h, 0);
    repeated_begin(comm);
    if (comm_rank(comm) == 0)
        solve_for_direction(s, rate);
    repeated_end(comm);
    if ((s->is_interrupted = !end_interruptible_step()))
        return false;
    comm_broadcast(comm, s->direction, s->order + 1, ELEMENT_FLOAT64, 0);
    low_rank_apply(s->h, s->direction, s->rows->count, s->h_direction);
    return s->direction[s->order] < 0;
}

/* Narrows the ramp when the point is near enough to this width's minimum. */
static enum smoothing_outcome choose_width(struct smoothing *s, double decrement)
{
    double wanted = wanted_on_ramp(s->h, s->total_count);
    bool settled = decrement < LOOSE_DECREMENT || s->steps_at_width >= MOST_STEPS_AT_WIDTH;
    /* While most variables are on the ramp, it is only still too wide. */
    bool stalled =
        settled && s->on_ramp > STALLED_SHARE * s->on_wider_ramp && s->on_ramp < s->total_count / 4;
    s->is_last_width |= s->on_ramp <= wanted || stalled;
    if (s->steps == MOST_STEPS)
        return SMOOTHING_DONE;
    if (s->is_last_width)
        return decrement < TIGHT_DECREMENT || s->steps_at_width >= MOST_STEPS_AT_LAST_WIDTH
                   ? SMOOTHING_DONE
                   : SMOOTHING_GOES_ON;
    if (settled) {
        double narrowing = greater(NARROWING, STALLED_SHARE * wanted / s->on_ramp);
        s->is_last_width = narrowing > NARROWING;
        s->on_wider_ramp = s->on_ramp;
        s->on_ramp *= narrowing;
        s->width *= narrowing;
        s->steps_at_width = 0;
    }
    return SMOOTHING_GOES_ON;
}

enum smoothing_outcome smoothing_step(struct smoothing *s)
{
    double sums[LINE_SUMS] = {0};
    double length = s->width > 0 && find_direction(s) ? search_line(s, sums) : 0;
    if (length == 0)
        return s->is_interrupted ? SMOOTHING_INTERRUPTED : SMOOTHING_FAILED;
    parallel_for(s->problem->count, VARIABLE_GRAIN, move_gradient,
                 &(struct line_pass){s, length, NULL});
    add_multiple(length, s->direction, s->point, s->order);
    s->steps++;
    s->steps_at_width++;
    s->on_ramp = sums[ON_RAMP];
    s->damping *= length < 0.5 ? 3 : length < 0.8 ? 1 : 1 / 3.0;
    s->damping = lesser(greater(s->damping, LEAST_DAMPING), MOST_DAMPING);
    return choose_width(s, -s->direction[s->order] * greater(length, 1) / sums[COMPLEMENTARITY]);
}

void smoothing_conclude(const struct smoothing *s, double *w, double level[MAX_GROUPS])
{
    const struct problem *problem = s->problem;
    for (size_t i = 0; i < problem->count; i++)
        s->b[i] = clip(problem, i, ramp(problem, i, s->reduced[i] / s->width));
    memcpy(w, s->point, s->h->rank * sizeof(double));
    for (int g = 0; g < problem->groups; g++)
        level[g] = -s->point[s->h->rank + (size_t)g];
}
