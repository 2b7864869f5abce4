/* The fused kernel. A block takes a tile of targets against a tile of sources: their columns pass
 * through shared memory, and each thread keeps 8 x 4 entries in registers. */
#include "backend/cuda/real.cuh"

enum {
    OWN_TARGETS = 8,
    OWN_SOURCES = 4,
    TARGET_THREADS = TILE_TARGETS / OWN_TARGETS,
    SOURCE_THREADS = TILE_SOURCES / OWN_SOURCES, /* times TARGET_THREADS, a block */
    STAGED_COLUMNS = 16,
    RUN = 4,                          /* floats in one load from shared memory */
    MASK_BITS = 32,                   /* of an unsigned */
    QUEUE_LENGTH = 2 * BLOCK_THREADS, /* a power of two; room for a part tile and a new batch */
};

struct __attribute__((aligned(16))) stage {
    real x[STAGED_COLUMNS][TILE_TARGETS];
    real z[STAGED_COLUMNS][TILE_SOURCES];
};

/* The sources that a block has yet to take, in order. Threads keep the ends, all alike. */
struct queue {
    uint32_t source[QUEUE_LENGTH];
    unsigned kept[BLOCK_THREADS / MASK_BITS];
};

DEVICE_INLINE uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* The places in the tile of a thread's a-th target and b-th source. Neighbouring threads have
 * neighbouring runs of targets, which lie in different banks. */
DEVICE_INLINE uint32_t own_target(uint32_t a)
{
    return (a / RUN * TARGET_THREADS + threadIdx.x % TARGET_THREADS) * RUN + a % RUN;
}

DEVICE_INLINE uint32_t own_source(uint32_t b)
{
    return threadIdx.x / TARGET_THREADS * OWN_SOURCES + b;
}

/* Thread t brings some of one row's columns to place t mod `rows` of the tile. */
DEVICE_INLINE void stage_columns(const struct gpu_panel *panel, size_t row, size_t first,
                                 uint32_t columns, uint32_t rows, real *staged)
{
    uint32_t step = BLOCK_THREADS / rows;
    UNROLLED
    for (uint32_t k = 0; k < STAGED_COLUMNS; k += step) {
        uint32_t c = k + threadIdx.x / rows;
        if (c < columns)
            staged[c * rows + threadIdx.x % rows] =
                real_at(panel->value, (first + c) * panel->stride + row);
    }
}

DEVICE_INLINE void add_columns(enum metric metric, const struct stage *stage, uint32_t columns,
                               real products[OWN_TARGETS][OWN_SOURCES])
{
    UNROLLED_TWICE
    for (uint32_t c = 0; c < columns; c++) {
        UNROLLED
        for (uint32_t a = 0; a < OWN_TARGETS; a++) {
            UNROLLED
            for (uint32_t b = 0; b < OWN_SOURCES; b++)
                products[a][b] = add_column(metric, products[a][b], stage->x[c][own_target(a)],
                                            stage->z[c][own_source(b)]);
        }
    }
}

/* For the whole block to call. Each thread names the target and the source that it stages; in a
 * part tile the last row fills the spare places. Only the first `sources` places are summed. */
DEVICE_INLINE void multiply_tile(const struct pairs *pairs, size_t target, size_t source,
                                 uint32_t sources, struct stage *stage,
                                 real products[OWN_TARGETS][OWN_SOURCES])
{
    uint32_t all_columns = (uint32_t)pairs->targets.columns;
    for (uint32_t first = 0; first < all_columns; first += STAGED_COLUMNS) {
        uint32_t columns = least(STAGED_COLUMNS, all_columns - first);
        __syncthreads();
        stage_columns(&pairs->targets, target, first, columns, TILE_TARGETS, &stage->x[0][0]);
        stage_columns(&pairs->sources, source, first, columns, TILE_SOURCES, &stage->z[0][0]);
        __syncthreads();
        if (own_source(0) >= sources)
            columns = 0;
        /* Each call is compiled for its own metric. */
        if (pairs->metric == METRIC_PRODUCT)
            add_columns(METRIC_PRODUCT, stage, columns, products);
        else if (pairs->metric == METRIC_SQUARED_DIFFERENCE)
            add_columns(METRIC_SQUARED_DIFFERENCE, stage, columns, products);
        else if (pairs->metric == METRIC_DISTANCE)
            add_columns(METRIC_DISTANCE, stage, columns, products);
        else
            add_columns(METRIC_SPARSE_DISTANCE, stage, columns, products);
    }
}

REAL_KERNEL(multiply_tiles, matrix_job)
{
    __shared__ struct stage stage;
    uint32_t all_sources = (uint32_t)job.pairs.sources.rows.count;
    uint32_t source_tiles = (all_sources + TILE_SOURCES - 1) / TILE_SOURCES;
    uint32_t i = blockIdx.x / source_tiles * TILE_TARGETS;
    uint32_t j = blockIdx.x % source_tiles * TILE_SOURCES;
    uint32_t targets = least(TILE_TARGETS, (uint32_t)job.count - i);
    uint32_t sources = least(TILE_SOURCES, all_sources - j);

    real products[OWN_TARGETS][OWN_SOURCES] = {{0}};
    multiply_tile(&job.pairs, job.first + i + least(threadIdx.x % TILE_TARGETS, targets - 1),
                  j + least(threadIdx.x % TILE_SOURCES, sources - 1), sources, &stage, products);
    real *out = (real *)job.products + (size_t)i * all_sources + j;
    UNROLLED
    for (uint32_t a = 0; a < OWN_TARGETS; a++) {
        UNROLLED
        for (uint32_t b = 0; b < OWN_SOURCES; b++)
            if (own_target(a) < targets && own_source(b) < sources)
                out[(size_t)own_target(a) * all_sources + own_source(b)] = products[a][b];
    }
}

