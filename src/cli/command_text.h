/* The command line as a timing file records it. */
#ifndef WIDEMARGIN_CLI_COMMAND_TEXT_H
#define WIDEMARGIN_CLI_COMMAND_TEXT_H

#include "cli/options.h"

/* Quoted for a shell. With `settings_only`, just the options that pose the problem. The caller
 * releases the text. */
char *command_text(const struct arguments *arguments, bool settings_only);

/* The tokens with spaces between them. The caller releases it. */
char *join_tokens(char *const *tokens, size_t token_count);

#endif
