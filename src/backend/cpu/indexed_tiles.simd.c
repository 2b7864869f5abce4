/* The operations of tiles.h on wide, sparse rows, through an inverted index of the targets. */
#include <string.h>

#include "backend/cpu/inverted_index.h"
#include "backend/cpu/sources.h"
#include "backend/entry.h"
#include "core/interrupt.h"
#include "core/memory.h"

/* The targets in runs, each with an index. Those that are not kept are made as they are needed. */
struct indexed_targets {
    const struct geometry *geometry;
    struct rows rows;
    size_t runs;
    size_t *first; /* of each run, and then the end */
    struct inverted_index *kept;
};

/* The end of a run of rows that begins here: within the limits, and of at least one row. */
static size_t run_end(const struct geometry *geometry, struct rows rows, size_t first,
                      size_t most_rows, size_t most_entries)
{
    size_t end = first;
    for (size_t entries = 0;
         end < min_size(rows.count, first + most_rows) && entries < most_entries; end++)
        entries += geometry_row_size(geometry, rows.samples, row_at(rows, end));
    return end;
}

static struct inverted_index index_of_run(const struct indexed_targets *targets, size_t run,
                                          struct encoded_row *scratch)
{
    return index_make(targets->geometry, targets->rows, targets->first[run],
                      targets->first[run + 1] - targets->first[run], scratch);
}

static void keep_indices(void *context, struct loop *loop)
{
    const struct indexed_targets *targets = context;
    struct encoded_row scratch = encoded_row_make(targets->geometry);
    for (size_t run; loop_next(loop, &run);)
        targets->kept[run] = index_of_run(targets, run, &scratch);
    encoded_row_free(&scratch);
}

static void *open_targets(const struct geometry *geometry, struct rows rows, bool local,
                          bool reused)
{
    (void)local;
    struct indexed_targets *targets = allocate(1, sizeof *targets);
    *targets =
        (struct indexed_targets){geometry, rows, 0, allocate(rows.count + 1, sizeof(size_t)), NULL};
    /* Few rows still make a run for each thread. */
    size_t most_rows = min_size(INDEX_ROWS, round_up(divide_up(rows.count, threads_available()),
                                                     4 * (size_t)BLOCK_ALIGNMENT));
    for (targets->first[0] = 0; targets->first[targets->runs] < rows.count; targets->runs++)
        targets->first[targets->runs + 1] =
            run_end(geometry, rows, targets->first[targets->runs], most_rows, INDEX_ENTRIES);
    if (reused) {
        targets->kept = allocate(targets->runs, sizeof *targets->kept);
        parallel_loop(targets->runs, threads_available(), keep_indices, targets);
    }
    return targets;
}

static void close_targets(void *layout)
{
    struct indexed_targets *targets = layout;
    for (size_t run = 0; targets->kept && run < targets->runs; run++)
        index_free(&targets->kept[run]);
    release(targets->kept);
    release(targets->first);
    release(targets);
}

/* What a shared column adds. The sparse distance is |x| - |x - z|, of which -|z| is there whether
 * or not the target has the column. */
SIMD_INLINE vec add_shared(bool distance, vec sum, vec x, vec z)
{
    return distance ? add_metric(METRIC_SPARSE_DISTANCE, sum + vector_abs(z), x, z)
                    : add_metric(METRIC_PRODUCT, sum, x, z);
}

/* Finding a list and reading it each miss the cache. Taken so many at a time, the misses overlap.
 */
enum {
    LISTS_AHEAD = 32
};

SIMD_INLINE void fetch_lists(const struct inverted_index *index, const uint32_t *column,
                             size_t count, struct posting_list *lists)
{
    for (size_t k = 0; k < count; k++)
        lists[k] = *index_find(index, column[k]);
    for (size_t k = 0; k < count; k++) {
        size_t start = lists[k].count == UINT32_MAX ? 0 : lists[k].start;
        __builtin_prefetch(index->row + start);
        __builtin_prefetch(index->value + start);
    }
}

