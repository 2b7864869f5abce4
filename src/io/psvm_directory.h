/* The names in PSVM's model directory, and the replacing of several files as if they were one.
 *
 * A replacement sets each old file aside, as NAME.previous, before the new one takes its name. The
 * header goes first and comes last. So while there is no header but one set aside, the previous
 * model is whole: each shard is the one set aside or, if there is none yet, the one in its place.
 */
#ifndef WIDEMARGIN_IO_PSVM_DIRECTORY_H
#define WIDEMARGIN_IO_PSVM_DIRECTORY_H

#include <stddef.h>
#include <stdint.h>

#include "core/error.h"

#define PSVM_HEADER SIZE_MAX /* in place of a shard's number */

/* Where that file belongs, and where it is now. The caller frees them. */
char *psvm_file_path(const char *directory, size_t shard);
char *psvm_file_find(const char *directory, size_t shard);

bool psvm_file_set_aside(const char *directory, size_t shard, struct error *err);

/* Ends a replacement, by this run or by one that was killed: removes the files set aside if the new
 * header has come, and otherwise puts them back. */
bool psvm_directory_settle(const char *directory, struct error *err);

#endif
