#include "solver/working_set.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "core/order.h"
#include "parallel/phase.h"
#include "solver/block_solver.h"
#include "solver/partition.h"
#include "solver/shared_block.h"

/* A member as it travels. */
struct sent_member {
    struct row_tag tag;
    uint32_t number, block;
    struct member member;
};

static bool sends_ids_only(const struct active_set *set, const struct round_plan *plan)
{
    return !plan->hard && ids_suffice(set->dual->matrix, set->precision);
}

/* Blocks are dealt to the ranks there and back, which evens out their sizes. Fewer blocks than
 * ranks are spaced out, so that their messages share no link and no step of a gather. */
static uint32_t owner_of(size_t block, size_t blocks, size_t ranks)
{
    if (blocks < ranks)
        return (uint32_t)(block * ranks / blocks);
    return (uint32_t)(block / ranks % 2 ? ranks - 1 - block % ranks : block % ranks);
}

/* The selected variables lie scattered in memory, so the threads share the wait for them. */
struct member_pass {
    const struct active_set *set;
    struct working_set *work;
    const uint32_t *block_of; /* by region */
    const uint32_t *order;    /* of sending */
    uint32_t *rows;
    struct sent_member *sent;
};

static void fetch_members(void *context, size_t first, size_t end)
{
    const struct member_pass *pass = context;
    const struct active_set *set = pass->set;
    const struct dual_state *dual = set->dual;
    for (size_t k = first; k < end; k++) {
        size_t position = pass->work->own.position[k], i = set->variable[position];
        pass->work->members[k] = (struct member){dual->b[i],
                                                 set->gradient[position],
                                                 dual->problem->lower[i],
                                                 dual->problem->upper[i],
                                                 group_in(set->state[position]),
                                                 pass->work->own.region[k]};
    }
}

static void address_members(void *context, size_t first, size_t end)
{
    const struct member_pass *pass = context;
    const struct active_set *set = pass->set;
    const struct selection *own = &pass->work->own;
    int rank = comm_rank(set->dual->comm);
    for (size_t k = first; k < end; k++)
        pass->rows[k] = set->rows.row[set->rows.slot[own->position[pass->order[k]]]];
    for (size_t k = first; k < end; k++) {
        uint32_t number = pass->order[k];
        pass->sent[k] =
            (struct sent_member){tag_by_space(set->dual->matrix, rank, pass->rows[k]), number,
                                 pass->block_of[own->region[number]], pass->work->members[number]};
    }
}

/* Collective. Of several blocks each goes to its owner alone. A single one goes to all ranks, which
 * need most of its rows for the update anyway. */
static struct shared_rows send_members(const struct active_set *set, const struct round_plan *plan,
                                       struct working_set *work)
{
    const struct kernel_matrix *matrix = set->dual->matrix;
    struct comm *comm = set->dual->comm;
    size_t count = work->own.count, ranks = (size_t)comm_size(comm);
    uint32_t *block_of = blocks_of_regions(comm, work->members, count, plan->regions, plan->blocks);

    size_t *counts = allocate_zeroed(ranks, sizeof *counts);
    uint32_t *owner = allocate(count, sizeof *owner), *rows = allocate(count, sizeof *rows);
    for (size_t k = 0; k < count; k++)
        counts[owner[k] = owner_of(block_of[work->own.region[k]], plan->blocks, ranks)]++;
    uint32_t *order = order_by_key(owner, count, ranks);
    struct sent_member *sent = allocate(count, sizeof *sent);
    parallel_for(count, VARIABLE_GRAIN, address_members,
                 &(struct member_pass){set, work, block_of, order, rows, sent});
    struct outgoing_rows outgoing = {
        {matrix->samples, rows, count}, sent, sizeof *sent, sends_ids_only(set, plan)};
    struct shared_rows held = send_rows(comm, outgoing, plan->blocks > 1 ? counts : NULL);
    release(order);
    release(rows);
    release(owner);
    release(counts);
    release(block_of);
    return held;
}

struct working_set working_set_select(struct active_set *set, const struct round_plan *plan,
                                      uint32_t *joined)
{
    struct selection_request request = {plan->regions, set->count, plan->round, plan->violation,
                                        plan->violator_share};
    if (set->total > plan->block_size)
        request.quota = plan->blocks * plan->block_size * set->count / set->total / request.regions;
    struct working_set work = {.own = select_working_set(set, &request, joined)};
    work.members = allocate(work.own.count, sizeof *work.members);
    parallel_for(work.own.count, VARIABLE_GRAIN, fetch_members,
                 &(struct member_pass){.set = set, .work = &work});
    work.held = send_members(set, plan, &work);
    return work;
}

static const struct sent_member *held_at(const struct working_set *work, size_t k)
{
    return (const struct sent_member *)work->held.records + work->held.origin[k];
}

/* Block k is the held members places[start[k]] up to places[start[k + 1]]. */
struct block_queue {
    const struct active_set *set;
    const struct round_plan *plan;
    const struct working_set *work;
    uint32_t *places;
    size_t *start;
    void *kernel;   /* of a single block, if the ranks have computed it */
    double *solved; /* per held member, its new b */
    struct effort *efforts;
};

