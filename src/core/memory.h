/* Allocation. No function here returns NULL: running out of memory unwinds the call (call.h), which
 * releases every block that the call has allocated. If the call returns, its blocks live on. */
#ifndef WIDEMARGIN_CORE_MEMORY_H
#define WIDEMARGIN_CORE_MEMORY_H

#include <stddef.h>

/* A count of zero is fine. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *allocate_copy(const void *source, size_t count, size_t size) __attribute__((returns_nonnull));
char *allocate_text(const char *text) __attribute__((returns_nonnull));
/* For NULL, or a block from one of those four. */
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* Aligned to a cache line: for vector code, and for BLAS, whose sums may depend on alignment. */
void *allocate_aligned(size_t count, size_t size) __attribute__((returns_nonnull));

/* Working memory is what the `memory` setting caps: the factor, the blocks and the caches. It is
 * aligned, and counted so that the timing report can give its peak. */
void *working_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Takes the page faults of a block that holds nothing yet. */
void touch_pages(void *block, size_t bytes);

void release(const void *block); /* accepts NULL */

/* If the call is unwound before the block is released, cleanup(block) runs before anything is,
 * newest first. It closes files and the like, and neither allocates nor releases. */
void on_unwind(void *block, void (*cleanup)(void *block));

/* Lets a block outlive an unwinding, because it now belongs to something older than the call. */
void *keep(void *block);

/* The two ends of a call, for call.c. */
struct call;
void allocations_keep(struct call *call);
void allocations_release(struct call *call);

#endif
