#include "cli/messages.h"

#include <stdio.h>
#include <string.h>

#include "core/numbers.h"

static const char *tool_name;

/* Every key is a whole backquoted span, so rewording a message cannot lose its flag. */
static const struct {
    const char *setting, *flag;
} flags[] = {
    {"`formulation = WM_EPSILON_SVR`", "-s 3"},
    {"`formulation = WM_ONE_CLASS`", "-s 2"},
    {"`impute`", "--missing impute"},
    {"`letter_case`", "--letter-case fold or keep"},
    {"`formulation`", "-s"},
    {"`cost`", "-c"},
    {"`gamma`", "-g"},
    {"`degree`", "-d"},
    {"`coef0`", "-r"},
    {"`nu`", "-n"},
    {"`epsilon`", "-p"},
    {"`tolerance`", "-e"},
    {"`memory`", "-m"},
    {"`probability`", "-b"},
    {"`balanced`", "--class-weight"},
    {"`approximate`", "--approximate"},
    {"`factor_rank`", "--rank"},
    {"`seed`", "--seed"},
    {"`metric`", "--metric"},
    {"`max_seconds`", "--max-time"},
    {"`scale`", "--scale"},
    {"`row_folds`", "--folds"},
    {"`positive_label`", "--positive"},
    {"`device`", "--device"},
    {"`threads`", "--threads"},
};

void set_tool_name(const char *name)
{
    tool_name = name;
}

void name_flags(char *message, size_t room)
{
    for (size_t k = 0; k < COUNT_OF(flags); k++) {
        size_t old = strlen(flags[k].setting), new = strlen(flags[k].flag);
        for (char *at = message;
             (at = strstr(at, flags[k].setting)) && strlen(message) - old + new < room; at += new) {
            memmove(at + new, at + old, strlen(at + old) + 1);
            memcpy(at, flags[k].flag, new);
        }
    }
}

void print_error(const struct error *err)
{
    struct error shown = *err;
    name_flags(shown.message, sizeof shown.message);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", tool_name, shown.message);
}

void print_warning(const char *message)
{
    fflush(stdout);
    fprintf(stderr, "%s: warning: %s\n", tool_name, message);
}
