/* How the user wants a table or a matrix to be read. */
#ifndef WIDEMARGIN_CLI_TABLE_TABLE_OPTIONS_H
#define WIDEMARGIN_CLI_TABLE_TABLE_OPTIONS_H

#include "core/preparation.h"

enum data_format {
    FORMAT_LIBSVM,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_NPY,
};

enum missing_rule {
    MISSING_REFUSE,
    MISSING_IMPUTE,
    MISSING_DROP,
};

enum decimal_mark {
    MARK_POINT,
    MARK_COMMA,
    MARK_EITHER,
};

/* What a flag was given each time: a column's name, or several with commas between. */
struct name_lists {
    size_t count;
    const char **lists;
};

struct table_options {
    enum data_format format;
    const char *label;  /* a table's column, or NULL */
    const char *labels; /* a matrix's file, or NULL */
    struct name_lists ignored, categorical;
    enum missing_rule missing;
    enum letter_case letter_case;
    enum decimal_mark decimal;
    size_t row_limit; /* 0 reads all */
};

static inline bool is_table(enum data_format format)
{
    return format == FORMAT_CSV || format == FORMAT_TSV;
}

#endif
