#include "cli/table/npy_file.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/preparation.h"
#include "core/threads.h"

enum {
    LONGEST_HEADER = 1 << 16,
    MOST_COLUMNS = 1 << 24,
    RUN_VALUES = 1 << 20,   /* that a rank takes at a time: 8 MB as doubles */
    PIECE_VALUES = 1 << 15, /* that a thread takes at a time */
    TILE = 64,              /* columns that are turned into rows together, to use the cache */
    STREAM_STEP = 1 << 20,  /* a stream's buffer grows with what has come, not by what it claims */
};

static const char MAGIC[] = "\x93NUMPY";

/* The text after this key of the header's dictionary, or "" if it has none. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\" :") : "";
}

static bool parse_type(const char *type, struct npy_shape *shape, struct error *err)
{
    if (*type && strchr("<>|=", *type) && type[1] && strchr("fiub", type[1]) && type[2] &&
        strchr(type[1] == 'f' ? "48" : "1248", type[2]) && !is_digit(type[3])) {
        shape->big_endian = *type == '>';
        shape->kind = type[1];
        shape->item_bytes = (size_t)(type[2] - '0');
        return true;
    }
    char shown[sizeof "<U1000"] = "";
    memcpy(shown, type, min_size(strcspn(type, "'\""), sizeof shown - 1));
    return fail(err, "its values are of the type %s, and not float32, float64 or integers%s",
                show_name(shown).text,
                strpbrk(shown, "USO") ? "; write texts to a text file, one a line" : "");
}

static bool parse_header(const char *header, struct npy_shape *shape, struct error *err)
{
    const char *order = value_of(header, "fortran_order"), *at = value_of(header, "shape");
    shape->by_columns = strncmp(order, "True", strlen("True")) == 0;
    size_t sizes[] = {1, 1};
    bool ok = *at == '(' && (shape->by_columns || strncmp(order, "False", strlen("False")) == 0);
    for (at += ok; ok && *(at += strspn(at, " ,L")) != ')'; shape->dimensions++) {
        char *end;
        ok = is_digit(*at);
        sizes[min_size(shape->dimensions, 1)] = strtoull(at, &end, 10);
        at = end;
    }
    if (!ok)
        return fail(err, "its header is damaged");
    if (shape->dimensions == 0 || shape->dimensions > 2)
        return fail(err, "it has %zu dimensions; reshape it to one row for each example",
                    shape->dimensions);
    shape->rows = sizes[0];
    shape->columns = sizes[1];
    if (shape->rows > MAX_ROWS || shape->columns == 0 || shape->columns > MOST_COLUMNS)
        return fail(err, "it is %zu x %zu, and the limits are %d rows and from 1 to %d columns",
                    shape->rows, shape->columns, MAX_ROWS, MOST_COLUMNS);
    return parse_type(value_of(header, "descr"), shape, err);
}

static bool read_exactly(const struct npy_file *file, char *buffer, size_t bytes, struct error *err)
{
    size_t count;
    return input_read(file->input, buffer, bytes, &count, err) &&
           (count == bytes || fail(err, "%s: the file is cut short", file->name));
}

static size_t value_bytes(const struct npy_shape *shape)
{
    return shape->rows * shape->columns * shape->item_bytes;
}

static bool read_header(struct npy_file *file, struct error *err)
{
    /* The magic, two bytes of version, and the header's length: two bytes or, from version 2, four.
     */
    unsigned char start[sizeof MAGIC + 5] = {0}, *length = start + sizeof MAGIC + 1;
    size_t count;
    if (!input_read(file->input, (char *)start, sizeof MAGIC + 1, &count, err))
        return false;
    if (memcmp(start, MAGIC, strlen(MAGIC)) != 0)
        return fail(err, "%s: this is %s", file->name,
                    memcmp(start, "PK", 2) == 0
                        ? "a .npz archive; save the one array with numpy.save"
                        : "not a .npy file");
    unsigned version = start[strlen(MAGIC)];
    if (version < 1 || version > 3)
        return fail(err, "%s: version %u of the .npy format is unknown", file->name, version);
    if (!read_exactly(file, (char *)length, version == 1 ? 2 : 4, err))
        return false;
    size_t bytes = length[0] | length[1] << 8 | length[2] << 16 | (size_t)length[3] << 24;
    if (bytes > LONGEST_HEADER)
        return fail(err, "%s: its header is damaged", file->name);
    char *header = allocate_zeroed(bytes + 1, 1);
    struct error cause;
    bool ok =
        read_exactly(file, header, bytes, err) && (parse_header(header, &file->shape, &cause) ||
                                                   fail(err, "%s: %s", file->name, cause.message));
    release(header);
    file->shape.offset = sizeof MAGIC + 1 + (version == 1 ? 2 : 4) + bytes;
    size_t size = input_size(file->input), due = file->shape.offset + value_bytes(&file->shape);
    return ok &&
           (size == 0 || size == due ||
            fail(err, "%s: the file %s: its shape calls for %zu bytes, and it has %zu", file->name,
                 size < due ? "is cut short" : "holds more than one array", due, size));
}

