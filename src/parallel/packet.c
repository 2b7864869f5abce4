#include "parallel/packet.h"

#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"

/* A packet is this, and then an array for each field, so that it is unpacked in a few copies. */
struct packet_header {
    size_t rows, entries, columns;
    size_t has_labels, has_ids;
};

enum packet_field {
    FIELD_LENGTH,
    FIELD_LABEL,
    FIELD_ID,
    FIELD_RECORD,
    FIELD_VALUE,
    FIELD_COLUMN,
    PACKET_FIELDS,
};

/* Where each field starts, and then the packet's size. */
static void find_fields(const struct packet_header *header, size_t record_size,
                        size_t offset[PACKET_FIELDS + 1])
{
    const size_t bytes[PACKET_FIELDS] = {
        [FIELD_LENGTH] = header->rows * sizeof(uint32_t),
        [FIELD_LABEL] = header->has_labels * header->rows * sizeof(double),
        [FIELD_ID] = header->has_ids * header->rows * sizeof(uint32_t),
        [FIELD_RECORD] = header->rows * record_size,
        [FIELD_VALUE] = header->entries * sizeof(double),
        [FIELD_COLUMN] = header->entries * sizeof(uint32_t)};
    offset[0] = sizeof *header;
    for (size_t f = 0; f < PACKET_FIELDS; f++)
        offset[f + 1] = offset[f] + bytes[f];
}

static uint32_t length_of(struct outgoing_rows outgoing, size_t k)
{
    const size_t *start = outgoing.rows.samples->start + row_at(outgoing.rows, k);
    return outgoing.ids_only ? 0 : (uint32_t)(start[1] - start[0]);
}

static struct packet_header header_for(struct outgoing_rows outgoing)
{
    const struct samples *x = outgoing.rows.samples;
    struct packet_header header = {outgoing.rows.count, 0, x->columns, x->label != NULL,
                                   x->id != NULL};
    for (size_t k = 0; k < header.rows; k++)
        header.entries += length_of(outgoing, k);
    return header;
}

size_t packet_bytes(struct outgoing_rows outgoing)
{
    struct packet_header header = header_for(outgoing);
    size_t offset[PACKET_FIELDS + 1];
    find_fields(&header, outgoing.record_size, offset);
    return offset[PACKET_FIELDS];
}

/* Copies elements first .. first + count - 1 of an array, which may be NULL if there are none. */
static void put(char *packet, size_t *offset, const void *array, size_t first, size_t count,
                size_t size)
{
    if (array)
        memcpy(packet + *offset, (const char *)array + first * size, count * size);
    *offset += count * size;
}

void pack_rows(struct outgoing_rows outgoing, char *packet)
{
    const struct samples *x = outgoing.rows.samples;
    struct packet_header header = header_for(outgoing);
    size_t offset[PACKET_FIELDS + 1];
    find_fields(&header, outgoing.record_size, offset);
    memcpy(packet, &header, sizeof header);
    put(packet, &offset[FIELD_RECORD], outgoing.records, 0, header.rows, outgoing.record_size);
    for (size_t k = 0; k < header.rows; k++) {
        if (!outgoing.ids_only)
            prefetch_row(outgoing.rows, k);
        size_t i = row_at(outgoing.rows, k);
        uint32_t length = length_of(outgoing, k);
        put(packet, &offset[FIELD_LENGTH], &length, 0, 1, sizeof length);
        put(packet, &offset[FIELD_LABEL], x->label, i, 1, sizeof *x->label);
        put(packet, &offset[FIELD_ID], x->id, i, 1, sizeof *x->id);
        put(packet, &offset[FIELD_VALUE], x->value, x->start[i], length, sizeof *x->value);
        put(packet, &offset[FIELD_COLUMN], x->column, x->start[i], length, sizeof *x->column);
    }
}

/* An empty set with room for the rows of all the packets. */
static struct samples room_for(const char *packets, size_t bytes, size_t record_size,
                               void **records)
{
    struct packet_header all = {0}, header;
    size_t offset[PACKET_FIELDS + 1];
    for (const char *packet = packets; packet < packets + bytes; packet += offset[PACKET_FIELDS]) {
        memcpy(&header, packet, sizeof header);
        find_fields(&header, record_size, offset);
        all.rows += header.rows;
        all.entries += header.entries;
        all.columns = max_size(all.columns, header.columns);
        all.has_labels |= header.has_labels;
        all.has_ids |= header.has_ids;
    }
    if (record_size > 0)
        *records = allocate(all.rows, record_size);
    return (struct samples){
        .start = allocate_zeroed(all.rows + 1, sizeof(size_t)),
        .column = allocate(all.entries, sizeof(uint32_t)),
        .value = allocate(all.entries, sizeof(double)),
        .label = all.has_labels ? allocate(all.rows, sizeof(double)) : NULL,
        .id = all.has_ids ? allocate(all.rows, sizeof(uint32_t)) : NULL,
        .columns = all.columns,
    };
}

/* Copies a field to an array, from element `first` on. */
static void take(const char *packet, const size_t *offset, void *array, size_t first, size_t size)
{
    if (array)
        memcpy((char *)array + first * size, packet + offset[0], offset[1] - offset[0]);
}

struct samples unpack_rows(const char *packets, size_t bytes, size_t record_size, void **records)
{
    struct samples x = room_for(packets, bytes, record_size, records);
    size_t offset[PACKET_FIELDS + 1];
    for (const char *packet = packets; packet < packets + bytes; packet += offset[PACKET_FIELDS]) {
        struct packet_header header;
        memcpy(&header, packet, sizeof header);
        find_fields(&header, record_size, offset);
        take(packet, &offset[FIELD_LABEL], x.label, x.count, sizeof *x.label);
        take(packet, &offset[FIELD_ID], x.id, x.count, sizeof *x.id);
        take(packet, &offset[FIELD_RECORD], record_size ? *records : NULL, x.count, record_size);
        take(packet, &offset[FIELD_VALUE], x.value, x.start[x.count], sizeof *x.value);
        take(packet, &offset[FIELD_COLUMN], x.column, x.start[x.count], sizeof *x.column);
        for (size_t k = 0; k < header.rows; k++, x.count++) {
            uint32_t length;
            memcpy(&length, packet + offset[FIELD_LENGTH] + k * sizeof length, sizeof length);
            x.start[x.count + 1] = x.start[x.count] + length;
        }
    }
    return x;
}
