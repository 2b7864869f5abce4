#include "backend/cpu/panel_sums.h"

#include <string.h>

#include "backend/cpu/boxes.h"
#include "backend/cpu/panel_group.h"
#include "backend/cpu/terms.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/runtime.h"

enum {
    /* Sums run in the working precision over this many groups, and from there on in float64. */
    GROUPS_PER_FLUSH = FLOAT32_SUM_TERMS / GROUP_ROWS,
    MOST_LINES_AHEAD = 64, /* that the processor can fetch without stalling */
};

_Static_assert(GROUP_ROWS + GROUPS_PER_FLUSH <= CPU_SUM_DEPTH, "prediction's error bound");

/* A sink's sums over one group, followed by those over the groups since the last flush. */
static real *zeroed_sums(size_t width)
{
    size_t bytes = 2 * width * PANEL_ROWS * sizeof(real);
    return memset(allocate_aligned(bytes, 1), 0, bytes);
}

/* Moves the sink's running sums, scaled, into the caller's. */
static void flush(const struct sink *sink, size_t rows, double scale, double *sums)
{
    size_t width = sink->width;
    real *running = sink->out + width * PANEL_ROWS;
    if (width == 1) {
#pragma omp simd
        for (size_t i = 0; i < rows; i++)
            sums[i] += scale * running[i];
    } else {
        for (size_t i = 0; i < rows; i++)
            for (size_t w = 0; w < width; w++)
                sums[i * width + w] += scale * running[w * PANEL_ROWS + i];
    }
    memset(running, 0, width * PANEL_ROWS * sizeof(real));
}

/* One panel's way through some terms. */
struct panel_sum {
    const struct geometry *geometry;
    const struct panel *panel;
    size_t rows;
    real least_exponent;
    bool by_quarters; /* its box is wider than the kernel reaches */
    struct sink sink;
    double scale, *sums;
    size_t pending; /* groups since the last flush */
    size_t entries;
};

/* Those of the quarters that are near enough to the box. */
SIMD_INLINE unsigned quarters_near(const struct panel_sum *sum, unsigned quarters, const real *box)
{
    bool squared = sum->geometry->kernel.type == WM_RBF;
    size_t width = box_width(sum->geometry);
    const real *own = sum->panel->boxes;
    if (!sum->by_quarters)
        return exponent_bound(squared, width, own + 2 * width * QUARTERS, box) < sum->least_exponent
                   ? 0
                   : quarters;
    unsigned near = 0;
    for (; quarters; quarters &= quarters - 1) {
        size_t q = (size_t)__builtin_ctz(quarters);
        near |= (unsigned)(exponent_bound(squared, width, own + 2 * width * q, box) >=
                           sum->least_exponent)
                << q;
    }
    return near;
}

static void take_group(struct panel_sum *sum, const struct sources *sources, size_t group,
                       unsigned quarters)
{
    quarters = add_group(sum->geometry, sum->panel, sources, group, quarters, &sum->sink);
    sum->entries += min_size(GROUP_ROWS, sources->count - group * GROUP_ROWS) *
                    min_size((size_t)__builtin_popcount(quarters) * QUARTER_ROWS, sum->rows);
    if (++sum->pending % GROUPS_PER_FLUSH == 0)
        flush(&sum->sink, sum->rows, sum->scale, sum->sums);
}

/* Takes the groups from `first` to `end`, whose boxes at this level hold `span` groups each. */
static void take_near_groups(struct panel_sum *sum, const struct sources *sources, size_t level,
                             size_t span, size_t first, size_t end, unsigned quarters)
{
    size_t size = 2 * box_width(sum->geometry);
    const real *box = sources->boxes[level] + first / span * size;
    for (; first < end; first += span, box += size) {
        unsigned near = quarters_near(sum, quarters, box);
        if (near && level == 0)
            take_group(sum, sources, first, near);
        else if (near)
            take_near_groups(sum, sources, level - 1, span / BOX_RUN, first,
                             min_size(first + span, end), near);
    }
}

/* Kept panels outgrow the cache, so a share of the next is fetched with each group. A local kernel
 * reads too little of a panel for that to pay. */
static void take_all_groups(struct panel_sum *sum, const struct sources *sources, size_t groups)
{
    const char *ahead = (const char *)sum->panel->next;
    size_t lines =
        sum->geometry->columns * PANEL_ROWS * sizeof(real) / CACHE_LINE / max_size(groups, 1);
    size_t ahead_bytes = ahead ? min_size(lines, MOST_LINES_AHEAD) * CACHE_LINE : 0;
    for (size_t group = 0; group < groups; group++) {
        for (size_t byte = 0; byte < ahead_bytes; byte += CACHE_LINE)
            __builtin_prefetch(ahead + group * ahead_bytes + byte, 0, 2);
        take_group(sum, sources, group, WHOLE_PANEL);
    }
}

static void take_terms(struct panel_sum *sum, const struct terms *terms)
{
    const struct sources *sources = &terms->sources;
    size_t groups = divide_up(sources->count, GROUP_ROWS), span = 1;
    for (size_t level = 1; level < BOX_LEVELS; level++)
        span *= BOX_RUN;
    sum->sink.weights = terms->weights;
    sum->scale = terms->scale;
    sum->pending = 0;
    if (sources->boxes[0] && sum->panel->boxes)
        take_near_groups(sum, sources, BOX_LEVELS - 1, span, 0, groups, WHOLE_PANEL);
    else
        take_all_groups(sum, sources, groups);
    if (sum->pending % GROUPS_PER_FLUSH != 0)
        flush(&sum->sink, sum->rows, sum->scale, sum->sums);
}

