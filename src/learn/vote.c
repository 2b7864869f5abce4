#include "learn/vote.h"

#include <stdbool.h>
#include <string.h>

#include "core/model.h"

struct vote {
    size_t classes;
    pair_value *value;
    void *context;
    uint16_t *opponents; /* every class, and those that have been winning first */
};

enum pair_result {
    PAIR_WON,
    PAIR_LOST,
    PAIR_UNKNOWN,
};

static enum pair_result play(const struct vote *vote, size_t own, size_t other)
{
    double value = own < other ? vote->value(vote->context, own, other)
                               : vote->value(vote->context, other, own);
    if (isnan(value))
        return PAIR_UNKNOWN;
    return (value > 0) == (own < other) ? PAIR_WON : PAIR_LOST;
}

/* Makes the opponent at this place the first. */
static void promote(const struct vote *vote, size_t place)
{
    uint16_t opponent = vote->opponents[place];
    memmove(vote->opponents + 1, vote->opponents, place * sizeof opponent);
    vote->opponents[0] = opponent;
}

/* The pairs that the class is known to lose, counted no further than the limit. */
static size_t count_losses(const struct vote *vote, size_t own, size_t limit, bool *uncertain)
{
    size_t losses = 0;
    for (size_t place = 0; place < vote->classes && losses < limit; place++) {
        if (vote->opponents[place] == own)
            continue;
        enum pair_result result = play(vote, own, vote->opponents[place]);
        *uncertain |= result == PAIR_UNKNOWN;
        if (result == PAIR_LOST) {
            losses++;
            promote(vote, place);
        }
    }
    return losses;
}

size_t vote_winner(size_t classes, pair_value *value, void *context)
{
    if (classes == 2) {
        double only = value(context, 0, 1);
        return isnan(only) ? UNDECIDED : !(only > 0);
    }
    uint16_t opponents[MAX_CLASSES], candidates[MAX_CLASSES];
    struct vote vote = {classes, value, context, opponents};
    /* A class that loses no pair survives a knock-out. */
    opponents[0] = 0;
    for (size_t c = 1; c < classes; c++) {
        opponents[c] = (uint16_t)c;
        if (play(&vote, c, opponents[0]) == PAIR_WON)
            promote(&vote, c);
    }
    size_t best = opponents[0], survivor = best;
    bool uncertain = false;
    size_t fewest = count_losses(&vote, best, classes, &uncertain);
    memcpy(candidates, opponents, classes * sizeof *candidates);
    /* Unknown signs can only add to the others' losses, so only the winner's must all be known. */
    for (size_t k = 0; k < classes && fewest > 0; k++) {
        size_t own = candidates[k], limit = fewest + (own < best);
        bool own_uncertain = false;
        size_t losses = own == survivor ? limit : count_losses(&vote, own, limit, &own_uncertain);
        if (losses < limit) {
            best = own;
            fewest = losses;
            uncertain = own_uncertain;
        }
    }
    return uncertain ? UNDECIDED : best;
}