/* Returns the next bytes of a stream, or NULL. */
static char *read_stream(const struct npy_file *file, size_t bytes, struct error *err)
{
    char *buffer = allocate(0, 1);
    for (size_t filled = 0, step; filled < bytes; filled += step) {
        step = min_size(bytes - filled, max_size(filled, STREAM_STEP));
        buffer = reallocate(buffer, filled + step, 1);
        if (!read_exactly(file, buffer + filled, step, err)) {
            release(buffer);
            return NULL;
        }
    }
    return buffer;
}

bool npy_open(struct npy_file *file, const char *path, size_t row_limit, struct comm *comm,
              struct error *err)
{
    *file = (struct npy_file){comm, .name = input_name(path)};
    bool ok =
        comm_rank(comm) != 0 || ((file->input = input_open(path, err)) && read_header(file, err));
    if (!comm_all_ok(comm, ok, err))
        return false;
    comm_broadcast(comm, &file->shape, sizeof file->shape, ELEMENT_BYTE, 0);
    file->rows_wanted = row_limit ? min_size(row_limit, file->shape.rows) : file->shape.rows;
    file->shared = shared_file_open_bytes(path, file->input, comm);
    if (file->input && !file->shared && file->shape.by_columns)
        ok = (file->whole = read_stream(file, value_bytes(&file->shape), err));
    return comm_all_ok(comm, ok, err);
}

void npy_close(struct npy_file *file)
{
    input_close(file->input);
    shared_file_close(file->shared);
    release(file->whole);
}