/* Whether any entry of source j in this tile may count, by the source's gap to the tile's box. */
DEVICE_INLINE bool is_near(const struct sum_job *job, size_t tile, size_t j)
{
    const struct gpu_panel *sources = &job->pairs.sources;
    if (!job->pairs.targets.box)
        return true;
    const real *box = (const real *)job->pairs.targets.box + 2 * tile * sources->columns;
    bool squared =
        job->pairs.metric == METRIC_PRODUCT || job->pairs.metric == METRIC_SQUARED_DIFFERENCE;
    real exponent = 0;
    for (size_t c = 0; c < sources->columns; c++) {
        real z = real_at(sources->value, c * sources->stride + j);
        real gap = MATH(fmax)(MATH(fmax)(box[2 * c] - z, z - box[2 * c + 1]), (real)0);
        exponent -= squared ? (real)0.5 * gap * gap : gap;
    }
    return exponent >= (real)job->least_exponent;
}

/* For the whole block to call. Appends the threads' kept sources, and returns their number. */
DEVICE_INLINE uint32_t enqueue(struct queue *queue, uint32_t tail, uint32_t source, bool keep)
{
    uint32_t word = threadIdx.x / MASK_BITS;
    unsigned bit = 1U << threadIdx.x % MASK_BITS;
    if (bit == 1)
        queue->kept[word] = 0;
    __syncthreads();
    if (keep)
        atomicOr(&queue->kept[word], bit);
    __syncthreads();
    uint32_t total = 0;
    for (uint32_t w = 0; w < BLOCK_THREADS / MASK_BITS; w++) {
        if (keep && w == word)
            queue->source[(tail + total + __popc(queue->kept[w] & (bit - 1))) % QUEUE_LENGTH] =
                source;
        total += __popc(queue->kept[w]);
    }
    __syncthreads();
    return total;
}

/* For the whole block to call. Adds `sources` of the queue, from `head`, to the threads' sums. */
DEVICE_INLINE void add_tile(const struct sum_job *job, uint32_t first, uint32_t targets,
                            const struct queue *queue, uint32_t head, uint32_t sources,
                            struct stage *stage, double sums[OWN_TARGETS])
{
    real products[OWN_TARGETS][OWN_SOURCES] = {{0}};
    uint32_t place = head + least(threadIdx.x % TILE_SOURCES, sources - 1);
    multiply_tile(&job->pairs, first + least(threadIdx.x % TILE_TARGETS, targets - 1),
                  queue->source[place % QUEUE_LENGTH], sources, stage, products);

    real partial[OWN_TARGETS] = {0};
    double inverse_scale = 1 / job->scale;
    UNROLLED
    for (uint32_t b = 0; b < OWN_SOURCES; b++) {
        if (own_source(b) >= sources)
            continue;
        uint32_t j = queue->source[(head + own_source(b)) % QUEUE_LENGTH];
        real weight = (real)(job->weights[j] * inverse_scale);
        UNROLLED
        for (uint32_t a = 0; a < OWN_TARGETS; a++) {
            real term = real_at(job->pairs.targets.term, first + least(own_target(a), targets - 1));
            partial[a] += weight * finish_entry(&job->pairs, term, j, products[a][b]);
        }
    }
    UNROLLED
    for (uint32_t a = 0; a < OWN_TARGETS; a++)
        sums[a] += partial[a];
}

/* Sources are tested a batch at a time, one to a thread, and the near ones packed into full tiles.
 */
REAL_KERNEL(sum_tiles, sum_job)
{
    __shared__ struct stage stage;
    __shared__ struct queue queue;
    __shared__ double shares[SOURCE_THREADS][TILE_TARGETS];
    size_t all_targets = job.pairs.targets.rows.count;
    uint32_t tile = blockIdx.x / (uint32_t)job.slices;
    size_t slice = blockIdx.x % (uint32_t)job.slices;
    uint32_t first = tile * TILE_TARGETS;
    uint32_t targets = least(TILE_TARGETS, (uint32_t)all_targets - first);
    uint32_t begin = (uint32_t)(job.pairs.sources.rows.count * slice / job.slices);
    uint32_t end = (uint32_t)(job.pairs.sources.rows.count * (slice + 1) / job.slices);

    double sums[OWN_TARGETS] = {0};
    uint32_t head = 0;
    uint32_t tail = 0;
    for (uint32_t batch = begin; batch < end; batch += BLOCK_THREADS) {
        uint32_t j = batch + threadIdx.x;
        tail += enqueue(&queue, tail, j, j < end && is_near(&job, tile, j));
        uint32_t enough = batch + BLOCK_THREADS < end ? TILE_SOURCES : 1;
        while (tail - head >= enough) {
            uint32_t sources = least(TILE_SOURCES, tail - head);
            add_tile(&job, first, targets, &queue, head, sources, &stage, sums);
            head += sources;
        }
    }

    UNROLLED
    for (uint32_t a = 0; a < OWN_TARGETS; a++)
        shares[threadIdx.x / TARGET_THREADS][own_target(a)] = sums[a];
    __syncthreads();
    if (threadIdx.x < targets) {
        double total = 0;
        for (uint32_t share = 0; share < SOURCE_THREADS; share++)
            total += shares[share][threadIdx.x];
        job.sums[slice * all_targets + first + threadIdx.x] = total * job.scale;
    }
    if (threadIdx.x == 0)
        atomicAdd(job.entries, (unsigned long long)tail * targets);
}
