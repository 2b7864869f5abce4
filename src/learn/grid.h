/* Grid search. */
#ifndef WIDEMARGIN_LEARN_GRID_H
#define WIDEMARGIN_LEARN_GRID_H

#include "learn/trainer.h"

/* Collective. Moves the trainer to the best point. On failure the grid is left zeroed. */
bool trainer_search(struct trainer *trainer, const wm_search_settings *settings, wm_grid *grid,
                    struct error *err);
void grid_free(wm_grid *grid);

#endif
