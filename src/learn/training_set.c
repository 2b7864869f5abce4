#include "learn/training_set.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "parallel/redeal.h"

/* A counting sort of the rows that have a weight. */
static void list_by_class(struct training_set *set, size_t classes)
{
    size_t count = set->samples->count;
    size_t *start = allocate_zeroed(classes + 2, sizeof *start);
    for (size_t i = 0; i < count; i++)
        start[set->class_of[i] + 2] += set->members[i].weight > 0;
    for (size_t c = 0; c < classes; c++)
        start[c + 2] += start[c + 1];
    set->by_class = allocate(count, sizeof *set->by_class);
    for (size_t i = 0; i < count; i++)
        if (set->members[i].weight > 0)
            set->by_class[start[set->class_of[i] + 1]++] = (uint32_t)i;
    set->class_start = start;
}

static void allocate_members(struct training_set *set, const struct samples *samples)
{
    set->samples = samples;
    set->members = allocate_zeroed(samples->count, sizeof *set->members);
    set->class_of = allocate_zeroed(samples->count, sizeof *set->class_of);
}

void training_set_create(struct training_set *set, const struct training_data *data,
                         const struct classes *classes)
{
    allocate_members(set, data->samples);
    for (size_t i = 0; i < data->samples->count; i++) {
        if (row_weight(data, i) == 0)
            continue;
        const struct class_info *class = classes->count == 1
                                             ? classes->by_index
                                             : class_with_label(classes, data->samples->label[i]);
        set->class_of[i] = class->index;
        set->members[i].weight = row_weight(data, i) * class->factor;
        set->members[i].given_fold = data->folds ? (uint32_t)data->folds[i] + 2 : 0;
    }
    list_by_class(set, classes->count);
}

/* A row's claim to a place in some order. */
struct ticket {
    uint64_t key;
    uint32_t class;
    uint32_t origin;
};

