#include "io/timing_file.h"

#include "io/json.h"

const char *const timing_text_keys[] = {
    "run_id",    "tool",    "command",     "data",         "settings",    "device",
    "allreduce", "version", "mpi_version", "blas_version", "blas_kernel", NULL,
};

const struct timing_key timing_rank_keys[] = {
    {"rank_threads", offsetof(struct timing_rank, threads), KEY_LIST},
    {"cores", offsetof(struct timing_rank, cores), KEY_LIST},
    {"rows", offsetof(struct timing_rank, rows), KEY_LIST},
    {"peak_memory_bytes", offsetof(struct timing_rank, peak_memory_bytes), KEY_LIST},
    {"peak_working_memory_bytes", offsetof(struct timing_rank, peak_working_bytes), KEY_LIST},
    {0},
};

const struct timing_key timing_tally_keys[] = {
    {"computation", offsetof(struct tally, seconds[COMPUTATION]), KEY_LIST},
    {"communication", offsetof(struct tally, seconds[COMMUNICATION]), KEY_LIST},
    {"synchronization", offsetof(struct tally, seconds[SYNCHRONIZATION]), KEY_LIST},
    {"transfer", offsetof(struct tally, transfer_seconds), KEY_LIST},
    {"repeated", offsetof(struct tally, repeated_seconds), KEY_LIST},
    {"calls", offsetof(struct tally, calls), KEY_MAX},
    {"bytes", offsetof(struct tally, bytes), KEY_MAX},
    {"rounds", offsetof(struct tally, counts[COUNT_ROUNDS]), KEY_MAX},
    {"kernel_entries", offsetof(struct tally, counts[COUNT_KERNEL_ENTRIES]), KEY_SUM},
    {"flops", offsetof(struct tally, counts[COUNT_FLOPS]), KEY_SUM},
    {0},
};

/* An object whose first member has been written. */
struct json_writer {
    FILE *out;
    int indent;
    const struct timing *timing;
};

static void write_key(const struct json_writer *writer, const char *key)
{
    fprintf(writer->out, ",\n%*s\"%s\": ", writer->indent, "", key);
}

static void write_number(const struct json_writer *writer, const char *key, double value)
{
    write_key(writer, key);
    json_write_number(writer->out, value);
}

/* Each key's member of `records`, which has one record of `size` bytes for each rank. */
static void write_members(const struct json_writer *writer, const struct timing_key *keys,
                          const void *records, size_t size)
{
    int ranks = writer->timing->rank_count;
    for (const struct timing_key *key = keys; key->name; key++) {
        const double *first = (const double *)records + key->offset / sizeof(double);
        if (key->form != KEY_LIST) {
            struct spread spread = spread_of(first, size, ranks);
            write_number(writer, key->name, key->form == KEY_MAX ? spread.max : spread.sum);
            continue;
        }
        write_key(writer, key->name);
        for (size_t r = 0; r < (size_t)ranks; r++) {
            fputs(r ? ", " : "[", writer->out);
            json_write_number(writer->out, first[r * size / sizeof(double)]);
        }
        fputc(']', writer->out);
    }
}

static void write_rank_texts(const struct json_writer *writer, const char *key, size_t offset)
{
    write_key(writer, key);
    for (int r = 0; r < writer->timing->rank_count; r++) {
        fputs(r ? ", " : "[", writer->out);
        json_write_text(writer->out, (const char *)&writer->timing->ranks[r] + offset);
    }
    fputc(']', writer->out);
}

static void write_phases(const struct json_writer *parent, const struct timing_phase *first)
{
    struct json_writer writer = {parent->out, parent->indent + 3, parent->timing};
    write_key(parent, "phases");
    fputc('[', writer.out);
    for (const struct timing_phase *phase = first; phase; phase = phase->next) {
        fprintf(writer.out, "%s\n%*s\"name\": ", phase == first ? "" : ",", writer.indent, "{");
        json_write_text(writer.out, phase->name);
        write_members(&writer, timing_tally_keys, phase->ranks, sizeof *phase->ranks);
        struct phase_figures figures = phase_figures(writer.timing, phase);
        write_number(&writer, "share", figures.share);
        write_number(&writer, "imbalance", figures.imbalance);
        write_number(&writer, "gflops", figures.gflops);
        if (phase->first_child)
            write_phases(&writer, phase->first_child);
        fputc('}', writer.out);
    }
    fputc(']', writer.out);
}

static void write_totals(const struct json_writer *writer)
{
    const struct timing *timing = writer->timing;
    const struct timing_phase *total = &timing->total;
    struct efficiencies pop = timing_efficiencies(timing);
    write_number(writer, "wall_seconds", timing->wall_seconds);
    write_number(writer, "mpi_start_seconds", timing->mpi_start_seconds);
    write_number(writer, "idle_barrier_seconds", timing->idle_barrier_seconds);
    write_number(writer, "timing_cost_seconds", timing->timing_cost_seconds);
    write_number(writer, "repeated_seconds", TALLY_SPREAD(timing, total, repeated_seconds).max);
    write_number(writer, "rounds", TALLY_SPREAD(timing, total, counts[COUNT_ROUNDS]).max);
    write_number(writer, "kernel_entries",
                 TALLY_SPREAD(timing, total, counts[COUNT_KERNEL_ENTRIES]).sum);
    write_number(writer, "load_balance", pop.load_balance);
    write_number(writer, "communication_efficiency", pop.communication_efficiency);
    write_number(writer, "parallel_efficiency", pop.parallel_efficiency);
}

void timing_write(const struct timing *timing, FILE *out)
{
    struct json_writer writer = {out, 1, timing};
    fprintf(out, "{\"format\": %d", TIMING_FORMAT);
    for (size_t i = 0; i < TIMING_TEXT_COUNT; i++) {
        write_key(&writer, timing_text_keys[i]);
        json_write_text(out, timing->text[i]);
    }
    write_number(&writer, "ranks", timing->rank_count);
    write_number(&writer, "threads", timing->ranks[0].threads);
    write_key(&writer, "timing_barrier");
    fputs(timing->timing_barrier ? "true" : "false", out);
    write_totals(&writer);
    write_rank_texts(&writer, "hosts", offsetof(struct timing_rank, host));
    write_rank_texts(&writer, "devices", offsetof(struct timing_rank, device));
    write_members(&writer, timing_rank_keys, timing->ranks, sizeof *timing->ranks);
    write_phases(&writer, timing->total.first_child);
    fputs("}\n", out);
}
