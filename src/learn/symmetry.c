#include "learn/symmetry.h"

#include <math.h>

#include "core/memory.h"
#include "core/numbers.h"

/* Of a row's largest entry. Files often keep six digits, and their two halves may have been
 * computed apart in float32. */
static const double ASYMMETRY_LIMIT = 1e-4;

/* A row's entries are by serial; the first is its own. */
static const double *entries_of(const struct samples *samples, size_t row)
{
    return samples->value + samples->start[row];
}

/* Collective. For a random x that is zero outside the rows, Kx - K'x is largest at a row that
 * differs from its column. Rows may share a serial, so each also counts for its share. */
static size_t least_symmetric_serial(struct comm *comm, const struct samples *samples)
{
    size_t width = samples->columns;
    double *copies = allocate_zeroed(4 * width, sizeof(double));
    double *x = copies + width, *difference = x + width, *size = difference + width;
    for (size_t row = 0; row < samples->count; row++)
        copies[(size_t)entries_of(samples, row)[0]]++;
    comm_allreduce(comm, copies, copies, width, ELEMENT_FLOAT64, REDUCE_SUM);
    for (size_t j = 1; j < width; j++)
        x[j] = copies[j] > 0 ? 1 + random_uniform(0, j) : 0;
    for (size_t row = 0; row < samples->count; row++) {
        const double *k = entries_of(samples, row);
        size_t serial = (size_t)k[0];
        difference[serial] += dot_product(k, x, width) / copies[serial];
        add_multiple(-x[serial] / copies[serial], k + 1, difference + 1, width - 1);
        size[serial] += dot_product(k + 1, k + 1, width - 1);
    }
    comm_allreduce(comm, difference, difference, 2 * width, ELEMENT_FLOAT64, REDUCE_SUM);
    size_t worst = 0;
    double most = 0;
    for (size_t j = 1; j < width; j++) {
        double share = copies[j] > 0 ? fabs(difference[j]) / sqrt(size[j]) : 0;
        worst = share > most ? j : worst;
        most = greater(share, most);
    }
    release(copies);
    return worst;
}

bool check_symmetry(struct comm *comm, const struct training_data *data, struct error *err)
{
    const struct samples *samples = data->samples;
    size_t width = samples->columns, serial = least_symmetric_serial(comm, samples);
    if (serial == 0)
        return true;
    double *suspect = allocate(width, sizeof(double));
    for (size_t j = 0; j < width; j++)
        suspect[j] = -INFINITY;
    for (size_t row = 0; row < samples->count; row++)
        for (size_t j = 0; entries_of(samples, row)[0] == (double)serial && j < width; j++)
            suspect[j] = entries_of(samples, row)[j];
    comm_allreduce(comm, suspect, suspect, width, ELEMENT_FLOAT64, REDUCE_MAX);
    double largest = 0;
    for (size_t j = 1; j < width; j++)
        largest = greater(fabs(suspect[j]), largest);

    bool ok = true;
    for (size_t row = 0; ok && row < samples->count; row++) {
        const double *k = entries_of(samples, row);
        size_t other = (size_t)k[0];
        if (fabs(k[serial] - suspect[other]) > ASYMMETRY_LIMIT * largest)
            ok = fail(err,
                      "%s: the precomputed kernel is not symmetric: K(%zu, %zu) is %g, but K(%zu, "
                      "%zu) is %g; "
                      "average the matrix with its transpose",
                      data->name, serial, other, suspect[other], other, serial, k[serial]);
    }
    release(suspect);
    return comm_all_ok(comm, ok, err);
}