static int compare_tickets(const void *left, const void *right)
{
    const struct ticket *a = left, *b = right;
    if (a->class != b->class)
        return a->class < b->class ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

/* Each ticket's place by class and key. Sorts the tickets. */
static uint32_t *rank_tickets(struct ticket *tickets, size_t count)
{
    uint32_t *place = allocate(count, sizeof *place);
    for (size_t k = 0; k < count; k++)
        tickets[k].origin = (uint32_t)k;
    if (count > 0)
        qsort(tickets, count, sizeof *tickets, compare_tickets);
    for (size_t k = 0; k < count; k++)
        place[tickets[k].origin] = (uint32_t)k;
    return place;
}

void training_set_shuffle(struct training_set *set, struct comm *comm, size_t classes,
                          uint64_t seed)
{
    /* A stream of its own, so that the folds are independent of the solver's draws. */
    uint64_t stream = random_bits(seed, UINT64_MAX - 1);
    size_t count = set->class_start[classes], total;
    struct ticket *mine = allocate(count, sizeof *mine);
    for (size_t k = 0; k < count; k++) {
        uint32_t row = set->by_class[k];
        mine[k] = (struct ticket){.key = random_bits(stream, set->samples->id[row]),
                                  .class = set->class_of[row]};
    }
    size_t *counts = allocate_zeroed((size_t)comm_size(comm), sizeof *counts);
    struct ticket *all = comm_gather_list(comm, mine, count, sizeof *all, &total, counts, 0);
    uint32_t *places = rank_tickets(all, total);
    uint32_t *positions = comm_scatter_list(comm, places, counts, sizeof *places, &count, 0);
    for (size_t k = 0; k < count; k++)
        set->members[set->by_class[k]].position = positions[k];
    release(positions);
    release(places);
    release(all);
    release(counts);
    release(mine);
}

struct dealt_row {
    struct row_info member;
    uint32_t class;
};

/* Lists each row once for every team that uses it, unless `rows` is NULL, and counts them. A
 * class's rows go round a team's ranks from a different place on each rank, so that the remainders
 * even out. A lone team gets the deal that so many ranks would have had, and so takes their path.
 */
static size_t list_copies(const struct training_set *set, size_t classes, struct teams teams,
                          const bool *uses, size_t rank, uint32_t *rows, uint32_t *destination)
{
    size_t count = 0, *seen = allocate_zeroed(classes, sizeof *seen);
    for (size_t row = 0; row < set->samples->count; row++) {
        if (set->members[row].weight == 0)
            continue;
        size_t c = set->class_of[row];
        size_t place = teams.count == 1 ? set->samples->id[row] : rank + c + seen[c]++;
        for (size_t team = 0; team < teams.count; team++) {
            if (rows && uses[team * classes + c]) {
                rows[count] = (uint32_t)row;
                destination[count] = (uint32_t)(teams.first[team] + place % team_size(teams, team));
            }
            count += uses[team * classes + c];
        }
    }
    release(seen);
    return count;
}

void training_set_deal(struct training_set *dealt, struct samples *samples,
                       const struct training_set *mine, struct comm *comm, size_t classes,
                       struct teams teams, const bool *uses)
{
    size_t rank = (size_t)comm_rank(comm);
    size_t count = list_copies(mine, classes, teams, uses, rank, NULL, NULL);
    uint32_t *rows = allocate(2 * count, sizeof *rows), *destination = rows + count;
    list_copies(mine, classes, teams, uses, rank, rows, destination);
    struct dealt_row *sent = allocate(count, sizeof *sent);
    for (size_t k = 0; k < count; k++)
        sent[k] = (struct dealt_row){mine->members[rows[k]], mine->class_of[rows[k]]};
    void *records;
    *samples = redeal_rows(
        comm, (struct outgoing_rows){{mine->samples, rows, count}, sent, sizeof *sent, false},
        destination, &records);
    if (mine->samples->feature)
        samples->feature =
            allocate_copy(mine->samples->feature, samples->columns, sizeof *samples->feature);
    allocate_members(dealt, samples);
    for (size_t i = 0; i < samples->count; i++) {
        const struct dealt_row *row = (struct dealt_row *)records + i;
        dealt->members[i] = row->member;
        dealt->class_of[i] = row->class;
    }
    list_by_class(dealt, classes);
    release(records);
    release(sent);
    release(rows);
}

void training_set_free(struct training_set *set)
{
    release(set->members);
    release(set->class_of);
    release(set->by_class);
    release(set->class_start);
    *set = (struct training_set){0};
}

enum role role_in(struct split split, const struct row_info *member)
{
    size_t position = member->position;
    if (member->weight == 0)
        return ROLE_UNUSED;
    if (split.folds > 0) {
        if ((member->given_fold ? member->given_fold - (size_t)2 : position % split.folds) ==
            split.fold)
            return split.inner == NO_FOLD ? ROLE_HELD_OUT : ROLE_UNUSED;
        /* Close the gaps that the fold leaves, so that the inner folds are stratified too. */
        if (!member->given_fold)
            position -= (position + split.folds - 1 - split.fold) / split.folds;
    }
    return (int)(position % PROBABILITY_FOLDS) == split.inner ? ROLE_HELD_OUT : ROLE_TRAINING;
}

uint32_t *training_set_select(const struct training_set *set, const uint32_t classes[2],
                              struct split split, enum role role, size_t *count)
{
    const uint32_t *list = set->by_class;
    size_t a = set->class_start[classes[0]], a_end = set->class_start[classes[0] + 1];
    size_t b = set->class_start[classes[1]], b_end = set->class_start[classes[1] + 1];
    if (classes[0] == classes[1])
        b = b_end;
    uint32_t *rows = allocate(a_end - a + b_end - b, sizeof *rows);
    *count = 0;
    while (a < a_end || b < b_end) {
        uint32_t row = b == b_end || (a < a_end && list[a] < list[b]) ? list[a++] : list[b++];
        if (role_in(split, &set->members[row]) == role)
            rows[(*count)++] = row;
    }
    return rows;
}