SIMD_INLINE real add_columns(bool distance, const struct inverted_index *index,
                             const struct sources *sources, size_t j, real *sums)
{
    const uint32_t *column = sources->column + sources->start[j];
    const real *value = sources->value + sources->start[j];
    real size = 0;
    struct posting_list lists[LISTS_AHEAD];
    for (size_t k = 0; k < sources->length[j]; k++) {
        if (k % LISTS_AHEAD == 0)
            fetch_lists(index, column + k, min_size(LISTS_AHEAD, sources->length[j] - k), lists);
        struct posting_list list = lists[k % LISTS_AHEAD];
        vec z = splat(value[k]);
        size += distance ? vector_abs(z)[0] : 0;
        if (list.count == UINT32_MAX) {
            const real *line = index->lines + list.start * index->stride;
            for (size_t i = 0, stride = index->stride; i < stride; i += LANES)
                store(sums + i, add_shared(distance, load(sums + i), load(line + i), z));
            continue;
        }
        for (size_t e = list.start; e < list.start + list.count; e++) {
            real *sum = &sums[index->row[e]];
            *sum = distance ? add_shared(true, splat(*sum), splat(index->value[e]), z)[0]
                            : *sum + index->value[e] * value[k];
        }
    }
    return size;
}

/* Adds the rows' terms to the sums over the columns, maps them, and clears the sums. */
SIMD_INLINE void map_sums(enum map map, int degree, const struct inverted_index *index, real factor,
                          real term, real *sums, real *entries)
{
    const real *terms = index->term;
    for (size_t i = 0, stride = index->stride; i < stride; i += LANES) {
        store(entries + i,
              apply_map(map, degree, load(sums + i) + (load(terms + i) * factor + term)));
        store(sums + i, splat(0));
    }
}

/* Source j's entries against the index's rows. Those past the last row are finite. `sums` is zero
 * before and after. */
static void find_entries(const struct indexed_targets *targets, const struct inverted_index *index,
                         const struct sources *sources, size_t j, real *sums, real *entries)
{
    const struct geometry *geometry = targets->geometry;
    real term = sources->term[j], factor = sources->factor[j];
    if (geometry->metric == METRIC_SPARSE_DISTANCE)
        term -= add_columns(true, index, sources, j, sums);
    else
        add_columns(false, index, sources, j, sums);
    if (geometry->metric == METRIC_CHECKED_PRODUCT) {
        map_sums(MAP_IDENTITY, 0, index, factor, term, sums, entries);
        redo_exponents(geometry, sources, j, targets->rows, index->first, index->count, entries);
        for (size_t i = 0; i < index->stride; i += LANES)
            store(entries + i, apply_map(MAP_EXP2, 0, load(entries + i)));
    } else if (geometry->map == MAP_EXP2) {
        map_sums(MAP_EXP2, 0, index, factor, term, sums, entries);
    } else {
        map_sums(geometry->map, geometry->kernel.degree, index, factor, term, sums, entries);
    }
}

/* All the targets against a batch of sources, of which the first is number `first_source`. */
struct index_pass {
    const struct indexed_targets *targets;
    void (*deliver)(const struct index_pass *pass, const struct inverted_index *index,
                    size_t source, const real *entries);
    void *out;
    size_t stride; /* of the matrix or its chunks, or the number of weights to a source */
    const double *weights;
    bool triangle;
    bool is_interruptible; /* false if the cache may keep the output */
    struct sources sources;
    size_t first_source;
};

static bool is_pass_interrupted(const struct index_pass *pass)
{
    return pass->is_interruptible && is_step_interrupted();
}

