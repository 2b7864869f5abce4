#include "core/memory.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/runtime.h"

enum {
    PAGE = 4 << 10,
    MEGABYTE = 1 << 20,
    HUGE_PAGE = 2 << 20,
    HEADER = sizeof(struct allocation),
};

_Static_assert(HEADER % _Alignof(max_align_t) == 0 && (size_t)HEADER <= CACHE_LINE, "alignment");

/* The size of the address space, or 0 if that is unknown. It allocates nothing. */
static double measure_mapped_bytes(void)
{
    char text[32] = "";
    int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    bool ok = read(descriptor, text, sizeof text - 1) > 0;
    close(descriptor);
    return ok ? (double)strtoull(text, nullptr, 10) * (double)sysconf(_SC_PAGESIZE) : 0;
}

static void describe_remedy(double needed_bytes, double working_bytes, char *text, size_t size)
{
    struct rlimit address_limit = {RLIM_INFINITY, 0}, data_limit = {RLIM_INFINITY, 0};
    getrlimit(RLIMIT_AS, &address_limit);
    getrlimit(RLIMIT_DATA, &data_limit);
    bool is_data_limit = data_limit.rlim_cur < address_limit.rlim_cur;
    rlim_t limit = is_data_limit ? data_limit.rlim_cur : address_limit.rlim_cur;
    int length = 0;
    if (working_bytes > needed_bytes / 4)
        length = snprintf(text, size, "set `memory` below the %.0f MB that it takes, or ",
                          working_bytes / MEGABYTE);
    if (limit == RLIM_INFINITY)
        snprintf(text + length, size - (size_t)length, "use more hosts, or hosts with more memory");
    else
        snprintf(text + length, size - (size_t)length, "raise ulimit -%c from %.0f MB",
                 is_data_limit ? 'd' : 'v', (double)limit / MEGABYTE);
}

static _Noreturn void fail_allocation(double bytes, bool is_working_memory)
{
    struct runtime *runtime = current_runtime();
    double needed_bytes = measure_mapped_bytes() + bytes;
    double working_bytes =
        (runtime ? (double)runtime->working_bytes : 0) + (is_working_memory ? bytes : 0);
    char remedy[160];
    describe_remedy(needed_bytes, working_bytes, remedy, sizeof remedy);
    unwind(WM_NO_MEMORY, "out of memory: the process needs at least %.0f MB; %s",
           needed_bytes / MEGABYTE, remedy);
}

static size_t total_bytes(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - CACHE_LINE)
        fail_allocation((double)count * (double)size, false);
    return bytes;
}

static struct allocation *header_of(const void *block)
{
    return (struct allocation *)block - 1;
}

/* Threads contend only when one releases another's block, and then for a few instructions. */
static void lock_list(struct allocation_list *list)
{
    while (atomic_exchange_explicit(&list->busy, true, memory_order_acquire))
        sched_yield();
}

static void unlock_list(struct allocation_list *list)
{
    atomic_store_explicit(&list->busy, false, memory_order_release);
}

static void enlist(struct allocation *header, struct allocation_list *list)
{
    header->list = list;
    if (!list)
        return;
    lock_list(list);
    header->previous = NULL;
    header->next = list->newest;
    if (list->newest)
        list->newest->previous = header;
    list->newest = header;
    unlock_list(list);
}

static void delist(struct allocation *header)
{
    struct allocation_list *list = header->list;
    if (!list)
        return;
    lock_list(list);
    *(header->previous ? &header->previous->next : &list->newest) = header->next;
    if (header->next)
        header->next->previous = header->previous;
    unlock_list(list);
    header->list = NULL;
}

/* Page faults on fresh memory cost as much as a pass over it; huge pages take most of that away. */
static void ask_for_huge_pages(void *start, size_t bytes)
{
    size_t offset = (uintptr_t)start % PAGE;
    if (bytes >= HUGE_PAGE)
        madvise((char *)start - offset, bytes + offset, MADV_HUGEPAGE);
}

