#include "solver/descent.h"

#include "core/call.h"
#include "core/threads.h"
#include "solver/block_solver.h"
#include "solver/round.h"

enum {
    SMALLEST_BLOCK = 32, /* to which a lack of memory may bring it */
    /* With many free variables a larger block saves more in rounds than it loses in cache misses.
     */
    LARGE_BLOCK = 1024,
    MANY_FREE = 3000,
    /* A badly conditioned problem converges only when one block holds all the free variables, with
     * room to spare. */
    LARGEST_BLOCK = 4096,
    /* The most in a round. On covtype, 32 clashed three times as often and saved few rounds. */
    SPATIAL_BLOCKS = 16,
    /* Every so many rounds, each block joins two regions. One region to a block clashes less: on
     * covtype this took a sixth to two fifths fewer rounds than joining them always. */
    PAIRED_PERIOD = 3,
    /* See review_progress(). The last review comes after 100,000 visits to each variable. */
    FIRST_REVIEW = 100,
    MOST_REVIEWS = 11,
    MOST_FAILURES = 16,
};

/* A block is solved until its violation has fallen this far: further is wasted while the variables
 * outside it are wrong. One that holds the whole set goes on for longer. */
static const double BLOCK_REDUCTION = 0.04;
static const double WHOLE_SET_REDUCTION = 0.01;
/* Pivoting is dearer: on cod-rna, from C = 1e3 to 1e5, 0.15 to 0.3 took a tenth less than 0.04. */
static const double HARD_BLOCK_REDUCTION = 0.2;

/* The blocks are halved when the line search's best length falls under the first of these, and
 * doubled when it is over the second. */
static const double CLASHING_LENGTH = 0.5;
static const double INDEPENDENT_LENGTH = 0.8;

/* Under this many steps for each member, half the rows of a block go unread, and it is quicker to
 * compute the others one at a time. */
static const double FEW_STEPS = 0.5;

/* Of the whole decrease so far: see review_progress(). */
static const double NEGLIGIBLE_GAIN = 1e-4;

/* The violation that noise alone would show, in units of the typical row's noise. Under a local
 * kernel the crowded regions have several times the typical noise. In a badly conditioned problem
 * the variables swing to and fro, and add as much again. */
static const double NOISE_SPREAD = 4;
static const double UNEVEN_NOISE_SPREAD = 16;

struct descent descent_start(const struct active_set *all, const struct solver_settings *settings)
{
    const struct dual_state *dual = all->dual;
    size_t workers = comm_total(dual->comm, threads_available());
    struct descent descent = {
        .settings = settings,
        .workers = workers,
        .variables = all->total,
        .steps_each = INFINITY,
        .next_review = FIRST_REVIEW * all->total,
        .memory = (size_t)-comm_max(dual->comm, -(double)settings->memory),
        .most_blocks = dual->matrix->tree ? SPATIAL_BLOCKS : 1,
    };
    descent.blocks = descent.most_blocks;
    for (size_t i = 0; i < dual->problem->count; i++) {
        double size = dual->b[i] * dual->matrix->magnitude[dual->problem->row[i]];
        descent.squared_norm += size * size;
    }
    descent.squared_norm = comm_sum(dual->comm, descent.squared_norm);
    return descent;
}

/* The entries' errors are independent, so they add in quadrature. */
double rounding_noise(const struct descent *descent, const struct kernel_matrix *matrix,
                      enum precision precision)
{
    return matrix->probe.error[precision] * sqrt(greater(descent->squared_norm, 0));
}

double noise_floor(const struct descent *descent, const struct active_set *set)
{
    const struct kernel_matrix *matrix = set->dual->matrix;
    bool uneven = matrix->tree || (descent->hard && set->precision != FLOAT64);
    double noise = descent->refining
                       ? matrix->probe.error[set->precision] * sqrt(descent->squared_path)
                       : rounding_noise(descent, matrix, set->precision);
    return noise * matrix->typical_magnitude * (uneven ? UNEVEN_NOISE_SPREAD : NOISE_SPREAD);
}

static size_t block_size(const struct descent *descent, const struct active_set *set,
                         const struct optimality *optimality, bool global)
{
    size_t size = optimality->free_count >= MANY_FREE && !global && !set->dual->matrix->cached
                      ? LARGE_BLOCK
                      : USUAL_BLOCK;
    size_t roomy = (size_t)optimality->free_count + USUAL_BLOCK / 2;
    if (descent->hard && (descent->blocks == 1 || set->total <= 2 * (size_t)LARGE_BLOCK))
        size = max_size(size, min_size(roomy, LARGEST_BLOCK));
    while (size > SMALLEST_BLOCK && block_bytes(size) > descent->memory)
        size -= size / 8;
    return size;
}

/* Leaves no worker idle in the last turn, unless there is only one turn. */
static size_t whole_turns(size_t blocks, size_t workers)
{
    return workers > 1 && blocks > workers ? blocks - blocks % workers : blocks;
}

