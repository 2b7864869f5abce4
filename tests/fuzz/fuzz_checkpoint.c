/* The checkpoint reader. No mutation gets past the checksum by luck, so each input is also tried
 * with a right checksum after it, and again as the results behind a right header. */
#include <endian.h>
#include <string.h>

#include "core/memory.h"
#include "fuzz.h"
#include "io/checkpoint.h"

enum {
    WORD = sizeof(uint64_t)
};

static void parse(const void *bytes, size_t size)
{
    struct checkpoint checkpoint;
    struct error err = {0};
    if (!checkpoint_parse("fuzz", bytes, size, &checkpoint, &err)) {
        REQUIRE(err.message[0] && !checkpoint.results.items);
        return;
    }
    size_t cells = 0;
    for (size_t r = 0; r < checkpoint.results.count; r++) {
        const struct result *result = &checkpoint.results.items[r];
        REQUIRE(result->key.kind < RESULT_KIND_COUNT);
        REQUIRE(r == 0 || compare_result_keys(result - 1, result) < 0);
        for (size_t row = 1; row < result->rows; row++)
            REQUIRE(result_row(result, row - 1)->id < result_row(result, row)->id);
        cells += result->rows * result->row_bytes / WORD;
    }
    REQUIRE(cells < size / WORD);
    checkpoint_free(&checkpoint);
}

static void parse_sealed(const char *header, size_t header_words, const uint8_t *bytes, size_t size)
{
    size_t count = header_words + size / WORD;
    uint64_t *words = allocate(count + 1, WORD), digest = 0;
    memcpy(mempcpy(words, header, header_words * WORD), bytes, size / WORD * WORD);
    for (size_t i = 0; i < count; i++)
        digest = digest_add(digest, le64toh(words[i]));
    words[count] = htole64(digest);
    parse(words, (count + 1) * WORD);
    release(words);
}

static void fuzz(const uint8_t *bytes, size_t size)
{
    static const char header[] = "WMCHECK\n\1\0\0\0\0\0\0\0"
                                 "0123456789abcdef";
    parse(bytes, size);
    parse_sealed(header, 0, bytes, size);
    parse_sealed(header, sizeof header / WORD, bytes, size);
}
