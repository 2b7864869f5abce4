/* Where a context's numerics run. */
#ifndef WIDEMARGIN_BACKEND_DEVICE_H
#define WIDEMARGIN_BACKEND_DEVICE_H

#include <stddef.h>
#include <stdint.h>

#include "backend/backend.h"

struct device;

/* Returns at once. A GPU that is asked for starts in the background, while the data is read; an
 * automatic device leaves the driver alone until there is work enough. The ranks on a host take its
 * GPUs in turn. */
struct device *device_start(wm_device choice, int host_rank);
/* Waits for the start, and says why a device that was asked for cannot be used. A GPU is used only
 * if its results agree with the CPU's on a few small problems. */
bool device_wait(struct device *device, struct error *err);
/* These cannot fail, and need no call. */
void device_abandon(struct device *device); /* for a cleanup: stops it, but does not release it */
void device_stop(struct device *device);    /* accepts NULL */

/* All that follow come after device_wait(). */

/* "cuda" if the GPU has had work and has not been given up; otherwise "cpu". */
const char *device_kind(const struct device *device);
const char *device_description(struct device *device); /* the card, or the instruction set */

/* A number, not 0, that no other call in this process has returned. */
uint64_t device_new_key(void);
/* Prediction cannot see how many rows are to come, so it goes by those so far. Notes that a GPU
 * would save these seconds on one more batch for the model with this key, and returns the saving to
 * choose this batch's backend by. Accepts NULL. */
double device_add_batch(struct device *device, uint64_t key, double seconds);

/* The memory of a GPU that has started. A fault unwinds the call that allocates or copies. */
void *device_allocate(struct device *device, size_t bytes);
void device_free(struct device *device, void *address); /* accepts NULL */

/* The collectives' struct device_hooks, with the device as their context. The first and the last
 * cannot fail, so a collective on the host's memory meets no fault of the device. */
bool device_holds(void *device, const void *address);
void device_copy(void *device, void *to, const void *from, size_t bytes);
double device_transfer_seconds(void *device);

/* Of a device that has started, or the CPU's for NULL. `seconds` is what a GPU would save: see
 * workload.h. An automatic device starts its GPU here, the first time that this is worth it. For
 * the calling thread only. */
struct backend device_backend(struct device *device, double seconds);

#endif
