#include "learn/teams.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/quantile.h"
#include "core/threads.h"
#include "learn/difficulty.h"
#include "learn/uneven_teams.h"

enum {
    /* With less than this, a large job's blocks are too small to be efficient. */
    BLOCK_MEMORY = 24 << 20,
    BLOCK_PADDING = 256, /* rows: room for a small job's other buffers */
    /* Moving the rows to fewer ranks than this would take as long as it saves. */
    SMALLEST_LONE_TEAM = 4,
    /* With more sequences than this, the easy and the hard ones even out. */
    FEW_FOR_EACH_RANK = 4,
    /* Rows with fewer nonzeros seldom have their entries cached. */
    SHORT_ROW = 50,
};

/* Cores that solve one problem together are half idle when each has this many rows, and rows of
 * this many multiply-adds in all. The first stands for a block's entries, the second for its steps.
 */
static const double BREAK_EVEN_ROWS = 300;
static const double BREAK_EVEN_WORK = 45000;
/* An entry costs its row's length, and the map about as much as this many more values. */
static const double MAP_COST = 12;
/* With fewer than this many times the break-even rows for each rank, the messages of more ranks
 * take longer than they save: in simulation, 20,000 wide rows took 30% longer on 64 ranks than
 * on 16. */
static const double FEWEST_ROWS_FACTOR = 2.5;
/* Rows are not worth moving to a lone team that has more than this share of the ranks. */
static const double LARGEST_LONE_SHARE = 0.7;

/* Problems of one size differ in their work by about this share of it: folds hardly, and class
 * pairs or grid points by a factor of ten from the easiest to the hardest. */
static const double FOLD_SPREAD = 0.1;
static const double SPREAD = 1;
/* What is left of that once the overlap of the classes is allowed for. */
static const double GUESSED_SPREAD = 0.3;

struct job_mix {
    double largest_cost;
    double loads;     /* the total cost, in units of that */
    double rows;      /* of the largest */
    double half_idle; /* rows for each core */
    bool one_pair;
    size_t gammas; /* of a grid */
    /* Whether each team of a grid takes a share of every gamma, which evens out their work. Where
     * entries are cached, it had better keep to a few. */
    bool shares_gammas;
    size_t factor_bytes; /* of a factor that was asked for */
};

static struct job_mix mix_of(const struct trainer *trainer, const struct sequence *sequences,
                             size_t count)
{
    double total = 0, largest = 0;
    size_t rows = 0;
    for (size_t s = 0; s < count; s++) {
        total += sequence_cost(&sequences[s]);
        largest = greater(largest, sequence_cost(&sequences[s]));
        rows = max_size(rows, sequences[s].rows);
    }
    size_t columns = min_size(
        trainer->settings.factor_rank > 0 ? (size_t)trainer->settings.factor_rank : 0, rows);
    double length = (double)trainer->data_bytes / (double)trainer->facts.rows /
                    (sizeof(double) + sizeof(uint32_t));
    size_t gammas = trainer->progress.activity == WM_GRID_SEARCH
                        ? sequences[count - 1].matrix - sequences[0].matrix + 1
                        : 1;
    return (struct job_mix){largest,
                            total / largest,
                            (double)rows,
                            BREAK_EVEN_ROWS +
                                BREAK_EVEN_WORK / (length + (double)columns + MAP_COST),
                            trainer_pairs(trainer) == 1,
                            gammas,
                            gammas > 1 && length < SHORT_ROW,
                            (rows + columns) * columns * sizeof(double)};
}

/* How unlike the teams' sequences are. */
static double spread_among(const struct job_mix *mix, size_t sequences, size_t teams)
{
    bool has_each_gamma = mix->shares_gammas && sequences % (mix->gammas * teams) == 0;
    return mix->one_pair && (mix->gammas == 1 || has_each_gamma) ? FOLD_SPREAD : SPREAD;
}

/* In units of the largest sequence's time on one core. The slowest team has a few more jobs than
 * the mean, or harder ones. */
static double time_in_teams(const struct job_mix *mix, double teams, double cores_each,
                            double spread)
{
    double turns = ceil(mix->loads / teams);
    double unevenness = teams > 1 ? 1 + spread / sqrt(turns) : 1;
    return turns * unevenness * (1 / cores_each + mix->half_idle / mix->rows);
}

static size_t threads_that_fit(const struct job_mix *mix, size_t memory)
{
    size_t block_bytes =
        (size_t)lesser(BLOCK_MEMORY, pow(mix->rows + BLOCK_PADDING, 2) * sizeof(double));
    return min_size(threads_available(), max_size(memory / (block_bytes + mix->factor_bytes), 1));
}