static double decode(const struct npy_shape *shape, const char *item)
{
    size_t size = shape->item_bytes;
    uint64_t bits = 0;
    for (size_t k = 0; k < size; k++)
        bits = bits << 8 | (unsigned char)item[shape->big_endian ? k : size - 1 - k];
    union {
        uint64_t wide_bits;
        double wide;
    } as_double = {bits};
    union {
        uint32_t narrow_bits;
        float narrow;
    } as_float = {(uint32_t)bits};
    if (shape->kind == 'f')
        return size == sizeof(float) ? as_float.narrow : as_double.wide;
    uint64_t sign = shape->kind == 'i' ? UINT64_C(0x80) << (8 * (max_size(size, 1) - 1)) : 0;
    return sign ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

/* Converts `count` items, which lie `stride` items apart. */
static void convert(const struct npy_shape *shape, const char *items, size_t stride, size_t count,
                    double *values)
{
    bool native = shape->kind == 'f' && shape->big_endian == (BYTE_ORDER == BIG_ENDIAN);
    if (native && shape->item_bytes == sizeof(float))
        for (size_t k = 0; k < count; k++)
            values[k] = ((const float *)items)[k * stride];
    else if (native)
        for (size_t k = 0; k < count; k++)
            values[k] = ((const double *)items)[k * stride];
    else
        for (size_t k = 0; k < count; k++)
            values[k] = decode(shape, items + k * stride * shape->item_bytes);
}

/* One rank's rows of a block. */
struct npy_run {
    const struct npy_file *file;
    size_t first_row, count;
    const char *bytes; /* of a stream; NULL if the file is shared */
    double *values;
    atomic_bool unread;
};

/* The items from this one on: in the stream's bytes, or else read into the buffer. */
static const char *fetch(struct npy_run *run, size_t item, size_t count, char *buffer)
{
    const struct npy_shape *shape = &run->file->shape;
    if (run->bytes)
        return run->bytes + item * shape->item_bytes;
    if (!shared_file_read_bytes(run->file->shared, shape->offset + item * shape->item_bytes,
                                count * shape->item_bytes, buffer)) {
        run->unread = true;
        memset(buffer, 0, count * shape->item_bytes);
    }
    return buffer;
}

static void read_by_rows(void *context, size_t first, size_t end)
{
    struct npy_run *run = context;
    const struct npy_shape *shape = &run->file->shape;
    size_t origin = run->bytes ? 0 : run->first_row * shape->columns;
    char *buffer = allocate(PIECE_VALUES, shape->item_bytes);
    for (size_t count; first < end; first += count) {
        count = min_size(end - first, PIECE_VALUES);
        convert(shape, fetch(run, origin + first, count, buffer), 1, count, run->values + first);
    }
    release(buffer);
}

static void read_by_columns(void *context, size_t first, size_t end)
{
    struct npy_run *run = context;
    const struct npy_shape *shape = &run->file->shape;
    size_t size = shape->item_bytes, stride = run->bytes ? shape->rows : run->count;
    char *buffer = allocate(run->bytes ? 0 : min_size(end - first, TILE) * run->count, size);
    for (size_t columns; first < end; first += columns) {
        columns = min_size(end - first, TILE);
        size_t origin = first * shape->rows + run->first_row;
        const char *tile = fetch(run, origin, run->count, buffer);
        for (size_t c = 1; !run->bytes && c < columns; c++)
            fetch(run, origin + c * shape->rows, run->count, buffer + c * run->count * size);
        for (size_t i = 0; i < run->count; i++)
            convert(shape, tile + i * size, stride, columns,
                    run->values + i * shape->columns + first);
    }
    release(buffer);
}

static bool check_values(struct npy_file *file, const struct npy_run *run, struct error *err)
{
    size_t columns = file->shape.columns, count = run->count * columns;
    double poison = 0;
#pragma omp simd reduction(+ : poison)
    for (size_t k = 0; k < count; k++)
        poison += run->values[k] * 0;
    for (size_t k = 0; poison != 0 && k < count; k++) {
        if (isfinite(run->values[k]))
            continue;
        if (!isnan(run->values[k]) || !file->allows_nan)
            return fail(err, "%s: the value at [%zu, %zu] is %s", file->name,
                        run->first_row + k / columns, k % columns,
                        isnan(run->values[k]) ? "missing (NaN); see --missing" : "infinite");
        run->values[k] = NAN;
        file->nans++;
    }
    return true;
}

/* On rank 0, after the last row that is wanted. */
static bool check_end(const struct npy_file *file, struct error *err)
{
    char extra;
    size_t count = 0;
    if (file->rows_wanted == file->shape.rows && !input_read(file->input, &extra, 1, &count, err))
        return false;
    return count == 0 ? input_verify(file->input, err)
                      : fail(err, "%s: the file holds more than one array", file->name);
}

bool npy_read(struct npy_file *file, bool kept, struct dense_rows *rows, struct error *err)
{
    const struct npy_shape *shape = &file->shape;
    size_t ranks = file->shared ? (size_t)comm_size(file->comm) : 1;
    size_t rank = min_size((size_t)comm_rank(file->comm), ranks),
           left = file->rows_wanted - file->next_row;
    size_t block = min_size(divide_up(RUN_VALUES, shape->columns) * ranks, left);
    size_t begin = block * rank / ranks, end = block * min_size(rank + 1, ranks) / ranks;
    struct npy_run run = {file, file->next_row + begin, end - begin, .bytes = file->whole};
    file->next_row += block;
    char *streamed = NULL;
    bool ok = true;
    if (file->input && !file->shared && !file->whole)
        ok = (run.bytes = streamed =
                  read_stream(file, run.count * shape->columns * shape->item_bytes, err));
    if (ok) {
        /* The file's size has vouched for the shape of a shared one. */
        dense_rows_reserve(rows, run.count, file->shared && kept ? left / ranks : 0);
        run.values = rows->values + rows->count * rows->width;
        memset(rows->labels + rows->count, 0, run.count * sizeof *rows->labels);
        rows->count += run.count;
        if (shape->by_columns && run.count > 0)
            parallel_for(shape->columns, TILE, read_by_columns, &run);
        else
            parallel_for(run.count * shape->columns, PIECE_VALUES, read_by_rows, &run);
        if (file->shared)
            shared_file_require_unchanged(file->shared);
        ok = (!run.unread || fail_as(WM_SYSTEM, err, "%s: cannot read it all", file->name)) &&
             check_values(file, &run, err) &&
             (block < left || file->shared || !file->input || check_end(file, err));
    }
    release(streamed);
    return comm_all_ok(file->comm, ok, err);
}
