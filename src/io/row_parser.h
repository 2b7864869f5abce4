/* Lines of the form `number ... index:value ...`, which data, weights and models share. */
#ifndef WIDEMARGIN_IO_ROW_PARSER_H
#define WIDEMARGIN_IO_ROW_PARSER_H

#include "core/samples.h"
#include "io/row_kind.h"
#include "io/text.h"

/* The limits are this, MAX_ROWS and MAX_FEATURE_INDEX (2,147,483,647 each; streams may have any
 * number of rows), and MAX_CLASSES (10,000). */
enum {
    MAX_LINE_BYTES = 256 << 20
};

/* Rows as they accumulate. Start with the first two fields, and release with samples_free(). */
struct row_parser {
    enum row_kind kind;
    size_t leading;         /* how many numbers a line starts with; at least 1 */
    struct samples samples; /* uncompacted; `label` has `leading` numbers for each row */
    size_t row_room, entry_room;
};

/* The size of block that keeps every thread busy and within its cache. */
size_t row_parser_step(void);

/* Appends the block's rows, on all threads. `more` is a guess at the bytes still to come, or 0.
 * On failure the rows before the bad one are kept, and `cause` names neither file nor line. */
bool row_parser_add(struct row_parser *parser, struct lines block, size_t more,
                    struct error *cause);

/* Hands over the rows, without spare room. */
struct samples row_parser_finish(struct row_parser *parser);

#endif
