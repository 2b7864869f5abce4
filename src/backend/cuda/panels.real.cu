/* Kernels in which threads work alone: laying out panels, sparse products, and the map. */
#include "backend/cuda/real.cuh"

DEVICE_INLINE const struct row_record *record_at(const struct device_rows *rows, size_t k)
{
    return rows->record + (rows->index ? rows->index[k] : k);
}

REAL_KERNEL(fill_panel, layout_job)
{
    const struct gpu_panel *panel = &job.panel;
    size_t row = thread_number() % (uint32_t)panel->rows.count;
    size_t slice = thread_number() / (uint32_t)panel->rows.count;
    if (slice >= job.slices)
        return;
    const struct row_record *record = record_at(&panel->rows, row);
    bool is_source = panel->factor != NULL;
    if (slice == 0) {
        ((real *)panel->term)[row] = (real)(is_source ? record->source_term : record->target_term);
        if (is_source)
            ((real *)panel->factor)[row] = (real)record->source_factor;
    }
    if (!panel->value)
        return;
    real sign = is_source ? (real)record->source_sign : 1;
    size_t start = record->start;
    size_t end = record->length * (slice + 1) / job.slices;
    for (size_t k = record->length * slice / job.slices; k < end; k++) {
        size_t column = panel->rows.column ? panel->rows.column[start + k] : k;
        ((real *)panel->value)[column * panel->stride + row] =
            sign * (real)panel->rows.value[start + k];
    }
}

REAL_KERNEL(bound_tiles, layout_job)
{
    const struct gpu_panel *panel = &job.panel;
    size_t column = thread_number() % (uint32_t)panel->columns;
    size_t first = (size_t)(thread_number() / (uint32_t)panel->columns) * TILE_TARGETS;
    if (first >= panel->rows.count)
        return;
    real low = INFINITY;
    real high = -INFINITY;
    for (size_t row = first; row < first + TILE_TARGETS && row < panel->rows.count; row++) {
        real value = real_at(panel->value, column * panel->stride + row);
        low = MATH(fmin)(low, value);
        high = MATH(fmax)(high, value);
    }
    real *box = (real *)panel->box + 2 * (size_t)thread_number();
    box[0] = low;
    box[1] = high;
}

/* Neighbouring threads share a target, so each of its nonzeros meets a run of the sources' panel.
 */
REAL_KERNEL(multiply_sparse, matrix_job)
{
    const struct device_rows *targets = &job.pairs.targets.rows;
    const struct gpu_panel *sources = &job.pairs.sources;
    size_t i = thread_number() / (uint32_t)sources->rows.count;
    size_t j = thread_number() % (uint32_t)sources->rows.count;
    if (i >= job.count)
        return;
    const struct row_record *record = record_at(targets, job.first + i);
    size_t end = record->start + record->length;
    real sum = 0;
    for (size_t e = record->start; e < end; e++) {
        real x = (real)targets->value[e];
        real z = real_at(sources->value, targets->column[e] * sources->stride + j);
        sum = job.pairs.metric == METRIC_PRODUCT ? add_column(METRIC_PRODUCT, sum, x, z)
                                                 : add_column(METRIC_SPARSE_DISTANCE, sum, x, z);
    }
    ((real *)job.products)[thread_number()] = sum;
}

REAL_KERNEL(map_products, matrix_job)
{
    size_t i = thread_number() / (uint32_t)job.pairs.sources.rows.count;
    size_t j = thread_number() % (uint32_t)job.pairs.sources.rows.count;
    if (i >= job.count)
        return;
    real entry = finish_entry(&job.pairs, real_at(job.pairs.targets.term, job.first + i), j,
                              real_at(job.products, thread_number()));
    if (job.out32)
        job.out32[i * job.stride + j] = (float)entry;
    else
        job.out64[i * job.stride + j] = entry;
}
