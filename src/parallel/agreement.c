#include "parallel/agreement.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"

void named_values_add(struct named_values *values, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t value_size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    size_t name_size = strlen(name) + 1;
    values->text = reallocate(values->text, values->size + name_size + value_size, 1);
    char *value = mempcpy(values->text + values->size, name, name_size);
    va_start(arguments, format);
    vsnprintf(value, value_size, format, arguments);
    va_end(arguments);
    values->size += name_size + value_size;
}

static bool compare_with_root(struct named_values local, struct named_values root, int rank,
                              struct error *err)
{
    /* Equal entries have equal sizes, so one offset serves both lists. */
    for (size_t offset = 0; offset < local.size || offset < root.size;) {
        const char *name = (offset < root.size ? root.text : local.text) + offset;
        offset += strlen(name) + 1;
        const char *local_value = offset < local.size ? local.text + offset : nullptr;
        const char *root_value = offset < root.size ? root.text + offset : nullptr;
        if (!local_value || !root_value || strcmp(local_value, root_value) != 0)
            return fail(
                err, "%s is %.300s on rank 0, but %.300s on rank %d; every rank must have the same",
                name, root_value ? root_value : "missing", local_value ? local_value : "missing",
                rank);
        offset += strlen(root_value) + 1;
    }
    return true;
}

bool comm_check_agreement(struct comm *comm, struct named_values *values, struct error *err)
{
    struct named_values root;
    root.text = comm_allgather_list(comm, values->text, comm_rank(comm) == 0 ? values->size : 0, 1,
                                    &root.size, nullptr);
    bool ok = compare_with_root(*values, root, comm_rank(comm), err);
    release(root.text);
    release(values->text);
    *values = (struct named_values){};
    return comm_all_ok(comm, ok, err);
}