size_t choose_threads(const struct trainer *trainer, const struct sequence *sequences, size_t count,
                      size_t memory)
{
    struct job_mix mix = mix_of(trainer, sequences, count);
    if (count == 1 || mix.factor_bytes > memory)
        return 0;
    /* Threads take the next sequence when they are free, so its difficulty does not matter. */
    size_t threads = threads_that_fit(&mix, memory);
    return time_in_teams(&mix, (double)threads, 1, 0) <=
                   time_in_teams(&mix, 1, (double)threads_available(), 0)
               ? threads
               : 0;
}

/* Each sequence in turn goes to the team with the least work so far. Among those of one cost, a
 * team may then take neighbours, which share a class or a gamma, and so rows and cached entries. */
static uint32_t *assign_to_teams(const struct sequence *sequences, size_t count, size_t teams,
                                 bool neighbours)
{
    uint32_t *order = sequences_by_cost(sequences, count);
    uint32_t *chosen = allocate(count, sizeof *chosen), *team_of = allocate(count, sizeof *team_of);
    double *load = allocate_zeroed(teams, sizeof *load);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct sequence *like = &sequences[order[first]];
        for (; end < count && costs_about_the_same(like, &sequences[order[end]]); end++) {
            chosen[end] = 0;
            for (uint32_t team = 1; team < teams; team++)
                chosen[end] = load[team] < load[chosen[end]] ? team : chosen[end];
            load[chosen[end]] += sequence_cost(like);
        }
        if (neighbours)
            qsort(chosen + first, end - first, sizeof *chosen, compare_uint32);
    }
    for (size_t k = 0; k < count; k++)
        team_of[order[k]] = chosen[k];
    release(load);
    release(chosen);
    release(order);
    return team_of;
}

static struct teams even_teams(const struct sequence *sequences, size_t count, size_t teams,
                               size_t size, bool neighbours)
{
    size_t *first = allocate(teams + 1, sizeof *first);
    for (size_t team = 0; team <= teams; team++)
        first[team] = team * size;
    return (struct teams){teams, first,
                          teams > 1 ? assign_to_teams(sequences, count, teams, neighbours)
                                    : allocate_zeroed(count, sizeof(uint32_t))};
}

/* The number and the size of the even teams that would finish soonest. Returns their time. */
static double best_even_teams(const struct team_request *request, const struct job_mix *mix,
                              size_t *teams, size_t *size)
{
    double least = time_in_teams(mix, 1, request->threads * (double)*size, 0);
    for (size_t each = request->smallest;
         request->count > 1 && each <= request->largest && 2 * each <= request->ranks; each++) {
        size_t count = min_size(request->ranks / each, request->count);
        double spread = spread_among(mix, request->count, count);
        double time = time_in_teams(mix, (double)count, request->threads * (double)each, spread);
        if (each == 1)
            time = lesser(time, time_in_teams(mix, (double)count * request->threads, 1, spread));
        if (time < least) {
            least = time;
            *teams = count;
            *size = each;
        }
    }
    return least;
}

struct teams choose_teams(const struct trainer *trainer, const struct sequence *sequences,
                          size_t count)
{
    size_t ranks = (size_t)comm_size(trainer->comm), teams = 1, size = ranks;
    if (ranks == 1 || count == 0)
        return even_teams(sequences, count, teams, size, true);
    struct job_mix mix = mix_of(trainer, sequences, count);
    size_t smallest = max_size(divide_up(trainer->data_bytes, trainer->dealt_bytes),
                               divide_up(mix.factor_bytes, trainer->settings.memory));
    /* A power of two, for which the collectives take the fewest steps. */
    size_t useful = (size_t)exp2(round(log2(mix.rows / (FEWEST_ROWS_FACTOR * mix.half_idle))));
    /* The polls for checkpoints and time take all the ranks, which a team's own messages must not
     * hold up. */
    bool may_split = !monitor_is_active(&trainer->monitor);
    struct team_request request = {
        sequences,
        NULL,
        count,
        &trainer->classes,
        ranks,
        .smallest = max_size(smallest, 1),
        .largest = may_split ? max_size(max_size(useful, smallest), SMALLEST_LONE_TEAM) : 1,
        .threads = (double)comm_total(trainer->comm, threads_available()) / (double)ranks,
        .serial_share = mix.half_idle / mix.rows};
    if (may_split && (double)request.largest < LARGEST_LONE_SHARE * (double)ranks)
        size = request.largest;
    double even_time = best_even_teams(&request, &mix, &teams, &size);
    if (count <= FEW_FOR_EACH_RANK * ranks && sequences[count - 1].matrix == 0 &&
        request.smallest <= min_size(request.largest, ranks / 2))
        request.costs = costs_by_overlap(trainer, sequences, count);
    if (request.costs) {
        double time;
        struct teams uneven = plan_uneven_teams(&request, &time);
        release(request.costs);
        if ((1 + GUESSED_SPREAD) * time < even_time * mix.largest_cost)
            return uneven;
        teams_free(&uneven);
    }
    return even_teams(sequences, count, teams, size, !mix.shares_gammas);
}

void teams_free(struct teams *teams)
{
    release(teams->first);
    release(teams->of_sequence);
}