static void take_runs(void *context, struct loop *loop)
{
    const struct index_pass *pass = context;
    const struct indexed_targets *targets = pass->targets;
    struct encoded_row scratch =
        targets->kept ? (struct encoded_row){0} : encoded_row_make(targets->geometry);
    _Alignas(VECTOR_BYTES) real sums[INDEX_ROWS] = {0}, entries[INDEX_ROWS];
    for (size_t run; loop_next(loop, &run) && !is_pass_interrupted(pass);) {
        struct inverted_index index =
            targets->kept ? targets->kept[run] : index_of_run(targets, run, &scratch);
        for (size_t j = 0; j < pass->sources.count; j++) {
            if (pass->triangle && pass->first_source + j < index.first)
                continue;
            find_entries(targets, &index, &pass->sources, j, sums, entries);
            pass->deliver(pass, &index, pass->first_source + j, entries);
        }
        if (!targets->kept)
            index_free(&index);
    }
    encoded_row_free(&scratch);
}

/* A batch of sources is large beside an index, so that making the indices again costs little. */
static void run_pass(struct index_pass pass, struct rows rows)
{
    const struct geometry *geometry = pass.targets->geometry;
    uint32_t *listed = allocate(rows.count, sizeof *listed);
    for (size_t j = 0; j < rows.count; j++)
        listed[j] = (uint32_t)row_at(rows, j);
    for (size_t end; pass.first_source < rows.count && !is_pass_interrupted(&pass);
         pass.first_source = end) {
        end = run_end(geometry, rows, pass.first_source, rows.count, 8 * (size_t)INDEX_ENTRIES);
        pass.sources = sources_make(
            geometry,
            (struct rows){rows.samples, listed + pass.first_source, end - pass.first_source},
            false);
        parallel_loop(pass.targets->runs, threads_available(), take_runs, &pass);
        sources_free(&pass.sources);
    }
    release(listed);
}

static void deliver_to_sums(const struct index_pass *pass, const struct inverted_index *index,
                            size_t source, const real *entries)
{
    size_t width = pass->stride;
    double *sums = (double *)pass->out + index->first * width;
    const double *weights = pass->weights + source * width;
    if (width == 1) {
        double weight = weights[0];
#pragma omp simd
        for (size_t i = 0; i < index->count; i++)
            sums[i] += weight * entries[i];
    }
    for (size_t i = 0; width > 1 && i < index->count; i++)
        add_multiple(entries[i], weights, sums + i * width, width);
}

static double add_sums(const void *layout, struct rows rows, const double *weights, size_t width,
                       double negligible, double *sums)
{
    (void)negligible;
    run_pass((struct index_pass){layout, deliver_to_sums, sums, width, .weights = weights,
                                 .is_interruptible = true},
             rows);
    return (double)((const struct indexed_targets *)layout)->rows.count * (double)rows.count;
}

static void deliver_to_matrix(const struct index_pass *pass, const struct inverted_index *index,
                              size_t source, const real *entries)
{
    size_t total = pass->targets->rows.count, end = index->first + index->count;
    real *row = (real *)pass->out + source * pass->stride;
    memcpy(row + index->first, entries, index->count * sizeof(real));
    if (end == total)
        memset(row + end, 0, (round_up(total, BLOCK_ALIGNMENT) - total) * sizeof(real));
}

static void matrix(const void *layout, struct rows rows, bool triangle, void *out, size_t stride)
{
    run_pass((struct index_pass){layout, deliver_to_matrix, out, stride, .triangle = triangle},
             rows);
}

static void deliver_to_chunks(const struct index_pass *pass, const struct inverted_index *index,
                              size_t source, const real *entries)
{
    float *out = (float *)pass->out + source * FACTOR_CHUNK;
    for (size_t i = index->first; i < index->first + index->count; i++)
        out[i / FACTOR_CHUNK * pass->stride + i % FACTOR_CHUNK] = (float)entries[i - index->first];
}

static void matrix_in_chunks(const void *layout, struct rows rows, float *out, size_t chunk_stride)
{
    run_pass((struct index_pass){layout, deliver_to_chunks, out, .stride = chunk_stride}, rows);
}

const struct tile_ops SIMD_NAME(indexed_tiles) = {
    .open = open_targets,
    .close = close_targets,
    .add_sums = add_sums,
    .matrix = matrix,
    .matrix_in_chunks = matrix_in_chunks,
};
