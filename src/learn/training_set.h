/* The training rows as a learner sees them: their classes, weights and folds. */
#ifndef WIDEMARGIN_LEARN_TRAINING_SET_H
#define WIDEMARGIN_LEARN_TRAINING_SET_H

#include "learn/classes.h"

enum {
    PROBABILITY_FOLDS = 5,
    NO_FOLD = -1,
};

struct row_info {
    double weight;     /* the row's, times its class's */
    uint32_t position; /* among all ranks' rows, shuffled within each class, class after class */
    uint32_t start_vector; /* its place among a warm start's vectors, plus 1; or 0 */
    uint32_t given_fold;   /* the user's, plus 2, so that 1 is none of them; 0 if folds are drawn */
};

/* The rows that one rank can pose problems on, by ascending id. A zeroed struct may be freed. */
struct training_set {
    const struct samples *samples;
    struct row_info *members;
    uint32_t *class_of;
    /* Class c is the rows by_class[k] for class_start[c] <= k < class_start[c + 1], ascending. */
    uint32_t *by_class;
    size_t *class_start;
};

void training_set_create(struct training_set *set, const struct training_data *data,
                         const struct classes *classes);
/* Collective. Fills in the positions, which owe nothing to the rank count. */
void training_set_shuffle(struct training_set *set, struct comm *comm, size_t classes,
                          uint64_t seed);
/* Ranks that solve problems together. They are consecutive, and ranks past the last team are idle.
 */
struct teams {
    size_t count;
    size_t *first; /* each team's first rank, and then the first that is idle */
    uint32_t *of_sequence;
};

static inline size_t team_size(struct teams teams, size_t team)
{
    return teams.first[team + 1] - teams.first[team];
}

/* An idle rank's is the count. */
static inline size_t team_of_rank(struct teams teams, size_t rank)
{
    size_t team = 0;
    while (team < teams.count && teams.first[team + 1] <= rank)
        team++;
    return team;
}

/* Collective. Deals the rows of the classes for which uses[team * classes + class] holds among each
 * team's ranks, and makes this rank's into a new set over `samples`. */
void training_set_deal(struct training_set *dealt, struct samples *samples,
                       const struct training_set *mine, struct comm *comm, size_t classes,
                       struct teams teams, const bool *uses);
void training_set_free(struct training_set *set);

/* Which rows a problem leaves out. Dealing the positions round to the folds stratifies them. */
struct split {
    size_t folds; /* of the cross-validation; 0 outside one */
    size_t fold;
    int inner; /* the probability fold, cut from the rows that remain; or NO_FOLD */
};

enum role {
    ROLE_TRAINING,
    ROLE_HELD_OUT, /* by the innermost fold */
    ROLE_UNUSED,
};

enum role role_in(struct split split, const struct row_info *member);

/* The rows of two classes, or of one named twice, that have this role. The caller frees them. */
uint32_t *training_set_select(const struct training_set *set, const uint32_t classes[2],
                              struct split split, enum role role, size_t *count);

#endif