static void *adopt(char *start, size_t offset, size_t bytes)
{
    if (!start)
        fail_allocation((double)bytes, false);
    ask_for_huge_pages(start, bytes);
    struct allocation *header = (struct allocation *)(start + offset);
    *header = (struct allocation){.offset = offset};
    struct call *call = this_thread.call;
    enlist(header, call ? &call->lists[this_thread.number] : NULL);
    return header + 1;
}

void *allocate(size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);
    return adopt(malloc(HEADER + bytes), 0, bytes);
}

void *allocate_zeroed(size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);
    return adopt(calloc(HEADER + bytes, 1), 0, bytes);
}

void *allocate_copy(const void *source, size_t count, size_t size)
{
    void *copy = allocate(count, size);
    return count && size ? memcpy(copy, source, count * size) : copy;
}

char *allocate_text(const char *text)
{
    return allocate_copy(text, strlen(text) + 1, 1);
}

void *reallocate(void *block, size_t count, size_t size)
{
    if (!block)
        return allocate(count, size);
    size_t bytes = total_bytes(count, size);
    struct allocation *header = header_of(block);
    struct allocation_list *list = header->list;
    delist(header);
    struct allocation *moved = realloc(header, HEADER + bytes);
    if (!moved) {
        enlist(header, list);
        fail_allocation((double)bytes, false);
    }
    enlist(moved, list);
    ask_for_huge_pages(moved, bytes);
    return moved + 1;
}

/* By hand, since posix_memalign() passes malloc's per-thread caches by, and fragments its heap. */
static void *allocate_cache_lines(size_t bytes, bool is_working_memory)
{
    char *start = malloc(HEADER + CACHE_LINE + bytes);
    if (!start)
        fail_allocation((double)bytes, is_working_memory);
    return adopt(start, -((uintptr_t)start + HEADER) % CACHE_LINE, bytes);
}

void *allocate_aligned(size_t count, size_t size)
{
    return allocate_cache_lines(total_bytes(count, size), false);
}

void *working_allocate(size_t count, size_t size)
{
    void *block = allocate_cache_lines(total_bytes(count, size), true);
    struct runtime *runtime = current_runtime();
    if (!runtime)
        return block;
    size_t bytes = header_of(block)->working_bytes = count * size;
    size_t now = atomic_fetch_add(&runtime->working_bytes, bytes) + bytes;
    size_t peak = runtime->working_peak;
    while (peak < now && !atomic_compare_exchange_weak(&runtime->working_peak, &peak, now))
        continue;
    return block;
}

void touch_pages(void *block, size_t bytes)
{
    for (size_t byte = 0; byte < bytes; byte += PAGE)
        ((volatile char *)block)[byte] = 0;
}

void release(const void *block)
{
    if (!block)
        return;
    struct allocation *header = header_of(block);
    delist(header);
    if (header->working_bytes && current_runtime())
        current_runtime()->working_bytes -= header->working_bytes;
    free((char *)header - header->offset);
}

void on_unwind(void *block, void (*cleanup)(void *block))
{
    struct allocation *header = header_of(block);
    header->cleanup = cleanup;
    delist(header);
    enlist(header, this_thread.call ? &this_thread.call->with_cleanups : NULL);
}

void *keep(void *block)
{
    if (block)
        delist(header_of(block));
    return block;
}

static void empty_lists(struct call *call, bool releasing)
{
    for (size_t k = 0; k <= call->list_count; k++) {
        struct allocation_list *list =
            k < call->list_count ? &call->lists[k] : &call->with_cleanups;
        for (struct allocation *header = list->newest, *next; header; header = next) {
            next = header->next;
            header->list = NULL;
            header->previous = header->next = NULL; /* or a leak checker would follow them */
            if (releasing)
                release(header + 1);
        }
    }
}

void allocations_keep(struct call *call)
{
    empty_lists(call, false);
}

void allocations_release(struct call *call)
{
    for (struct allocation *header = call->with_cleanups.newest; header; header = header->next)
        header->cleanup(header + 1);
    empty_lists(call, true);
}
