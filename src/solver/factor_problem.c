#include "solver/factor_problem.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/phase.h"
#include "solver/crossings.h"
#include "solver/smoothing.h"
#include "solver/undecided.h"
#include "solver/woodbury.h"

enum {
    MAX_ITERATIONS = 120, /* with variables held, and again without */
    MOST_WIDENINGS = 3,   /* of a set of undecided variables that leaves the sums no room */
};

/* Relative duality gaps. A start need only tell most variables' bounds apart, which takes a smaller
 * gap once all but the doubtful ones are held. */
static const double START_GAP = 2e-2;
static const double HELD_START_GAP = 1e-4;
static const double APPROXIMATE_GAP = 1e-5;

/* In widths of the last ramp, which reaches to 0.5: the reduced gradients that count as undecided,
 * and the least multiplier, at which the barrier has the ramp's own slope. */
static const double UNDECIDED_WIDTH = 0.6;
static const double LEAST_MULTIPLIER = 0.25;

/* A held variable is let go when a step of this length would take it across, and the step stops
 * this share of the way there. The undecided grow by about the last share at most. */
static const double CROSSING_LENGTH = 1.5;
static const double SHORT_OF_CROSSING = 0.9;
static const double MOST_GROWTH = 0.25;

static const double FLOAT32_ALLOWANCE = 1e-4; /* a thousand roundings */

/* The point that has been reached. Arrays have an entry for each variable of the whole problem. */
struct factor_point {
    const struct problem *problem;
    const struct row_list *rows;
    const struct low_rank *h;
    const struct solver_settings *settings;
    struct solution *solution;
    bool *undecided;
    double *b, *multiplier[2];
    double *reduced; /* the gradient less the level */
    double *w;
    double level[MAX_GROUPS];
    double objective, gap;
    enum {
        AFRESH,
        RESUMED, /* b, the multipliers and the levels are known */
        SCREENED /* so are w and the reduced gradient, which suits the held variables */
    } start;
    double width;                 /* of the last ramp */
    size_t iterations, widenings; /* since the start */
};

bool keep_going(const struct solver_settings *settings, const struct solver_progress *progress,
                struct solution *solution)
{
    if (!report_solver_progress(settings, *progress))
        solution->interrupted = true;
    return !solution->interrupted;
}

static void let_all_go(struct factor_point *p)
{
    memset(p->undecided, true, p->problem->count);
    p->start = AFRESH;
    p->iterations = 0;
}

static void resume(struct factor_point *p, const struct iterate *start)
{
    for (size_t i = 0; i < p->problem->count; i++) {
        p->multiplier[0][i] = start->lower_multiplier[i];
        p->multiplier[1][i] = start->upper_multiplier[i];
        p->undecided[i] = p->multiplier[0][i] > 0 || p->multiplier[1][i] > 0;
        p->b[i] = lesser(greater(start->b[i], p->problem->lower[i]), p->problem->upper[i]);
    }
    memcpy(p->level, start->level, sizeof p->level);
    p->start = RESUMED;
}

/* Puts a variable near the central path: its multipliers differ by the reduced gradient and are at
 * least `least`, and its two products of slack and multiplier are equal. */
static void let_go(const struct factor_point *p, size_t i, double least)
{
    double g = p->reduced[i];
    double lower = p->multiplier[0][i] = greater(g, 0) + least;
    double upper = p->multiplier[1][i] = greater(-g, 0) + least;
    p->b[i] = (lower * p->problem->lower[i] + upper * p->problem->upper[i]) / (lower + upper);
    p->undecided[i] = true;
}

static void let_near_go(const struct factor_point *p)
{
    for (size_t i = 0; i < p->problem->count; i++)
        if (fabs(p->reduced[i]) < UNDECIDED_WIDTH * p->width)
            let_go(p, i, LEAST_MULTIPLIER * p->width);
}