/* All the panels against some lists of terms. */
struct sum_pass {
    const struct dense_panels *panels;
    const struct terms *terms;
    size_t lists, width;
    real least_exponent;
    double *sums;
    atomic_size_t entries;
};

static void sum_panels(void *context, struct loop *loop)
{
    struct sum_pass *pass = context;
    const struct dense_panels *panels = pass->panels;
    const struct geometry *geometry = panels->geometry;
    struct panel_scratch scratch = panel_scratch_make(panels);
    struct panel panel;
    struct panel_sum sum = {geometry, &panel, .least_exponent = pass->least_exponent,
                            .sink = {.width = pass->width, .out = zeroed_sums(pass->width)}};
    size_t width = box_width(geometry);
    for (size_t p; loop_next(loop, &p) && !is_step_interrupted();) {
        panel = panel_at(panels, p, &scratch);
        sum.rows = min_size(PANEL_ROWS, panels->rows.count - panel.first);
        sum.sums = pass->sums + panel.first * pass->width;
        sum.by_quarters =
            panel.boxes && exponent_across(geometry->kernel.type == WM_RBF, width,
                                           panel.boxes + 2 * width * QUARTERS) < sum.least_exponent;
        for (size_t list = 0; list < pass->lists; list++)
            take_terms(&sum, &pass->terms[list]);
    }
    pass->entries += sum.entries;
    release(sum.sink.out);
    panel_scratch_free(&scratch);
}

static double add_terms(const struct dense_panels *panels, const struct terms *terms, size_t lists,
                        size_t width, double negligible, double *sums)
{
    size_t count = 0;
    for (size_t list = 0; list < lists; list++)
        count += terms[list].sources.count;
    struct sum_pass pass = {panels, terms, lists, width, (real)log2(negligible), sums, 0};
    parallel_loop(panels->count, panel_threads(panels, count), sum_panels, &pass);
    return (double)pass.entries;
}

double panel_add_sums(const void *layout, struct rows rows, const double *weights, size_t width,
                      double negligible, double *sums)
{
    const struct dense_panels *panels = layout;
    struct terms terms = terms_make(panels->geometry, rows, weights, width, panels->local);
    double entries = add_terms(panels, &terms, 1, width, negligible, sums);
    terms_free(&terms);
    return entries;
}

double panel_add_packed_sums(const void *layout, const void *const *packets, size_t count,
                             double negligible, double *sums)
{
    const struct dense_panels *panels = layout;
    struct terms *terms = allocate(count, sizeof *terms);
    for (size_t k = 0; k < count; k++)
        terms[k] = terms_in(panels->geometry, packets[k]);
    double entries = add_terms(panels, terms, count, 1, negligible, sums);
    release(terms);
    return entries;
}

struct mutual_pass {
    const struct dense_panels *panels;
    struct terms terms;
    bool
        triangle; /* the terms are the targets, so a panel meets them only up to its own last row */
    const real *target_weights;
    size_t shares;
    double *sums, *source_sums;
};

/* A step is a fixed share of the panels, with sums of its own at the sources so that they repeat
 * exactly. */
static void sum_both_ways(void *context, struct loop *loop)
{
    const struct mutual_pass *pass = context;
    const struct dense_panels *panels = pass->panels;
    size_t count = pass->terms.sources.count;
    struct panel_scratch scratch = panel_scratch_make(panels);
    struct panel panel;
    struct panel_sum sum = {panels->geometry, &panel, .sink = {.width = 1, .out = zeroed_sums(1)}};
    for (size_t share; loop_next(loop, &share);) {
        sum.sink.source_sums = pass->source_sums + share * count;
        for (size_t p = share; p < panels->count && !is_step_interrupted(); p += pass->shares) {
            panel = panel_at(panels, p, &scratch);
            sum.rows = min_size(PANEL_ROWS, panels->rows.count - panel.first);
            sum.sums = pass->sums + panel.first;
            sum.sink.mirrored = pass->triangle ? panel.first : count;
            sum.sink.target_weights = pass->target_weights + panel.first;
            struct terms met = pass->terms;
            met.sources.count = pass->triangle ? panel.first + sum.rows : count;
            take_terms(&sum, &met);
        }
    }
    release(sum.sink.out);
    panel_scratch_free(&scratch);
}

double panel_add_mutual_sums(const void *layout, const struct mutual_side *targets,
                             const struct mutual_side *sources)
{
    const struct dense_panels *panels = layout;
    size_t rows = panels->rows.count, padded = panels->count * PANEL_ROWS;
    size_t count = sources->rows.count, shares = min_size(threads_available(), panels->count);
    double scale;
    real *weights =
        reallocate(scaled_weights(targets->weights, rows, &scale), padded, sizeof(real));
    memset(weights + rows, 0, (padded - rows) * sizeof(real));
    struct mutual_pass pass = {panels,
                               {.sources = sources_make(panels->geometry, sources->rows, false)},
                               targets == sources,
                               weights,
                               shares,
                               targets->sums,
                               allocate_zeroed(shares * count, sizeof(double))};
    pass.terms.weights = scaled_weights(sources->weights, count, &pass.terms.scale);
    parallel_loop(shares, shares, sum_both_ways, &pass);
    for (size_t share = 0; share < shares; share++)
        add_multiple(scale, pass.source_sums + share * count, sources->sums, count);
    terms_free(&pass.terms);
    release(pass.source_sums);
    release(weights);
    return (double)rows * (double)count / (pass.triangle ? 2 : 1);
}
