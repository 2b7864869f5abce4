#include "backend/cpu/coarse.h"

#include <string.h>

struct coarse_table coarse_open(const struct geometry *geometry, const struct samples *samples)
{
    struct coarse_table table = {geometry, samples, {0}, NULL};
    if (samples)
        table.kept = quantized(COARSE)->make(geometry, all_rows(samples), 0);
    return table;
}

void coarse_close(struct coarse_table *table)
{
    quantized_rows_free(&table->kept);
    release(table->place_of_id);
}

void coarse_replicate(struct coarse_table *table, size_t id_limit, list_gatherer *gather,
                      void *context)
{
    size_t count = table->samples->count, total;
    struct quantized_rows own = table->kept, *all = &table->kept;
    all->words = gather(context, own.words, count, own.pairs * sizeof *own.words, &total);
    all->scale = gather(context, own.scale, count, sizeof *own.scale, &total);
    all->scale = reallocate(all->scale, 2 * total, sizeof *own.scale);
    float *term = gather(context, own.term, count, sizeof *own.term, &total);
    all->term = memcpy(all->scale + total, term, total * sizeof *term);
    uint32_t *id = gather(context, table->samples->id, count, sizeof *id, &total);
    table->place_of_id = allocate(id_limit, sizeof *table->place_of_id);
    for (size_t k = 0; k < total; k++)
        table->place_of_id[id[k]] = (uint32_t)k;
    release(id);
    release(term);
    quantized_rows_free(&own);
}

/* A list, and what had to be made for it. */
struct coarse_list {
    struct quantized_list list;
    struct quantized_rows rows;
    uint32_t *index;
};

static void list_open(const struct coarse_table *table, struct rows rows, struct coarse_list *made)
{
    *made = (struct coarse_list){.list = {&table->kept, rows.index, rows.count}};
    if (table->place_of_id) {
        made->list.index = made->index = allocate(rows.count, sizeof *made->index);
        for (size_t k = 0; k < rows.count; k++)
            made->index[k] = table->place_of_id[rows.samples->id[row_at(rows, k)]];
    } else if (rows.samples != table->samples) {
        made->rows = quantized(COARSE)->make(table->geometry, rows, 0);
        made->list = (struct quantized_list){&made->rows, NULL, rows.count};
    }
}

static void list_close(struct coarse_list *made)
{
    quantized_rows_free(&made->rows);
    release(made->index);
}

void *coarse_lay_out(const struct coarse_table *table, struct rows targets)
{
    struct coarse_list made;
    list_open(table, targets, &made);
    void *layout = quantized(COARSE)->lay_out(made.list);
    list_close(&made);
    return layout;
}

static void compute(const struct coarse_table *table, const void *layout, struct rows sources,
                    bool triangle, bool fixed, void *out, size_t stride)
{
    struct coarse_list made;
    list_open(table, sources, &made);
    quantized(COARSE)->matrix(layout, made.list, triangle, fixed, out, stride);
    list_close(&made);
}

void coarse_matrix(const struct coarse_table *table, const void *layout, struct rows sources,
                   bool fixed, void *out, size_t stride)
{
    compute(table, layout, sources, false, fixed, out, stride);
}

void coarse_block(const struct coarse_table *table, struct rows targets, struct rows sources,
                  bool triangle, float *block, size_t stride)
{
    void *layout = coarse_lay_out(table, targets);
    compute(table, layout, sources, triangle, false, block, stride);
    release(layout);
}