/* Collective. */
static void screen(struct factor_point *p)
{
    const struct low_rank *h = p->h;
    struct solver_progress progress = {{.stage = WM_FACTOR}, h->rank, low_rank_lacks(h)};
    set_current_progress(p->settings, progress);
    if (!smoothing_pays(h, (double)comm_total(h->comm, p->problem->count))) {
        let_all_go(p);
        return;
    }
    struct smoothing s;
    enum smoothing_outcome outcome;
    phase_begin(h->comm, "smoothing");
    smoothing_open(&s, p->problem, p->rows, h, p->b, p->reduced);
    do {
        outcome = smoothing_step(&s);
        phase_count(h->comm, COUNT_ROUNDS, 1);
    } while (outcome == SMOOTHING_GOES_ON && keep_going(p->settings, &progress, p->solution));
    p->solution->interrupted |= outcome == SMOOTHING_INTERRUPTED;
    if (outcome == SMOOTHING_FAILED) {
        let_all_go(p);
    } else {
        smoothing_conclude(&s, p->w, p->level);
        for (size_t i = 0; i < p->problem->count; i++) {
            p->undecided[i] = false;
            p->multiplier[0][i] = p->multiplier[1][i] = 0;
        }
        p->width = s.width;
        let_near_go(p);
        p->start = SCREENED;
        p->iterations = 0;
    }
    smoothing_close(&s);
    phase_end(h->comm);
}

/* A run of the interior-point method on one set of undecided variables. */
struct method_run {
    struct undecided u;
    struct woodbury woodbury;
    struct interior_point ip;
    double objective;
    double gap;    /* relative, apart from the held variables' part */
    double excess; /* that part, which those at the wrong bound make */
    double *w, *reduced;
};

/* Collective. */
static void open_method(const struct factor_point *p, struct method_run *run)
{
    const struct undecided *u = &run->u;
    size_t count = p->start == AFRESH ? 0 : u->problem.count;
    const double *whole[] = {p->b, p->multiplier[0], p->multiplier[1]};
    double *block = allocate(COUNT_OF(whole) * count, sizeof(double));
    for (size_t a = 0; a < COUNT_OF(whole); a++)
        for (size_t k = 0; k < count; k++)
            block[a * count + k] = whole[a][u->variable[k]];
    struct iterate start = {
        WM_INTERIOR_POINT, block, block + count, block + 2 * count, {p->level[0], p->level[1]}};
    bool approximate = p->settings->approximate;
    struct hessian hessian =
        woodbury_open(&run->woodbury, u, p->start == SCREENED ? p->w : NULL, approximate);
    interior_point_open(&run->ip, &u->problem, p->h->comm, hessian,
                        p->start == AFRESH ? NULL : &start, approximate || !u->is_whole);
    release(block);
}

static void set_gap(struct method_run *run, double objective, double gap)
{
    run->objective = run->u.held_objective + objective;
    run->gap = gap / greater(fabs(run->objective), DBL_MIN);
}

/* Collective. Finds w, the reduced gradient and the duality gap of the whole problem. */
static void examine(const struct factor_point *p, struct method_run *run)
{
    const struct problem *problem = p->problem;
    size_t columns = p->h->rank;
    double *mismatch = allocate(columns, sizeof(double));
    woodbury_mismatch(&run->woodbury, run->ip.b, mismatch);
    double terms[2] = {dot_product(mismatch, run->woodbury.w, columns) / 2,
                       dot_product(mismatch, mismatch, columns) / 2};
    release(mismatch);
    /* A sum that is not yet met shifts the objective by the level, known to about a width. */
    for (int g = 0; g < problem->groups; g++)
        terms[1] += fabs(run->ip.newton.shortfall[g]) * (fabs(run->ip.level[g]) + p->width);
    for (size_t c = 0; c < columns; c++)
        run->w[c] = run->u.held_w[c] + run->woodbury.w[c];
    double *hw = allocate(p->rows->count, sizeof(double)), excess = 0;
    undecided_apply_to_all(&run->u, run->w, hw);
    for (size_t i = 0; i < problem->count; i++) {
        double g = run->reduced[i] =
            hw[p->rows->slot[i]] + problem->linear[i] - run->ip.level[group_of(problem, i)];
        double b = p->b[i];
        excess +=
            p->undecided[i] ? 0 : greater(g * (b - problem->lower[i]), g * (b - problem->upper[i]));
    }
    release(hw);
    set_gap(run, run->ip.objective + terms[0], interior_point_gap(&run->ip) + terms[1]);
    run->excess = comm_sum(p->h->comm, excess) / greater(fabs(run->objective), DBL_MIN);
}

