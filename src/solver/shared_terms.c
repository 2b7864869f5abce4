#include "solver/shared_terms.h"

#include <string.h>

#include "core/memory.h"

struct shared_terms keep_terms(struct own_terms all)
{
    return (struct shared_terms){.total_size = absolute_sum(all.weights, all.rows.count),
                                 .notes = allocate_copy(all.notes, all.note_bytes, 1),
                                 .note_bytes = all.note_bytes,
                                 .rows = all.rows,
                                 .weights =
                                     allocate_copy(all.weights, all.rows.count, sizeof(double))};
}

/* A message is the packet and then the notes, after this. */
struct message_header {
    _Alignas(PACKET_ALIGNMENT) size_t packet_bytes;
    size_t note_bytes;
    double total_size;
};

static size_t message_bytes(const struct message_header *header)
{
    return sizeof *header + header->packet_bytes + round_up(header->note_bytes, PACKET_ALIGNMENT);
}

static char *make_message(const struct kernel_matrix *matrix, enum precision precision,
                          struct own_terms own, size_t *bytes)
{
    *bytes = 0;
    if (own.rows.count == 0 && own.note_bytes == 0)
        return allocate(0, 1);
    struct message_header header = {0, own.note_bytes, absolute_sum(own.weights, own.rows.count)};
    void *packet = matrix->ops->pack_terms(matrix->table, own.rows, own.weights, precision,
                                           &header.packet_bytes);
    char *message = allocate_zeroed(*bytes = message_bytes(&header), 1);
    *(struct message_header *)message = header;
    memcpy(message + sizeof header, packet, header.packet_bytes);
    if (own.note_bytes > 0)
        memcpy(message + sizeof header + header.packet_bytes, own.notes, own.note_bytes);
    release(packet);
    return message;
}

/* Collective. */
static struct shared_terms share_packets(const struct kernel_matrix *matrix, struct comm *comm,
                                         enum precision precision, struct own_terms own)
{
    size_t bytes;
    char *message = make_message(matrix, precision, own, &bytes);
    struct shared_terms terms = {.packets = allocate((size_t)comm_size(comm), sizeof(void *))};
    terms.messages = comm_allgather_list(comm, message, bytes, 1, &bytes, NULL);
    release(message);
    size_t note_room = 0;
    for (const char *at = terms.messages; at < terms.messages + bytes;
         at += message_bytes((const void *)at))
        note_room += ((const struct message_header *)at)->note_bytes;
    terms.notes = allocate(note_room, 1);
    for (const char *at = terms.messages; at < terms.messages + bytes;
         at += message_bytes((const void *)at)) {
        const struct message_header *header = (const void *)at;
        terms.packets[terms.packet_count++] = header + 1;
        terms.total_size += header->total_size;
        memcpy(terms.notes + terms.note_bytes, at + sizeof *header + header->packet_bytes,
               header->note_bytes);
        terms.note_bytes += header->note_bytes;
    }
    return terms;
}

struct sent_term {
    struct row_tag tag;
    double weight;
};

/* Collective. Only a rank's own rows have their leaves at hand. Others keep their order. */
static struct shared_terms share_as_rows(const struct kernel_matrix *matrix, struct comm *comm,
                                         enum precision precision, struct own_terms own)
{
    struct sent_term *sent = allocate_zeroed(own.rows.count, sizeof *sent);
    for (size_t k = 0; k < own.rows.count; k++) {
        if (own.rows.samples == matrix->samples)
            sent[k].tag = tag_by_space(matrix, comm_rank(comm), row_at(own.rows, k));
        sent[k].weight = own.weights[k];
    }
    struct shared_terms terms = {
        .received = send_rows(
            comm,
            (struct outgoing_rows){own.rows, sent, sizeof *sent, ids_suffice(matrix, precision)},
            NULL)};
    terms.rows = terms.received.rows;
    terms.weights = allocate(terms.rows.count, sizeof *terms.weights);
    sent = terms.received.records;
    for (size_t k = 0; k < terms.rows.count; k++)
        terms.weights[k] = sent[terms.received.origin[k]].weight;
    terms.total_size = absolute_sum(terms.weights, terms.rows.count);
    if (own.notes)
        terms.notes =
            comm_allgather_list(comm, own.notes, own.note_bytes, 1, &terms.note_bytes, NULL);
    return terms;
}

struct shared_terms share_terms(const struct kernel_matrix *matrix, struct comm *comm,
                                enum precision precision, struct own_terms own)
{
    if (comm_size(comm) == 1)
        return keep_terms(own);
    bool packs = matrix->all_on_host && terms_can_be_packed(&matrix->geometry) &&
                 !cache_may_serve(matrix, precision);
    return (packs ? share_packets : share_as_rows)(matrix, comm, precision, own);
}

void shared_terms_free(struct shared_terms *terms)
{
    release(terms->notes);
    release(terms->packets);
    release(terms->messages);
    release(terms->weights);
    shared_rows_free(&terms->received);
}

void add_shared_terms(const struct kernel_matrix *matrix, struct comm *comm,
                      const struct shared_terms *terms, struct targets *targets, double negligible,
                      double *sums)
{
    const struct backend_ops *ops = matrix->ops;
    count_kernel_entries(
        matrix, comm,
        terms->packets
            ? ops->add_packed_sums(targets, terms->packets, terms->packet_count, negligible, sums)
            : ops->add_sums(targets, terms->rows, terms->weights, 1, negligible, sums));
}
