/* From a fit's results to its model. Pairs arrive in batches, in order, so that with many classes
 * their results need not all be held at once. */
#ifndef WIDEMARGIN_LEARN_ASSEMBLE_H
#define WIDEMARGIN_LEARN_ASSEMBLE_H

#include "learn/fit.h"

struct assembly {
    const struct trainer *trainer;
    const struct fit *fit;
    struct model *model; /* whose coefficients lie by slot until the end */
    uint32_t *slot_of;   /* by id: a vector's place in the order of first use, plus 1; or 0 */
    int16_t *class_of;   /* by id; negative for a row of no weight */
    size_t ids, slots, capacity;
};

/* Collective. */
struct assembly assembly_start(const struct trainer *trainer, const struct fit *fit,
                               struct model *model);
void assembly_add(struct assembly *assembly, struct pair_batch batch);
/* Collective. Gives the model its vectors, on every rank or else divided among them. */
void assembly_finish(struct assembly *assembly, bool divided);
void assembly_abandon(struct assembly *assembly); /* frees the model too */

/* Collective. All of that, for a complete fit that keeps its model. */
void fit_model(const struct trainer *trainer, const struct fit *fit, struct model *model);

#endif