static double between(double from, double to, double share)
{
    return (1 - share) * from + share * to;
}

/* Moves the point this share of the way to the run's. */
static void accept_step(struct factor_point *p, const struct method_run *run, double share)
{
    for (size_t k = 0; k < run->u.problem.count; k++) {
        size_t i = run->u.variable[k];
        p->b[i] = between(p->b[i], run->ip.b[k], share);
        for (int side = 0; side < 2; side++)
            p->multiplier[side][i] =
                between(p->multiplier[side][i], run->ip.multiplier[side][k], share);
    }
    for (int g = 0; g < MAX_GROUPS; g++)
        p->level[g] = between(p->level[g], run->ip.level[g], share);
    p->objective = run->objective;
    p->gap = run->gap + run->excess;
}

static void accept_examination(struct factor_point *p, const struct method_run *run, double share)
{
    for (size_t c = 0; c < p->h->rank; c++)
        p->w[c] = between(p->w[c], run->w[c], share);
#pragma omp simd
    for (size_t i = 0; i < p->problem->count; i++)
        p->reduced[i] = between(p->reduced[i], run->reduced[i], share);
}

/* Collective. */
static void report_step(const struct factor_point *p)
{
    phase_count(p->h->comm, COUNT_ROUNDS, 1);
    struct solver_progress progress = {
        {WM_INTERIOR_POINT, p->b, p->multiplier[0], p->multiplier[1], {p->level[0], p->level[1]}},
        ++p->solution->iterations,
        p->gap};
    keep_going(p->settings, &progress, p->solution);
}

static double wanted_gap(const struct factor_point *p, const struct method_run *run)
{
    return p->settings->approximate ? APPROXIMATE_GAP
           : run->u.is_whole        ? START_GAP
                                    : HELD_START_GAP;
}

enum run_end {
    ENDED,
    SET_GREW,
    GAVE_UP
};

/* Collective. Returns false if the step fails or is interrupted. */
static bool run_method_iteration(const struct factor_point *p, struct method_run *run)
{
    bool ok = interior_point_step(&run->ip);
    p->solution->interrupted |= run->woodbury.is_interrupted;
    return ok;
}

/* Collective. Iterates without a look at the held variables until the end. */
static enum run_end iterate_unexamined(struct factor_point *p, struct method_run *run)
{
    double wanted = wanted_gap(p, run);
    while (p->iterations++ < MAX_ITERATIONS && run_method_iteration(p, run)) {
        set_gap(run, run->ip.objective, interior_point_gap(&run->ip));
        accept_step(p, run, 1);
        report_step(p);
        if (p->solution->interrupted || p->gap <= wanted)
            break;
    }
    examine(p, run);
    accept_step(p, run, 1);
    accept_examination(p, run, 1);
    return run->u.is_whole || p->solution->interrupted || p->gap <= 2 * wanted ? ENDED : GAVE_UP;
}

/* `count` variables were undecided, and had this complementarity. */
static void let_earliest_go(const struct factor_point *p, struct crossings *crossings, double count,
                            double complementarity)
{
    const struct problem *problem = p->problem;
    double mu = complementarity / (2 * count);
    keep_earliest(crossings, MOST_GROWTH * count);
    for (size_t i = 0; i < problem->count; i++)
        if (crosses(crossings, i))
            let_go(p, i, mu / (problem->upper[i] - problem->lower[i]));
}

/* Collective. Examines each step. One that would take a held variable to the wrong side is cut
 * short, and that variable is let go while it still lies near the central path. */
static enum run_end iterate_examined(struct factor_point *p, struct method_run *run)
{
    while (p->iterations++ < MAX_ITERATIONS) {
        double complementarity = run->ip.complementarity;
        if (!run_method_iteration(p, run))
            break;
        examine(p, run);
        bool done = run->gap + run->excess <= wanted_gap(p, run);
        struct crossings crossings =
            find_crossings(p->h->comm, p->problem->count, p->undecided, p->reduced, run->reduced);
        bool grows = !done && crossings.first_length < CROSSING_LENGTH;
        double share = grows ? lesser(SHORT_OF_CROSSING * crossings.first_length, 1) : 1;
        accept_step(p, run, share);
        accept_examination(p, run, share);
        report_step(p);
        if (grows && !p->solution->interrupted)
            let_earliest_go(p, &crossings, run->ip.total_count,
                            between(complementarity, run->ip.complementarity, share));
        crossings_free(&crossings);
        if (done || p->solution->interrupted)
            return ENDED;
        if (grows)
            return SET_GREW;
    }
    return p->solution->interrupted ? ENDED : GAVE_UP;
}

