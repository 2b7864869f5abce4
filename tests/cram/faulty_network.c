/* Preloaded, this spoils one byte of every float32 allreduce, on the last rank. */
#include <mpi.h>
#include <stddef.h>

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    int status = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm), rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    if (datatype == MPI_FLOAT && rank == size - 1)
        ((char *)recvbuf)[(size_t)count * sizeof(float) - 1] ^= 1;
    return status;
}
