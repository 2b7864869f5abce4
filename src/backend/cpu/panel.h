/* How the fused kernel wants its targets, in the precision and vector width of the including file.
 *
 * Targets lie in panels, a column at a time, so that one of a source's values meets a whole panel
 * in a few vector operations. A sparse source thus costs only its nonzeros. */
#ifndef WIDEMARGIN_BACKEND_CPU_PANEL_H
#define WIDEMARGIN_BACKEND_CPU_PANEL_H

#include "backend/cpu/tiles.h"
#include "core/simd.h"

/* Two pipes of latency four need eight sums in flight. */
#define PANEL_VECTORS 8
#define PANEL_ROWS (PANEL_VECTORS * LANES)

/* A panel whose rows lie far apart is skipped a quarter at a time. Many ranks make it so, since
 * each has every P-th row. */
#define QUARTERS 4
#define QUARTER_VECTORS (PANEL_VECTORS / QUARTERS)
#define QUARTER_ROWS (QUARTER_VECTORS * LANES)

struct panel {
    real *term;  /* PANEL_ROWS */
    real *lines; /* a line for each column, of PANEL_ROWS values, padded with zeros */

    real *boxes;      /* if the kernel is local, that of each quarter and then that of the whole */
    struct rows rows; /* all the targets */
    size_t first;     /* the panel's, among them */
    const real *next; /* the following panel, if that is kept; or NULL */
};

/* A thread's means of laying out panels. */
struct panel_scratch {
    struct encoded_row encoded;
    struct panel panel;
};

/* Panels that are reused are kept. Others are laid out as they are needed. */
struct dense_panels {
    const struct geometry *geometry;
    struct rows rows;
    bool local;
    size_t count;
    real *stored;
};

#define panels_open SIMD_NAME(panels_open)
#define panels_close SIMD_NAME(panels_close)
#define panel_at SIMD_NAME(panel_at)
#define panel_scratch_make SIMD_NAME(panel_scratch_make)
#define panel_scratch_free SIMD_NAME(panel_scratch_free)

void *panels_open(const struct geometry *geometry, struct rows rows, bool local, bool reused);
void panels_close(void *layout);

/* For a pass of all the panels over this many sources. */
static inline size_t panel_threads(const struct dense_panels *panels, size_t sources)
{
    return threads_if(geometry_entry_cost(panels->geometry) * (double)panels->rows.count *
                          (double)sources >
                      WORTH_THREADS);
}

/* Valid until the next call with this scratch. */
struct panel panel_at(const struct dense_panels *panels, size_t index,
                      struct panel_scratch *scratch);
struct panel_scratch panel_scratch_make(const struct dense_panels *panels);
void panel_scratch_free(struct panel_scratch *scratch);

#endif