/* Collective. */
static void snap(const struct factor_point *p, const struct method_run *run)
{
    double *b = allocate(run->u.problem.count, sizeof(double));
    interior_point_snap(&run->ip, b);
    memcpy(p->solution->b, p->b, p->problem->count * sizeof(double));
    for (size_t k = 0; k < run->u.problem.count; k++)
        p->solution->b[run->u.variable[k]] = b[k];
    release(b);
}

/* Collective. */
static enum run_end run_method(struct factor_point *p)
{
    struct method_run run = {.w = allocate(p->h->rank, sizeof(double)),
                             .reduced = allocate(p->problem->count, sizeof(double))};
    enum run_end end = GAVE_UP;
    undecided_open(&run.u, p->problem, p->rows, p->h, p->undecided, p->b);
    if (run.u.is_whole || run.u.has_interior) {
        open_method(p, &run);
        end = p->start == SCREENED ? iterate_examined(p, &run) : iterate_unexamined(p, &run);
        /* Far from the optimum every variable looks free, which is a worse start than none. */
        if (end == ENDED && (p->settings->approximate || p->gap < 1))
            snap(p, &run);
        interior_point_close(&run.ip);
        woodbury_close(&run.woodbury);
    } else if (p->start == SCREENED && p->widenings++ < MOST_WIDENINGS) {
        p->width *= 4;
        let_near_go(p);
        end = SET_GREW;
    }
    undecided_close(&run.u);
    release(run.reduced);
    release(run.w);
    return end;
}

/* Collective. The model of the approximate problem is f(x) = h(x).w. */
static void approximate_solution(const struct factor_point *p)
{
    struct solution *solution = p->solution;
    solution->f = low_rank_expansion(p->h, p->w);
    memcpy(solution->level, p->level, sizeof p->level);
    solution->objective = p->objective;
    solution->violation = p->gap;
    solution->duality_gap = p->gap * fabs(p->objective);
    double lowest = INFINITY;
    for (size_t i = 0; i < p->problem->count; i++)
        if (solution->b[i] < p->problem->upper[i])
            lowest = lesser(p->reduced[i] + p->level[group_of(p->problem, i)], lowest);
    /* The factor is float32, and predictions are not made from it. */
    solution->gradient_floor =
        -comm_max(p->h->comm, -lowest) - FLOAT32_ALLOWANCE * fabs(p->level[0]);
}

void solve_on_factor(const struct problem *problem, const struct row_list *rows,
                     const struct low_rank *h, const struct solver_settings *settings,
                     struct solution *solution)
{
    size_t count = problem->count;
    double *block = allocate_zeroed(4 * count + h->rank, sizeof(double));
    struct factor_point p = {problem,
                             rows,
                             h,
                             settings,
                             solution,
                             .undecided = allocate_zeroed(count, sizeof(bool)),
                             .b = block,
                             .multiplier = {block + count, block + 2 * count},
                             .reduced = block + 3 * count,
                             .w = block + 4 * count,
                             .objective = NAN,
                             .gap = INFINITY};
    if (settings->start && settings->start->stage == WM_INTERIOR_POINT)
        resume(&p, settings->start);
    else
        screen(&p);
    for (enum run_end end; (end = run_method(&p)) != ENDED;) {
        if (end == GAVE_UP && p.start == RESUMED)
            screen(&p);
        else if (end == GAVE_UP)
            let_all_go(&p);
    }
    if (settings->approximate)
        approximate_solution(&p);
    solution->rank = h->rank;
    solution->captured = 1 - low_rank_lacks(h);
    set_current_progress(
        settings, (struct solver_progress){{.stage = WM_FACTOR}, h->rank, low_rank_lacks(h)});
    release(p.undecided);
    release(block);
}
