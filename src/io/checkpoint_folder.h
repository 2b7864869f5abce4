/* The folder that holds a job's checkpoint, which one job uses at a time. For one rank to use. */
#ifndef WIDEMARGIN_IO_CHECKPOINT_FOLDER_H
#define WIDEMARGIN_IO_CHECKPOINT_FOLDER_H

#include "io/checkpoint.h"

struct checkpoint_folder;

/* Makes the folder if need be, locks it, checks that it can be written to, and reads its checkpoint
 * if it has one. A damaged one is an error. Returns NULL on failure. */
struct checkpoint_folder *checkpoint_folder_open(const char *path, struct checkpoint *found,
                                                 struct error *err);

/* Replaces the checkpoint, whole or not at all. */
bool checkpoint_folder_save(const struct checkpoint_folder *folder,
                            const struct checkpoint *checkpoint, struct error *err);

/* Removes the checkpoint if the job is `finished`. Accepts NULL, and allocates nothing. */
void checkpoint_folder_close(struct checkpoint_folder *folder, bool finished);

#endif