static void solve_block(const struct block_queue *queue, size_t number)
{
    const struct working_set *work = queue->work;
    const struct dual_state *dual = queue->set->dual;
    const uint32_t *places = queue->places + queue->start[number];
    size_t count = queue->start[number + 1] - queue->start[number];
    struct member *members = allocate(count, sizeof *members);
    uint32_t *index = allocate(count, sizeof(uint32_t));
    for (size_t k = 0; k < count; k++) {
        members[k] = held_at(work, places[k])->member;
        index[k] = work->held.index[places[k]];
    }
    struct block block = {.members = members,
                          .rows = {work->held.rows.samples, index, count},
                          .groups = dual->problem->groups,
                          .precision = queue->set->precision,
                          .tolerance = queue->plan->tolerance,
                          .reduction = queue->plan->reduction,
                          .hard = queue->plan->hard,
                          .few_steps = queue->plan->few_steps,
                          .most_steps = queue->plan->most_steps,
                          .kernel = queue->kernel,
                          .ids_only = sends_ids_only(queue->set, queue->plan)};
    queue->efforts[number] = block_solve(dual->matrix, dual->comm, &block);
    for (size_t k = 0; k < count; k++)
        queue->solved[places[k]] = members[k].b;
    release(index);
    release(members);
}

static void take_blocks(void *context, struct loop *loop)
{
    for (size_t number; loop_next(loop, &number);)
        solve_block(context, number);
}

/* Collective. Where entries are dear, the other ranks help with them. */
static void solve_single_block(struct block_queue *queue)
{
    const struct kernel_matrix *matrix = queue->set->dual->matrix;
    struct comm *comm = queue->set->dual->comm;
    struct rows rows = queue->work->held.rows;
    if (comm_size(comm) > 1 && matrix->all_on_host &&
        cache_may_serve(matrix, queue->set->precision) && !queue->plan->hard)
        queue->kernel = block_kernel_from_ranks(matrix, comm, rows, queue->set->precision);
    /* The active-set method is cubic. Wherever it is interrupted, its point is feasible. */
    begin_interruptible_step(queue->plan->hard ? pow((double)rows.count, 3) : 0);
    repeated_begin(comm);
    if (comm_rank(comm) == 0)
        solve_block(queue, 0);
    repeated_end(comm);
    end_interruptible_step();
    comm_broadcast(comm, queue->solved, rows.count, ELEMENT_FLOAT64, 0);
}

/* Collective. Regression's two variables of a row make one term. */
static void share_step(struct working_set *work, const struct block_queue *queue)
{
    const struct dual_state *dual = queue->set->dual;
    size_t held_count = work->held.rows.count, move_count = 0, count = 0;
    struct move *moves = allocate(held_count, sizeof *moves);
    double *weights = allocate(held_count, sizeof *weights);
    uint32_t *rows = work->moved_rows = allocate(held_count, sizeof *rows);
    for (size_t k = 0; k < held_count; k++) {
        const struct sent_member *held = held_at(work, k);
        double step = queue->solved[k] - held->member.b;
        if (step == 0)
            continue;
        moves[move_count++] = (struct move){held->tag.home, held->number, queue->solved[k]};
        const uint32_t *id = work->held.rows.samples->id;
        if (count > 0 && id[rows[count - 1]] == id[work->held.index[k]])
            step += weights[--count];
        rows[count] = work->held.index[k];
        weights[count++] = step;
    }
    struct own_terms own = {
        {work->held.rows.samples, rows, count}, weights, moves, move_count * sizeof *moves};
    work->step = queue->plan->blocks > 1
                     ? share_terms(dual->matrix, dual->comm, queue->set->precision, own)
                     : keep_terms(own);
    release(weights);
    release(moves);
}

void working_set_solve(struct working_set *work, const struct active_set *set,
                       const struct round_plan *plan)
{
    size_t count = work->held.rows.count;
    struct block_queue queue = {set,
                                plan,
                                work,
                                .start = allocate_zeroed(plan->blocks + 1, sizeof(size_t)),
                                .solved = allocate(count, sizeof(double)),
                                .efforts = allocate_zeroed(plan->blocks, sizeof(struct effort))};
    uint32_t *block = allocate(count, sizeof *block);
    for (size_t k = 0; k < count; k++)
        queue.start[(block[k] = held_at(work, k)->block) + 1]++;
    size_t own_blocks = 0;
    for (size_t b = 0; b < plan->blocks; b++) {
        own_blocks += queue.start[b + 1] > 0;
        queue.start[b + 1] += queue.start[b];
    }
    queue.places = order_by_key(block, count, plan->blocks);
    if (plan->blocks == 1)
        solve_single_block(&queue);
    else
        parallel_queue(plan->blocks, max_size(min_size(plan->solvers, own_blocks), 1), take_blocks,
                       &queue);
    for (size_t b = 0; b < plan->blocks; b++) {
        work->effort.steps += queue.efforts[b].steps;
        work->effort.hard_blocks += queue.efforts[b].hard_blocks;
        work->effort.unsolved_blocks += queue.efforts[b].unsolved_blocks;
    }
    share_step(work, &queue);
    release(block);
    release(queue.places);
    release(queue.start);
    release(queue.solved);
    release(queue.efforts);
}

void working_set_free(struct working_set *work)
{
    shared_terms_free(&work->step);
    release(work->moved_rows);
    shared_rows_free(&work->held);
    release(work->members);
    selection_free(&work->own);
}
