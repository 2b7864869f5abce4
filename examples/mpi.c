/* Each rank draws its own points, inside a circle and outside it. Together the ranks train one
 * model, which rank 0 saves as circle.model.
 *
 *     mpicc mpi.c $(pkg-config --cflags --libs widemargin-mpi) -o mpi
 *     mpirun -np 4 ./mpi
 */
#include <stdio.h>
#include <stdlib.h>
#include <widemargin_mpi.h>

enum {
    ROWS = 500 /* on each rank */
};

int main(int argc, char **argv)
{
    int granted, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    double points[ROWS][2], labels[ROWS];
    srand48(rank);
    for (int i = 0; i < ROWS; i++) {
        double x = points[i][0] = 2 * drand48() - 1;
        double y = points[i][1] = 2 * drand48() - 1;
        labels[i] = x * x + y * y < 0.5 ? 1 : -1;
    }
    wm_rows rows = {.count = ROWS, .columns = 2, .type = WM_FLOAT64, .values = points};

    wm_settings settings = wm_default_settings();
    settings.cost = 10;
    settings.kernel.gamma = 2;

    /* Every rank gets the same status, so all take the same path. */
    wm_context *context = NULL;
    wm_data *data = NULL;
    wm_model *model = NULL;
    wm_error error;
    bool failed = wm_context_create_mpi(MPI_COMM_WORLD, NULL, &context, &error) ||
                  wm_data_create(context, &rows, labels, NULL, &data, &error) ||
                  wm_train(context, data, &settings, &model, &error) ||
                  wm_model_save(context, model, "circle.model", WM_LIBSVM_FILE, &error);
    if (rank == 0 && failed)
        fprintf(stderr, "%s\n", error.message);
    else if (rank == 0)
        printf("%zu of %d rows are support vectors\n", wm_model_describe(model).vectors.count,
               ranks * ROWS);

    wm_model_free(model);
    wm_data_free(data);
    wm_context_free(context);
    MPI_Finalize();
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
