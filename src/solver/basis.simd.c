#include "solver/basis.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"

#if REAL_BITS == 64

/* The solves take this many rows at a time, which spares the vector's traffic and hides the latency
 * of each row's division. */
enum {
    BAND = 4
};

struct basis basis_make(size_t capacity)
{
    /* An odd number of cache lines to a row, so that a column does not fall in one set. */
    size_t stride = round_up(capacity, 16) + 8;
    double *vectors = allocate_aligned((MAX_GROUPS + 1) * stride, sizeof(double));
    return (struct basis){0,
                          stride,
                          allocate(capacity, sizeof(uint32_t)),
                          working_allocate(capacity * stride, sizeof(double)),
                          {vectors, vectors + stride},
                          vectors + MAX_GROUPS * stride};
}

void basis_free(struct basis *basis)
{
    release(basis->member);
    release(basis->r);
    release(basis->indicator[0]);
}

void basis_forward(const struct basis *basis, double *x)
{
    size_t count = basis->count, stride = basis->stride;
    for (size_t first = 0; first < count; first += BAND) {
        size_t end = min_size(first + BAND, count);
        const double *r = basis->r + first * stride;
        for (size_t i = first; i < end; i++) {
            x[i] /= basis->r[i * stride + i];
            for (size_t k = i + 1; k < end; k++)
                x[k] -= x[i] * basis->r[i * stride + k];
        }
        if (end == count)
            break;
        double a = x[first], b = x[first + 1], c = x[first + 2], d = x[first + 3];
#pragma omp simd
        for (size_t k = end; k < count; k++)
            x[k] -=
                (a * r[k] + b * r[stride + k]) + (c * r[2 * stride + k] + d * r[3 * stride + k]);
    }
}

void basis_backward(const struct basis *basis, double *x)
{
    size_t count = basis->count, stride = basis->stride;
    for (size_t end = count, first; end > 0; end = first) {
        first = (end - 1) / BAND * BAND;
        for (size_t i = first; i < end; i++)
            x[i] -= vector_dot(basis->r + i * stride + end, x + end, count - end);
        for (size_t i = end; i-- > first;) {
            for (size_t k = i + 1; k < end; k++)
                x[i] -= basis->r[i * stride + k] * x[k];
            x[i] /= basis->r[i * stride + i];
        }
    }
}

void basis_append(struct basis *basis, uint32_t member, size_t group, const double *column,
                  double pivot)
{
    size_t last = basis->count++;
    for (size_t i = 0; i < last; i++)
        basis->r[i * basis->stride + last] = column[i];
    basis->r[last * basis->stride + last] = pivot;
    basis->member[last] = member;
    for (size_t g = 0; g < MAX_GROUPS; g++)
        basis->indicator[g][last] =
            ((g == group) - vector_dot(column, basis->indicator[g], last)) / pivot;
}

/* Without its column, the place's row is left over. Rotations fold it into each later row, which
 * moves up by one. */
void basis_remove(struct basis *basis, size_t place, double *column)
{
    size_t count = --basis->count, stride = basis->stride, tail = count - place;
    double *riders[] = {basis->indicator[0], basis->indicator[1], column}, left[COUNT_OF(riders)];
    double *spare = basis->spare;
    memcpy(spare + place, basis->r + place * stride + place + 1, tail * sizeof(double));
    memmove(basis->member + place, basis->member + place + 1, tail * sizeof(uint32_t));
    for (size_t i = 0; i < place; i++)
        memmove(basis->r + i * stride + place, basis->r + i * stride + place + 1,
                tail * sizeof(double));
    for (size_t v = 0; v < COUNT_OF(riders); v++)
        left[v] = riders[v][place];
    for (size_t i = place; i < count; i++) {
        double *to = basis->r + i * stride;
        const double *from = to + stride + 1;
        double length = sqrt(from[i] * from[i] + spare[i] * spare[i]);
        double cosine = from[i] / length, sine = spare[i] / length;
#pragma omp simd
        for (size_t k = i; k < count; k++) {
            to[k] = cosine * from[k] + sine * spare[k];
            spare[k] = cosine * spare[k] - sine * from[k];
        }
        for (size_t v = 0; v < COUNT_OF(riders); v++) {
            riders[v][i] = cosine * riders[v][i + 1] + sine * left[v];
            left[v] = cosine * left[v] - sine * riders[v][i + 1];
        }
    }
}

#endif
