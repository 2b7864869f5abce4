/* A spreadsheet writes a failed formula as #N/A, #DIV/0! or the like, which is no comment. */
#ifndef WIDEMARGIN_IO_SPREADSHEET_H
#define WIDEMARGIN_IO_SPREADSHEET_H

#include <stdbool.h>

/* Given a '#' in a line that ends in '\n', whether such an error starts there. It does if the word
 * is one and the rest of the line is cells, not prose. */
bool is_spreadsheet_error(const char *at);

#endif
