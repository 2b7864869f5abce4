/* The card's memory, and timed copies to and from it. */
#ifndef WIDEMARGIN_BACKEND_CUDA_MEMORY_H
#define WIDEMARGIN_BACKEND_CUDA_MEMORY_H

#include "backend/cuda/gpu.h"

/* Work is cut into pieces whose size goes with the card's, and room is kept for a few pieces to a
 * stream. Returns how many items of this size make a piece: at least one. */
size_t items_per_piece(const struct gpu *gpu, size_t item_bytes);

/* Whether so many bytes can be kept on the card, beside that room. If not, and unless err is NULL,
 * says that `what` does not fit, and offers the remedy. */
bool gpu_has_room(struct gpu *gpu, size_t bytes, const char *what, const char *remedy,
                  struct error *err);

/* As with the host's memory, unwinding frees what the call has allocated, and a count of zero is
 * fine. A block is freed after the work that is queued on the stream that allocated it. */
void *gpu_allocate(struct gpu_stream *stream, size_t count, size_t size);
void *gpu_allocate_zeroed(struct gpu_stream *stream, size_t count, size_t size);
void gpu_free(struct gpu *gpu, const void *address); /* accepts NULL, and cannot fail */
bool gpu_holds(struct gpu *gpu, const void *address);

/* These return when the copy is complete. Either side may be on the device. */
void gpu_copy(struct gpu_stream *stream, void *to, const void *from, size_t bytes);
void *gpu_upload(struct gpu_stream *stream, const void *from, size_t count, size_t size);
void gpu_add_to_host(struct gpu_stream *stream, double *sums, const double *from, size_t count);

double gpu_transfer_seconds(struct gpu *gpu);

#endif
