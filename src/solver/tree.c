#include "solver/tree.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/order.h"
#include "core/threads.h"

enum {
    LEAF_ROWS = 2,
    PROBED_ROWS = 24, /* of a node, to choose its split */
    MAX_DEPTH = 100,  /* splits at the mean need not be even */
};

/* The left child follows its parent. */
struct node {
    double threshold;
    uint32_t column;
    uint32_t first_right_leaf;
    uint32_t right; /* 0 for a leaf, whose number is in `column` */
};

struct tree {
    struct node *nodes;
    uint32_t node_count, leaf_count;
};

static double value_at(const struct samples *samples, size_t row, uint32_t column)
{
    size_t e = samples->start[row];
    for (size_t length = samples->start[row + 1] - e; length > 1; length -= length / 2)
        e += samples->column[e + length / 2] <= column ? length / 2 : 0;
    return e < samples->start[row + 1] && samples->column[e] == column ? samples->value[e] : 0;
}

/* The column of largest variance, at its mean: this parts the two values of an indicator cleanly,
 * where the median would not. */
static struct node choose_split(const struct samples *samples, const uint32_t *rows, size_t count)
{
    size_t columns = samples->columns;
    double sum[columns + 1];
    double squares[columns + 1];
    for (size_t c = 0; c < columns; c++)
        sum[c] = squares[c] = 0;
    size_t probed = min_size(count, PROBED_ROWS + count / PROBED_ROWS);
    for (size_t k = 0; k < probed; k++) {
        size_t row = rows[k * count / probed];
        for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++) {
            sum[samples->column[e]] += samples->value[e];
            squares[samples->column[e]] += samples->value[e] * samples->value[e];
        }
    }
    struct node split = {0};
    double widest = -1;
    for (size_t c = 0; c < columns; c++) {
        double mean = sum[c] / (double)probed;
        if (squares[c] - mean * sum[c] > widest) {
            widest = squares[c] - mean * sum[c];
            split = (struct node){.threshold = mean, .column = (uint32_t)c};
        }
    }
    return split;
}

static size_t partition(const struct samples *samples, struct node split, uint32_t *rows,
                        size_t count)
{
    size_t left = 0;
    for (size_t k = 0; k < count; k++) {
        uint32_t row = rows[k];
        rows[k] = rows[left];
        rows[left] = row;
        left += value_at(samples, row, split.column) <= split.threshold;
    }
    return left;
}

static void grow(struct tree *tree, const struct samples *samples, uint32_t *rows, size_t count,
                 int depth)
{
    struct node *node = &tree->nodes[tree->node_count++];
    size_t left = 0;
    if (count > LEAF_ROWS && depth < MAX_DEPTH) {
        *node = choose_split(samples, rows, count);
        left = partition(samples, *node, rows, count);
    }
    if (left == 0 || left == count) {
        *node = (struct node){.column = tree->leaf_count++};
        return;
    }
    grow(tree, samples, rows, left, depth + 1);
    node->right = tree->node_count;
    node->first_right_leaf = tree->leaf_count;
    grow(tree, samples, rows + left, count - left, depth + 1);
}

struct tree *tree_grow(struct rows sample)
{
    struct tree *tree = allocate_zeroed(1, sizeof *tree);
    tree->nodes = allocate(2 * sample.count + 1, sizeof(struct node));
    uint32_t *rows = allocate(sample.count, sizeof(uint32_t));
    for (size_t k = 0; k < sample.count; k++)
        rows[k] = (uint32_t)row_at(sample, k);
    grow(tree, sample.samples, rows, sample.count, 0);
    release(rows);
    return tree;
}

void tree_free(struct tree *tree)
{
    if (tree)
        release(tree->nodes);
    release(tree);
}

struct leaf_search {
    const struct tree *tree;
    const struct samples *samples;
    uint32_t *leaf;
};

static void find_leaves(void *context, size_t first, size_t end)
{
    const struct leaf_search *search = context;
    const struct samples *samples = search->samples;
    const struct node *nodes = search->tree->nodes;
    double *x = allocate_zeroed(samples->columns, sizeof(double));
    for (size_t row = first; row < end; row++) {
        for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++)
            x[samples->column[e]] = samples->value[e];
        const struct node *node = nodes;
        while (node->right)
            node = x[node->column] <= node->threshold ? node + 1 : nodes + node->right;
        search->leaf[row] = node->column;
        for (size_t e = samples->start[row]; e < samples->start[row + 1]; e++)
            x[samples->column[e]] = 0;
    }
    release(x);
}

uint32_t *tree_leaves(const struct tree *tree, const struct samples *samples)
{
    uint32_t *leaf = allocate(samples->count, sizeof(uint32_t));
    parallel_for(samples->count, ROW_GRAIN, find_leaves,
                 &(struct leaf_search){tree, samples, leaf});
    return leaf;
}

/* Splits higher in the tree are along columns of larger variance. */
uint32_t tree_widest_gap(const struct tree *tree, uint32_t first, uint32_t last)
{
    const struct node *node = tree->nodes;
    while (node->right && (node->first_right_leaf <= first || node->first_right_leaf > last))
        node = node->first_right_leaf > last ? node + 1 : tree->nodes + node->right;
    return node->right ? node->first_right_leaf : first;
}

uint32_t *tree_order(const struct tree *tree, const uint32_t *leaf, size_t count)
{
    return order_by_key(leaf, count, tree ? tree->leaf_count : 0);
}
