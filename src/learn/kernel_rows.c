#include "learn/kernel_rows.h"

#include "backend/cpu/tiles.h"
#include "core/memory.h"
#include "learn/pair_sums.h"

enum {
    /* A block's rows share one reading of the vectors' layout, which then costs little. */
    BLOCK_ROWS = 48,
    /* The tiles take rows in groups that divide this. */
    ROW_MULTIPLE = 6,
    /* From so many classes, one vector's coefficients fill several of the processor's vectors. */
    LONG_LINE_CLASSES = 24,
    /* Decision values that a thread holds, so that some rows share a reading of the coefficients:
     * 16 MB. */
    HELD_VALUES = 2 << 20,
    HELD_ROWS = 8,
};

static const struct tile_ops *tiles_of(const struct support_vectors *vectors)
{
    return tiles(&vectors->matrix->geometry, FLOAT64);
}

void *kernel_rows_lay_out(const struct support_vectors *vectors)
{
    return tiles_of(vectors)->open(&vectors->matrix->geometry, all_rows(&vectors->samples), false,
                                   true);
}

void kernel_rows_free(const struct support_vectors *vectors, void *layout)
{
    if (layout)
        tiles_of(vectors)->close(layout);
}

bool kernel_rows_need_pairs(const struct answers *answers)
{
    return vote_suffices(answers) || answers->model->classes < LONG_LINE_CLASSES;
}

size_t rows_per_block(size_t rows, size_t most)
{
    size_t blocks = round_up(divide_up(rows, most), rows > most ? threads_available() : 1);
    return min_size(rows, round_up(divide_up(rows, blocks), ROW_MULTIPLE));
}

struct kernel_row_pass {
    const struct support_vectors *vectors;
    const struct pair_sum_ops *ops;
    const void *layout;
    const double *by_pair;
    struct rows rows;
    const struct answers *answers;
    size_t block_rows, stride;
};

/* vector_exp2() gives nothing smaller than half of this. */
static const double ENTRY_FLOOR = 0x1p-511;

/* A distance kernel from its definition, down to where float64 underflows. */
static double plain_entry(const wm_kernel *kernel, const struct samples *xs, size_t i,
                          const struct samples *zs, size_t j)
{
    double distance = 0;
    for (size_t a = xs->start[i], b = zs->start[j]; a < xs->start[i + 1] || b < zs->start[j + 1];) {
        bool in_x =
            a < xs->start[i + 1] && (b == zs->start[j + 1] || xs->column[a] <= zs->column[b]);
        bool in_z = !in_x || (b < zs->start[j + 1] && xs->column[a] == zs->column[b]);
        double gap = fabs((in_x ? xs->value[a++] : 0) - (in_z ? zs->value[b++] : 0));
        distance += kernel->type == WM_RBF ? gap * gap : gap;
    }
    return exp(-kernel->gamma * distance);
}

static void redo_tiny_entries(const struct kernel_row_pass *pass, struct rows block,
                              double *entries)
{
    const struct support_vectors *vectors = pass->vectors;
    for (size_t k = 0; k < block.count; k++, entries += pass->stride)
        for (size_t v = 0; v < vectors->samples.count; v++)
            if (entries[v] < ENTRY_FLOOR)
                entries[v] = plain_entry(&vectors->model->kernel, block.samples, block.index[k],
                                         &vectors->samples, v);
}

struct kernel_row {
    const struct kernel_row_pass *pass;
    const double *entries;
};

static double value_of_pair(void *context, size_t i, size_t j)
{
    const struct kernel_row *row = context;
    const struct support_vectors *vectors = row->pass->vectors;
    const struct pair_sum_ops *ops = row->pass->ops;
    const double *coefficients = row->pass->by_pair + pair_offset(vectors, i, j);
    size_t own = class_size(vectors, i);
    double value =
        ops->dot(coefficients, row->entries + vectors->first[i], own) +
        ops->dot(coefficients + own, row->entries + vectors->first[j], class_size(vectors, j)) -
        vectors->model->rho[pair_index(vectors->model->classes, i, j)];
    return isfinite(value) ? value : NAN;
}

