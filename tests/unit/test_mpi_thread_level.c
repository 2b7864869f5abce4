/* A context keeps to the level of thread support that MPI granted. */

#include "api/context.h"
#include "check.h"
#include "core/threads.h"
#include "widemargin_mpi.h"

static void one_thread_if_mpi_allows_no_more(void)
{
    wm_context *context;
    wm_error error;
    REQUIRE(wm_context_create_mpi(MPI_COMM_WORLD, &(wm_options){.threads = 4}, &context, &error) ==
                WM_OK,
            "%s", error.message);
    size_t threads = pool_threads(context->runtime.pool);
    CHECK(threads == 1, "%zu threads", threads);
    wm_context_free(context);
}

/* The standard lets MPI grant more than was asked for, so this stands in for one that does not. */
int MPI_Query_thread(int *provided)
{
    *provided = MPI_THREAD_SINGLE;
    return MPI_SUCCESS;
}

int main(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    RUN(one_thread_if_mpi_allows_no_more);

    MPI_Finalize();
    return check_status();
}