static struct round_plan plan_round(const struct descent *descent, const struct active_set *set,
                                    const struct optimality *optimality, double tolerance,
                                    bool global)
{
    size_t size = block_size(descent, set, optimality, global);
    bool whole = set->total <= size;
    size_t blocks = global ? 1 : max_size(min_size(descent->blocks, set->total / size), 1);
    blocks = whole_turns(blocks, descent->workers);
    return (struct round_plan){
        .blocks = blocks,
        .regions = blocks > 1 && descent->rounds % PAIRED_PERIOD == 0 ? 2 * blocks : blocks,
        .block_size = size,
        .solvers = max_size(min_size(threads_available(), descent->memory / block_bytes(size)), 1),
        /* Blocks that each just met the tolerance would not meet it together. */
        .tolerance = (whole ? 0.9 : 0.5) * tolerance,
        .hard = descent->hard,
        .few_steps = descent->steps_each < FEW_STEPS,
        .most_steps = descent->settings->max_steps
                          ? divide_up(descent->settings->max_steps - descent->steps, blocks)
                          : SIZE_MAX,
        .reduction = whole           ? WHOLE_SET_REDUCTION
                     : descent->hard ? HARD_BLOCK_REDUCTION
                                     : BLOCK_REDUCTION,

        .round = (uint32_t)(descent->rounds % INT32_MAX) + 1,
        .violation = optimality->violation,
        .level = optimality->level,
        .margin = optimality->typical_excess,
        /* A sample brings in more variables that end up unused, each with a dear column. */
        .violator_share = global || (set->dual->matrix->cached && !set->dual->short_lived)
                              ? 0
                              : optimality->bounded_violators / (double)set->total,
    };
}

static void adapt_blocks(struct descent *descent, size_t blocks, bool global, double best_length)
{
    if (blocks > 1 && best_length < CLASHING_LENGTH)
        descent->blocks = blocks / 2;
    else if (blocks > 1 ? best_length > INDEPENDENT_LENGTH : global && descent->blocks == 1)
        descent->blocks = min_size(2 * descent->blocks, descent->most_blocks);
}

/* Problems take up to some tens of visits to each variable. From far beyond that, each doubling of
 * the work is reviewed: a solution that converges gains far less in it than in the one before, and
 * one that is still on its way gains a good share of the whole. */
static void review_progress(struct descent *descent, size_t visits,
                            const struct round_result *result)
{
    descent->visits += visits;
    descent->decrease += result->decrease;
    descent->recent_decrease += result->decrease;
    descent->failures = result->effort.unsolved_blocks ? descent->failures + 1 : 0;
    descent->stalled |= descent->failures == MOST_FAILURES;
    if (descent->visits < descent->next_review)
        return;
    descent->stalled |= descent->recent_decrease > descent->earlier_decrease / 2 &&
                        descent->recent_decrease < NEGLIGIBLE_GAIN * descent->decrease;
    descent->stalled |= ++descent->reviews == MOST_REVIEWS;
    descent->earlier_decrease = descent->recent_decrease;
    descent->recent_decrease = 0;
    descent->next_review *= 2;
}

bool descent_advance(struct descent *descent, struct active_set *set, struct optimality *optimality,
                     double tolerance, bool global, uint32_t *joined)
{
    struct round_plan plan = plan_round(descent, set, optimality, tolerance, global);
    /* Rounds of one block and of many each remember their own working set. */
    struct round_result result = run_round(set, &plan, joined + (plan.blocks > 1 ? set->count : 0));
    descent->rounds++;
    /* The blocks so far have computed as many entries as a quarter of all the columns would take.
     */
    if (set->dual->short_lived && descent->rounds * plan.block_size * plan.block_size >
                                      descent->variables * descent->variables / 4) {
        set->dual->short_lived = false;
        active_set_rest(set);
    }
    descent->steps += result.effort.steps;
    if (!global)
        descent->steps_each = (double)result.effort.steps /
                              (double)min_size(plan.blocks * plan.block_size, set->total);
    descent->squared_path += result.squared_step;
    descent->squared_norm += result.norm_change;
    descent->hard = descent->hard || 2 * result.effort.hard_blocks > plan.blocks;
    adapt_blocks(descent, plan.blocks, global, result.best_length);
    review_progress(descent, min_size(plan.blocks * plan.block_size, set->total), &result);

    const struct solver_settings *settings = descent->settings;
    struct solver_progress progress = {
        {.stage = WM_DECOMPOSITION, .b = set->dual->b}, descent->rounds, optimality->violation};
    unwind_if_asked();
    if (settings->max_steps && descent->steps >= settings->max_steps)
        descent->interrupted = true;
    if (!report_solver_progress(settings, progress))
        descent->interrupted = true;
    *optimality = result.optimality;
    return result.decrease > 0;
}
