#include "io/open_files.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/call.h"
#include "core/memory.h"

enum use {
    USE_READ,
    USE_APPEND,
    USE_REPLACE,
    USE_TEMPORARY,
};

struct open_file {
    struct open_file *_Atomic next;
    struct open_files *list; /* or NULL */
    struct stat file;
    int directory; /* of a temporary file */
    char entry[NAME_MAX + 1];
    enum use use;
    char path[];
};

static struct open_files *current_list(void)
{
    return current_runtime() ? current_runtime()->open_files : NULL;
}

static const struct open_file *find(const struct stat *file, const char *entry)
{
    const struct open_file *listed = current_list() ? current_list()->newest : NULL;
    while (listed && !(same_file(&listed->file, file) && strcmp(listed->entry, entry) == 0))
        listed = listed->next;
    return listed;
}

static void take_off_list(void *block)
{
    struct open_file *file = block;
    if (file->use == USE_TEMPORARY)
        unlinkat(file->directory, file->entry, 0);
    if (!file->list)
        return;
    struct open_file *_Atomic *link = &file->list->newest;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
}

static struct open_file *add(const struct stat *file, int directory, const char *entry,
                             enum use use, const char *path)
{
    size_t path_bytes = strlen(path) + 1;
    struct open_file *added = allocate(sizeof *added + path_bytes, 1);
    *added = (struct open_file){
        .list = current_list(), .file = *file, .directory = directory, .use = use};
    snprintf(added->entry, sizeof added->entry, "%s", entry);
    memcpy(added->path, path, path_bytes);
    if (added->list) {
        added->next = added->list->newest;
        added->list->newest = added;
    }
    on_unwind(added, take_off_list);
    return added;
}

static bool refuse(const char *output, const char *role, const char *other, struct error *err)
{
    return fail(err, "%s: this output would overwrite the %s, %s", output, role, other);
}

bool list_input(const struct stat *file, const char *path, struct error *err)
{
    const struct open_file *other = find(file, "");
    if (!other && current_list())
        add(file, -1, "", USE_READ, path);
    return !other || other->use == USE_READ || refuse(other->path, "input", path, err);
}

struct open_file *list_output(const struct stat *file, const char *entry, bool appends,
                              const char *path, struct error *err)
{
    const struct open_file *other = find(file, entry);
    if (!other || (appends && other->use == USE_APPEND))
        return add(file, -1, entry, appends ? USE_APPEND : USE_REPLACE, path);
    refuse(path, other->use == USE_READ ? "input" : "other output", other->path, err);
    return NULL;
}

struct open_file *list_temporary(int directory, const char *entry)
{
    return add(&(struct stat){0}, directory, entry, USE_TEMPORARY, "");
}

void unlist(struct open_file *file)
{
    if (file)
        take_off_list(file);
    release(file);
}

void open_files_free(struct open_files *files)
{
    while (files->newest)
        unlist(files->newest);
}

void open_files_remove_temporaries(const struct open_files *files)
{
    for (const struct open_file *file = files->newest; file; file = file->next)
        if (file->use == USE_TEMPORARY)
            unlinkat(file->directory, file->entry, 0);
}
