/* The timing file: one run's timers as JSON. docs/scaling.md describes the keys. */
#ifndef WIDEMARGIN_IO_TIMING_FILE_H
#define WIDEMARGIN_IO_TIMING_FILE_H

#include <stdio.h>

#include "core/error.h"
#include "core/timing.h"

enum {
    TIMING_FORMAT = 1, /* rises only if a key changes its meaning; new keys may come at any time */
};

void timing_write(const struct timing *timing, FILE *out);

/* These two leave the timing zeroed on failure. */
bool timing_read(struct timing *timing, const char *path, struct error *err);
bool timing_parse(struct timing *timing, const char *text, size_t length, const char *name,
                  struct error *err);

/* The keys, for the writer and the reader. Each list ends with NULL. */
struct timing_key {
    const char *name;
    size_t offset; /* of a double */
    /* What a phase's one number is, of the ranks' tallies. */
    enum {
        KEY_LIST,
        KEY_MAX,
        KEY_SUM,
    } form;
};

extern const char *const timing_text_keys[];        /* in the order of enum timing_text */
extern const struct timing_key timing_rank_keys[];  /* into struct timing_rank */
extern const struct timing_key timing_tally_keys[]; /* into struct tally; the activities first */

#endif
