#include "mpi/allreduce.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const allreduce_names[] = {
    "auto", "ring", "ring-chunked", "halving-doubling", "recursive-doubling", NULL,
};

enum {
    AUTO = 0,

    SEGMENT_BYTES = 64 << 10, /* without a segment size, the chunked ring is the plain one */
    TOP_PRIORITY = 100,       /* or another component, such as han or hcoll, takes the call */
};

/* The numbers that Open MPI's "tuned" component gives to the algorithms named above. */
static const int tuned_numbers[] = {AUTO, 4, 5, 6, 3};

static int tuned_number(const char *name)
{
    for (size_t i = 0; allreduce_names[i]; i++)
        if (strcmp(name, allreduce_names[i]) == 0)
            return tuned_numbers[i];
    return AUTO;
}

static void set_parameter(const char *name, int value)
{
    char variable[128], text[16];
    snprintf(variable, sizeof variable, "OMPI_MCA_%s", name);
    snprintf(text, sizeof text, "%d", value);
    setenv(variable, text, true);
}

#ifdef OPEN_MPI
/* Whether Open MPI has the parameter, and it is not zero, false or empty. */
static bool read_parameter(const char *name, int *value)
{
    int index, count;
    MPI_T_cvar_handle handle;
    if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS ||
        MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS)
        return false;
    /* Zeroed ints have room for whichever it is: ints, bools or characters. */
    int buffer[count + PATH_MAX];
    memset(buffer, 0, sizeof buffer);
    bool ok = MPI_T_cvar_read(handle, buffer) == MPI_SUCCESS;
    *value = buffer[0];
    MPI_T_cvar_handle_free(&handle);
    return ok && *value != 0;
}

static const char *tuned_obstacle(int number)
{
    int value;
    if (!read_parameter("coll_tuned_allreduce_algorithm", &value))
        return "this MPI runs without Open MPI's 'tuned' collectives";
    if (value != number || !read_parameter("coll_tuned_use_dynamic_rules", &value))
        return "this site's Open MPI settings override it";
    if (read_parameter("coll_tuned_dynamic_rules_filename", &value))
        return "the rules in coll_tuned_dynamic_rules_filename take precedence";
    return NULL;
}

static const char *obstacle(int number)
{
    MPI_T_init_thread(MPI_THREAD_FUNNELED, &(int){0});
    const char *reason = tuned_obstacle(number);
    MPI_T_finalize();
    return reason;
}
#else
static const char *obstacle(int number)
{
    (void)number;
    return "it needs Open MPI";
}
#endif

void allreduce_request(const char *name)
{
    int number = tuned_number(name);
    if (number != AUTO) {
        set_parameter("coll_tuned_priority", TOP_PRIORITY);
        set_parameter("coll_tuned_use_dynamic_rules", true);
        set_parameter("coll_tuned_allreduce_algorithm", number);
        set_parameter("coll_tuned_allreduce_algorithm_segmentsize", SEGMENT_BYTES);
    }
}

bool allreduce_confirm(const char *name, struct error *err)
{
    int number = tuned_number(name);
    const char *reason = number == AUTO ? NULL : obstacle(number);
    return !reason || fail(err, "--allreduce %s cannot be honoured: %s", name, reason);
}

/* A nonblocking collective comes from another component, and so works whatever was requested. */
bool allreduce_check_agreement(const char *name, struct error *err)
{
    int extremes[] = {tuned_number(name), -tuned_number(name)};
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return extremes[0] == -extremes[1] ||
           fail(err, "--allreduce is %s on rank 0, and differs on another rank", name);
}
