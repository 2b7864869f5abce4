#include "backend/cpu/terms.h"

#include <string.h>

#include "core/memory.h"

/* Rounding is in proportion to the running sum, which grows large where a file lists one class
 * after the other. Reorders the sources so that their weights' running sum stays near zero. */
static uint32_t *balance_signs(struct rows rows, real *weights)
{
    uint32_t *index = allocate(rows.count, sizeof(uint32_t));
    real *given = allocate_copy(weights, rows.count, sizeof(real));
    size_t next[2] = {0, 0}; /* by whether it is negative */
    double sum = 0;
    for (size_t k = 0; k < rows.count; k++) {
        for (int negative = 0; negative < 2; negative++)
            while (next[negative] < rows.count && (given[next[negative]] < 0) != negative)
                next[negative]++;
        size_t j = next[next[1] < rows.count && (sum > 0 || next[0] == rows.count)]++;
        index[k] = (uint32_t)row_at(rows, j);
        sum += weights[k] = given[j];
    }
    release(given);
    return index;
}

struct terms terms_make(const struct geometry *geometry, struct rows rows, const double *weights,
                        size_t width, bool local)
{
    struct terms terms = {0};
    terms.weights = scaled_weights(weights, rows.count * width, &terms.scale);
    if (REAL_BITS == 32 && width == 1 && !local)
        rows.index = terms.order = balance_signs(rows, terms.weights);
    terms.sources = sources_make(geometry, rows, local);
    return terms;
}

void terms_free(struct terms *terms)
{
    sources_free(&terms->sources);
    release(terms->weights);
    release(terms->order);
}

/* A packet is this, and then the arrays. */
struct terms_header {
    size_t count, entries, local;
    double scale;
};

/* The next array of a packet, which may be NULL while its size is being found. */
static void *next_array(char *packet, size_t *offset, size_t count, size_t size)
{
    size_t start = *offset;
    *offset += round_up(count * size, PACKET_ALIGNMENT);
    return packet ? packet + start : NULL;
}

static struct terms find_arrays(const struct geometry *geometry, struct terms_header header,
                                char *packet, size_t *bytes)
{
    struct terms terms = {.sources.count = header.count, .scale = header.scale};
    struct sources *sources = &terms.sources;
    size_t padded = round_up(header.count, GROUP_ROWS);
    *bytes = round_up(sizeof header, PACKET_ALIGNMENT);
    if (header.local)
        place_boxes(geometry, sources,
                    next_array(packet, bytes, place_boxes(geometry, sources, NULL), sizeof(real)));
    terms.weights = next_array(packet, bytes, header.count, sizeof(real));
    sources->start = next_array(packet, bytes, header.count, sizeof(size_t));
    sources->length = next_array(packet, bytes, header.count, sizeof(uint32_t));
    sources->term = next_array(packet, bytes, padded, sizeof(real));
    sources->factor = next_array(packet, bytes, padded, sizeof(real));
    sources->value = next_array(packet, bytes, header.entries, sizeof(real));
    if (!geometry->dense)
        sources->column = next_array(packet, bytes, header.entries, sizeof(uint32_t));
    return terms;
}

/* Sparse rows were laid out with room to spare, which stays behind. */
static void copy_entries(const struct sources *from, const struct sources *to, size_t entries)
{
    if (!to->column)
        memcpy(to->value, from->value, entries * sizeof(real));
    for (size_t j = 0, start = 0; j < from->count; start += from->length[j++]) {
        to->start[j] = start;
        to->length[j] = from->length[j];
        if (to->column) {
            memcpy(to->value + start, from->value + from->start[j], from->length[j] * sizeof(real));
            memcpy(to->column + start, from->column + from->start[j],
                   from->length[j] * sizeof(uint32_t));
        }
    }
}

void *pack_terms(const struct geometry *geometry, struct rows rows, const double *weights,
                 bool local, size_t *bytes)
{
    struct terms made = terms_make(geometry, rows, weights, 1, local);
    size_t padded = round_up(rows.count, GROUP_ROWS);
    struct terms_header header = {rows.count, geometry->dense ? padded * geometry->columns : 0,
                                  local, made.scale};
    for (size_t j = 0; !geometry->dense && j < rows.count; j++)
        header.entries += made.sources.length[j];
    find_arrays(geometry, header, NULL, bytes);
    char *packet = memcpy(allocate_zeroed(*bytes, 1), &header, sizeof header);
    struct terms packed = find_arrays(geometry, header, packet, bytes);
    if (local)
        memcpy(packed.sources.boxes[0], made.sources.boxes[0],
               place_boxes(geometry, &(struct sources){.count = rows.count}, NULL) * sizeof(real));
    memcpy(packed.weights, made.weights, rows.count * sizeof(real));
    memcpy(packed.sources.term, made.sources.term, padded * sizeof(real));
    memcpy(packed.sources.factor, made.sources.factor, padded * sizeof(real));
    copy_entries(&made.sources, &packed.sources, header.entries);
    terms_free(&made);
    return packet;
}

struct terms terms_in(const struct geometry *geometry, const void *packet)
{
    size_t bytes;
    return find_arrays(geometry, *(const struct terms_header *)packet, (char *)packet, &bytes);
}
