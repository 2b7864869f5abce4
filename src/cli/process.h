/* What a tool does to its own process, and the library may not. */
#ifndef WIDEMARGIN_CLI_PROCESS_H
#define WIDEMARGIN_CLI_PROCESS_H

#include "io/open_files.h"

/* At the start. Signals that end the process will first remove the list's temporary files. */
void process_prepare(const struct open_files *files);

/* Changes the environment: call it after reading OMP_NUM_THREADS, and before any thread starts. */
void process_limit_blas(void);

#endif
