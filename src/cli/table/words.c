#include "cli/table/words.h"

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"

enum {
    FIRST_ROOM = 16,
    CELL_GRAIN = 1 << 15, /* some tens of microseconds */
};

static uint64_t hash_of(size_t column, struct cell_text text)
{
    uint64_t hash = column, bytes = 0;
    for (size_t k = 0; k < text.length; k++) {
        bytes = bytes << 8 | (unsigned char)text.text[k];
        if (k % sizeof bytes == sizeof bytes - 1)
            hash = digest_add(hash, bytes);
    }
    return digest_add(hash, bytes);
}

/* The one that holds the text, or else the empty one where it would go. */
static uint32_t *bucket_of(const struct words *words, size_t column, struct cell_text text)
{
    size_t mask = 2 * words->room - 1;
    for (size_t b = hash_of(column, text) & mask;; b = (b + 1) & mask) {
        const struct word *word = words->buckets[b] ? &words->items[words->buckets[b] - 1] : NULL;
        if (!word || (word->column == column && word->length == text.length &&
                      memcmp(words->texts + word->start, text.text, text.length) == 0))
            return &words->buckets[b];
    }
}

static void make_room(struct words *words)
{
    words->room = max_size(2 * words->room, FIRST_ROOM);
    words->items = reallocate(words->items, words->room, sizeof *words->items);
    release(words->buckets);
    words->buckets = allocate_zeroed(2 * words->room, sizeof *words->buckets);
    for (size_t w = 0; w < words->count; w++)
        *bucket_of(words, words->items[w].column, word_text(words, w)) = (uint32_t)w + 1;
}

size_t words_add(struct words *words, size_t column, struct cell_text text, size_t cells,
                 size_t line)
{
    if (words->count == words->room)
        make_room(words);
    if (!words->texts || words->text_bytes + text.length > words->text_room) {
        words->text_room = 2 * (words->text_bytes + text.length);
        words->texts = reallocate(words->texts, words->text_room, 1);
    }
    uint32_t *bucket = bucket_of(words, column, text);
    if (*bucket == 0) {
        memcpy(words->texts + words->text_bytes, text.text, text.length);
        words->items[words->count] = (struct word){column, 0, line, words->text_bytes, text.length};
        words->text_bytes += text.length;
        *bucket = (uint32_t)++words->count;
    }
    struct word *word = &words->items[*bucket - 1];
    word->cells += cells;
    word->first_line = min_size(word->first_line, line);
    return *bucket - 1;
}

void words_free(struct words *words)
{
    release(words->items);
    release(words->buckets);
    release(words->texts);
    *words = (struct words){0};
}

struct words words_gather(const struct words *own, struct comm *comm, size_t **numbers,
                          size_t *places)
{
    size_t ranks = (size_t)comm_size(comm), total, *counts = allocate(ranks, sizeof *counts);
    struct word *items =
        comm_allgather_list(comm, own->items, own->count, sizeof *items, &total, counts);
    char *texts = comm_allgather_list(comm, own->texts, own->text_bytes, 1, &total, NULL);
    *places = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        *places = max_size(*places, counts[rank] * ranks);
    *numbers = allocate_zeroed(*places, sizeof **numbers);
    struct words all = {0};
    const struct word *word = items;
    const char *text = texts;
    for (size_t rank = 0; rank < ranks; rank++)
        for (size_t w = 0; w < counts[rank]; w++, text += word++->length)
            (*numbers)[w * ranks + rank] =
                words_add(&all, word->column, (struct cell_text){text, word->length}, word->cells,
                          word->first_line);
    release(texts);
    release(items);
    release(counts);
    return all;
}

struct replacement {
    double *cells;
    const double *values;
    size_t step;
};

static void replace_range(void *context, size_t first, size_t end)
{
    const struct replacement r = *(struct replacement *)context;
    for (size_t k = first; k < end; k++)
        if (isnan(r.cells[k]))
            r.cells[k] = r.values[(bits_of(r.cells[k]) & ~WORD_CELL_BITS) / r.step];
}

void replace_words(double *cells, size_t count, const double *values, size_t step)
{
    parallel_for(count, CELL_GRAIN, replace_range, &(struct replacement){cells, values, step});
}