static void values_pair_by_pair(const struct kernel_row_pass *pass, const double *entries,
                                double *values)
{
    struct kernel_row row = {pass, entries};
    for (size_t i = 0, classes = pass->vectors->model->classes; i < classes; i++)
        for (size_t j = i + 1; j < classes; j++)
            *values++ = value_of_pair(&row, i, j);
}

/* A class's sums begin the values of its pairs with later classes, and end those with earlier. */
static void values_class_by_class(const struct kernel_row_pass *pass, const double *entries,
                                  size_t rows, double *values, double *sums)
{
    const struct support_vectors *vectors = pass->vectors;
    const struct model *model = vectors->model;
    size_t width = model->classes - 1, pairs = pair_count(model->classes);
    for (size_t c = 0; c <= width; c++) {
        size_t first = vectors->first[c], later = pair_index(model->classes, c, c + 1);
        for (size_t r = 0; r < rows; r++) {
            double *own = values + r * pairs;
            pass->ops->combine_lines(model->coefficients + first * width, width, NULL,
                                     entries + r * pass->stride + first, class_size(vectors, c),
                                     sums);
            for (size_t w = 0, pair = c - 1; w < c; pair += width - ++w)
                own[pair] += sums[w];
#pragma omp simd
            for (size_t w = c; w < width; w++)
                own[later + w - c] = sums[w] - model->rho[later + w - c];
        }
    }
}

/* `values` has room for those of `held` rows, and then for one class's sums. */
static void answer_block(const struct kernel_row_pass *pass, struct rows block,
                         const double *entries, size_t held, double *values)
{
    size_t pairs = pair_count(pass->answers->model->classes);
    for (size_t k = 0; k < block.count; k++, entries += pass->stride) {
        if (vote_suffices(pass->answers)) {
            answer_from_vote(pass->answers, block.index[k], value_of_pair,
                             &(struct kernel_row){pass, entries});
            continue;
        }
        if (pass->by_pair)
            values_pair_by_pair(pass, entries, values);
        else if (k % held == 0)
            values_class_by_class(pass, entries, min_size(held, block.count - k), values,
                                  values + held * pairs);
        answer_from_values(pass->answers, block.index[k], values + k % held * pairs);
    }
}

static void take_blocks(void *context, struct loop *loop)
{
    const struct kernel_row_pass *pass = context;
    size_t classes = pass->answers->model->classes, pairs = pair_count(classes);
    size_t held = pass->by_pair ? 1
                                : min_size(min_size(HELD_ROWS, pass->block_rows),
                                           max_size(HELD_VALUES / pairs, 1));
    size_t entry_count = pass->block_rows * pass->stride;
    double *entries = allocate_aligned(
        entry_count + (vote_suffices(pass->answers) ? 0 : held * pairs + classes), sizeof(double));
    uint32_t index[BLOCK_ROWS];
    for (size_t step; loop_next(loop, &step);) {
        size_t first = step * pass->block_rows;
        struct rows block = {pass->rows.samples, index,
                             min_size(pass->block_rows, pass->rows.count - first)};
        for (size_t k = 0; k < block.count; k++)
            index[k] = (uint32_t)row_at(pass->rows, first + k);
        tiles_of(pass->vectors)->matrix(pass->layout, block, false, entries, pass->stride);
        if (pass->vectors->tiny_entries_count)
            redo_tiny_entries(pass, block, entries);
        answer_block(pass, block, entries, held, entries + entry_count);
    }
    release(entries);
}

void kernel_rows_run(const struct support_vectors *vectors, const void *layout,
                     const double *by_pair, struct rows rows, const struct answers *answers)
{
    /* Narrow vectors are read again sooner than more entries are. Blocks are also small where each
     * row has very many values, since only different blocks' values are made side by side. */
    size_t most = round_up(by_pair ? vectors->samples.columns : 1, 2 * (size_t)ROW_MULTIPLE);
    struct kernel_row_pass pass = {vectors,
                                   pair_sums(FLOAT64),
                                   layout,
                                   by_pair,
                                   rows,
                                   answers,
                                   rows_per_block(rows.count, min_size(most, BLOCK_ROWS)),
                                   round_up(vectors->samples.count, BLOCK_ALIGNMENT)};
    parallel_loop(divide_up(rows.count, pass.block_rows), threads_available(), take_blocks, &pass);
}
