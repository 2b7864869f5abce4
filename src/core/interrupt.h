/* Interruptible steps: local computations that may take many seconds, during which a training run
 * must still report progress, save checkpoints and obey its time limit.
 *
 *     begin_interruptible_step(multiply_adds);
 *     compute();                            // its loops test is_step_interrupted()
 *     if (!end_interruptible_step())
 *         discard the results
 *
 * All the ranks of a solver begin and end each step together, and call no collective in between.
 * That leaves the handler free to call collectives of its own. Steps do not nest. Without a
 * handler, or below a minimum size, a step always completes and costs nothing. */
#ifndef WIDEMARGIN_CORE_INTERRUPT_H
#define WIDEMARGIN_CORE_INTERRUPT_H

#include "core/runtime.h"

/* Borrows `handler`, which may be nullptr, for this thread's steps. Returns the previous one. */
const struct interrupt_handler *set_interrupt_handler(const struct interrupt_handler *handler);

/* Collective. `multiply_adds` estimates one rank's work, and is the same on every rank. */
void begin_interruptible_step(double multiply_adds);

/* Collective. Returns false, on every rank, if any part of the step may have been skipped. */
bool end_interruptible_step(void);

/* True if this thread works on a step whose results will be discarded. A loop that leaves nothing
 * behind but those results should then end. It also calls unwind_if_asked(). */
bool is_step_interrupted(void);

#endif
